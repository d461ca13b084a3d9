// Making keys.

const keys = binding("keys");
const { MAX_INT32, findHash, isBytes } = require("internal/crypto/arguments");
const { toCurve } = require("internal/crypto/key-input");
const { toKeyObject } = require("internal/crypto/key-object");
const { exportKey, readEncoding } = require("internal/crypto/key-output");
const { nowOrLater } = require("internal/crypto/slowly");
const { codedError, invalidType, invalidValue, unsupported, validate } = require("internal/errors");
const { noteRandom } = require("internal/host");
const loop = require("internal/loop");

const MAX_UINT32 = 2 ** 32 - 1;

function pssLimitsFrom({ hashAlgorithm, mgf1HashAlgorithm, saltLength }) {
  if (saltLength !== undefined) validate.integer(saltLength, "options.saltLength", 0, MAX_INT32);
  const hashOf = (name, option, role) => {
    const hash = name === undefined ? undefined : findHash(validate.string(name, `options.${option}`));
    if (name !== undefined && hash === undefined) throw codedError(TypeError, "ERR_CRYPTO_INVALID_DIGEST", `Invalid ${role}: ${name}`);
    return hash;
  };
  const [hash, maskHash = hash] = [hashOf(hashAlgorithm, "hashAlgorithm", "digest"), hashOf(mgf1HashAlgorithm, "mgf1HashAlgorithm", "MGF1 digest")];
  if (maskHash === undefined && saltLength === undefined) return undefined;
  const sha1 = findHash("sha1");
  return [(hash ?? sha1).name, (maskHash ?? sha1).name, saltLength ?? (hash ?? sha1).size];
}

function planRsa(options, isPss) {
  const bits = validate.integer(options.modulusLength, "options.modulusLength", 0, MAX_UINT32);
  const exponent = validate.integer(options.publicExponent ?? 0x10001, "options.publicExponent", 0, MAX_UINT32);
  const limits = isPss ? pssLimitsFrom(options) : undefined;
  return (isTask) => keys.generateRsa(isTask, bits, exponent, isPss, limits);
}

function planDsa({ modulusLength, divisorLength }) {
  validate.integer(modulusLength, "options.modulusLength", 0, MAX_UINT32);
  if (divisorLength != null) validate.integer(divisorLength, "options.divisorLength", 0, MAX_INT32);
  return (isTask) => keys.generateDsa(isTask, modulusLength, divisorLength);
}

function planEc({ namedCurve, paramEncoding }) {
  const curve = toCurve(validate.string(namedCurve, "options.namedCurve"));
  if (paramEncoding === "explicit") throw unsupported("keys that spell out their curve's parameters");
  if (paramEncoding != null && paramEncoding !== "named") throw invalidValue("options.paramEncoding", paramEncoding);
  if (!keys.curves().includes(curve)) throw codedError(TypeError, "ERR_CRYPTO_INVALID_CURVE", "Invalid EC curve name");
  return (isTask) => keys.generateOn(isTask, curve);
}

function planDh(options) {
  const { group, prime, primeLength, generator } = options;
  const [first, second] = ["group", "prime", "primeLength", ...(group == null ? [] : ["generator"])].filter((name) => options[name] != null);
  if (second) throw codedError(TypeError, "ERR_INCOMPATIBLE_OPTION_PAIR", `Option "${first}" cannot be used in combination with option "${second}"`);
  if (!first) throw codedError(TypeError, "ERR_MISSING_OPTION", "At least one of the group, prime, or primeLength options is required");
  if (prime != null && !isBytes(prime)) throw invalidType("options.prime", "an instance of Buffer, TypedArray, or DataView", prime);
  const modulus = group == null ? prime : require("internal/crypto/groups").primeOfGroup(validate.string(group, "options.group"));
  const sizes = [validate.integer(primeLength ?? 0, "options.primeLength", 0, MAX_INT32), validate.integer(generator ?? 2, "options.generator", 0, MAX_INT32)];
  return (isTask) => keys.generateDh(isTask, modulus, ...sizes);
}

/** Each checks the options, and gives what `nowOrLater` starts. */
const PLANS = { __proto__: null, rsa: (options) => planRsa(options, false), "rsa-pss": (options) => planRsa(options, true), dsa: planDsa, ec: planEc, dh: planDh };

function planPair(type, options) {
  if (["ed25519", "ed448", "x25519", "x448"].includes(type)) return (isTask) => keys.generateOn(isTask, type);
  if (type in PLANS) return PLANS[type](validate.object(options, "options"));
  if (/^(ml-dsa|ml-kem|slh-dsa)-/.test(type)) throw unsupported(`${type} keys`);
  throw invalidValue("type", type, "must be a supported key type");
}

function makePair(type, options, callback) {
  validate.string(type, "type");
  const [exportPublic, exportPrivate] = ["public", "private"].map((half) => {
    const [name, given] = [`options.${half}KeyEncoding`, options?.[`${half}KeyEncoding`]];
    if (given == null) return toKeyObject;
    if (typeof given !== "object") throw invalidValue(name, given);
    const encoding = readEncoding(given, name, type, half);
    return (material) => exportKey(material, encoding);
  });
  if (options !== undefined) validate.object(options, "options");
  const toPair = (material) => ({ publicKey: exportPublic(keys.publicOf(material)), privateKey: exportPrivate(material) });
  noteRandom();
  return nowOrLater(planPair(type, options), toPair, callback);
}

function generateKeyPair(type, options, callback) {
  if (typeof options === "function") [options, callback] = [undefined, options];
  validate.function(callback, "callback");
  makePair(type, options, (error, pair) => (error ? callback(error) : callback(null, pair.publicKey, pair.privateKey)));
}
generateKeyPair[Symbol.for("nodejs.util.promisify.custom")] = (type, options) => {
  return new Promise((resolve, reject) => makePair(type, options, (error, pair) => (error ? reject(error) : resolve(pair))));
};

function generateKeySync(type, options) {
  validate.string(type, "type");
  const { length } = validate.object(options, "options");
  if (type === "hmac") validate.integer(length, "options.length", 8, MAX_INT32);
  else if (type === "aes") validate.oneOf(length, "options.length", [128, 192, 256]);
  else throw invalidValue("type", type, "must be a supported key type");
  const bytes = new ArrayBuffer(Math.floor(length / 8));
  noteRandom();
  binding("crypto").fillRandom(bytes);
  return toKeyObject({ type: "secret", bytes });
}

function generateKey(type, options, callback = options) {
  validate.function(callback, "callback");
  loop.defer(callback, null, generateKeySync(type, options === callback ? undefined : options));
}

module.exports = { generateKey, generateKeyPair, generateKeyPairSync: (type, options) => makePair(type, options), generateKeySync };
