// Turns the arguments of `console.log` into a line, with its `%` specifiers.

const { chainOf, inspect, isBuiltInPrototype } = require("internal/inspect/inspect");

/** Whether a script, rather than the language, says how the object becomes a string. */
function hasOwnConversion(object) {
  const converts = (link) => [Symbol.toPrimitive, "toString"].some((key) => Object.hasOwn(link, key) && typeof link[key] === "function");
  const owner = chainOf(object).find(converts);
  return owner !== undefined && (owner === object || !isBuiltInPrototype(owner));
}

const numeric = (convert) => (value, options) =>
  typeof value === "symbol" ? "NaN" : inspect(convert(value), { numericSeparator: options?.numericSeparator ?? inspect.defaultOptions.numericSeparator });

/** @type {Record<string, (value: unknown, options?: object) => string>} */
const SPECIFIERS = {
  s(value, options) {
    if (typeof value === "number" || typeof value === "bigint") return SPECIFIERS.d(value, options);
    if (typeof value !== "object" || value === null || hasOwnConversion(value)) return String(value);
    return inspect(value, { ...options, depth: 0, colors: false, compact: 3 });
  },
  j(value) {
    try {
      return String(JSON.stringify(value));
    } catch (error) {
      if (error instanceof TypeError && error.message.includes("circular structure")) return "[Circular]";
      throw error;
    }
  },
  d: numeric((value) => (typeof value === "bigint" ? value : Number(value))),
  i: numeric((value) => (typeof value === "bigint" ? value : parseInt(value))),
  f: numeric(parseFloat),
  o: (value, options) => inspect(value, { ...options, depth: 4, showHidden: true, showProxy: true }),
  O: (value, options) => inspect(value, options),
  c: () => "",
};

/** Most of what is logged is strings and plain counts, for which setting up `inspect` would be nearly all of the work. */
function show(value, options) {
  if (typeof value === "string") return value;
  const isPlain = (given) => !given?.colors && !given?.numericSeparator && given?.stylize === undefined;
  return typeof value === "number" && value > 0 && isPlain(options) && isPlain(inspect.defaultOptions) ? `${value}` : inspect(value, options);
}

/** @returns {string} */
function formatWithOptions(options, ...values) {
  if (typeof values[0] === "string" && values.length > 1 && values[0].includes("%")) {
    let used = 0;
    const first = values[0].replace(/%([%sjdifoOc])/g, (specifier, letter) => {
      if (letter === "%") return letter;
      return used + 1 < values.length ? SPECIFIERS[letter](values[++used], options) : specifier;
    });
    values.splice(0, used + 1, first);
  }
  let line = "";
  for (let index = 0; index < values.length; index++) {
    line += (index > 0 ? " " : "") + show(values[index], options);
  }
  return line;
}

const format = (...values) => formatWithOptions(undefined, ...values);

module.exports = Object.assign(format, { formatWithOptions });
