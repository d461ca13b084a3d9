// Deep equality, in the three strengths that `assert` has.

const { compare: compareBytes } = binding("buffer");
const { namedKeys } = binding("inspect");
const { hiddenStateOf } = require("internal/util/hidden-state");
const { kindOf } = require("internal/util/kinds");

const BOXES = { __proto__: null, BigIntObject: BigInt, BooleanObject: Boolean, NumberObject: Number, StringObject: String, SymbolObject: Symbol };

const [sizeOfMap, sizeOfSet] = [Map, Set].map(({ prototype }) => Object.getOwnPropertyDescriptor(prototype, "size").get);

const isObject = (value) => typeof value === "object" && value !== null;
const isEnumerable = (object, key) => Object.prototype.propertyIsEnumerable.call(object, key);
const tagOf = (object) => Object.prototype.toString.call(object);
const bytesOf = (value) =>
  ArrayBuffer.isView(value) ? new Uint8Array(value.buffer, value.byteOffset, value.byteLength) : new Uint8Array(value);

function classify(object) {
  if (Array.isArray(object)) return "Array";
  const kind = kindOf(object);
  if (kind !== "Ordinary" && kind !== "Proxy") return kind;
  return object instanceof Error ? "Error" : "Ordinary";
}

class Comparison {
  #isStrict;
  #isPartial;
  #checksPrototypes;
  /** The pairs that are being compared, outermost first. Meeting one again closes a cycle. */
  #openActual = [];
  #openExpected = [];

  /** @param {"loose" | "strict" | "partial"} mode */
  constructor(mode, skipsPrototypes) {
    this.#isStrict = mode !== "loose";
    this.#isPartial = mode === "partial";
    this.#checksPrototypes = mode === "strict" && !skipsPrototypes;
  }

  equal(actual, expected) {
    if (Object.is(actual, expected)) return true;
    if (!isObject(actual) || !isObject(expected)) return !this.#isStrict && !isObject(actual) && !isObject(expected) && actual == expected;
    if (this.#checksPrototypes && !haveSameType(actual, expected)) return false;
    const kind = classify(actual);
    if (kind !== classify(expected) || tagOf(actual) !== tagOf(expected)) return false;

    const wasActualOpen = this.#openActual.includes(actual);
    if (wasActualOpen && this.#isOpen(actual, expected)) return true;
    // A cycle that closes on one side only has another shape than the other side's.
    if (!this.#isPartial && wasActualOpen !== this.#openExpected.includes(expected)) return false;
    this.#openActual.push(actual);
    this.#openExpected.push(expected);
    const isEqual = this.#sameContents(kind, actual, expected) && this.#sameProperties(kind, actual, expected);
    this.#openActual.pop();
    this.#openExpected.pop();
    return isEqual;
  }

  #isOpen(actual, expected) {
    return this.#openActual.some((open, index) => open === actual && this.#openExpected[index] === expected);
  }

  #sameContents(kind, actual, expected) {
    switch (kind) {
      case "Array":
        return this.#isPartial ? this.#hasInOrder(actual, expected) : actual.length === expected.length;
      case "TypedArray":
        if (this.#isPartial) return this.#hasInOrder(actual, expected);
        if (!this.#isStrict) return actual.length === expected.length && actual.every((item, index) => item === expected[index]);
        return compareBytes(actual, expected) === 0;
      case "ArrayBuffer":
      case "SharedArrayBuffer":
      case "DataView":
        return this.#isPartial ? this.#hasInOrder(bytesOf(actual), bytesOf(expected)) : compareBytes(actual, expected) === 0;
      case "Date":
        return Object.is(Date.prototype.getTime.call(actual), Date.prototype.getTime.call(expected));
      case "RegExp":
        return ["source", "flags", "lastIndex"].every((key) => actual[key] === expected[key]);
      case "Error":
        return ["name", "message", "cause", "errors"].every((key) => {
          if (key === "cause" && key in expected && !(key in actual)) return false;
          if (this.#isPartial && (expected[key] === undefined || (key === "message" && expected[key] === ""))) return true;
          return key in actual === key in expected && this.equal(actual[key], expected[key]);
        });
      case "Map":
      case "Set":
        return this.#sameEntries((kind === "Map" ? Map : Set).prototype, actual, expected);
      case "WeakMap":
      case "WeakSet":
      case "Promise":
        return false;
      default: {
        if (!(kind in BOXES)) return this.equal(hiddenStateOf(actual), hiddenStateOf(expected));
        const { valueOf } = BOXES[kind].prototype;
        return Object.is(valueOf.call(actual), valueOf.call(expected));
      }
    }
  }

  #hasInOrder(actual, expected) {
    let next = 0;
    return expected.every((item) => {
      while (next < actual.length) if (next++ in actual && this.equal(actual[next - 1], item)) return true;
      return false;
    });
  }

  /** Pairs each expected entry with an actual one of its own. A set's entries are its items twice over. */
  #sameEntries({ entries, has }, actual, expected) {
    const isSet = entries === Set.prototype.entries;
    const [actualSize, expectedSize] = [actual, expected].map((collection) => (isSet ? sizeOfSet : sizeOfMap).call(collection));
    if (this.#isPartial ? actualSize < expectedSize : actualSize !== expectedSize) return false;
    // Most entries have their partner under the very same key.
    const missing = [];
    (isSet ? Set : Map).prototype.forEach.call(expected, (value, key) => {
      if (!has.call(actual, key) || !(isSet || this.equal(Map.prototype.get.call(actual, key), value))) missing.push([key, value]);
    });
    if (missing.length === 0) return true;
    const missingKeys = new Set(missing.map((entry) => entry[0]));
    const candidates = [...entries.call(actual)].filter(([key]) => missingKeys.has(key) || !has.call(expected, key));
    const owners = new Map();
    const fits = ([key, value], entry) => this.equal(key, entry[0]) && (isSet || this.equal(value, entry[1]));
    // Partial and loose likeness are not transitive, so an earlier entry may have to give up its partner for another.
    const place = (entry, tried) => {
      const moves = (candidate) => !tried.has(candidate) && fits(candidate, entry) && place(owners.get(candidate), tried.add(candidate));
      const found = candidates.find((candidate) => !owners.has(candidate) && fits(candidate, entry)) ?? [...owners.keys()].find(moves);
      return found !== undefined && Boolean(owners.set(found, entry));
    };
    return missing.every((entry) => place(entry, new Set()));
  }

  #keysOf(object, skipsItems) {
    if (skipsItems && kindOf(object) !== "Proxy") {
      const named = namedKeys(object);
      return named.length === 0 ? named : named.filter((key) => isEnumerable(object, key) && (this.#isStrict || typeof key === "string"));
    }
    const keys = Object.keys(object);
    if (this.#isStrict) for (const key of Object.getOwnPropertySymbols(object)) if (isEnumerable(object, key)) keys.push(key);
    return keys;
  }

  #sameProperties(kind, actual, expected) {
    const areDense = kind === "Array" && !this.#isPartial && isDense(actual) && isDense(expected);
    if (areDense) for (let index = 0; index < expected.length; index++) if (!this.equal(actual[index], expected[index])) return false;
    const skipsItems = areDense || kind === "TypedArray" || (kind === "Array" && this.#isPartial);
    const keys = this.#keysOf(expected, skipsItems);
    const actualKeys = this.#isPartial ? [] : this.#keysOf(actual, skipsItems);
    if (!this.#isPartial && keys.length !== actualKeys.length) return false;
    for (let index = 0; index < keys.length; index++) {
      const key = keys[index];
      if ((key !== actualKeys[index] && !isEnumerable(actual, key)) || !this.equal(actual[key], expected[key])) return false;
    }
    return true;
  }
}

/** Such an array's items can be compared by index, with no key made for each. */
function isDense(array) {
  if (kindOf(array) === "Proxy") return false;
  for (let index = 0; index < array.length; index++) if (!Object.hasOwn(array, index)) return false;
  return true;
}

function haveSameType(actual, expected) {
  if (Object.getPrototypeOf(actual) === Object.getPrototypeOf(expected)) return true;
  return typeof actual.constructor === "function" && actual.constructor === expected.constructor && !Object.hasOwn(actual, "constructor");
}

const isDeepEqual = (mode, actual, expected, skipsPrototypes = false) => new Comparison(mode, skipsPrototypes).equal(actual, expected);

module.exports = { isDeepEqual };
