// Checking the headers that a program gives, and turning them into text.

const { codedError, invalidValue } = require("internal/errors");
const { keyIfValid } = require("internal/fetch/field_names");
const { NOT_FIELD_TEXT } = require("internal/http/head");

const isValidHeaderName = (name) => keyIfValid(name) !== undefined;
const isValidHeaderValue = (value) => value !== undefined && typeof value !== "symbol" && !NOT_FIELD_TEXT.strict.test(value);

/** Gives the name in lower case. */
function checkName(name, label = "Header name") {
  const key = keyIfValid(name);
  if (key === undefined) throw codedError(TypeError, "ERR_INVALID_HTTP_TOKEN", `${label} must be a valid HTTP token ["${name}"]`);
  return key;
}

const validateHeaderName = (name, label = undefined) => void checkName(name, label);

const invalidCharacter = (place) => codedError(TypeError, "ERR_INVALID_CHAR", `Invalid character in ${place}`);

/** A line break in a value would let the text around it become a header. */
function checkValue(name, value, validation, kind = "header") {
  if (value === undefined) throw codedError(TypeError, "ERR_HTTP_INVALID_HEADER_VALUE", `Invalid value "undefined" for header "${name}"`);
  const text = `${value}`;
  if (typeof value !== "number" && NOT_FIELD_TEXT[validation].test(text)) throw invalidCharacter(`${kind} content ["${name}"]`);
  return text;
}

const validateHeaderValue = (name, value) => void checkValue(name, value, "strict");

/** Pairs of a name and a value, from an object, a list of pairs, or a flat list. */
function pairsOf(headers) {
  if (!Array.isArray(headers)) return Object.entries(headers);
  if (Array.isArray(headers[0])) return headers;
  if (headers.length % 2 !== 0) throw invalidValue("headers", headers);
  return Array.from({ length: headers.length / 2 }, (_, index) => headers.slice(2 * index, 2 * index + 2));
}

/**
 * The line or lines of one field. A value is checked here even if it was when it was set, since it may have changed.
 * @param {{ validation: string, unique: string[] }} rules `unique` has the names whose values share a line.
 */
function linesOf(name, value, { validation, unique }, kind = "header") {
  if (!Array.isArray(value)) return `${name}: ${checkValue(name, value, validation, kind)}\r\n`;
  const sharesLine = value.length > 1 && ["cookie", ...unique].includes(name.toLowerCase());
  return (sharesLine ? [value.join("; ")] : value).map((item) => `${name}: ${checkValue(name, item, validation, kind)}\r\n`).join("");
}

module.exports = { checkName, checkValue, invalidCharacter, isValidHeaderName, isValidHeaderValue, linesOf, pairsOf, validateHeaderName, validateHeaderValue };
