// The runtime's options, from the command line and NODE_OPTIONS, by their long names.

/** @type {[name: string, value: string | undefined][]} */
let given = [];
const derivedValues = new Map();

const allOf = (name) => given.filter((option) => option[0] === name).map((option) => option[1]);

/**
 * For a setting that is read often: a function that gives the result of `make`, which is called once for each run.
 * @template T
 * @param {() => T} make
 * @returns {() => T}
 */
function derived(make) {
  return () => derivedValues.get(make) ?? derivedValues.set(make, make()).get(make);
}

module.exports = {
  setOptions(options) {
    given = options;
    derivedValues.clear();
  },
  all: () => given,
  /** The value of each occurrence. */
  allOf,
  derived,
  has: (name) => given.length > 0 && given.some((option) => option[0] === name),
  hasAny: (...names) => given.some((option) => names.includes(option[0])),
  /** For a switch that also has a form with `no-`, and a variable that turns it on if neither is given. */
  isOn(name, variable) {
    const last = given.findLast((option) => option[0] === name || option[0] === `no-${name}`);
    return last === undefined ? process.env[variable] === "1" : last[0] === name;
  },
  /** The value of the last occurrence. */
  valueOf: (name) => allOf(name).at(-1),
};
