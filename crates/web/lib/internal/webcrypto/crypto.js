// The global `crypto`.

const native = binding("crypto");
const { DOMException, QuotaExceededError } = require("internal/events/exception");
const { fillRandom, noteRandom } = require("internal/host");
const { subtle } = require("internal/webcrypto/subtle");
const { checkPermit, exposeAsInterface, refuseThis, requireArguments, unwrapped } = require("internal/webidl");

const MAX_RANDOM_BYTES = 65536;
const typedArrayName = Object.getOwnPropertyDescriptor(Object.getPrototypeOf(Uint8Array.prototype), Symbol.toStringTag).get;

function requireReceiver(receiver) {
  if (unwrapped(receiver) !== crypto) refuseThis("Crypto");
}

class Crypto {
  constructor() {
    checkPermit(undefined);
  }

  get subtle() {
    requireReceiver(this);
    return subtle;
  }

  getRandomValues(array) {
    requireReceiver(this);
    requireArguments(arguments.length, "array");
    if (typedArrayName.call(array)?.startsWith("Float") !== false) throw new DOMException("The data argument must be an integer-type TypedArray", "TypeMismatchError");
    if (array.byteLength > MAX_RANDOM_BYTES) throw new QuotaExceededError("The requested length exceeds 65,536 bytes");
    return fillRandom(array);
  }

  randomUUID() {
    requireReceiver(this);
    noteRandom();
    return native.randomUuid();
  }
}
exposeAsInterface(Crypto);

const crypto = Object.create(Crypto.prototype);

module.exports = { Crypto, crypto };
