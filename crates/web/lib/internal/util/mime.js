// `MIMEType` and `MIMEParams`: <https://mimesniff.spec.whatwg.org/#understanding-mime-types>

const { codedError } = require("internal/coded_errors");

const NOT_IN_TOKEN = /[^!#$%&'*+\-.^_`|~A-Za-z0-9]/;
const NOT_IN_VALUE = /[^\t -~\x80-\xff]/;
const WHITESPACE = "\t\n\r ";
/** A name, then a quoted value with whatever trails it, or a bare one. */
const PARAMETER = /;[\t\n\r ]*([^;=]*)(?:=(?:"((?:[^"\\]|\\[^]?)*)[^;]*|([^;]*)))?/gy;

const toLower = (text) => text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
const isToken = (text) => text !== "" && !NOT_IN_TOKEN.test(text);

function trimEnd(text) {
  let end = text.length;
  while (end > 0 && WHITESPACE.includes(text[end - 1])) end--;
  return text.slice(0, end);
}

function syntaxError(part, text, index = -1) {
  return codedError(TypeError, "ERR_INVALID_MIME_SYNTAX", `The MIME syntax for a ${part} in "${text}" is invalid${index < 0 ? "" : ` at ${index}`}`);
}

/** @param {string} whole What the error quotes. */
function checkToken(token, part, whole = token) {
  if (!isToken(token)) throw syntaxError(part, whole, token.search(NOT_IN_TOKEN));
  return token;
}

class MIMEParams {
  /** @type {Map<string, string>} */
  #values = new Map();

  delete(name) {
    this.#values.delete(toLower(`${name}`));
  }

  get(name) {
    return this.#values.get(toLower(`${name}`)) ?? null;
  }

  has(name) {
    return this.#values.has(toLower(`${name}`));
  }

  set(givenName, givenValue) {
    const [name, value] = [checkToken(`${givenName}`, "parameter name"), `${givenValue}`];
    if (NOT_IN_VALUE.test(value)) throw syntaxError("parameter value", value, value.search(NOT_IN_VALUE));
    this.#values.set(toLower(name), value);
  }

  *entries() {
    yield* this.#values;
  }

  *keys() {
    yield* this.#values.keys();
  }

  *values() {
    yield* this.#values.values();
  }

  toString() {
    return Array.from(this.#values, ([name, value]) => `${name}=${isToken(value) ? value : `"${value.replace(/["\\]/g, "\\$&")}"`}`).join(";");
  }
}

class MIMEType {
  #type;
  #subtype;
  #params = new MIMEParams();

  constructor(input) {
    const whole = `${input}`;
    const [, type, subtype, parameters] = /^[\t\n\r ]*([^/]*)(?:\/([^;]*)(.*))?/s.exec(trimEnd(whole));
    if (subtype === undefined) throw syntaxError("type", whole, type.search(NOT_IN_TOKEN));
    this.#type = toLower(checkToken(type, "type", whole));
    this.#subtype = toLower(checkToken(trimEnd(subtype), "subtype", whole));
    // A parameter that is malformed or repeated is skipped.
    for (const [, name, quoted, bare = ""] of parameters.matchAll(PARAMETER)) {
      const value = quoted?.replace(/\\([^])/g, "$1") ?? (trimEnd(bare) || undefined);
      if (value !== undefined && isToken(name) && !NOT_IN_VALUE.test(value) && !this.#params.has(name)) this.#params.set(name, value);
    }
  }

  /** @returns {MIMEType | null} */
  static parse(input) {
    const text = `${input}`;
    try {
      return new MIMEType(text);
    } catch {
      return null;
    }
  }

  get type() {
    return this.#type;
  }

  set type(type) {
    this.#type = toLower(checkToken(`${type}`, "type"));
  }

  get subtype() {
    return this.#subtype;
  }

  set subtype(subtype) {
    this.#subtype = toLower(checkToken(`${subtype}`, "subtype"));
  }

  get essence() {
    return `${this.#type}/${this.#subtype}`;
  }

  get params() {
    return this.#params;
  }

  toString() {
    const parameters = this.#params.toString();
    return parameters === "" ? this.essence : `${this.essence};${parameters}`;
  }
}

const alias = (prototype, key, value) => Object.defineProperty(prototype, key, { value, writable: true, configurable: true });
alias(MIMEParams.prototype, Symbol.iterator, MIMEParams.prototype.entries);
for (const { prototype } of [MIMEParams, MIMEType]) alias(prototype, "toJSON", prototype.toString);

module.exports = { MIMEParams, MIMEType };
