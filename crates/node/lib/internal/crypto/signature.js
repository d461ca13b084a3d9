// Signatures, and encryption with RSA keys.

const native = binding("crypto");
const keys = binding("keys");
const { Buffer } = require("buffer");
const { Writable } = require("stream");
const { encode, findHash, toBuffer, toBytes, toData, toHash, viewOf } = require("internal/crypto/arguments");
const constants = require("internal/crypto/constants");
const { privateKeyOf, publicKeyOf } = require("internal/crypto/key-input");
const { nowOrLater } = require("internal/crypto/slowly");
const { codedError, invalidType, invalidValue, unsupported, validate } = require("internal/errors");
const { extend } = require("internal/extend");

const MESSAGE = Symbol("message");
/** The quickest signatures take a whole message, so one is kept until it is longer than this. */
const MAX_KEPT = 64 * 1024;

const illegalPadding = () => codedError(Error, "ERR_OSSL_ILLEGAL_OR_UNSUPPORTED_PADDING_MODE", "illegal or unsupported padding mode");

/** What the bindings take, from the options that may come with a key. */
function schemeFrom(options, key, hash) {
  const { padding, saltLength, dsaEncoding = "der", context } = typeof options === "object" ? options : {};
  for (const [name, value] of [["padding", padding], ["saltLength", saltLength]]) {
    if (value !== undefined && value !== value >> 0) throw invalidValue(`options.${name}`, value);
  }
  if (dsaEncoding !== "der" && dsaEncoding !== "ieee-p1363") throw invalidValue("options.dsaEncoding", dsaEncoding);
  if (context !== undefined && toBytes(context, "options.context").byteLength > 0) throw unsupported("signatures with a context");
  const isPss = padding === undefined ? undefined : padding === constants.RSA_PKCS1_PSS_PADDING;
  if (isPss === false && padding !== constants.RSA_PKCS1_PADDING && key.algorithm.startsWith("rsa")) throw illegalPadding();
  return { hash: hash?.name, isPss, saltLength, isFixedWidth: dsaEncoding !== "der", isDigest: false };
}

function requireKey(key) {
  if (!key) throw codedError(Error, "ERR_CRYPTO_SIGN_KEY_REQUIRED", "No key provided to sign");
  return key;
}

/** What has been written to a `Sign` or a `Verify`. */
class Message {
  #pieces = [];
  #length = 0;
  #state = undefined;

  constructor(algorithm) {
    this.hash = findHash(validate.string(algorithm, "algorithm"));
    if (this.hash === undefined) throw codedError(TypeError, "ERR_CRYPTO_INVALID_DIGEST", "Invalid digest");
  }

  #requireUnfinished() {
    if (this.#pieces === null) throw codedError(Error, "ERR_CRYPTO_INVALID_STATE", "Not initialised");
  }

  add(data) {
    this.#requireUnfinished();
    if ((this.#length += data.byteLength ?? data.length) <= MAX_KEPT) return void this.#pieces.push(Buffer.from(typeof data === "string" ? data : viewOf(data)));
    this.#state ??= native.start(this.hash.name);
    for (const piece of [...this.#pieces.splice(0), data]) native.update(this.#state, piece);
  }

  /** Gives the scheme and the data for the bindings. */
  finish(options, key) {
    const scheme = schemeFrom(options, key, this.hash);
    this.#requireUnfinished();
    if (key.algorithm.startsWith("ed")) throw codedError(Error, "ERR_CRYPTO_UNSUPPORTED_OPERATION", "Unsupported crypto operation");
    const data = this.#state === undefined ? Buffer.concat(this.#pieces) : native.digest(this.#state, 0);
    this.#pieces = null;
    return [{ ...scheme, isDigest: this.#state !== undefined }, data];
  }
}

function Sign(algorithm, options) {
  if (!(this instanceof Sign)) return new Sign(algorithm, options);
  this[MESSAGE] = new Message(algorithm);
  Writable.call(this, options);
}

function Verify(algorithm, options) {
  if (!(this instanceof Verify)) return new Verify(algorithm, options);
  this[MESSAGE] = new Message(algorithm);
  Writable.call(this, options);
}

const WRITING = {
  update(data, encoding) {
    this[MESSAGE].add(toData(data, encoding));
    return this;
  },

  _write(chunk, encoding, callback) {
    this.update(chunk, encoding);
    callback();
  },
};

extend(Sign, Writable, {
  ...WRITING,

  sign(options, encoding) {
    const key = privateKeyOf(requireKey(options));
    return encode(keys.sign(false, key, ...this[MESSAGE].finish(options, key)), encoding);
  },
});

extend(Verify, Writable, {
  ...WRITING,

  verify(options, signature, encoding) {
    const [key, bytes] = [publicKeyOf(options), toBytes(signature, "signature", encoding)];
    return keys.verify(false, key, ...this[MESSAGE].finish(options, key), bytes);
  },
});

const optionalHash = (algorithm) => (algorithm == null ? undefined : toHash(algorithm, "algorithm"));
const optionalCallback = (callback) => (callback === undefined ? undefined : validate.function(callback, "callback"));

function sign(algorithm, data, options, callback) {
  const [hash, bytes, key] = [optionalHash(algorithm), toBytes(data, "data"), privateKeyOf(requireKey(options))];
  const scheme = schemeFrom(options, key, hash);
  return nowOrLater((isTask) => keys.sign(isTask, key, scheme, bytes), toBuffer, optionalCallback(callback));
}

function verify(algorithm, data, options, signature, callback) {
  const [hash, bytes] = [optionalHash(algorithm), toBytes(data, "data")];
  if (typeof signature === "string" || !(signature?.byteLength >= 0)) throw invalidType("signature", "an instance of ArrayBuffer, Buffer, TypedArray, or DataView", signature);
  const key = publicKeyOf(options);
  const scheme = schemeFrom(options, key, hash);
  return nowOrLater((isTask) => keys.verify(isTask, key, scheme, bytes, signature), Boolean, optionalCallback(callback));
}

const rsaFunction = (operation, keyOf, usualPadding) => (options, data) => {
  const { padding: givenPadding, oaepHash = "sha1", mgf1Hash = oaepHash, oaepLabel, encoding } = Object(options);
  const [padding, hash] = [givenPadding || usualPadding, findHash(validate.string(oaepHash, "key.oaepHash"))];
  const label = oaepLabel === undefined ? undefined : toBytes(oaepLabel, "key.oaepLabel", encoding);
  if (hash === undefined) throw codedError(Error, "ERR_OSSL_EVP_INVALID_DIGEST", "Invalid digest used");
  if (findHash(validate.string(mgf1Hash, "key.mgf1Hash")) !== hash) throw unsupported("OAEP with another hash for its mask");
  if (![constants.RSA_PKCS1_PADDING, constants.RSA_NO_PADDING, constants.RSA_PKCS1_OAEP_PADDING].includes(padding)) throw illegalPadding();
  return Buffer.from(keys.rsa(false, operation, keyOf(options), toBytes(data, "buffer", encoding), padding, hash.name, label));
};

module.exports = {
  Sign,
  Verify,
  createSign: (algorithm, options) => new Sign(algorithm, options),
  createVerify: (algorithm, options) => new Verify(algorithm, options),
  privateDecrypt: rsaFunction("privateDecrypt", privateKeyOf, constants.RSA_PKCS1_OAEP_PADDING),
  privateEncrypt: rsaFunction("privateEncrypt", privateKeyOf, constants.RSA_PKCS1_PADDING),
  publicDecrypt: rsaFunction("publicDecrypt", publicKeyOf, constants.RSA_PKCS1_PADDING),
  publicEncrypt: rsaFunction("publicEncrypt", publicKeyOf, constants.RSA_PKCS1_OAEP_PADDING),
  sign,
  verify,
};
