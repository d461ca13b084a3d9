// RSASSA-PKCS1-v1_5, RSA-PSS and RSA-OAEP.

const keys = binding("keys");
const { SIGNING, keyPairOperations, signatureOperations } = require("internal/webcrypto/asymmetric");
const { HASHES } = require("internal/webcrypto/digests");
const idl = require("internal/webcrypto/idl");
const { dataError, operationError, perform } = require("internal/webcrypto/operations");
const { register } = require("internal/webcrypto/registry");

const OAEP_PADDING = 4;

function generate({ modulusLength, publicExponent }) {
  const exponent = publicExponent.reduce((number, byte) => number * 256 + byte, 0);
  if (exponent >= 2 ** 32) throw operationError("The publicExponent must be equivalent to an unsigned 32-bit value");
  return perform((isTask) => keys.generateRsa(isTask, modulusLength, exponent, false));
}

function describe({ name, hash }, material) {
  if (material.algorithm !== "rsa") throw dataError("Invalid key type");
  const { e } = Object.fromEntries(keys.parts(material));
  return { name, modulusLength: material.bits, publicExponent: new Uint8Array(e), hash };
}

/** `algFor` gives the `alg` of a JSON Web Key, from its ending. */
function rsaKeys(purpose, algFor) {
  const algOf = ({ hash }) => HASHES[hash.name].suffix && algFor(HASHES[hash.name].suffix);
  return keyPairOperations({
    ...purpose,
    kty: "RSA",
    generation: idl.dictionary("RsaHashedKeyGenParams", { modulusLength: idl.unsignedLong, publicExponent: idl.bigInteger, hash: idl.identifier }),
    importing: idl.dictionary("RsaHashedImportParams", { hash: idl.identifier }),
    generate,
    describe,
    algOf,
    algsOf(jwk, parameters) {
      if (jwk.oth !== undefined) throw dataError("Glowplug does not have RSA keys with more than two primes");
      return algOf(parameters) && [algOf(parameters)];
    },
  });
}

const hashOf = (algorithm) => HASHES[algorithm.hash.name].id;

register("RSASSA-PKCS1-v1_5", { ...rsaKeys(SIGNING, (suffix) => `RS${suffix}`), ...signatureOperations(undefined, (_, algorithm) => ({ hash: hashOf(algorithm) })) });

register("RSA-PSS", {
  ...rsaKeys(SIGNING, (suffix) => `PS${suffix}`),
  ...signatureOperations(idl.dictionary("RsaPssParams", { saltLength: idl.unsignedLong }), ({ saltLength }, algorithm) => ({ hash: hashOf(algorithm), isPss: true, saltLength })),
});

const oaep = (operation) => ({
  parameters: idl.dictionary("RsaOaepParams", { "label?": idl.bytes }),
  run: ({ label }, { material, algorithm }, data) => perform((isTask) => keys.rsa(isTask, operation, material, data, OAEP_PADDING, hashOf(algorithm), label)),
});

register("RSA-OAEP", {
  ...rsaKeys({ use: "enc", usages: { public: ["encrypt", "wrapKey"], private: ["decrypt", "unwrapKey"] } }, (suffix) => (suffix === "1" ? "RSA-OAEP" : `RSA-OAEP-${suffix}`)),
  encrypt: oaep("publicEncrypt"),
  decrypt: oaep("privateDecrypt"),
});
