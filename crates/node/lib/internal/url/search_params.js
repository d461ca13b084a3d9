// URLSearchParams.

const { Buffer } = require("buffer");
const { codedError, validate } = require("internal/errors");

const toText = (value) => `${value}`.toWellFormed();
const percent = (character) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`;
const encode = (text) => encodeURIComponent(text).replace(/[!'()~]|%20/g, (found) => (found === "%20" ? "+" : percent(found)));

/** Bytes that are not UTF-8 become U+FFFD, and a stray `%` stays. */
const percentDecode = (text) => text.replace(/(?:%[\da-f]{2})+/gi, (run) => Buffer.from(run.replaceAll("%", ""), "hex").toString());

function parseQuery(query) {
  return query.replace(/^\?/, "").replaceAll("+", " ").split("&").filter(Boolean).map((pair) => {
    const at = pair.indexOf("=");
    return at < 0 ? [percentDecode(pair), ""] : [percentDecode(pair.slice(0, at)), percentDecode(pair.slice(at + 1))];
  });
}

function toPair(given) {
  const pair = Object(given) === given && given[Symbol.iterator] ? [...given] : [];
  if (pair.length !== 2) throw codedError(TypeError, "ERR_INVALID_TUPLE", "Each query pair must be an iterable [name, value] tuple");
  return pair.map(toText);
}

function requireArguments({ length }, ...names) {
  if (length >= names.length) return;
  throw codedError(TypeError, "ERR_MISSING_ARGS", `The "${names.join('" and "')}" argument${names.length > 1 ? "s" : ""} must be specified`);
}

function matcher(givenName, givenValue) {
  const [name, value] = [toText(givenName), givenValue === undefined ? undefined : toText(givenValue)];
  return (pair) => pair[0] === name && (value === undefined || pair[1] === value);
}

/** It sees the changes that are made to the parameters meanwhile. */
class Walk extends Iterator {
  #index = 0;
  #pairs;
  #pick;

  constructor(pairs, pick) {
    super();
    [this.#pairs, this.#pick] = [pairs, pick];
  }

  next() {
    const pair = this.#pairs()[this.#index];
    if (pair === undefined) return { value: undefined, done: true };
    this.#index++;
    return { value: this.#pick(pair), done: false };
  }

  [Symbol.for("nodejs.util.inspect.custom")](_depth, options, inspect) {
    const shown = this.#pairs().slice(this.#index).map((pair) => inspect(this.#pick(pair), options));
    return `URLSearchParams Iterator { ${shown.join(", ")} }`;
  }
}
Object.defineProperty(Walk.prototype, Symbol.toStringTag, { value: "URLSearchParams Iterator", configurable: true });

/** Gives the parameters a URL's query, and what to call when they change. */
let bindToUrl;

class URLSearchParams {
  #pairs;
  #onChange;

  static {
    bindToUrl = (params, query, onChange) => ([params.#pairs, params.#onChange] = [parseQuery(query), onChange]);
  }

  constructor(init = "") {
    if (Object(init) !== init) this.#pairs = parseQuery(toText(init));
    else this.#pairs = Array.from(init[Symbol.iterator] == null ? Object.entries(init) : init, toPair);
  }

  get size() {
    return this.#pairs.length;
  }

  append(name, value) {
    requireArguments(arguments, "name", "value");
    this.#pairs.push([toText(name), toText(value)]);
    this.#onChange?.();
  }

  delete(name, value = undefined) {
    requireArguments(arguments, "name");
    const matches = matcher(name, value);
    this.#pairs = this.#pairs.filter((pair) => !matches(pair));
    this.#onChange?.();
  }

  get(name) {
    requireArguments(arguments, "name");
    return this.#pairs.find(matcher(name))?.[1] ?? null;
  }

  getAll(name) {
    requireArguments(arguments, "name");
    return this.#pairs.filter(matcher(name)).map((pair) => pair[1]);
  }

  has(name, value = undefined) {
    requireArguments(arguments, "name");
    return this.#pairs.some(matcher(name, value));
  }

  set(name, value) {
    requireArguments(arguments, "name", "value");
    const pair = [toText(name), toText(value)];
    const first = this.#pairs.findIndex(matcher(pair[0]));
    this.#pairs = this.#pairs.filter((other) => other[0] !== pair[0]);
    this.#pairs.splice(first < 0 ? this.#pairs.length : first, 0, pair);
    this.#onChange?.();
  }

  sort() {
    this.#pairs.sort(([left], [right]) => (left < right ? -1 : Number(left > right)));
    this.#onChange?.();
  }

  #walk(pick) {
    return new Walk(() => this.#pairs, pick);
  }

  entries() {
    return this.#walk((pair) => [...pair]);
  }

  keys() {
    return this.#walk((pair) => pair[0]);
  }

  values() {
    return this.#walk((pair) => pair[1]);
  }

  forEach(callback, receiver = undefined) {
    validate.function(callback, "callback");
    for (const [name, value] of this.#walk((pair) => pair)) callback.call(receiver, value, name, this);
  }

  toString() {
    return this.#pairs.map(([name, value]) => `${encode(name)}=${encode(value)}`).join("&");
  }

  [Symbol.for("nodejs.util.inspect.custom")](_depth, options, inspect) {
    const shown = this.#pairs.map((pair) => pair.map((text) => inspect(text, options)).join(" => "));
    return `${this.constructor.name} {${shown.length > 0 ? ` ${shown.join(", ")} ` : ""}}`;
  }
}

Object.defineProperties(URLSearchParams.prototype, {
  [Symbol.iterator]: { value: URLSearchParams.prototype.entries, writable: true, configurable: true },
  [Symbol.toStringTag]: { value: "URLSearchParams", configurable: true },
});

require("internal/clone/clone").forbidCloning(URLSearchParams);

module.exports = { URLSearchParams, bindToUrl, percentDecode, requireArguments };
