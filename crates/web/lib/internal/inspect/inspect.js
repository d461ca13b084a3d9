// Prints any value as Node's `console.log` does.

const host = binding("inspect");
const { externalAddress } = require("internal/host");
const { describe, more, nameOf, peek } = require("internal/inspect/describe");
const { MOST_WITHOUT_COLUMNS, layOut } = require("internal/inspect/layout");
const { colors, styles, widthOf } = require("internal/inspect/style");
const { kindOf } = require("internal/util/kinds");

const { isPrototypeOf, propertyIsEnumerable } = Object.prototype;
const CUSTOM = Symbol.for("nodejs.util.inspect.custom");
const defaultOptions = Object.seal({
  showHidden: false, depth: 2, colors: false, customInspect: true, showProxy: false, maxArrayLength: 100, maxStringLength: 10_000,
  breakLength: 80, compact: 3, sorted: false, getters: false, numericSeparator: false,
});
const MOST_CHARACTERS_PER_LEVEL = 2 ** 27;
/** Printable ASCII, but for the quote and the backslash. */
const NEEDS_NO_ESCAPES = /^[ -&(-[\]-~]*$/;
const NEEDS_NO_QUOTES = /^[A-Za-z_]\w*$/;
const ESCAPES = { "\b": "\\b", "\t": "\\t", "\n": "\\n", "\f": "\\f", "\r": "\\r", "\\": "\\\\", "'": "\\'" };

/** @param {string} text */
function escaped(text, quote = "'") {
  return text.replace(/[\p{Cc}\p{Cs}\\']/gu, (character) => {
    const code = character.charCodeAt(0);
    if (character === "'" && quote !== "'") return character;
    return ESCAPES[character] ?? (code > 0xff ? `\\u${code.toString(16)}` : `\\x${code.toString(16).toUpperCase().padStart(2, "0")}`);
  });
}

/** @param {string} text */
function quoted(text) {
  if (NEEDS_NO_ESCAPES.test(text)) return `'${text}'`;
  const quote = ["'", '"', "`"].find((mark) => !text.includes(mark) && !(mark === "`" && text.includes("${"))) ?? "'";
  return quote + escaped(text, quote) + quote;
}

const isStackOverflow = (error) => error instanceof RangeError && error.message.startsWith("Maximum call stack");
const isObject = (value) => (typeof value === "object" ? value !== null : typeof value === "function");
const plainly = (text) => text;

function inColor(text, style) {
  const chosen = inspect.styles[style];
  if (typeof chosen === "function") return chosen(text);
  const codes = inspect.colors[chosen];
  return codes === undefined ? text : `\x1b[${codes[0]}m${text}\x1b[${codes[1]}m`;
}

function withSeparators(digits) {
  if (digits.includes("e")) return digits;
  const [whole, fraction] = digits.split(".");
  const groups = [];
  for (let end = whole.length; end > 0; end -= 3) groups.push(whole.slice(Math.max(end - 3, 0), end));
  return groups.reverse().join("_").replace("-_", "-") + (fraction ? `.${fraction.replace(/\d{3}(?=\d)/g, "$&_")}` : "");
}

/** @returns {string} */
function primitive(value, indent, options, stylize = options.stylize) {
  if (typeof value === "number" && value !== 0 && !options.numericSeparator) return stylize(`${value}`, "number");
  const type = value === null ? "null" : typeof value;
  if (type !== "string") {
    const text = Object.is(value, -0) ? "-0" : String(value);
    const isGrouped = options.numericSeparator && (type === "bigint" || Number.isFinite(value));
    return stylize((isGrouped ? withSeparators(text) : text) + (type === "bigint" ? "n" : ""), type);
  }
  const limit = options.maxStringLength ?? Infinity;
  const shown = value.length <= limit ? value : value.slice(0, limit);
  const isSplit = options.compact !== true && shown.length > Math.max(16, options.breakLength - indent - 4);
  if (!isSplit && shown === value) return stylize(quoted(value), type);
  const lines = (isSplit ? shown.split(/(?<=\n)/) : [shown]).map((line) => stylize(quoted(line), type));
  return lines.join(` +\n${" ".repeat(indent + 2)}`) + more(value.length - shown.length, "character");
}

/** @param {PropertyKey} key */
function label(key, isEnumerable, stylize) {
  if (key === "__proto__") return "['__proto__']";
  if (typeof key === "string" && isEnumerable) return NEEDS_NO_QUOTES.test(key) ? stylize(key, "name") : stylize(quoted(key), "string");
  const text = typeof key === "symbol" ? stylize(escaped(String(key)), "symbol") : escaped(key);
  return isEnumerable ? text : `[${text}]`;
}

/** The object, then its prototypes. */
function* chainOf(object) {
  for (let link = object; link !== null; link = Object.getPrototypeOf(link)) yield link;
}

const ownConstructor = (object) => Object.getOwnPropertyDescriptor(object, "constructor")?.value;

function isBuiltInPrototype(object) {
  const type = ownConstructor(object);
  return typeof type === "function" && Function.prototype.toString.call(type).endsWith("{ [native code] }");
}

/** @returns {string | null | undefined} `undefined` if it has prototypes, but none that names it. */
function classNameOf(object) {
  for (let link = object; link !== null; link = Object.getPrototypeOf(link)) {
    const type = ownConstructor(link);
    if (typeof type === "function" && type.name !== "" && isPrototypeOf.call(type.prototype ?? false, object)) {
      return String(type.name);
    }
  }
  return Object.getPrototypeOf(object) === null ? null : undefined;
}

/** The accessors and data that an object inherits from a script's own classes, as `[key, descriptor]`. */
function inheritedFields(object) {
  const fields = new Map();
  for (const link of chainOf(object).drop(1).take(3)) {
    if (isBuiltInPrototype(link)) break;
    for (const key of Reflect.ownKeys(link)) {
      const descriptor = Object.getOwnPropertyDescriptor(link, key);
      if (typeof descriptor.value !== "function" && !Object.hasOwn(object, key) && !fields.has(key)) fields.set(key, descriptor);
    }
  }
  return [...fields];
}

class Printer {
  /** The objects that the current one is inside. */
  #path = [];
  /** The number of each object that was met inside itself, once there is one. */
  #cycles;
  #lastLevel = 0;
  /** By level, how many characters have been made. */
  #sizes = [];
  #options;
  #depth;

  constructor(options) {
    this.#options = options;
    this.#depth = options.depth === null ? Infinity : options.depth;
  }

  /** @returns {string} */
  print(value, level, indent) {
    const options = this.#options;
    if (!isObject(value)) return primitive(value, indent, options);
    let object = value;
    while (object !== null && kindOf(object) === "Proxy") object = host.contents(object)[0];
    if (object === null) return options.stylize("<Revoked Proxy>", "special");
    if (object !== value && options.showProxy) return this.#proxy(value, level, indent);

    const custom = options.customInspect ? object[CUSTOM] : undefined;
    if (typeof custom === "function" && custom !== inspect && ownConstructor(object)?.prototype !== object) {
      const depth = options.depth === null ? null : this.#depth - level;
      const result = Reflect.apply(custom, value, [depth, { ...options, depth }, inspect]);
      if (!isObject(result)) return String(result).replaceAll("\n", "\n" + " ".repeat(indent));
      if (result !== value) return this.print(result, level, indent);
    }
    if (this.#path.includes(object)) {
      this.#cycles ??= new Map();
      if (!this.#cycles.has(object)) this.#cycles.set(object, this.#cycles.size + 1);
      return options.stylize(`[Circular *${this.#cycles.get(object)}]`, "special");
    }
    const text = this.#objectIfStackAllows(object, level, indent);
    // Objects that share their parts can stand for more text than a string can hold. Past a point, only names are shown.
    if ((this.#sizes[level] = (this.#sizes[level] ?? 0) + text.length) > MOST_CHARACTERS_PER_LEVEL) this.#depth = -1;
    return object === value ? text : options.stylize("Proxy(", "special") + text + options.stylize(")", "special");
  }

  #objectIfStackAllows(object, level, indent) {
    const pathLength = this.#path.length;
    try {
      return this.#object(object, level, indent);
    } catch (error) {
      if (!isStackOverflow(error)) throw error;
      this.#path.length = pathLength;
      return this.#options.stylize(`[${classNameOf(object)}: Inspection interrupted prematurely. Maximum call stack size exceeded.]`, "special");
    }
  }

  #proxy(proxy, level, indent) {
    if (level > this.#depth) return this.#options.stylize("Proxy [Array]", "special");
    this.#lastLevel = level;
    const parts = host.contents(proxy).map((part) => this.print(part, level + 1, indent + 2));
    return layOut({ head: "Proxy [", close: "]", parts, levels: this.#lastLevel - level }, indent, this.#options);
  }

  #subject(object, level, indent) {
    const { showHidden, stylize, maxArrayLength } = this.#options;
    let className = classNameOf(object);
    if (className === undefined) className = `Object <${inspect(Object.getPrototypeOf(object), { depth: -1, customInspect: false })}>`;
    const isVisible = (key) => showHidden || this.#isEnumerable(object, key);
    const tag = peek(object, Symbol.toStringTag);
    const showsTag =
      typeof tag === "string" && tag !== className && !(Object.hasOwn(object, Symbol.toStringTag) && isVisible(Symbol.toStringTag));
    const kind = kindOf(object);
    return {
      object,
      kind: kind === "Ordinary" && object instanceof Error ? "Error" : kind,
      className,
      tag: showsTag ? tag : "",
      show: (value) => this.print(value, level + 1, indent + 2),
      showPlainly: (value) => primitive(value, indent, this.#options, plainly),
      showElement: (key) => this.#property(object, this.#descriptor(object, key), level, indent + 2),
      visible: (keys) => (keys.length === 0 ? keys : keys.filter(isVisible)),
      limit: Math.max(0, maxArrayLength ?? Infinity),
      stylize,
      showHidden,
      indent,
      host,
    };
  }

  #ownKeys({ object, kind, showHidden, visible }) {
    if (showHidden || kind !== "Ordinary") return visible(Reflect.ownKeys(object));
    const [names, symbols] = [Object.keys(object), Object.getOwnPropertySymbols(object)];
    return symbols.length === 0 ? names : [...names, ...visible(symbols)];
  }

  #isEnumerable(object, key) {
    try {
      return propertyIsEnumerable.call(object, key);
    } catch {
      return this.#descriptor(object, key).enumerable;
    }
  }

  #descriptor(object, key) {
    try {
      return Object.getOwnPropertyDescriptor(object, key);
    } catch {
      // A module's export that has no value yet.
      return { enumerable: true };
    }
  }

  #property(object, descriptor, level, indent) {
    const { getters, stylize } = this.#options;
    if (descriptor === undefined) return stylize("undefined", "undefined");
    if ("value" in descriptor) return this.print(descriptor.value, level + 1, indent);
    if (!("get" in descriptor)) return stylize("<uninitialized>", "special");
    const name = [descriptor.get && "Getter", descriptor.set && "Setter"].filter(Boolean).join("/");
    if (name === "") return stylize("undefined", "undefined");
    if (!descriptor.get || (getters !== true && getters !== (descriptor.set ? "set" : "get"))) return stylize(`[${name}]`, "special");
    let text;
    try {
      const value = descriptor.get.call(object);
      text = this.print(value, level + 1, indent);
      if (isObject(value)) return `${stylize(`[${name}]`, "special")} ${text}`;
    } catch (error) {
      text = `<Inspection threw (${this.print(error, level + 1, indent)})>`;
    }
    return `${stylize(`[${name}:`, "special")} ${text}${stylize("]", "special")}`;
  }

  #field(object, key, descriptor, level, indent) {
    const { compact, breakLength, stylize } = this.#options;
    const text = this.#property(object, descriptor, level, indent + (compact === true ? 3 : 2));
    const gap = compact === true && widthOf(text) > breakLength ? `\n${" ".repeat(indent + 3)}` : " ";
    return `${label(key, descriptor?.enumerable, stylize)}:${gap}${text}`;
  }

  #object(object, level, indent) {
    const { stylize, sorted, showHidden } = this.#options;
    const address = externalAddress(object);
    if (address !== undefined) return stylize(`[External: ${address.toString(16)}]`, "special");
    const subject = this.#subject(object, level, indent);
    const { title, style, head = "", isList, items, keys = this.#ownKeys(subject) } = describe(subject);
    const open = isList ? "[" : "{";
    const close = isList ? "]" : "}";
    const inherited = showHidden && subject.kind === "Ordinary" ? inheritedFields(object) : [];
    if (!items && keys.length + inherited.length === 0) {
      return title === undefined ? head + open + close : style ? stylize(title, style) : title;
    }
    if (level > this.#depth) {
      const name = nameOf(subject, subject.kind === "Ordinary" ? "Object" : subject.kind).trimEnd();
      return stylize(subject.className === null ? name : `[${name}]`, "special");
    }

    this.#path.push(object);
    this.#lastLevel = level;
    const parts = items?.() ?? [];
    const isCut = parts.length > subject.limit;
    const fields = keys.map((key) => this.#field(object, key, this.#descriptor(object, key), level, indent));
    for (const [key, descriptor] of inherited) fields.push(this.#field(object, key, descriptor, level, indent));
    this.#path.pop();
    const order = typeof sorted === "function" ? sorted : undefined;
    for (const field of sorted && isList ? fields.sort(order) : fields) parts.push(field);
    if (sorted && !isList) parts.sort(order);

    const reference = this.#cycles?.has(object) ? `${stylize(`<ref *${this.#cycles.get(object)}>`, "special")} ` : "";
    const titles = title ? `${reference}${style === "regexp" ? stylize(title, style) : title} ` : reference;
    const isNumeric = isList && parts.length > MOST_WITHOUT_COLUMNS && parts.every((_, index) => ["number", "bigint"].includes(typeof this.#descriptor(object, index)?.value));
    const levels = this.#lastLevel - level;
    const group = { head: titles + head + open, hasTitle: titles !== "", close, parts, levels, isList, isCut, isNumeric };
    return layOut(group, indent, this.#options);
  }
}

/**
 * The old form, `inspect(value, showHidden, depth, colors)`, works too.
 * @returns {string}
 */
function inspect(value, given, ...rest) {
  const options = { ...defaultOptions };
  if (rest[0] !== undefined) options.depth = rest[0];
  if (rest[1] !== undefined) options.colors = rest[1];
  if (typeof given === "boolean") options.showHidden = given;
  else if (typeof given === "object") Object.assign(options, given);
  if (options.colors) options.stylize = inColor;
  else if (options.stylize === undefined || options.stylize === inColor) options.stylize = plainly;
  return new Printer(options).print(value, 0, 0);
}

Object.assign(inspect, { custom: CUSTOM, colors, styles });
Object.defineProperty(inspect, "defaultOptions", {
  get: () => defaultOptions,
  set(options) {
    Object.assign(defaultOptions, require("internal/coded_errors").validate.object(options, "options"));
  },
});

module.exports = { chainOf, inspect, isBuiltInPrototype, isStackOverflow };
