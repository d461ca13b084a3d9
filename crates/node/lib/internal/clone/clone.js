// `structuredClone`.

const { isPool } = require("internal/buffer/pool");
const { BOXES, errorParts, kindOf, put, refusalOf, unbox, viewType } = require("internal/clone/kinds");
const { codedError, invalidType } = require("internal/errors");
const { DOMException } = require("internal/events/exception");

/** The method by which one of the runtime's objects moves: it gives its successor, and a function that completes the move. */
const TRANSFER = Symbol("transfer");
const cloneError = (message) => new DOMException(message, "DataCloneError");

/** These keep their state where a copy of their properties would not find it. */
const HOST_CLASSES = new Set(["Blob", "File", "FinalizationRegistry", "MessagePort", "URL", "URLSearchParams"]);

/** Of the runtime's own classes, only blobs and files can be copied. */
function copyHostObject(value) {
  const { Blob, File } = require("internal/buffer/blob");
  if (value instanceof File) return new File([value], value.name, value);
  if (value instanceof Blob) return new Blob([value], value);
  throw cloneError(value[TRANSFER] ? "Object that needs transfer was found in message but not listed in transferList" : "Cannot clone object of unsupported type.");
}

/** The copy of an object, without what it holds. */
function shell(value, kind, copy) {
  if (kind in BOXES) return Object(unbox(value, kind));
  switch (kind) {
    case "Ordinary": return HOST_CLASSES.has(value[Symbol.toStringTag]) ? copyHostObject(value) : {};
    case "Array": return new Array(value.length);
    case "Map": return new Map();
    case "Set": return new Set();
    case "Date": return new Date(Date.prototype.getTime.call(value));
    case "RegExp": return new RegExp(value.source, value.flags);
    case "Error": return value instanceof DOMException ? new DOMException(value.message, value.name) : new (errorParts(value)[0])();
    case "SharedArrayBuffer": return value;
    case "TypedArray":
    case "DataView": return new (viewType(value))(copy(value.buffer), value.byteOffset, binding("buffer").tracksLength(value) ? undefined : value.length ?? value.byteLength);
    case "ArrayBuffer": {
      if (value.detached) throw cloneError("An ArrayBuffer is detached and could not be cloned.");
      const bytes = new Uint8Array(new ArrayBuffer(value.byteLength, value.resizable ? { maxByteLength: value.maxByteLength } : undefined));
      bytes.set(new Uint8Array(value));
      return bytes.buffer;
    }
    default: throw cloneError(refusalOf(value));
  }
}

/** Gives the copy, and what stands for each of the transferred objects. */
function cloneWithTransfer(root, transfer) {
  const [copies, moved] = [new Map(), [...transfer]];
  if (new Set(moved).size < moved.length) throw cloneError("Transfer list contains a duplicate");
  const arrivals = [];
  for (const item of moved) {
    if (kindOf(item) === "ArrayBuffer") {
      if (isPool(item)) throw cloneError("Cannot transfer object of unsupported type.");
      if (item.detached) throw cloneError("An ArrayBuffer is detached and could not be cloned.");
      continue;
    }
    if (!item?.[TRANSFER]) throw cloneError("Found invalid object in transferList.");
    // Nothing is given up until all has been copied.
    const [successor, commit] = item[TRANSFER]();
    copies.set(item, successor);
    arrivals.push([successor, commit]);
  }

  function copy(value) {
    if (typeof value === "symbol") throw cloneError(refusalOf(value));
    if (Object(value) !== value) return value;
    if (copies.has(value)) return copies.get(value);
    const kind = kindOf(value);
    const made = shell(value, kind, copy);
    copies.set(value, made);
    if (kind === "Ordinary" || kind === "Array") {
      // A getter may delete a later property.
      for (const key of Object.keys(value)) if (Object.hasOwn(value, key)) put(made, key, copy(value[key]));
    } else if (kind === "Map") for (const [key, item] of [...Map.prototype.entries.call(value)]) made.set(copy(key), copy(item));
    else if (kind === "Set") for (const item of [...Set.prototype.values.call(value)]) made.add(copy(item));
    else if (kind === "Error") for (const [key, part] of Object.entries(errorParts(value)[1])) put(made, key, copy(part), false);
    return made;
  }

  const result = copy(root);
  for (const item of moved) if (kindOf(item) === "ArrayBuffer") item.transfer(0);
  return [result, arrivals.map(([successor, commit]) => (commit(), successor))];
}

function structuredClone(value, options = undefined) {
  if (arguments.length === 0) throw codedError(TypeError, "ERR_MISSING_ARGS", 'The "value" argument must be specified');
  if (options != null && Object(options) !== options) throw invalidType("options", "of type object", options);
  const { transfer = [] } = options ?? {};
  if (Object(transfer) !== transfer || !transfer[Symbol.iterator]) throw invalidType("options.transfer", "an iterable", transfer);
  return cloneWithTransfer(value, transfer)[0];
}

module.exports = { TRANSFER, cloneWithTransfer, structuredClone };
