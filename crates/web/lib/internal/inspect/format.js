// Turns the arguments of `console.log` into a line, with its `%` specifiers.

const { chainOf, inspect, isBuiltInPrototype } = require("internal/inspect/inspect");

const { defaultOptions } = inspect;

/** Whether a script, rather than the language, says how the object becomes a string. */
function hasOwnConversion(object) {
  const converts = (link) => [Symbol.toPrimitive, "toString"].some((key) => Object.hasOwn(link, key) && typeof link[key] === "function");
  const owner = chainOf(object).find(converts);
  return owner !== undefined && (owner === object || !isBuiltInPrototype(owner));
}

function numeric(convert) {
  return (value, options) => {
    if (typeof value === "symbol") return "NaN";
    const number = convert(value);
    const numericSeparator = options?.numericSeparator ?? defaultOptions.numericSeparator;
    const isPlain = typeof number === "number" && !Object.is(number, -0) && !numericSeparator;
    return isPlain ? `${number}` : inspect(number, { numericSeparator, colors: false });
  };
}

/** @type {Record<string, (value: unknown, options?: object) => string>} */
const SPECIFIERS = {
  __proto__: null,
  s(value, options) {
    if (typeof value === "string") return value;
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
  d: numeric((value) => (typeof value === "number" || typeof value === "bigint" ? value : Number(value))),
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
  return typeof value === "number" && value > 0 && isPlain(options) && isPlain(defaultOptions) ? `${value}` : inspect(value, options);
}

function formatList(options, values) {
  const first = values[0];
  let [line, used] = ["", 0];
  if (typeof first === "string" && values.length > 1) {
    let copied = 0;
    used = 1;
    for (let at = first.indexOf("%"); at >= 0 && at + 1 < first.length; at = first.indexOf("%", at + 2)) {
      const letter = first[at + 1];
      const convert = used < values.length ? SPECIFIERS[letter] : undefined;
      if (letter !== "%" && convert === undefined) continue;
      if (at > copied) line += first.slice(copied, at);
      line += letter === "%" ? letter : convert(values[used++], options);
      copied = at + 2;
    }
    if (copied < first.length) line += first.slice(copied);
  }
  for (let index = used; index < values.length; index++) {
    line += (index > 0 ? " " : "") + show(values[index], options);
  }
  return line;
}

/** @returns {string} */
const formatWithOptions = (options, ...values) => formatList(options, values);
const format = (...values) => formatList(undefined, values);

module.exports = Object.assign(format, { formatWithOptions });
