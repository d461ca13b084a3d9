// The global `crypto`.

const { absent } = require("internal/absent");
const { randomFillSync, randomUUID } = require("internal/crypto/random");
const { invalidType } = require("internal/errors");
const { DOMException } = require("internal/events/exception");
const { isArrayBuffer, isTypedArray } = require("internal/util/types");

class SubtleCrypto {
  async digest(algorithm, data) {
    const name = `${algorithm?.name ?? algorithm}`;
    if (!/^SHA(?:-1|3?-(?:256|384|512))$/i.test(name)) throw new DOMException("Unrecognized algorithm name", "NotSupportedError");
    if (!ArrayBuffer.isView(data) && !isArrayBuffer(data)) {
      throw invalidType("data", "an instance of ArrayBuffer, Buffer, TypedArray, or DataView", data);
    }
    return require("internal/crypto/hash").hash(name, isArrayBuffer(data) ? new Uint8Array(data) : data, "buffer").buffer;
  }
}

const KEY_METHODS = "decrypt deriveBits deriveKey encrypt exportKey generateKey importKey sign unwrapKey verify wrapKey";
for (const [name, refuse] of Object.entries(absent("Web Crypto keys", KEY_METHODS))) SubtleCrypto.prototype[name] = async () => refuse();

const subtle = new SubtleCrypto();

class Crypto {
  get subtle() {
    return subtle;
  }

  getRandomValues(array) {
    if (!isTypedArray(array) || array[Symbol.toStringTag].startsWith("Float")) {
      throw new DOMException("The data argument must be an integer-type TypedArray", "TypeMismatchError");
    }
    if (array.byteLength > 65536) throw new DOMException("The requested length exceeds 65,536 bytes", "QuotaExceededError");
    return randomFillSync(array);
  }

  randomUUID() {
    return randomUUID();
  }
}

module.exports = { crypto: new Crypto() };
