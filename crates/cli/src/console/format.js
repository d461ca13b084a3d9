// Turns the arguments of `console.log` into a line, with its `%` specifiers.

const { chainOf, inspect, ownConstructor, primitive } = require("./inspect.js");

/** Whether a script, rather than the language, says how the object becomes a string. */
function hasOwnConversion(object) {
  const converts = (link) =>
    [Symbol.toPrimitive, "toString"].some((key) => Object.hasOwn(link, key) && typeof link[key] === "function");
  const owner = chainOf(object).find(converts);
  if (owner === undefined || owner === object) return owner === object;
  const type = ownConstructor(owner);
  return typeof type !== "function" || !Object.hasOwn(globalThis, type.name);
}

const numeric = (convert) => (value) => (typeof value === "symbol" ? "NaN" : primitive(convert(value)));

/** @type {Record<string, (value: unknown) => string>} */
const SPECIFIERS = {
  s(value) {
    if (typeof value === "number" || typeof value === "bigint") return primitive(value);
    return typeof value !== "object" || value === null || hasOwnConversion(value)
      ? String(value)
      : inspect(value, { depth: 0 });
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
  o: (value) => inspect(value, { depth: 4, showHidden: true }),
  O: (value) => inspect(value),
  c: () => "",
};

/** @returns {string} */
function format(...values) {
  if (typeof values[0] === "string" && values.length > 1) {
    let used = 0;
    const first = values[0].replace(/%([%sjdifoOc])/g, (specifier, letter) => {
      if (letter === "%") return letter;
      return used + 1 < values.length ? SPECIFIERS[letter](values[++used]) : specifier;
    });
    values.splice(0, used + 1, first);
  }
  return values.map((value) => (typeof value === "string" ? value : inspect(value))).join(" ");
}

module.exports = format;
