// URLSearchParams.

const { codedError } = require("internal/coded_errors");
const { parseForm, serializeForm } = require("internal/url/form_encoding");
const { PairList } = require("internal/url/pair_list");
const {
  INSPECT, behindProxy, defineIteration, exposeAsInterface, isObject, requireArguments, showList, toSequence, toUSVString,
} = require("internal/webidl");

const parseQuery = (query) => parseForm(query[0] === "?" ? query.slice(1) : query);
const toOptionalText = (value) => (value === undefined ? undefined : toUSVString(value));

function toPair(given) {
  const method = isObject(given) ? given[Symbol.iterator] : undefined;
  const pair = typeof method === "function" ? toSequence(given, "pair", toUSVString, method) : [];
  if (pair.length !== 2) throw codedError(TypeError, "ERR_INVALID_TUPLE", "Each query pair must be an iterable [name, value] tuple");
  return pair;
}

function toPairs(init) {
  if (!isObject(init)) return parseQuery(toUSVString(init));
  const method = init[Symbol.iterator];
  if (typeof method === "function") return toSequence(init, "init", toPair, method);
  if (method != null) throw codedError(TypeError, "ERR_ARG_NOT_ITERABLE", "Query pairs must be iterable");
  // Two names may become one when their lone surrogates are replaced.
  const values = new Map();
  for (const key of Reflect.ownKeys(init)) {
    if (Reflect.getOwnPropertyDescriptor(init, key)?.enumerable) values.set(toUSVString(key), toUSVString(init[key]));
  }
  return [...values];
}

/** @type {(value: unknown) => PairList | undefined} */
let listOf;
const own = (value) => listOf(value) ?? behindProxy(listOf, value, "URLSearchParams");

class URLSearchParams {
  #list;

  static {
    listOf = (value) => (isObject(value) && #list in value ? value.#list : undefined);
  }

  constructor(init = undefined) {
    this.#list = new PairList(init === undefined ? [] : toPairs(init));
  }

  get size() {
    return own(this).pairs.length;
  }

  append(name, value) {
    const list = own(this);
    requireArguments(arguments.length, "name", "value");
    list.append(toUSVString(name), toUSVString(value));
  }

  delete(name, value = undefined) {
    const list = own(this);
    requireArguments(arguments.length, "name");
    list.delete(toUSVString(name), toOptionalText(value));
  }

  get(name) {
    const list = own(this);
    requireArguments(arguments.length, "name");
    return list.get(toUSVString(name));
  }

  getAll(name) {
    const list = own(this);
    requireArguments(arguments.length, "name");
    return list.getAll(toUSVString(name));
  }

  has(name, value = undefined) {
    const list = own(this);
    requireArguments(arguments.length, "name");
    return list.has(toUSVString(name), toOptionalText(value));
  }

  set(name, value) {
    const list = own(this);
    requireArguments(arguments.length, "name", "value");
    list.set(toUSVString(name), toUSVString(value));
  }

  sort() {
    const list = own(this);
    list.pairs.sort(([left], [right]) => (left < right ? -1 : Number(left > right)));
    list.onChange?.();
  }

  toString() {
    return serializeForm(own(this).pairs);
  }

  [INSPECT](depth, options, inspect) {
    const { pairs } = own(this);
    if (depth < 0) return options.stylize("[Object]", "special");
    const shown = pairs.map((pair) => pair.map((text) => inspect(text, options)).join(" => "));
    return shown.length === 0 ? `${this.constructor.name} {}` : showList(this.constructor.name, shown, options);
  }
}

defineIteration(URLSearchParams, (params) => own(params).pairs);
exposeAsInterface(URLSearchParams);
require("internal/clone/clone").forbidCloning(URLSearchParams);

module.exports = { URLSearchParams, listOf, parseQuery };
