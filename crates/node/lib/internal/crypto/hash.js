// Hashes, HMAC and the keys derived from them.

const native = binding("crypto");
const { Buffer } = require("buffer");
const { check, codedError, invalidType, invalidValue, isFailure, systemError, validate } = require("internal/errors");
const { extend } = require("internal/extend");
const loop = require("internal/loop");
const { isAnyArrayBuffer } = require("internal/util/types");
const { Transform } = require("stream");

const STATE = Symbol("state");
const STREAM_OPTIONS = Symbol("stream options");
const NAMES = native.algorithms();
const simplify = (name) => name.toLowerCase().replace(/^rsa-|withrsaencryption$/, "").replace(/^sha2?-/, "sha").replace("/", "-").replace(/^(?:rmd|ripemd-)/, "ripemd");
const INDEXES = new Map(NAMES.map((name, index) => [name, index]));
const findAlgorithm = (name) => INDEXES.get(name) ?? INDEXES.get(simplify(name));

function toAlgorithm(name, role) {
  const index = findAlgorithm(validate.string(name, role));
  if (index === undefined) throw codedError(TypeError, "ERR_CRYPTO_INVALID_DIGEST", `Invalid digest: ${name}`);
  return index;
}

function toBytes(data, name, encoding) {
  if (ArrayBuffer.isView(data) || isAnyArrayBuffer(data)) return data;
  if (typeof data !== "string") {
    throw invalidType(name, "of type string or an instance of ArrayBuffer, Buffer, TypedArray, or DataView", data);
  }
  return Buffer.from(data, encoding);
}

const encode = (bytes, encoding) => (Buffer.isEncoding(encoding) ? Buffer.from(bytes).toString(encoding) : Buffer.from(bytes));

function stateOf(hash) {
  if (hash[STATE] === null) throw codedError(Error, "ERR_CRYPTO_HASH_FINALIZED", "Digest already called");
  return hash[STATE];
}

/** Each algorithm here has one length of output, so the option can only repeat it. */
function checkOutputLength(state, length) {
  if (length === undefined || validate.integer(length, "options.outputLength", 0, 2 ** 32 - 1) === native.digest(state).byteLength) return;
  throw codedError(Error, "ERR_OSSL_EVP_NOT_XOF_OR_INVALID_LENGTH", `Output length ${length} is invalid for an algorithm that does not support XOF`);
}

function Hash(algorithm, options) {
  if (!(this instanceof Hash)) return new Hash(algorithm, options);
  const index = algorithm instanceof Hash ? undefined : findAlgorithm(validate.string(algorithm, "algorithm"));
  if (index === undefined && !(algorithm instanceof Hash)) throw new Error("Digest method not supported");
  this[STATE] = index === undefined ? native.copy(stateOf(algorithm)) : native.start(index);
  if (options == null) return;
  checkOutputLength(this[STATE], options.outputLength);
  this[STREAM_OPTIONS] = options;
}

function Hmac(algorithm, key, options) {
  if (!(this instanceof Hmac)) return new Hmac(algorithm, key, options);
  this[STATE] = native.start(toAlgorithm(algorithm, "hmac"), toBytes(key, "key", options?.encoding));
  if (options != null) this[STREAM_OPTIONS] = options;
}

for (const Type of [Hash, Hmac]) {
  extend(Type, Transform, {
    update(data, encoding) {
      if (typeof data !== "string" && !ArrayBuffer.isView(data)) {
        throw invalidType("data", "of type string or an instance of Buffer, TypedArray, or DataView", data);
      }
      const isEncoded = typeof data === "string" && encoding !== "utf8" && Buffer.isEncoding(encoding);
      native.update(stateOf(this), isEncoded ? Buffer.from(data, encoding) : data);
      return this;
    },

    digest(encoding) {
      const bytes = Type === Hmac && this[STATE] === null ? [] : native.digest(stateOf(this));
      this[STATE] = null;
      return encode(bytes, encoding);
    },

    _transform(chunk, encoding, callback) {
      this.update(chunk, encoding);
      callback();
    },

    _flush(callback) {
      callback(null, this[STATE] && Buffer.from(native.digest(this[STATE])));
    },
  });

  // Few hashes are used as streams, so one becomes a stream when it is first treated as one.
  for (const key of ["_readableState", "_writableState"]) {
    Object.defineProperty(Type.prototype, key, {
      get() {
        if (this[STATE] === undefined) return undefined;
        this._readableState = this._writableState = undefined;
        Transform.call(this, this[STREAM_OPTIONS]);
        return this[key];
      },
      set(value) {
        Object.defineProperty(this, key, { value, writable: true, enumerable: true, configurable: true });
      },
      configurable: true,
    });
  }
}

Hash.prototype.copy = function (options) {
  return new Hash(this, options);
};

function hash(algorithm, data, given = "hex") {
  const options = typeof given === "string" ? undefined : validate.object(given, "options");
  const encoding = options ? validate.string(options.outputEncoding ?? "hex", "outputEncoding") : given;
  if (!Buffer.isEncoding(encoding) && encoding.toLowerCase() !== "buffer") throw invalidValue("outputEncoding", encoding);
  return new Hash(algorithm, options).update(data).digest(encoding);
}

function derive(isTask, password, salt, iterations, length, digest) {
  const counts = [validate.integer(iterations, "iterations", 1, 2 ** 31 - 1), validate.integer(length, "keylen", 0, 2 ** 31 - 1)];
  return native.pbkdf2(toAlgorithm(digest, "digest"), toBytes(password, "password"), toBytes(salt, "salt"), ...counts, isTask);
}

module.exports = {
  Hash,
  Hmac,
  createHash: (algorithm, options) => new Hash(algorithm, options),
  createHmac: (algorithm, key, options) => new Hmac(algorithm, key, options),
  getHashes: () => [...NAMES],
  hash,
  pbkdf2Sync: (...args) => Buffer.from(derive(false, ...args)),
  pbkdf2(password, salt, iterations, length, digest, callback) {
    validate.string(digest, "digest");
    validate.function(callback, "callback");
    loop.whenFinished(check(derive(true, password, salt, iterations, length, digest), "pbkdf2"), (key) => {
      if (isFailure(key)) callback(systemError(key, "pbkdf2"));
      else callback(null, Buffer.from(key));
    });
  },
};
