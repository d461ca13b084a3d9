// <https://nodejs.org/api/crypto.html>

const { absent } = require("internal/absent");
const random = require("internal/crypto/random");
const { crypto: webcrypto } = require("internal/crypto/web");
const { codedError, invalidType } = require("internal/errors");
const { isAnyArrayBuffer } = require("internal/util/types");

function timingSafeEqual(buf1, buf2) {
  for (const [name, value] of Object.entries({ buf1, buf2 })) {
    if (!ArrayBuffer.isView(value) && !isAnyArrayBuffer(value)) {
      throw invalidType(name, "an instance of ArrayBuffer, Buffer, TypedArray, or DataView", value);
    }
  }
  if (buf1.byteLength !== buf2.byteLength) {
    throw codedError(RangeError, "ERR_CRYPTO_TIMING_SAFE_EQUAL_LENGTH", "Input buffers must have the same byte length");
  }
  return binding("crypto").equalInConstantTime(buf1, buf2);
}

module.exports = {
  ...require("internal/crypto/hash"),
  ...require("internal/crypto/kdf"),
  ...random,
  ...absent("ciphers", "Cipheriv Decipheriv createCipheriv createDecipheriv getCipherInfo privateDecrypt privateEncrypt publicDecrypt publicEncrypt"),
  ...absent("key objects", "KeyObject createPrivateKey createPublicKey createSecretKey generateKey generateKeyPair generateKeyPairSync generateKeySync"),
  ...absent("signatures and certificates", "Certificate Sign Verify X509Certificate createSign createVerify sign verify"),
  ...absent("key exchange", "DiffieHellman ECDH createDiffieHellman createECDH diffieHellman getDiffieHellman"),
  ...absent("primes", "checkPrime checkPrimeSync generatePrime generatePrimeSync"),
  constants: require("internal/crypto/constants"),
  getCiphers: () => [],
  getCurves: () => [],
  getFips: () => 0,
  getRandomValues: (array) => webcrypto.getRandomValues(array),
  pseudoRandomBytes: random.randomBytes,
  subtle: webcrypto.subtle,
  timingSafeEqual,
  webcrypto,
};
