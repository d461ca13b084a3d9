// What is particular to each kind of object when it is printed.

/**
 * @typedef {object} Form
 * @property {string} [title] Stands alone if there is nothing else to show, as `[Function: f]` does.
 * @property {string} [style] The colour of a title that stands alone.
 * @property {string} [head] Stands before the opening bracket, as `Map(2) ` does.
 * @property {boolean} [isList] It has square brackets.
 * @property {() => string[]} [items] The parts that come before the properties.
 * @property {PropertyKey[]} [keys] The properties to show, if they are not simply its own.
 */

/**
 * @typedef {object} Subject
 * @property {any} object
 * @property {string} kind
 * @property {string | null} className `null` if it has no prototype.
 * @property {string} tag Its `Symbol.toStringTag`, if that adds anything.
 * @property {(value: unknown) => string} show Prints a value inside it.
 * @property {(value: unknown) => string} showPlainly Prints a primitive with no colour.
 * @property {(key: PropertyKey) => string} showElement
 * @property {(keys: PropertyKey[]) => PropertyKey[]} visible
 * @property {(text: string, style: string) => string} stylize
 * @property {number} limit How many of its items to show.
 * @property {boolean} showHidden
 * @property {number} indent
 * @property {{ contents(object: object): any[], weakContents(object: object): any[], namedKeys(object: object): PropertyKey[] }} host
 */

const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
const more = (number, noun = "item") => (number > 0 ? [`... ${count(number, `more ${noun}`)}`] : []);
const bracketed = (tag) => (tag ? ` [${tag}]` : "");

/** Reads a built-in getter of this realm, whatever the object's own prototype says. */
const read = (type, key, object) => Reflect.get(type.prototype, key, object);

/** Printing a value must not fail because one of its getters does. */
function peek(object, key) {
  try {
    return object[key];
  } catch {
    return undefined;
  }
}

/** @param {Subject} subject */
function nameOf({ className, tag }, fallback, size = "") {
  const name = className === null ? `[${fallback}${size}: null prototype]` : className + size;
  return `${name}${tag === (className ?? fallback) ? "" : bracketed(tag)} `;
}

function firstItems(iterator, size, limit, show) {
  return [...iterator.take(limit).map((item) => show(item)), ...more(size - limit)];
}

function arrayItems({ object, showElement, limit, stylize }) {
  const items = [];
  let next = 0;
  const skipTo = (index) => {
    if (index > next && items.length < limit) {
      items.push(stylize(`<${count(index - next, "empty item")}>`, "undefined"));
      next = index;
    }
  };
  while (next < limit && Object.hasOwn(object, next)) items.push(showElement(next++));
  if (next < Math.min(object.length, limit)) {
    const dense = next;
    for (const key of Object.keys(object)) {
      if (String(key >>> 0) !== key || key >= object.length || items.length === limit) break;
      if (key < dense) continue;
      skipTo(Number(key));
      if (items.length < limit) items.push(showElement(next++));
    }
    skipTo(object.length);
  }
  return next < object.length ? items.concat(more(object.length - next)) : items;
}

/** @type {(subject: Subject) => Form} */
function array(subject) {
  const { object, className, tag, host, visible } = subject;
  const head = className === "Array" && !tag ? "" : nameOf(subject, "Array", `(${object.length})`);
  const items = object.length > 0 ? () => arrayItems(subject) : undefined;
  return { head, isList: true, items, keys: visible(subject.showHidden ? ["length", ...host.namedKeys(object)] : host.namedKeys(object)) };
}

/** @type {(subject: Subject) => Form} */
function typedArray(subject) {
  const { object, kind, host, visible, show, limit } = subject;
  const length = read(Uint8Array, "length", object);
  const hidden = subject.showHidden ? ["BYTES_PER_ELEMENT", "length", "byteLength", "byteOffset", "buffer"] : [];
  const elements = () => firstItems(Uint8Array.prototype.values.call(object), length, limit, show);
  // The buffer's bytes have just been shown as elements.
  const showHidden = (key) => (key === "buffer" ? `${object.buffer[Symbol.toStringTag]} { [byteLength]: ${show(object.buffer.byteLength)} }` : show(object[key]));
  const items = length + hidden.length > 0 ? () => [...elements(), ...hidden.map((key) => `[${key}]: ${showHidden(key)}`)] : undefined;
  return {
    head: nameOf(subject, object[Symbol.toStringTag] ?? kind, `(${length})`),
    isList: true,
    items,
    keys: visible(host.namedKeys(object)),
  };
}

/** @type {(subject: Subject) => Form} */
function collection(subject) {
  const { object, kind, show } = subject;
  const size = read(libraryScope[kind], "size", object);
  const showEntry = ([key, value]) => (kind === "Map" ? `${show(key)} => ${show(value)}` : show(key));
  const items = () => firstItems(libraryScope[kind].prototype.entries.call(object), size, subject.limit, showEntry);
  return { head: nameOf(subject, kind, `(${size})`), items: size > 0 ? items : undefined };
}

/** @type {(subject: Subject) => Form} */
function collectionIterator({ object, kind, host, show, limit }) {
  const [remaining, givesEntries] = host.contents(object);
  const head = `[${kind.slice(0, 3)} ${givesEntries ? "Entries" : "Iterator"}] `;
  return { head, items: () => firstItems(remaining.values(), remaining.length, limit, show) };
}

/** @type {(subject: Subject) => Form} */
function callable({ object, className, tag }) {
  const source = Function.prototype.toString.call(object);
  if (/^class\b(?!\s*\()/.test(source) && Object.hasOwn(object, "prototype")) {
    const parent = className === null ? "[null prototype]" : Object.getPrototypeOf(object).name;
    const name = (Object.hasOwn(object, "name") && object.name) || "(anonymous)";
    return { style: "special", title: `[class ${String(name)}${bracketed(tag)}${parent ? ` extends ${parent}` : ""}]` };
  }
  const type = /^(Async)?(Generator)?Function$/.test(className) ? className : "Function";
  const name = object.name === "" ? " (anonymous)" : `: ${String(object.name)}`;
  const title = `[${type}${className === null ? " (null prototype)" : ""}${name}]`;
  return { style: "special", title: title + (className === null || className === type ? "" : ` ${className}`) + bracketed(tag) };
}

/** A stack's first line has the name that the error had when it was made, which may hide its class. */
function withClassName(stack, subject) {
  const { className, object } = subject;
  const shown = typeof peek(object, "name") === "string" ? object.name : "Error";
  if (className === null) return stack.replace(/^\w*Error\b/, (name) => nameOf(subject, name).trimEnd());
  if (!shown.endsWith("Error") || !stack.startsWith(shown) || !/^[:\n]?$/.test(stack.charAt(shown.length))) return stack;
  const name = nameOf(subject, "Error").trimEnd();
  return (name.includes(shown) ? name : `${name} [${shown}]`) + stack.slice(shown.length);
}

/** @returns {string} A program may have put anything in `stack`, such as the call sites themselves. */
function stackOf(object) {
  const stack = peek(object, "stack");
  if (stack && typeof stack === "string") return stack;
  const [name, message] = ["name", "message"].map((key) => peek(object, key)).map((part) => (typeof part === "symbol" ? String(part) : part));
  const heading = Error.prototype.toString.call({ name, message });
  return Array.isArray(stack) ? [heading, ...stack.map(String)].join("\n    at ") : heading;
}

/** @type {(subject: Subject) => Form} */
function error(subject) {
  const { object, indent, visible } = subject;
  const stack = stackOf(object);
  const isRepeated = (key) => ["name", "message", "stack"].includes(key) && typeof peek(object, key) !== "object" && stack.includes(String(peek(object, key) ?? ""));
  const keys = new Set(visible(Reflect.ownKeys(object)).filter((key) => !isRepeated(key)));
  for (const key of ["cause", "error", "suppressed"]) if (Object.hasOwn(object, key)) keys.add(key);
  if (Object.hasOwn(object, "errors") && Array.isArray(object.errors)) keys.add("errors");
  const text = withClassName(stack, subject);
  const dimmed = text.replace(/^ {4}at (?:.* \()?node:.*$/gm, (frame) => subject.stylize(frame, "undefined"));
  const title = text.includes("\n    at ") ? dimmed : `[${text}]`;
  return { title: title.replaceAll("\n", "\n" + " ".repeat(indent)), keys: [...keys] };
}

/** @type {(subject: Subject) => Form} */
function wrapper({ object, kind, className, tag, host, showPlainly, visible }) {
  const type = kind.slice(0, -"Object".length);
  const origin = className === type ? "" : ` (${className ?? "null prototype"})`;
  const title = `[${type}${origin}: ${showPlainly(libraryScope[type].prototype.valueOf.call(object))}]${bracketed(tag)}`;
  return { title, style: type.toLowerCase(), keys: type === "String" ? visible(host.namedKeys(object)) : undefined };
}

/** @type {(subject: Subject, text: string) => Form} */
function literal(subject, text) {
  const name = nameOf(subject, subject.kind);
  return { style: subject.kind.toLowerCase(), title: name === `${subject.kind} ` ? text : name + text };
}

/** @type {(subject: Subject) => Form} */
function buffer(subject) {
  const { object, kind, limit } = subject;
  const length = read(libraryScope[kind], "byteLength", object);
  const bytes = () => Array.from(new Uint8Array(object, 0, Math.min(length, limit)), (byte) => byte.toString(16).padStart(2, "0"));
  const isDetached = kind === "ArrayBuffer" && read(ArrayBuffer, "detached", object);
  const contents = () => `[Uint8Contents]: <${[...bytes(), ...more(length - limit, "byte")].join(" ")}>`;
  return { head: nameOf(subject, kind), items: () => [isDetached ? "(detached)" : contents(), `[byteLength]: ${subject.show(length)}`] };
}

/** @type {(subject: Subject) => Form} */
function dataView(subject) {
  const field = (key) => `[${key}]: ${subject.show(read(DataView, key, subject.object))}`;
  const isDetached = read(DataView, "buffer", subject.object).detached;
  const keys = isDetached ? ["buffer"] : ["byteLength", "byteOffset", "buffer"];
  return { head: nameOf(subject, "DataView"), items: () => keys.map(field) };
}

/** @type {(subject: Subject) => Form} */
function promise(subject) {
  const [state, result] = subject.host.contents(subject.object);
  const mark = subject.stylize(`<${state}>`, "special");
  const item = () => (state === "pending" ? mark : (state === "rejected" ? `${mark} ` : "") + subject.show(result));
  return { head: nameOf(subject, "Promise"), items: () => [item()] };
}

/** @type {(subject: Subject) => Form} */
function plain(subject) {
  return { head: subject.className === "Object" && !subject.tag ? "" : nameOf(subject, "Object") };
}

/** @type {(subject: Subject) => Form} */
function weakCollection(subject) {
  const { object, kind, host, show, limit } = subject;
  function items() {
    if (!subject.showHidden) return [subject.stylize("<items unknown>", "special")];
    const contents = host.weakContents(object);
    const count = kind === "WeakMap" ? contents.length / 2 : contents.length;
    const showAt = (_, index) => (kind === "WeakMap" ? `${show(contents[2 * index])} => ${show(contents[2 * index + 1])}` : show(contents[index]));
    // They have no order of their own.
    return [...Array.from({ length: Math.min(count, limit) }, showAt).sort(), ...more(count - limit)];
  }
  return { head: nameOf(subject, kind), items };
}

/** @type {Record<string, (subject: Subject) => Form>} */
const FORMS = {
  Array: array,
  TypedArray: typedArray,
  Map: collection,
  Set: collection,
  MapIterator: collectionIterator,
  SetIterator: collectionIterator,
  WeakMap: weakCollection,
  WeakSet: weakCollection,
  Function: callable,
  Error: error,
  BooleanObject: wrapper,
  NumberObject: wrapper,
  StringObject: wrapper,
  SymbolObject: wrapper,
  BigIntObject: wrapper,
  ArrayBuffer: buffer,
  SharedArrayBuffer: buffer,
  DataView: dataView,
  Promise: promise,
  Arguments: () => ({ head: "[Arguments] " }),
  Namespace: () => ({ head: "[Module: null prototype] " }),
  RegExp: (subject) => literal(subject, String(new RegExp(subject.object))),
  Date: (subject) => literal(subject, new Date(subject.object).toJSON() ?? "Invalid Date"),
};

/** @type {(subject: Subject) => Form} */
function describe(subject) {
  return (FORMS[subject.kind] ?? plain)(subject);
}

module.exports = { describe, more, nameOf, peek };
