// `structuredClone`, and the runtime's part in any clone: its own classes, and the list of what is transferred.
//
// The engine copies the language's objects. For one of the runtime's, it copies a *description* in its place, from which the
// receiving side *revives* it.

const native = binding("cloning");
const { codedError, invalidType } = require("internal/coded_errors");
const { kindOf } = require("internal/util/kinds");

const cloneError = (message) => new (require("internal/events/exception").DOMException)(message, "DataCloneError");

/**
 * @typedef {object} Cloning How the instances of a class are cloned.
 * @property {string} file The library's file that defines it, which the receiving side may not have loaded yet.
 * @property {(value: object, parcel: Parcel) => unknown} describe It must change nothing, since the clone may yet fail.
 * @property {(description: any, attachments: object[]) => object} revive
 * @property {(value: object) => void} [check] Only for what must be transferred: throws if it cannot be.
 * @property {(value: object, description: any) => void} [commit] With `check`: leaves the original unusable.
 */

/** @type {Map<object, Cloning & { name: string }>} */
const byPrototype = new Map();
const byName = new Map();
const uncloneable = new WeakSet();
const untransferable = new WeakSet();

/** @param {Cloning} cloning */
function defineCloning({ name, prototype }, cloning) {
  native.markAsHost(prototype);
  byPrototype.set(prototype, { ...cloning, name });
  byName.set(name, cloning);
}

/** For classes that keep their state where a copy of their properties would not find it. */
const forbidCloning = (...classes) => classes.forEach(({ prototype }) => native.markAsHost(prototype));

function cloningOf(value) {
  if (Object(value) !== value || kindOf(value) === "Proxy") return undefined;
  return byPrototype.get(value) ?? cloningOf(Object.getPrototypeOf(value));
}

function markAsUncloneable(value) {
  if (Object(value) !== value || kindOf(value).endsWith("ArrayBuffer")) return;
  uncloneable.add(value);
  native.markAsHost(value);
}

const markAsUntransferable = (value) => void (Object(value) === value && untransferable.add(value));
const isMarkedAsUntransferable = (value) => untransferable.has(value) || require("internal/buffer/pool").isPool(value);

function checkBuffer(buffer) {
  if (buffer.detached) throw cloneError("An ArrayBuffer is detached and could not be cloned.");
}

/** What goes with one value. */
class Parcel {
  /** Host objects that cross threads as they are. A description has the index of one. */
  attachments = [];
  /** @type {Set<ArrayBuffer> | undefined} */
  #buffers;
  /** @type {Map<object, unknown> | undefined} The description of each object that is transferred. */
  #moved;

  /** @param {Iterable<object>} [transfer] */
  constructor(transfer) {
    if (transfer !== undefined) for (const item of transfer) this.move(item);
  }

  attach(handle) {
    return this.attachments.push(handle) - 1;
  }

  /** Adds to what is transferred. */
  move(item) {
    if (isMarkedAsUntransferable(item)) throw cloneError("Cannot transfer object of unsupported type.");
    if (kindOf(item) === "ArrayBuffer") {
      if ((this.#buffers ??= new Set()).has(item)) throw cloneError("Transfer list contains duplicate ArrayBuffer");
      checkBuffer(item);
      if (!native.isDetachable(item)) throw cloneError("Cannot transfer object of unsupported type.");
      this.#buffers.add(item);
      return;
    }
    const cloning = cloningOf(item);
    if (cloning?.check === undefined) throw cloneError("Found invalid object in transferList.");
    if ((this.#moved ??= new Map()).has(item)) throw cloneError(`Transfer list contains duplicate ${cloning.name}`);
    cloning.check(item);
    this.#moved.set(item, cloning.describe(item, this));
  }

  #describe(value) {
    const cloning = cloningOf(value);
    const isMoved = this.#moved?.has(value);
    if (cloning === undefined || (uncloneable.has(value) && !isMoved)) throw cloneError("Cannot clone object of unsupported type.");
    if (cloning.check && !isMoved) throw cloneError("Object that needs transfer was found in message but not listed in transferList");
    return [cloning.file, cloning.name, isMoved ? this.#moved.get(value) : cloning.describe(value, this)];
  }

  /** As the bindings take it. */
  get writing() {
    return [(value) => this.#describe(value), cloneError, this.#buffers && [...this.#buffers]];
  }

  /** A function that gives up what is transferred, if anything is. A getter may have spoilt some of it by then. */
  get seal() {
    return (this.#buffers ?? this.#moved) && (() => {
      this.#buffers?.forEach(checkBuffer);
      this.#moved?.forEach((_, item) => cloningOf(item).check(item));
      this.#moved?.forEach((description, item) => cloningOf(item).commit(item, description));
      return [...(this.#buffers ?? [])];
    });
  }
}

const reviverFor = (attachments) => ([file, name, description]) => (require(file), byName.get(name).revive(description, attachments));

const NOT_PLAIN = Symbol("notPlain");

function structuredClone(value, options = undefined) {
  if (arguments.length === 0) throw codedError(TypeError, "ERR_MISSING_ARGS", 'The "value" argument must be specified');
  if (options != null && Object(options) !== options) throw invalidType("options", "of type object", options);
  const transfer = options?.transfer;
  if (transfer !== undefined && (Object(transfer) !== transfer || !transfer[Symbol.iterator])) throw invalidType("options.transfer", "an iterable", transfer);
  const copy = transfer === undefined ? native.copyPlain(value, NOT_PLAIN) : NOT_PLAIN;
  if (copy !== NOT_PLAIN) return copy;
  const parcel = new Parcel(transfer);
  const { seal } = parcel;
  return native.clone(value, parcel.writing, seal && (() => seal().map((buffer) => buffer.transfer())), reviverFor(parcel.attachments));
}

module.exports = {
  Parcel, cloneError, defineCloning, forbidCloning, isMarkedAsUntransferable, markAsUncloneable, markAsUntransferable, reviverFor,
  structuredClone,
};
