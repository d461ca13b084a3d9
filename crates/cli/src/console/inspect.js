// Prints any value as Node's `console.log` does.

const host = require("host");
const { LINE_WIDTH, layOut } = require("./layout.js");
const { describe, more, nameOf } = require("./describe.js");

const CUSTOM = Symbol.for("nodejs.util.inspect.custom");
const MAX_STRING_LENGTH = 10_000;
const ESCAPES = { "\b": "\\b", "\t": "\\t", "\n": "\\n", "\f": "\\f", "\r": "\\r", "\\": "\\\\", "'": "\\'" };

/** @param {string} text */
function escaped(text, quote = "'") {
  return text.replace(/[\p{Cc}\p{Cs}\\']/gu, (character) => {
    const code = character.charCodeAt(0);
    if (character === "'" && quote !== "'") return character;
    return (
      ESCAPES[character] ??
      (code > 0xff ? `\\u${code.toString(16)}` : `\\x${code.toString(16).toUpperCase().padStart(2, "0")}`)
    );
  });
}

/** @param {string} text */
function quoted(text) {
  const quote = ["'", '"', "`"].find((mark) => !text.includes(mark) && !(mark === "`" && text.includes("${"))) ?? "'";
  return quote + escaped(text, quote) + quote;
}

/** @returns {string} */
function primitive(value, indent = 0) {
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value !== "string") return Object.is(value, -0) ? "-0" : String(value);
  const shown = value.slice(0, MAX_STRING_LENGTH);
  const lines = shown.length > Math.max(16, LINE_WIDTH - indent - 4) ? shown.split(/(?<=\n)/) : [shown];
  return lines.map(quoted).join(` +\n${" ".repeat(indent + 2)}`) + more(value.length - shown.length, "character");
}

/** @param {PropertyKey} key */
function label(key, isEnumerable) {
  if (key === "__proto__") return "['__proto__']";
  if (!isEnumerable) return `[${escaped(String(key))}]`;
  return typeof key === "symbol" ? escaped(String(key)) : /^[a-z_]\w*$/i.test(key) ? key : quoted(key);
}

/** The object, then its prototypes. */
function* chainOf(object) {
  for (let link = object; link !== null; link = Object.getPrototypeOf(link)) yield link;
}

const ownConstructor = (object) => Object.getOwnPropertyDescriptor(object, "constructor")?.value;

/** @returns {string | null | undefined} `undefined` if it has prototypes, but none that names it. */
function classNameOf(object) {
  for (const link of chainOf(object)) {
    const type = ownConstructor(link);
    if (typeof type === "function" && type.name !== "" && Function.prototype[Symbol.hasInstance].call(type, object)) {
      return String(type.name);
    }
  }
  return Object.getPrototypeOf(object) === null ? null : undefined;
}

class Printer {
  /** The objects that the current one is inside. */
  #path = [];
  /** The number of each object that was met inside itself. */
  #cycles = new Map();
  #lastLevel = 0;

  /** @param {{ depth?: number | null, showHidden?: boolean }} options */
  constructor({ depth = 2, showHidden = false }) {
    this.depth = depth ?? Infinity;
    this.showHidden = showHidden;
  }

  /** @returns {string} */
  print(value, level, indent) {
    if (Object(value) !== value) return primitive(value, indent);
    let object = value;
    while (object !== null && host.kindOf(object) === "Proxy") [object] = host.contents(object);
    if (object === null) return "<Revoked Proxy>";

    const custom = object[CUSTOM];
    if (typeof custom === "function" && ownConstructor(object)?.prototype !== object) {
      const depth = this.depth - level;
      const result = Reflect.apply(custom, value, [depth, { depth, stylize: (text) => text }, inspect]);
      if (Object(result) !== result) return String(result).replaceAll("\n", "\n" + " ".repeat(indent));
      if (result !== value) return this.print(result, level, indent);
    }
    if (this.#path.includes(object)) {
      if (!this.#cycles.has(object)) this.#cycles.set(object, this.#cycles.size + 1);
      return `[Circular *${this.#cycles.get(object)}]`;
    }
    const text = this.#object(object, level, indent);
    return object === value ? text : `Proxy(${text})`;
  }

  #subject(object, level, indent) {
    let className = classNameOf(object);
    if (className === undefined) className = `Object <${inspect(Object.getPrototypeOf(object), { depth: -1 })}>`;
    const isVisible = (key) => this.showHidden || this.#descriptor(object, key)?.enumerable;
    const tag = object[Symbol.toStringTag];
    return {
      object,
      kind: host.kindOf(object),
      className,
      tag:
        typeof tag === "string" &&
        tag !== className &&
        !(Object.hasOwn(object, Symbol.toStringTag) && isVisible(Symbol.toStringTag))
          ? tag
          : "",
      show: (value) => this.print(value, level + 1, indent + 2),
      showElement: (key) => this.#property(this.#descriptor(object, key), level, indent),
      visible: (keys) => keys.filter(isVisible),
      indent,
      host,
    };
  }

  #descriptor(object, key) {
    try {
      return Object.getOwnPropertyDescriptor(object, key);
    } catch {
      // A module's export that has no value yet.
      return { enumerable: true };
    }
  }

  #property(descriptor, level, indent) {
    if (descriptor === undefined) return "undefined";
    if ("value" in descriptor) return this.print(descriptor.value, level + 1, indent + 2);
    if (!("get" in descriptor)) return "<uninitialized>";
    const halves = [descriptor.get && "Getter", descriptor.set && "Setter"].filter(Boolean);
    return halves.length > 0 ? `[${halves.join("/")}]` : "undefined";
  }

  #object(object, level, indent) {
    const subject = this.#subject(object, level, indent);
    const { title, head = "", isList, items, keys = subject.visible(Reflect.ownKeys(object)) } = describe(subject);
    const [open, close] = isList ? "[]" : "{}";
    if (!items && keys.length === 0) return title ?? head + open + close;
    if (level > this.depth) {
      const name = nameOf(subject, subject.kind === "Ordinary" ? "Object" : subject.kind).trimEnd();
      return subject.className === null ? name : `[${name}]`;
    }

    this.#path.push(object);
    this.#lastLevel = level;
    const parts = items?.() ?? [];
    const isCut = parts.length > 100;
    for (const key of keys) {
      const descriptor = this.#descriptor(object, key);
      parts.push(`${label(key, descriptor?.enumerable)}: ${this.#property(descriptor, level, indent)}`);
    }
    this.#path.pop();

    const titles = [this.#cycles.has(object) && `<ref *${this.#cycles.get(object)}>`, title].filter(Boolean);
    const isNumeric =
      isList && parts.every((_, index) => ["number", "bigint"].includes(typeof this.#descriptor(object, index)?.value));
    const levels = this.#lastLevel - level;
    const group = {
      head: [...titles, head + open].join(" "),
      hasTitle: titles.length > 0,
      close,
      parts,
      levels,
      isList,
      isCut,
      isNumeric,
    };
    return layOut(group, indent, host.widthOf);
  }
}

/** @returns {string} */
function inspect(value, options = {}) {
  return new Printer(options).print(value, 0, 0);
}

module.exports = { chainOf, inspect, ownConstructor, primitive };
