// Inputs of a given size, and helpers for writing tables of cases.
"use strict";

const SHUFFLING_PRIME = 7919;

/** Through bytes, so that every engine starts with a flat string. */
const fill = (/** @type {string} */ pattern, /** @type {number} */ n) => Buffer.from("".padEnd(n, pattern)).toString();
const list = (/** @type {number} */ n, /** @type {Function} */ make) => Array.from({ length: n }, (_, i) => make(i));

module.exports = {
  fill,
  list,
  numbers: (/** @type {number} */ n) => list(n, (i) => (i * SHUFFLING_PRIME) % n),
  words: (/** @type {number} */ n) => list(n, (i) => `key${(i * SHUFFLING_PRIME) % n}`),
  pairs: (/** @type {number} */ n) => list(n, (i) => [`key${i}`, `value${i}`]),
  records: (/** @type {number} */ n) => list(n, (id) => ({ id, name: `name${id}`, score: id / 4, tags: ["a", "b"] })),
  text: (/** @type {number} */ n) => fill("The quick brown fox, 42 lazy dogs. ", n),
  wideText: (/** @type {number} */ n) => fill("Größe и 世界 café ", n),

  /** One case for each of the names, which spaces separate. */
  each: (/** @type {string} */ names, /** @type {(name: string) => Function} */ make) =>
    Object.fromEntries(names.split(" ").map((name) => [name, make(name)])),

  /**
   * The same for calls such as `target.NAME(i)`. Each is compiled by itself, as a program's would be: a shared closure
   * would time a look-up by a computed key, and hide the function from the optimizer.
   */
  calls: (/** @type {string} */ names, /** @type {string} */ source, /** @type {object} */ scope = {}) =>
    module.exports.each(names, (name) =>
      Function(...Object.keys(scope), `"use strict"; return (i) => ${source.replaceAll("NAME", name)};`)(...Object.values(scope))),

  /** Steps through an iterable, and gives its last value. */
  drain(/** @type {Iterable<unknown>} */ iterable) {
    let last;
    for (last of iterable);
    return last;
  },
  async drainAsync(/** @type {AsyncIterable<unknown>} */ iterable) {
    let last;
    for await (last of iterable);
    return last;
  },
};
