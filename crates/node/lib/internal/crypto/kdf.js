// Deriving keys: PBKDF2, HKDF, scrypt and Argon2. Each `prepare…` checks its arguments, and gives what `nowOrLater` starts.

const native = binding("crypto");
const { MAX_INT32, toBuffer, toBytes, toHash } = require("internal/crypto/arguments");
const { secretOf } = require("internal/crypto/key-input");
const { nowOrLater } = require("internal/crypto/slowly");
const { codedError, outOfRange, validate } = require("internal/errors");

const MAX_UINT32 = 2 ** 32 - 1;
const MAX_HKDF_INFO = 1024;
const MAX_HKDF_BLOCKS = 255;

function preparePbkdf2(password, salt, iterations, length, digest) {
  validate.string(digest, "digest");
  const inputs = [toBytes(password, "password"), toBytes(salt, "salt"), validate.integer(iterations, "iterations", 1, MAX_INT32), validate.integer(length, "keylen", 0, MAX_INT32)];
  return (isTask) => native.pbkdf2(isTask, toHash(digest).name, ...inputs);
}

function prepareHkdf(digest, secret, givenSalt, givenInfo, length) {
  validate.string(digest, "digest");
  const [key, salt, info] = [secretOf(secret, "ikm"), toBytes(givenSalt, "salt"), toBytes(givenInfo, "info")];
  validate.integer(length, "length", 0);
  if (info.byteLength > MAX_HKDF_INFO) throw outOfRange("info", `must not contain more than ${MAX_HKDF_INFO} bytes`, info.byteLength);
  const hash = toHash(digest);
  if (length > MAX_HKDF_BLOCKS * hash.size) throw codedError(RangeError, "ERR_CRYPTO_INVALID_KEYLEN", "Invalid key length");
  return (isTask) => native.hkdf(isTask, hash.name, key, salt, info, length);
}

function prepareScrypt(password, salt, length, options) {
  const inputs = [toBytes(password, "password"), toBytes(salt, "salt"), validate.integer(length, "keylen", 0, MAX_INT32)];
  // Each has two names, and zero stands for the default.
  for (const [short, long, usual] of [["N", "cost", 16384], ["r", "blockSize", 8], ["p", "parallelization", 1]]) {
    const [name, other] = [short, long].filter((key) => options?.[key] !== undefined);
    if (other) throw codedError(TypeError, "ERR_INCOMPATIBLE_OPTION_PAIR", `Option "${short}" cannot be used in combination with option "${long}"`);
    inputs.push((name && validate.integer(options[name], name, 0, MAX_UINT32)) || usual);
  }
  inputs.push((options?.maxmem !== undefined && validate.integer(options.maxmem, "maxmem", 0)) || 32 * 1024 * 1024);
  return (isTask) => native.scrypt(isTask, ...inputs);
}

function prepareArgon2(algorithm, parameters) {
  validate.oneOf(validate.string(algorithm, "algorithm"), "algorithm", ["argon2d", "argon2i", "argon2id"]);
  validate.object(parameters, "parameters");
  const bytes = (name) => toBytes(parameters[name], `parameters.${name}`);
  const count = (name, least, most = MAX_UINT32) => validate.integer(parameters[name], `parameters.${name}`, least, most);
  const inputs = { message: bytes("message"), nonce: bytes("nonce") };
  validate.integer(inputs.nonce.byteLength, "parameters.nonce.byteLength", 8, MAX_UINT32);
  inputs.parallelism = count("parallelism", 1, 2 ** 24 - 1);
  Object.assign(inputs, { tagLength: count("tagLength", 4), memory: count("memory", 8 * inputs.parallelism), passes: count("passes", 1) });
  for (const name of ["secret", "associatedData"]) inputs[name] = parameters[name] === undefined ? undefined : bytes(name);
  return (isTask) => native.argon2(isTask, algorithm, inputs);
}

const asIs = (value) => value;
const later = (start, convert, callback) => nowOrLater(start, convert, validate.function(callback, "callback"));

module.exports = {
  argon2: (algorithm, parameters, callback) => later(prepareArgon2(algorithm, parameters), toBuffer, callback),
  argon2Sync: (algorithm, parameters) => nowOrLater(prepareArgon2(algorithm, parameters), toBuffer),
  hkdf: (digest, secret, salt, info, length, callback) => later(prepareHkdf(digest, secret, salt, info, length), asIs, callback),
  hkdfSync: (digest, secret, salt, info, length) => nowOrLater(prepareHkdf(digest, secret, salt, info, length), asIs),
  pbkdf2(password, salt, iterations, length, digest, callback) {
    later(preparePbkdf2(password, salt, iterations, length, typeof digest === "function" ? undefined : digest), toBuffer, callback);
  },
  pbkdf2Sync: (password, salt, iterations, length, digest) => nowOrLater(preparePbkdf2(password, salt, iterations, length, digest), toBuffer),
  scrypt(password, salt, length, options, callback = options) {
    later(prepareScrypt(password, salt, length, options === callback ? undefined : options), toBuffer, callback);
  },
  scryptSync: (password, salt, length, options) => nowOrLater(prepareScrypt(password, salt, length, options), toBuffer),
};
