// Agreeing on a secret: Diffie-Hellman, modulo a prime and on curves.

const native = binding("crypto");
const keys = binding("keys");
const { Buffer } = require("buffer");
const { MAX_INT32, isBytes, toBuffer, toBytes, viewOf } = require("internal/crypto/arguments");
const constants = require("internal/crypto/constants");
const { primeOfGroup } = require("internal/crypto/groups");
const { privateKeyOf, publicKeyOf } = require("internal/crypto/key-input");
const { toBigInt } = require("internal/crypto/key-object");
const { toPoint, toSecretNumber } = require("internal/crypto/key-output");
const { nowOrLater } = require("internal/crypto/slowly");
const { codedError, invalidType, invalidValue, validate } = require("internal/errors");
const { noteRandom } = require("internal/host");

const STATE = Symbol("agreement");
/** As in OpenSSL. */
const [MIN_PRIME_BITS, MAX_PRIME_BITS] = [512, 10000];
/** The named groups have safe primes, for which a secret need only be twice as long as their strength (RFC 3526, section 8). */
const GROUP_SECRET_LENGTH = 64;

/** A copy, or text. */
const show = (bytes, encoding) => (encoding && encoding !== "buffer" ? viewOf(bytes).toString(encoding) : Buffer.from(viewOf(bytes)));
const operationFailed = (message) => Object.assign(new Error(message), { code: "ERR_CRYPTO_OPERATION_FAILED" });
const notSet = (what) => codedError(Error, "ERR_CRYPTO_INVALID_STATE", `No ${what} key - did you forget to generate one?`);

/** A copy with no leading zeros. */
function toNumber(value, name, encoding) {
  const bytes = viewOf(toBytes(value, name, encoding));
  return Buffer.from(bytes.subarray(Math.max(0, bytes.findIndex((byte) => byte !== 0))));
}

function readGenerator(given, encoding) {
  if (typeof given !== "number" && typeof given !== "string" && !isBytes(given)) throw invalidType("generator", "one of type number or string or an instance of ArrayBuffer, Buffer, TypedArray, or DataView", given);
  const generator = typeof given === "number" ? toNumber(Math.max(0, validate.integer(given, "generator", -MAX_INT32, MAX_INT32)).toString(16).padStart(8, "0"), "generator", "hex") : toNumber(given, "generator", encoding);
  if (toBigInt(generator) < 2n) throw codedError(Error, "ERR_OSSL_DH_BAD_GENERATOR", "bad generator");
  return generator;
}

function requirePrimeSize(bits) {
  if (bits < MIN_PRIME_BITS) throw codedError(Error, "ERR_OSSL_DH_MODULUS_TOO_SMALL", "modulus too small");
  if (bits > MAX_PRIME_BITS) throw codedError(Error, "ERR_OSSL_DH_MODULUS_TOO_LARGE", "modulus too large");
  return bits;
}

function DiffieHellman(sizeOrPrime, primeEncoding, generator, generatorEncoding) {
  if (!(this instanceof DiffieHellman)) return new DiffieHellman(sizeOrPrime, primeEncoding, generator, generatorEncoding);
  if (typeof sizeOrPrime === "number") validate.integer(sizeOrPrime, "sizeOrKey", -MAX_INT32, MAX_INT32);
  else if (typeof sizeOrPrime !== "string" && !isBytes(sizeOrPrime)) {
    throw invalidType("sizeOrKey", "one of type number or string or an instance of ArrayBuffer, Buffer, TypedArray, or DataView", sizeOrPrime);
  }
  if (primeEncoding && primeEncoding !== "buffer" && !Buffer.isEncoding(primeEncoding)) [primeEncoding, generator, generatorEncoding] = [undefined, primeEncoding, generator];
  const [base, isNew] = [readGenerator(generator || 2, generatorEncoding), typeof sizeOrPrime === "number"];
  const prime = isNew ? Buffer.from(native.randomPrime(false, requirePrimeSize(sizeOrPrime), true)) : toNumber(sizeOrPrime, "sizeOrKey", primeEncoding);
  this[STATE] = { prime, generator: base, secret: undefined, public: undefined, flaws: isNew ? 0 : undefined };
}

function DiffieHellmanGroup(name) {
  if (!(this instanceof DiffieHellmanGroup)) return new DiffieHellmanGroup(name);
  this[STATE] = { prime: primeOfGroup(validate.string(name, "name")), generator: Buffer.of(2), secret: undefined, public: undefined, flaws: 0 };
}

function flawsOf({ prime, generator }) {
  const ofPrime = native.isPrime(false, prime, true) ? 0 : native.isPrime(false, prime, false) ? constants.DH_CHECK_P_NOT_SAFE_PRIME : constants.DH_CHECK_P_NOT_PRIME;
  return ofPrime | (toBigInt(generator) >= toBigInt(prime) - 1n ? constants.DH_NOT_SUITABLE_GENERATOR : 0);
}

const GROUP_MEMBERS = {
  generateKeys(encoding) {
    const state = this[STATE];
    requirePrimeSize(8 * state.prime.length);
    if (state.secret === undefined) noteRandom();
    state.secret ??= native.randomExponent(this instanceof DiffieHellmanGroup ? state.prime.subarray(0, GROUP_SECRET_LENGTH) : state.prime);
    state.public = native.power(state.generator, state.secret, state.prime);
    return show(state.public, encoding);
  },

  computeSecret(peer, inputEncoding, outputEncoding) {
    const [{ prime, secret }, bytes] = [this[STATE], toBytes(peer, "key", inputEncoding)];
    if (secret === undefined) throw codedError(Error, "ERR_CRYPTO_INVALID_STATE", "Cannot compute shared secret without a private key");
    return show(native.agreeModulo(prime, secret, bytes), outputEncoding);
  },

  getPrime(encoding) {
    return show(this[STATE].prime, encoding);
  },

  getGenerator(encoding) {
    return show(this[STATE].generator, encoding);
  },

  getPublicKey(encoding) {
    if (this[STATE].public === undefined) throw notSet("public");
    return show(toNumber(this[STATE].public), encoding);
  },

  getPrivateKey(encoding) {
    if (this[STATE].secret === undefined) throw notSet("private");
    return show(this[STATE].secret, encoding);
  },

  /** Testing a large prime is slow, so it waits until it is asked for. */
  get verifyError() {
    return this[STATE] && (this[STATE].flaws ??= flawsOf(this[STATE]));
  },
};

for (const { prototype } of [DiffieHellman, DiffieHellmanGroup]) Object.defineProperties(prototype, Object.getOwnPropertyDescriptors(GROUP_MEMBERS));
Object.assign(DiffieHellman.prototype, {
  setPublicKey(key, encoding) {
    this[STATE].public = toNumber(key, "key", encoding);
    return this;
  },

  setPrivateKey(key, encoding) {
    this[STATE].secret = toNumber(key, "key", encoding);
    return this;
  },
});

function requireCurve(name) {
  if (!keys.curves().includes(validate.string(name, "curve"))) throw codedError(TypeError, "ERR_CRYPTO_INVALID_CURVE", "Invalid EC curve name");
  return name;
}

function showPoint(key, encoding, form) {
  if (form && !["compressed", "uncompressed", "hybrid"].includes(form)) throw codedError(TypeError, "ERR_CRYPTO_ECDH_INVALID_FORMAT", `Invalid ECDH format: ${form}`);
  return show(toPoint(key, form || undefined), encoding);
}

function readPoint(curve, bytes) {
  try {
    return keys.fromRaw(curve, bytes, false);
  } catch {
    throw operationFailed("Failed to convert Buffer to EC_POINT");
  }
}

function ECDH(curve) {
  if (!(this instanceof ECDH)) return new ECDH(curve);
  /** `public` is the private key itself, unless the program has set another. */
  this[STATE] = { curve: requireCurve(curve), private: undefined, public: undefined };
}

ECDH.convertKey = (key, curve, inputEncoding, outputEncoding, form) => {
  validate.string(curve, "curve");
  const bytes = toBytes(key, "key", inputEncoding);
  return showPoint(readPoint(requireCurve(curve), bytes), outputEncoding, form);
};

Object.assign(ECDH.prototype, {
  generateKeys(encoding, form) {
    noteRandom();
    this[STATE].public = this[STATE].private = keys.generateOn(false, this[STATE].curve);
    return this.getPublicKey(encoding, form);
  },

  computeSecret(peer, inputEncoding, outputEncoding) {
    const [state, bytes] = [this[STATE], toBytes(peer, "key", inputEncoding)];
    if (state.private === undefined || (state.public !== state.private && !toPoint(state.public).equals(toPoint(state.private)))) {
      throw codedError(RangeError, "ERR_CRYPTO_INVALID_KEYPAIR", "Invalid key pair");
    }
    return show(keys.agree(false, state.private, keys.fromRaw(state.curve, bytes, false)), outputEncoding);
  },

  getPublicKey(encoding, form) {
    if (this[STATE].public === undefined) throw operationFailed("Failed to get ECDH public key");
    return showPoint(this[STATE].public, encoding, form);
  },

  getPrivateKey(encoding) {
    if (this[STATE].private === undefined) throw operationFailed("Failed to get ECDH private key");
    return show(toNumber(toSecretNumber(this[STATE].private)), encoding);
  },

  setPrivateKey(key, encoding) {
    this[STATE].public = this[STATE].private = keys.fromRaw(this[STATE].curve, toBytes(key, "key", encoding), true);
    return this;
  },

  setPublicKey: require("util").deprecate(function (key, encoding) {
    this[STATE].public = readPoint(this[STATE].curve, toBytes(key, "key", encoding));
    return this;
  }, "ecdh.setPublicKey() is deprecated.", "DEP0031"),
});

function diffieHellman(options, callback) {
  validate.object(options, "options");
  if (callback !== undefined) validate.function(callback, "callback");
  for (const name of ["privateKey", "publicKey"]) if (options[name] == null) throw invalidValue(`options.${name}`, options[name]);
  const [own, peer] = [privateKeyOf(options.privateKey), publicKeyOf(options.publicKey)];
  if (own.algorithm !== peer.algorithm || !["dh", "ec", "x25519", "x448"].includes(own.algorithm)) {
    throw codedError(Error, "ERR_CRYPTO_INCOMPATIBLE_KEY", `Incompatible key types for Diffie-Hellman: ${own.algorithm} and ${peer.algorithm}`);
  }
  return nowOrLater((isTask) => keys.agree(isTask, own, peer), toBuffer, callback);
}

module.exports = {
  DiffieHellman,
  DiffieHellmanGroup,
  ECDH,
  createDiffieHellman: (...args) => new DiffieHellman(...args),
  createDiffieHellmanGroup: (name) => new DiffieHellmanGroup(name),
  createECDH: (curve) => new ECDH(curve),
  diffieHellman,
  getCurves: keys.curves,
  getDiffieHellman: (name) => new DiffieHellmanGroup(name),
};
