// For the tests of code that is compiled ahead.

/** Enough source to be worth an entry in the cache. */
const FILLER = Array.from({ length: 1000 }, (_, index) => `function filler${index}(x) { return x * ${index}; }\n`).join("");

module.exports = { FILLER };
