// The algorithms with one secret key: AES, ChaCha20-Poly1305 and HMAC.

const native = binding("crypto");
const ciphers = binding("ciphers");
const { HASHES, digestOf } = require("internal/webcrypto/digests");
const idl = require("internal/webcrypto/idl");
const { checkJwk, fromJwk, toJwk } = require("internal/webcrypto/jwk");
const { checkUsages, dataError, notSupported, operationError, perform, truncate } = require("internal/webcrypto/operations");
const { register } = require("internal/webcrypto/registry");

const CIPHER_USAGES = ["encrypt", "decrypt", "wrapKey", "unwrapKey"];
const AES_LENGTHS = [128, 192, 256];
const GCM_TAG_LENGTHS = [32, 64, 96, 104, 112, 120, 128];
const BLOCK_SIZE = 16;
const KEY_WRAP_IV = new Uint8Array(8).fill(0xa6);

/**
 * The operations that make, import and export a secret key.
 * @param {object} kind
 * @param {(parameters: object) => number} kind.lengthOf The bits of a new key.
 * @param {(parameters: object, bits: number) => object} kind.describe Gives a key's `algorithm`, or throws if that size is wrong.
 * @param {(algorithm: object) => string | undefined} kind.algOf For a JSON Web Key.
 */
function secretKeyOperations({ title, usages: allowed, use, rawFormats = ["raw", "raw-secret"], generation, importing, lengthOf, describe, algOf }) {
  function read(format, data, parameters, extractable, usages) {
    if (rawFormats.includes(format)) return { type: "secret", bytes: data.buffer };
    if (format !== "jwk") throw notSupported(`Unable to import ${parameters.name} using ${format} format`);
    checkJwk(data, { kty: "oct", use, extractable, usages });
    try {
      return fromJwk(data);
    } catch (error) {
      throw dataError("Invalid keyData", error);
    }
  }
  return {
    getKeyLength: { parameters: generation, run: lengthOf },
    generateKey: {
      parameters: generation,
      run(parameters, extractable, usages) {
        checkUsages(usages, allowed, title);
        const bits = lengthOf(parameters, true);
        const bytes = new ArrayBuffer(Math.ceil(bits / 8));
        native.fillRandom(bytes);
        return { material: { type: "secret", bytes: truncate(bytes, bits) }, algorithm: describe(parameters, 8 * bytes.byteLength), extractable, usages };
      },
    },
    importKey: {
      parameters: importing,
      run(format, data, parameters, extractable, usages) {
        checkUsages(usages, allowed, title);
        const material = read(format, data, parameters, extractable, usages);
        const algorithm = describe(parameters, 8 * material.bytes.byteLength);
        if (format === "jwk" && algOf(algorithm)) checkJwk(data, { kty: "oct", use, algs: [algOf(algorithm)], extractable, usages });
        return { material, algorithm, extractable, usages };
      },
    },
    exportKey: {
      run(format, { material, algorithm }) {
        if (format === "jwk") return { ...(algOf(algorithm) && { alg: algOf(algorithm) }), ...toJwk(material) };
        return rawFormats.includes(format) ? material.bytes.slice(0) : undefined;
      },
    },
  };
}

const aesKeys = (mode, usages) => secretKeyOperations({
  title: "an AES",
  usages,
  use: "enc",
  generation: idl.dictionary("AesKeyGenParams", { length: idl.unsignedShort }),
  lengthOf({ length }) {
    if (!AES_LENGTHS.includes(length)) throw operationError("AES key length must be 128, 192, or 256 bits");
    return length;
  },
  describe({ name }, length) {
    if (!AES_LENGTHS.includes(length)) throw dataError("Invalid key length");
    return { name, length };
  },
  algOf: ({ length }) => `A${length}${mode}`,
});

function runCipher(name, encrypts, key, iv, data, associated = undefined, tagBits = 0) {
  return perform((isTask) => ciphers.run(isTask, name, encrypts, key.material.bytes, iv, data, associated, tagBits / 8), data.byteLength);
}

/** `run` gets whether it is to encrypt before the usual arguments. */
const bothWays = ({ run, ...rest }) => ({ encrypt: { ...rest, run: run.bind(undefined, true) }, decrypt: { ...rest, run: run.bind(undefined, false) } });

function requireLength(bytes, length, name) {
  if (bytes.length !== length) throw operationError(`algorithm.${name} must contain exactly ${length} bytes`);
}

const runAuthenticated = (nameOf) => (encrypts, { iv, additionalData, tagLength = 128 }, key, data) => {
  if (!encrypts && data.byteLength < tagLength / 8) throw operationError("The provided data is too small.");
  return runCipher(nameOf(key), encrypts, key, iv, data, additionalData, tagLength);
};
const aeadParameters = idl.dictionary("AeadParams", { iv: idl.bytes, "additionalData?": idl.bytes, "tagLength?": idl.octet });

register("AES-GCM", {
  ...aesKeys("GCM", CIPHER_USAGES),
  ...bothWays({
    parameters: aeadParameters,
    vet({ tagLength = 128 }) {
      if (!GCM_TAG_LENGTHS.includes(tagLength)) throw operationError(`${tagLength} is not a valid AES-GCM tag length`);
    },
    run: runAuthenticated((key) => `aes-${key.algorithm.length}-gcm`),
  }),
});

register("AES-CBC", {
  ...aesKeys("CBC", CIPHER_USAGES),
  ...bothWays({
    parameters: idl.dictionary("AesCbcParams", { iv: idl.bytes }),
    vet: ({ iv }) => requireLength(iv, BLOCK_SIZE, "iv"),
    run: (encrypts, { iv }, key, data) => runCipher(`aes-${key.algorithm.length}-cbc`, encrypts, key, iv, data),
  }),
});

/** Only the last `length` bits of the block count, and they wrap round to zero. The binding's counter is the whole block. */
async function runCounter(encrypts, { counter, length }, key, data) {
  const [name, range] = [`aes-${key.algorithm.length}-ctr`, 1n << BigInt(length)];
  const left = range - (counter.reduce((number, byte) => (number << 8n) | BigInt(byte), 0n) % range);
  const blocks = BigInt(Math.ceil(data.byteLength / BLOCK_SIZE));
  if (blocks <= left) return runCipher(name, encrypts, key, counter, data);
  if (blocks > range) throw operationError("The data is so long that the counter would repeat");
  const [bytes, split, restart] = [idl.copyOf(data), Number(left) * BLOCK_SIZE, new Uint8Array(BLOCK_SIZE)];
  restart.set(new Uint8Array(truncate(counter.buffer, 8 * BLOCK_SIZE - length)));
  bytes.set(new Uint8Array(await runCipher(name, encrypts, key, counter, bytes.subarray(0, split))));
  bytes.set(new Uint8Array(await runCipher(name, encrypts, key, restart, bytes.subarray(split))), split);
  return bytes.buffer;
}

register("AES-CTR", {
  ...aesKeys("CTR", CIPHER_USAGES),
  ...bothWays({
    parameters: idl.dictionary("AesCtrParams", { counter: idl.bytes, length: idl.octet }),
    vet({ counter, length }) {
      requireLength(counter, BLOCK_SIZE, "counter");
      if (length === 0 || length > 128) throw operationError("AES-CTR algorithm.length must be between 1 and 128");
    },
    run: runCounter,
  }),
});

const keyWrap = (encrypts) => ({
  run(_, key, data) {
    if (data.byteLength < (encrypts ? 16 : 24)) throw operationError("The provided data is too small.");
    return runCipher(`id-aes${key.algorithm.length}-wrap`, encrypts, key, KEY_WRAP_IV, data);
  },
});
register("AES-KW", { ...aesKeys("KW", ["wrapKey", "unwrapKey"]), wrapKey: keyWrap(true), unwrapKey: keyWrap(false) });

register("ChaCha20-Poly1305", {
  ...secretKeyOperations({
    title: "a ChaCha20-Poly1305",
    usages: CIPHER_USAGES,
    use: "enc",
    rawFormats: ["raw-secret"],
    lengthOf: () => 256,
    describe({ name }, length) {
      if (length !== 256) throw dataError("Invalid key length");
      return { name };
    },
    algOf: () => "C20P",
  }),
  ...bothWays({
    parameters: aeadParameters,
    vet({ iv, tagLength = 128 }) {
      requireLength(iv, 12, "iv");
      if (tagLength !== 128) throw operationError(`${tagLength} is not a valid ChaCha20-Poly1305 tag length`);
    },
    run: runAuthenticated(() => "chacha20-poly1305"),
  }),
});

const hmacParameters = idl.dictionary("HmacImportParams", { hash: idl.identifier, "length?": idl.unsignedLong });
const authenticate = ({ algorithm, material }, data) => digestOf(HASHES[algorithm.hash.name].id, material.bytes, data);

register("HMAC", {
  ...secretKeyOperations({
    title: "an HMAC",
    usages: ["sign", "verify"],
    use: "sig",
    generation: hmacParameters,
    importing: hmacParameters,
    lengthOf({ hash, length = HASHES[hash.name].blockBits }, isGenerating = false) {
      if (length === undefined) throw notSupported(`Explicit algorithm length member is required for ${hash.name}`);
      if (length === 0) throw isGenerating ? operationError("HmacKeyGenParams.length cannot be 0") : new TypeError("HmacImportParams.length cannot be 0");
      return length;
    },
    describe({ name, hash, length }, bits) {
      if (bits === 0) throw dataError("Zero-length key is not supported");
      if (length > bits || length <= bits - 8) throw dataError(length === 0 ? "HmacImportParams.length cannot be 0" : "Invalid key length");
      return { name, hash, length: length ?? bits };
    },
    algOf: ({ hash }) => HASHES[hash.name].suffix && `HS${HASHES[hash.name].suffix}`,
  }),
  sign: { run: (_, key, data) => authenticate(key, data) },
  verify: { run: async (_, key, signature, data) => native.equalInConstantTime(signature, await authenticate(key, data)) },
});
