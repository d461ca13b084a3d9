// The named groups for Diffie-Hellman, of RFC 2409 and RFC 3526. The generator of each is 2.
//
// The prime of `bits` bits is defined as 2^bits - 2^(bits - 64) - 1 + 2^64 * (floor(2^(bits - 130) * pi) + offset).

const { Buffer } = require("buffer");
const { codedError } = require("internal/errors");

/** Each has its bits and its offset. */
const GROUPS = {
  __proto__: null,
  modp1: [768n, 149686n], modp2: [1024n, 129093n], modp5: [1536n, 741804n], modp14: [2048n, 124476n],
  modp15: [3072n, 1690314n], modp16: [4096n, 240904n], modp17: [6144n, 929484n], modp18: [8192n, 4743158n],
};
/** These take up the rounding of a series' terms. */
const SPARE_BITS = 32n;

/** The arctangent of `1 / inverse`, times `scale`. */
function arctangent(inverse, scale) {
  let sum = 0n;
  for (let [power, divisor] = [scale / inverse, 1n]; power !== 0n; [power, divisor] = [-power / inverse ** 2n, divisor + 2n]) sum += power / divisor;
  return sum;
}

/** Pi times `2 ** bits`, by Machin's formula. */
function scaledPi(bits) {
  const scale = 1n << (bits + SPARE_BITS);
  return (16n * arctangent(5n, scale) - 4n * arctangent(239n, scale)) >> SPARE_BITS;
}

const primes = new Map();

function primeOfGroup(name) {
  const [bits, offset] = GROUPS[name.toLowerCase()] ?? [];
  if (bits === undefined) throw codedError(Error, "ERR_CRYPTO_UNKNOWN_DH_GROUP", "Unknown DH group");
  if (!primes.has(bits)) primes.set(bits, (1n << bits) - (1n << (bits - 64n)) - 1n + ((scaledPi(bits - 130n) + offset) << 64n));
  return Buffer.from(primes.get(bits).toString(16), "hex");
}

module.exports = { primeOfGroup };
