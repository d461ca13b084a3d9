// What all of the web's interfaces do alike: <https://webidl.spec.whatwg.org/>. The errors have Node's codes.

const native = binding("inspect");
const { codedError, invalidType, invalidValue, validate } = require("internal/coded_errors");

const INSPECT = Symbol.for("nodejs.util.inspect.custom");
/** The first argument of a constructor that only this library may call. */
const PERMIT = Symbol("permit");
const NO_MEMBERS = Object.freeze({ __proto__: null });

const isObject = (value) => (typeof value === "object" ? value !== null : typeof value === "function");
const toUSVString = (value) => `${value}`.toWellFormed();

function checkPermit(permit) {
  if (permit !== PERMIT) throw codedError(TypeError, "ERR_ILLEGAL_CONSTRUCTOR", "Illegal constructor");
}

function refuseThis(className) {
  throw codedError(TypeError, "ERR_INVALID_THIS", `Value of "this" must be of type ${className}`);
}

/** The object behind any proxies. Reactive frameworks and mocks wrap objects in them, and a proxy does not pass private fields on. */
const unwrapped = (value) => (native.kindOf(value) === "Proxy" ? unwrapped(native.contents(value)[0]) : value);

/** The slow half of a method's check of `this`, for when `stateOf` has found nothing in the receiver itself. */
const behindProxy = (stateOf, receiver, className) => stateOf(unwrapped(receiver)) ?? refuseThis(className);

function requireArguments(count, first, second = undefined) {
  if (count >= (second === undefined ? 1 : 2)) return;
  const subject = second === undefined ? `"${first}" argument` : `"${first}" and "${second}" arguments`;
  throw codedError(TypeError, "ERR_MISSING_ARGS", `The ${subject} must be specified`);
}

function toDictionary(value, name) {
  if (value == null) return NO_MEMBERS;
  if (!isObject(value)) throw invalidType(name, "of type object", value);
  return value;
}

function toEnum(value, name, choices) {
  const text = `${value}`;
  if (!choices.includes(text)) throw invalidValue(name, text, `must be one of: '${choices.join("', '")}'`);
  return text;
}

/** An `[EnforceRange] unsigned long long`. */
function toSize(value, name) {
  const size = Math.trunc(value);
  if (!(size >= 0 && size <= Number.MAX_SAFE_INTEGER)) throw invalidValue(name, value);
  return size + 0;
}

/** Converts each item as the iterator gives it. `method` is the value's `Symbol.iterator`, which must be read only once. */
function toSequence(value, name, convert, method = isObject(value) ? value[Symbol.iterator] : undefined) {
  if (typeof method !== "function") throw invalidType(name, "a sequence", value);
  const [iterator, items] = [method.call(value), []];
  for (const { next } = iterator; ; ) {
    const step = next.call(iterator);
    if (!isObject(step)) throw new TypeError(`The iterator of "${name}" gave a result that is not an object`);
    if (step.done) return items;
    items.push(convert(step.value));
  }
}

/** Gives a class a tag, and members that `for…in` finds. */
function exposeAsInterface(Class) {
  Object.defineProperty(Class.prototype, Symbol.toStringTag, { value: Class.name, configurable: true });
  for (const [holder, builtIn] of [[Class.prototype, ["constructor"]], [Class, ["length", "name", "prototype"]]]) {
    for (const key of Object.getOwnPropertyNames(holder)) if (!builtIn.includes(key)) Object.defineProperty(holder, key, { enumerable: true });
  }
}

/** The result of an `INSPECT` method that shows some fields. The last three arguments are that method's own. */
function showAs(object, fields, depth, options, inspect = require("internal/inspect/inspect").inspect) {
  if (depth < 0) return object;
  return `${object.constructor.name} ${inspect(fields, { ...options, depth })}`;
}

/** How Node lays out a list that it does not show as an array. */
function showList(title, items, { breakLength }) {
  const line = items.join(", ");
  const isLong = require("internal/inspect/style").widthOf(line) > breakLength || line.includes("\n");
  return isLong ? `${title} {\n  ${items.join(",\n  ")} }` : `${title} { ${line} }`;
}

/**
 * Gives a class `entries`, `keys`, `values` and `forEach`. They see the changes that are made meanwhile.
 * @param {(receiver: unknown) => [string, unknown][]} pairsOf Throws for what is not an instance.
 */
function defineIteration(Class, pairsOf) {
  const title = `${Class.name} Iterator`;
  const own = (value) => (isObject(value) && isWalk(value) ? value : refuseThis(`${Class.name}Iterator`));
  let isWalk;

  class Walk {
    #index = 0;
    #owner;
    #pick;

    static {
      isWalk = (value) => #owner in value;
    }

    constructor(owner, pick) {
      pairsOf(owner);
      this.#owner = owner;
      this.#pick = pick;
    }

    next() {
      const pair = pairsOf(own(this).#owner)[this.#index];
      if (pair === undefined) return { value: undefined, done: true };
      this.#index++;
      return { value: this.#pick(pair), done: false };
    }

    [INSPECT](depth, options, inspect) {
      if (depth < 0) return options.stylize("[Object]", "special");
      const inner = { ...options, depth: depth === null ? null : depth - 1 };
      const shown = pairsOf(own(this).#owner).slice(this.#index).map((pair) => inspect(this.#pick(pair), inner));
      return showList(title, shown, options);
    }
  }
  delete Walk.prototype.constructor;
  Object.setPrototypeOf(Walk.prototype, Iterator.prototype);
  Object.defineProperties(Walk.prototype, { next: { enumerable: true }, [Symbol.toStringTag]: { value: title, configurable: true } });

  const [whole, name, value] = [(pair) => [pair[0], pair[1]], (pair) => pair[0], (pair) => pair[1]];
  Object.assign(Class.prototype, {
    entries() {
      return new Walk(this, whole);
    },
    forEach(callback, receiver = undefined) {
      pairsOf(this);
      validate.function(callback, "callback");
      for (let index = 0, pair; (pair = pairsOf(this)[index]) !== undefined; index++) callback.call(receiver, pair[1], pair[0], this);
    },
    keys() {
      return new Walk(this, name);
    },
    values() {
      return new Walk(this, value);
    },
  });
  Object.defineProperty(Class.prototype, Symbol.iterator, { value: Class.prototype.entries, writable: true, configurable: true });
}

module.exports = {
  INSPECT, PERMIT, behindProxy, checkPermit, defineIteration, exposeAsInterface, isObject, refuseThis, requireArguments, showAs, showList,
  toDictionary, toEnum, toSequence, toSize, toUSVString, unwrapped,
};
