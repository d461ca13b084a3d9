// Making and testing primes.

const native = binding("crypto");
const { Buffer } = require("buffer");
const { MAX_INT32, isBytes, viewOf } = require("internal/crypto/arguments");
const { toBigInt } = require("internal/crypto/key-object");
const { nowOrLater } = require("internal/crypto/slowly");
const { codedError, invalidType, outOfRange, validate } = require("internal/errors");
const { noteRandom } = require("internal/host");

function toNumber(value, name) {
  if (isBytes(value)) return viewOf(value);
  if (typeof value !== "bigint") throw invalidType(name, "of type bigint or an instance of ArrayBuffer, TypedArray, Buffer, or DataView", value);
  if (value < 0n) throw outOfRange(name, ">= 0", value);
  const digits = value.toString(16);
  return Buffer.from(digits.padStart(digits.length + (digits.length % 2), "0"), "hex");
}

/** Gives the step and the remainder, or `undefined` if any prime will do. */
function readClass({ add, rem, safe }, bits) {
  const [step, remainder] = [add === undefined ? undefined : toNumber(add, "options.add"), toNumber(rem ?? (safe ? 3n : 1n), "options.rem")];
  if (step === undefined) return undefined;
  if (toBigInt(step).toString(2).length > bits) throw codedError(RangeError, "ERR_OUT_OF_RANGE", "invalid options.add");
  if (rem !== undefined && toBigInt(remainder) >= toBigInt(step)) throw codedError(RangeError, "ERR_OUT_OF_RANGE", "invalid options.rem");
  return [step, remainder];
}

function makePrime(bits, options = {}, callback = undefined) {
  validate.integer(bits, "size", 1, MAX_INT32);
  const { safe = false, bigint = false } = validate.object(options, "options");
  const [isSafe, wantsBigInt, kind] = [validate.boolean(safe, "options.safe"), validate.boolean(bigint, "options.bigint"), readClass(options, bits)];
  noteRandom();
  return nowOrLater((isTask) => native.randomPrime(isTask, bits, isSafe, kind), (prime) => (wantsBigInt ? toBigInt(prime) : prime), callback);
}

/** The test is Baillie-PSW, which no known composite passes, so there is no number of rounds to choose. */
function testPrime(candidate, options = {}, callback = undefined) {
  const number = toNumber(candidate, "candidate");
  validate.integer(validate.object(options, "options").checks ?? 0, "options.checks", 0, MAX_INT32);
  return nowOrLater((isTask) => native.isPrime(isTask, number, false), Boolean, callback);
}

const withCallback = (work) => (subject, options, callback = options) => {
  work(subject, options === callback ? undefined : options, validate.function(callback, "callback"));
};

module.exports = {
  checkPrime: withCallback(testPrime),
  checkPrimeSync: (candidate, options) => testPrime(candidate, options),
  generatePrime: withCallback(makePrime),
  generatePrimeSync: (bits, options) => makePrime(bits, options),
};
