// <https://nodejs.org/api/querystring.html>. Programs may replace `escape` and `unescape`.

const { codedError } = require("internal/errors");
const { percentDecode } = require("internal/url/form_encoding");

const DEFAULT_MAX_KEYS = 1000;

function escape(value) {
  const text = `${value}`;
  if (!text.isWellFormed()) throw codedError(URIError, "ERR_INVALID_URI", "URI malformed");
  return encodeURIComponent(text);
}

function toText(value) {
  if (typeof value === "string") return value;
  return typeof value === "bigint" || typeof value === "boolean" || Number.isFinite(value) ? `${value}` : "";
}

function stringify(object, separator, equals, options) {
  if (typeof object !== "object" || object === null) return "";
  const encode = options?.encodeURIComponent ?? exports.escape;
  let text;
  function add(name, value) {
    const pair = encode(name) + (equals || "=") + encode(toText(value));
    text = text === undefined ? pair : text + (separator || "&") + pair;
  }
  for (const name of Object.keys(object)) {
    const values = object[name];
    if (Array.isArray(values)) values.forEach((value) => add(name, value));
    else add(name, values);
  }
  return text ?? "";
}

function parse(query, separator, givenEquals, options) {
  const found = { __proto__: null };
  if (typeof query !== "string") return found;
  const [equals, most, custom] = [`${givenEquals || "="}`, typeof options?.maxKeys === "number" ? options.maxKeys : DEFAULT_MAX_KEYS, options?.decodeURIComponent];
  const hasPlus = query.includes("+");
  function decode(text) {
    try {
      const spaced = hasPlus && text.includes("+") ? text.replaceAll("+", custom ? "%20" : " ") : text;
      return custom ? custom(spaced) : exports.unescape(spaced);
    } catch {
      return percentDecode(text.replaceAll("+", " "));
    }
  }
  for (const pair of query.split(`${separator || "&"}`, most > 0 && most < 2 ** 32 ? most : undefined)) {
    if (pair === "") continue;
    const at = pair.indexOf(equals);
    const [name, value] = at < 0 ? [decode(pair), ""] : [decode(pair.slice(0, at)), decode(pair.slice(at + equals.length))];
    if (!Object.hasOwn(found, name)) found[name] = value;
    else if (Array.isArray(found[name])) found[name].push(value);
    else found[name] = [found[name], value];
  }
  return found;
}

Object.assign(exports, { decode: parse, encode: stringify, escape, parse, stringify, unescape: (text) => percentDecode(`${text}`) });
