// <https://nodejs.org/api/crypto.html>

const { absent } = require("internal/absent");
const { isBytes } = require("internal/crypto/arguments");
const { getCipherInfo, getCiphers } = require("internal/crypto/cipher-names");
const { createPrivateKey, createPublicKey, createSecretKey } = require("internal/crypto/key-input");
const random = require("internal/crypto/random");
const { codedError, invalidType, unsupported } = require("internal/errors");
const { crypto: webcrypto } = require("internal/webcrypto/crypto");

function timingSafeEqual(buf1, buf2) {
  if (!isBytes(buf1)) throw invalidType("buf1", "an instance of ArrayBuffer, Buffer, TypedArray, or DataView", buf1);
  if (!isBytes(buf2)) throw invalidType("buf2", "an instance of ArrayBuffer, Buffer, TypedArray, or DataView", buf2);
  if (buf1.byteLength !== buf2.byteLength) {
    throw codedError(RangeError, "ERR_CRYPTO_TIMING_SAFE_EQUAL_LENGTH", "Input buffers must have the same byte length");
  }
  return binding("crypto").equalInConstantTime(buf1, buf2);
}

function setFips(isOn) {
  if (isOn) throw unsupported("a FIPS mode");
}

module.exports = {
  ...require("internal/crypto/agreement"),
  ...require("internal/crypto/cipher"),
  ...require("internal/crypto/hash"),
  ...require("internal/crypto/kdf"),
  ...require("internal/crypto/keygen"),
  ...require("internal/crypto/primes"),
  ...require("internal/crypto/signature"),
  ...require("internal/crypto/spkac"),
  ...random,
  ...absent("OpenSSL's engines", "setEngine"),
  KeyObject: require("internal/crypto/key-object").KeyObject,
  X509Certificate: require("internal/crypto/x509").X509Certificate,
  constants: require("internal/crypto/constants"),
  createPrivateKey,
  createPublicKey,
  createSecretKey,
  getCipherInfo,
  getCiphers,
  getFips: () => 0,
  getRandomValues: (array) => webcrypto.getRandomValues(array),
  /** There is no secure heap, as in Node without `--secure-heap`. */
  secureHeapUsed: () => ({ total: 0, used: 0, utilization: NaN, min: 0 }),
  setFips,
  subtle: webcrypto.subtle,
  timingSafeEqual,
  webcrypto,
};
// Old packages still use these names.
for (const name of ["prng", "pseudoRandomBytes", "rng"]) {
  function formerRandomBytes(size, callback) {
    require("internal/process/warnings").warnOfPendingDeprecation("DEP0115", `crypto.${name} is deprecated.`);
    return random.randomBytes(size, callback);
  }
  Object.defineProperty(module.exports, name, { value: formerRandomBytes, writable: true, configurable: true });
}
Object.defineProperty(module.exports, "fips", { get: module.exports.getFips, set: setFips, configurable: true });
