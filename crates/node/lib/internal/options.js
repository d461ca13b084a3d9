// The runtime's options, from the command line and NODE_OPTIONS, by their long names.

/** @type {[name: string, value: string | undefined][]} */
let given = [];

const allOf = (name) => given.filter((option) => option[0] === name).map((option) => option[1]);

module.exports = {
  setOptions: (options) => (given = options),
  /** The value of each occurrence. */
  allOf,
  has: (name) => given.some((option) => option[0] === name),
  hasAny: (...names) => given.some((option) => names.includes(option[0])),
  /** The value of the last occurrence. */
  valueOf: (name) => allOf(name).at(-1),
};
