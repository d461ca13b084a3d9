// The algorithms that derive bits from a secret: HKDF, PBKDF2 and Argon2.

const native = binding("crypto");
const { HASHES } = require("internal/webcrypto/digests");
const idl = require("internal/webcrypto/idl");
const { checkUsages, notSupported, operationError, perform, syntaxError } = require("internal/webcrypto/operations");
const { register } = require("internal/webcrypto/registry");

const ARGON2_VERSION = 0x13;

/** `derive` gets the parameters, the secret's bytes, and how many bytes to give. */
function registerDerivation(name, formats, parameters, derive) {
  register(name, {
    getKeyLength: { run: () => null },
    importKey: {
      run(format, data, _, extractable, usages) {
        if (!formats.includes(format)) throw notSupported(`Unable to import ${name} using ${format} format`);
        checkUsages(usages, ["deriveKey", "deriveBits"], `a ${name}`);
        if (extractable) throw syntaxError(`${name} keys are not extractable`);
        return { material: { type: "secret", bytes: data.buffer }, algorithm: { name }, extractable, usages };
      },
    },
    deriveBits: {
      parameters,
      run(given, key, bits) {
        if (bits === null) throw operationError("length cannot be null");
        if (bits % 8 !== 0) throw operationError("length must be a multiple of 8");
        return derive(given, key.material.bytes, bits / 8);
      },
    },
  });
}

const hkdfParameters = idl.dictionary("HkdfParams", { hash: idl.identifier, salt: idl.bytes, info: idl.bytes });
registerDerivation("HKDF", ["raw", "raw-secret"], hkdfParameters, ({ hash, salt, info }, secret, length) => {
  return perform((isTask) => native.hkdf(isTask, HASHES[hash.name].id, secret, salt, info, length), secret.byteLength + salt.length + info.length);
});

const pbkdf2Parameters = idl.dictionary("Pbkdf2Params", { hash: idl.identifier, salt: idl.bytes, iterations: idl.unsignedLong });
registerDerivation("PBKDF2", ["raw", "raw-secret"], pbkdf2Parameters, ({ hash, salt, iterations }, secret, length) => {
  if (iterations === 0) throw operationError("iterations cannot be zero");
  return perform((isTask) => native.pbkdf2(isTask, HASHES[hash.name].id, secret, salt, iterations, length));
});

const argon2Parameters = idl.dictionary("Argon2Params", {
  nonce: idl.bytes, parallelism: idl.unsignedLong, memory: idl.unsignedLong, passes: idl.unsignedLong,
  "version?": idl.octet, "secretValue?": idl.bytes, "associatedData?": idl.bytes,
});
for (const name of ["Argon2d", "Argon2i", "Argon2id"]) {
  registerDerivation(name, ["raw-secret"], argon2Parameters, ({ version = ARGON2_VERSION, secretValue, ...rest }, message, tagLength) => {
    if (version !== ARGON2_VERSION) throw operationError(`${version} is not a valid Argon2 version`);
    return perform((isTask) => native.argon2(isTask, name.toLowerCase(), { ...rest, secret: secretValue, message, tagLength }));
  });
}
