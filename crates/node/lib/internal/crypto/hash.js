// Hashes and HMAC.

const native = binding("crypto");
const { Buffer } = require("buffer");
const { deprecate } = require("util");
const { HASHES, findHash, toData, toHash, viewOf } = require("internal/crypto/arguments");
const { secretOf } = require("internal/crypto/key-input");
const { STREAM_OPTIONS, extendTransformLazily } = require("internal/crypto/lazy-stream");
const { codedError, invalidValue, validate } = require("internal/errors");

const RUNNING = Symbol("running");
/** Input up to this long is kept until the digest. Most hashes then take one call, and no object outside the heap. */
const MAX_HELD = 512;

/** The binding makes the common kinds of text itself. */
function finish(result, encoding) {
  if (typeof result === "string") return result;
  return Buffer.isEncoding(encoding) ? Buffer.from(result).toString(encoding) : Buffer.from(result);
}

/** A hash or an HMAC that is under way. The key is a string, or bytes that will not change. */
class Running {
  #held = undefined;
  #state = undefined;

  constructor(hash, key, length) {
    this.hash = hash;
    this.key = key;
    this.length = length;
    this.isFinished = false;
  }

  #start() {
    this.#state = native.start(this.hash.name, this.key);
    if (this.#held !== undefined) native.update(this.#state, this.#held);
    return this.#state;
  }

  update(data) {
    const isFirst = this.#state === undefined && this.#held === undefined;
    if (isFirst && typeof data === "string") this.#held = data;
    else if (isFirst && data.byteLength <= MAX_HELD) this.#held = copyOf(data);
    else native.update(this.#state ?? this.#start(), data);
  }

  digest(encoding) {
    if (this.#state !== undefined) return native.digest(this.#state, this.length, encoding);
    return native.digestOf(this.hash.name, this.key, this.#held ?? "", this.length, encoding);
  }

  copy(length) {
    const copy = new Running(this.hash, this.key, length);
    copy.#held = this.#held;
    copy.#state = this.#state && native.copy(this.#state);
    return copy;
  }
}

const copyOf = (bytes) => new Uint8Array(bytes instanceof Uint8Array ? bytes : viewOf(bytes));

function unfinished({ [RUNNING]: running }) {
  if (running.isFinished) throw codedError(Error, "ERR_CRYPTO_HASH_FINALIZED", "Digest already called");
  return running;
}

const warnOfUsualLength = deprecate(() => {}, "Creating SHAKE128/256 digests without an explicit options.outputLength is deprecated.", "DEP0198");

function outputLength(hash, options) {
  const length = options?.outputLength;
  if (length === undefined && hash.isExtendable) warnOfUsualLength();
  if (length === undefined) return hash.size;
  if (validate.integer(length, "options.outputLength", 0, 2 ** 32 - 1) === hash.size || hash.isExtendable) return length;
  throw codedError(Error, "ERR_OSSL_EVP_NOT_XOF_OR_INVALID_LENGTH", `Output length ${length} is invalid for ${hash.name}, which does not support XOF`);
}

function Hash(algorithm, options) {
  if (!(this instanceof Hash)) return new Hash(algorithm, options);
  const original = algorithm instanceof Hash ? unfinished(algorithm) : undefined;
  const hash = original?.hash ?? findHash(validate.string(algorithm, "algorithm"));
  if (hash === undefined) throw new Error("Digest method not supported");
  const length = outputLength(hash, options);
  this[RUNNING] = original?.copy(length) ?? new Running(hash, undefined, length);
  this[STREAM_OPTIONS] = options;
}

function Hmac(algorithm, key, options) {
  if (!(this instanceof Hmac)) return new Hmac(algorithm, key, options);
  const hash = toHash(algorithm, "hmac");
  const secret = typeof key === "string" && options?.encoding === undefined ? key : copyOf(secretOf(key, "key", options?.encoding));
  if (hash.isExtendable) throw codedError(TypeError, "ERR_CRYPTO_INVALID_DIGEST", `Invalid digest: ${algorithm}`);
  this[RUNNING] = new Running(hash, secret, hash.size);
  this[STREAM_OPTIONS] = options;
}

for (const Type of [Hash, Hmac]) {
  extendTransformLazily(Type, {
    update(data, encoding) {
      unfinished(this).update(toData(data, encoding));
      return this;
    },

    digest(given) {
      const encoding = given ? `${given}` : undefined;
      if (Type === Hmac && this[RUNNING].isFinished) return finish([], encoding);
      const result = unfinished(this).digest(encoding);
      this[RUNNING].isFinished = true;
      return finish(result, encoding);
    },

    _transform(chunk, encoding, callback) {
      this.update(chunk, encoding);
      callback();
    },

    _flush(callback) {
      callback(null, Buffer.from(this[RUNNING].digest()));
    },
  });
}

Hash.prototype.copy = function (options) {
  return new Hash(this, options);
};

function hash(algorithm, data, given = "hex") {
  const found = findHash(validate.string(algorithm, "algorithm"));
  const input = toData(data);
  const options = typeof given === "string" ? undefined : validate.object(given, "options");
  const encoding = options ? validate.string(options.outputEncoding ?? "hex", "outputEncoding") : given;
  if (encoding !== "hex" && !Buffer.isEncoding(encoding) && encoding.toLowerCase() !== "buffer") throw invalidValue("outputEncoding", encoding);
  if (found === undefined) throw codedError(Error, "ERR_OSSL_EVP_UNSUPPORTED", `Digest method ${algorithm} is not supported`);
  return finish(native.digestOf(found.name, undefined, input, outputLength(found, options), encoding), encoding);
}

/** Programs look for a hash by the name of its RSA signature too. */
function getHashes() {
  const signed = [...HASHES.keys()].filter((name) => !/^(blake|shake)/.test(name));
  const aliases = signed.map((name) => `RSA-${name.toUpperCase().replace("512-", "512/")}`);
  return [...HASHES.keys(), ...aliases, "ripemd", "rmd160"].sort();
}

module.exports = {
  Hash: deprecate(Hash, "crypto.Hash constructor is deprecated.", "DEP0179"),
  Hmac: deprecate(Hmac, "crypto.Hmac constructor is deprecated.", "DEP0181"),
  createHash: (algorithm, options) => new Hash(algorithm, options),
  createHmac: (algorithm, key, options) => new Hmac(algorithm, key, options),
  getHashes,
  hash,
};
