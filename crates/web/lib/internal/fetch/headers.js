// Headers.

const { TOKEN, keyIfValid } = require("internal/fetch/field_names");
const { HeaderList } = require("internal/fetch/header_list");
const { INSPECT, PERMIT, behindProxy, defineIteration, exposeAsInterface, isObject, requireArguments, toSequence } = require("internal/webidl");

const NEEDS_CARE = /[\0\n\r\u0100-\uffff]/;

const isPadding = (character) => character === " " || character === "\t" || character === "\n" || character === "\r";

function toByteString(value) {
  const text = `${value}`;
  const index = text.search(/[\u0100-\uffff]/);
  if (index < 0) return text;
  throw new TypeError(`Cannot convert argument to a ByteString because the character at index ${index} has a value of ${text.charCodeAt(index)} which is greater than 255.`);
}

/** Gives the name in lower case. `method` is for the message. */
function toKey(name, method) {
  const key = keyIfValid(name);
  if (key === undefined) throw new TypeError(`Headers.${method}: "${toByteString(name)}" is an invalid header name.`);
  return key;
}

/** A loop trims it, since a pattern for the end would take quadratic time. */
function toValue(given, method) {
  const text = `${given}`;
  let [start, end] = [0, text.length];
  while (start < end && isPadding(text[start])) start++;
  while (end > start && isPadding(text[end - 1])) end--;
  const value = text.slice(start, end);
  if (NEEDS_CARE.test(value)) throw new TypeError(`Headers.${method}: "${toByteString(value)}" is an invalid header value.`);
  return value;
}

function append(list, givenName, value) {
  const name = `${givenName}`;
  list.append(toKey(name, "append"), toValue(value, "append"), name);
}

/** From the argument of the constructor. */
function toHeaderList(init) {
  if (!isObject(init)) throw new TypeError("Headers constructor: init must be an object or a sequence of pairs");
  const method = init[Symbol.iterator];
  if (method === entries && listOf(init) !== undefined) return listOf(init).copy();
  const list = new HeaderList();
  if (method != null) {
    for (const pair of toSequence(init, "init", (item) => toSequence(item, "init[…]", toByteString), method)) {
      if (pair.length !== 2) throw new TypeError(`Headers constructor: expected name/value pair to be length 2, found ${pair.length}.`);
      append(list, pair[0], pair[1]);
    }
  } else {
    for (const name of Object.keys(init)) append(list, name, init[name]);
  }
  return list;
}

/** @type {(value: unknown) => HeaderList | undefined} */
let listOf;
const own = (value) => listOf(value) ?? behindProxy(listOf, value, "Headers");

function mutable(headers) {
  const list = own(headers);
  if (list.isImmutable) throw new TypeError("immutable");
  return list;
}

class Headers {
  #list;

  static {
    listOf = (value) => (isObject(value) && #list in value ? value.#list : undefined);
  }

  constructor(init = undefined, list = undefined) {
    this.#list = init === PERMIT ? list : init === undefined ? new HeaderList() : toHeaderList(init);
  }

  append(name, value) {
    const list = mutable(this);
    requireArguments(arguments.length, "name", "value");
    append(list, name, value);
  }

  delete(name) {
    const list = mutable(this);
    requireArguments(arguments.length, "name");
    list.delete(toKey(`${name}`, "delete"));
  }

  get(name) {
    const list = own(this);
    requireArguments(arguments.length, "name");
    return list.get(toKey(`${name}`, "get"));
  }

  has(name) {
    const list = own(this);
    requireArguments(arguments.length, "name");
    return list.has(toKey(`${name}`, "has"));
  }

  set(givenName, value) {
    const list = mutable(this);
    requireArguments(arguments.length, "name", "value");
    const name = `${givenName}`;
    list.set(toKey(name, "set"), toValue(value, "set"), name);
  }

  getSetCookie() {
    return own(this).cookies?.slice() ?? [];
  }

  [INSPECT](_depth, options, inspect) {
    return `Headers ${inspect(Object.fromEntries(own(this).toPairs()), options)}`;
  }
}

defineIteration(Headers, (headers) => own(headers).sorted);
exposeAsInterface(Headers);
require("internal/clone/clone").forbidCloning(Headers);
const { entries } = Headers.prototype;

module.exports = { Headers, TOKEN, headersFor: (list) => new Headers(PERMIT, list), toByteString, toHeaderList };
