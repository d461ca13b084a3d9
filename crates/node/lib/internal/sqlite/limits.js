// A database's limits.

const native = binding("sqlite");
const { codedError } = require("internal/errors");
const { wrongType } = require("internal/sqlite/checks");

/** In the order of SQLite's numbers for them. */
const NAMES = ["length", "sqlLength", "column", "exprDepth", "compoundSelect", "vdbeOp", "functionArg", "attach", "likePatternLength", "variableNumber", "triggerDepth"];
/** SQLite lowers a limit to the highest that it was compiled for. */
const HIGHEST = 2 ** 31 - 1;
const UNCHANGED = -1;

const negative = (message) => codedError(RangeError, "ERR_OUT_OF_RANGE", message);

/** From the option `limits` to a function that sets them on a connection's handle. */
function readLimits(limits = {}) {
  const values = NAMES.map((name) => {
    const value = limits[name];
    if (value === undefined) return UNCHANGED;
    if (!Number.isInteger(value)) throw wrongType(`The "options.limits.${name}" argument must be an integer.`);
    if (value < 0) throw negative(`The "options.limits.${name}" argument must be non-negative.`);
    return Math.min(value, HIGHEST);
  });
  return (handle) => values.forEach((value, which) => native.limit(handle, which, value));
}

/** The object with an accessor for each limit. */
function exposeLimits(currentHandle) {
  const accessor = (which) => ({
    enumerable: true,
    get: () => native.limit(currentHandle(), which, UNCHANGED),
    set(value) {
      const handle = currentHandle();
      if (!Number.isInteger(value) && value !== Infinity) throw wrongType("Limit value must be a non-negative integer or Infinity.");
      if (value < 0) throw negative("Limit value must be non-negative.");
      native.limit(handle, which, Math.min(value, HIGHEST));
    },
  });
  return Object.defineProperties({}, Object.fromEntries(NAMES.map((name, which) => [name, accessor(which)])));
}

module.exports = { exposeLimits, readLimits };
