// The order of `--test-randomize`, which a seed repeats.

/** A linear congruential generator, with the constants of Numerical Recipes. Gives numbers from 0 up to 1. */
function randomSequence(seed) {
  // Seeds that are close together would otherwise start alike.
  let state = Math.imul(seed ^ (seed >>> 16), 0x45d9f3b);
  return () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}

module.exports = { randomSequence };
