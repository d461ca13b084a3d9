// `v8.serialize` and `v8.deserialize`, in version 15 of the format that Node writes. Each value starts with a letter.

const { Buffer } = require("buffer");
const { BOXES, ERRORS, VIEWS, errorParts, kindOf, put, refusalOf, unbox, viewType } = require("internal/clone/kinds");
const { invalidType } = require("internal/errors");

const VERSION = 15;
const OLDEST_VERSION = 13;
const FIRST_VERSION_WITH_VIEW_FLAGS = 14;
/** The flag of a view that grows and shrinks with its buffer. */
const TRACKS_LENGTH = 1;
const CONSTANTS = new Map([["_", undefined], ["0", null], ["T", true], ["F", false]]);
const CONSTANT_TAGS = new Map([...CONSTANTS].map(([tag, value]) => [value, tag]));
/** By bit. */
const REGEXP_FLAGS = [..."gimyusldv"];
const ERROR_TAGS = { EvalError: "E", RangeError: "R", ReferenceError: "F", SyntaxError: "S", TypeError: "T", URIError: "U" };
const ERROR_PARTS = { message: "m", stack: "s", cause: "c" };
const VIEW_TYPES = Object.values(VIEWS).toSpliced(10, 0, Buffer);
/** The letters of V8's own form of a view, which follows its buffer. Node writes views whole, by their place in `VIEW_TYPES`. */
const VIEW_LETTERS = {
  __proto__: null, b: Int8Array, B: Uint8Array, C: Uint8ClampedArray, w: Int16Array, W: Uint16Array, d: Int32Array, D: Uint32Array,
  h: Float16Array, f: Float32Array, F: Float64Array, q: BigInt64Array, Q: BigUint64Array, "?": DataView,
};
const keyFor = (table, tag) => Object.keys(table).find((key) => table[key] === tag);

class Writer {
  bytes = Buffer.alloc(256);
  length = 0;
  ids = new Map();

  /** Gives where the next `count` bytes go. It may replace `bytes`. */
  reserve(count) {
    if (this.length + count > this.bytes.length) this.bytes = Buffer.concat([this.bytes], 2 * (this.length + count));
    return (this.length += count) - count;
  }

  byte(value) {
    const at = this.reserve(1);
    this.bytes[at] = value;
  }

  /** A letter, then numbers in groups of seven bits. */
  tag(letter, ...numbers) {
    if (letter) this.byte(letter.charCodeAt(0));
    for (let number of numbers) {
      for (; number > 127; number = Math.floor(number / 128)) this.byte((number % 128) + 128);
      this.byte(number);
    }
  }

  raw(bytes) {
    const at = this.reserve(bytes.length);
    this.bytes.set(bytes, at);
  }

  double(letter, number) {
    this.tag(letter);
    const at = this.reserve(8);
    this.bytes.writeDoubleLE(number, at);
  }

  bigint(letter, value) {
    const digits = value === 0n ? "" : (value < 0n ? -value : value).toString(16);
    const bytes = Buffer.from(digits.padStart(Math.ceil(digits.length / 16) * 16, "0"), "hex").reverse();
    this.tag(letter, bytes.length * 2 + (value < 0n));
    this.raw(bytes);
  }

  string(text) {
    const isWide = /[\u0100-\uffff]/.test(text);
    const size = isWide ? 2 * text.length : text.length;
    this.tag(isWide ? "c" : '"', size);
    const at = this.reserve(size);
    this.bytes.write(text, at, size, isWide ? "utf16le" : "latin1");
  }

  properties(object, keys) {
    for (const key of keys) (this.string(key), this.value(object[key]));
    return keys.length;
  }

  value(value) {
    if (typeof value === "string") return this.string(value);
    if (typeof value === "number") return Object.is(value | 0, value) ? this.tag("I", ((value << 1) ^ (value >> 31)) >>> 0) : this.double("N", value);
    if (typeof value === "bigint") return this.bigint("Z", value);
    if (CONSTANT_TAGS.has(value)) return this.tag(CONSTANT_TAGS.get(value));
    if (this.ids.has(value)) return this.tag("^", this.ids.get(value));
    this.ids.set(value, this.ids.size);
    return this.object(value, kindOf(value));
  }

  array(array) {
    const [keys, { length }] = [Object.keys(array), array];
    const isDense = length === 0 || keys[length - 1] === `${length - 1}`;
    this.tag(isDense ? "A" : "a", length);
    for (let index = 0; isDense && index < length; index++) this.value(array[index]);
    this.tag(isDense ? "$" : "@", this.properties(array, isDense ? keys.slice(length) : keys), length);
  }

  object(value, kind) {
    const inner = kind in BOXES ? unbox(value, kind) : undefined;
    switch (kind) {
      case "Ordinary": return (this.tag("o"), this.tag("{", this.properties(value, Object.keys(value))));
      case "Array": return this.array(value);
      case "Date": return this.double("D", Date.prototype.getTime.call(value));
      case "BooleanObject": return this.tag(inner ? "y" : "x");
      case "NumberObject": return this.double("n", inner);
      case "BigIntObject": return this.bigint("z", inner);
      case "StringObject": return (this.tag("s"), this.string(inner));
      case "ArrayBuffer":
        if (value.detached) throw new Error("An ArrayBuffer is detached and could not be cloned.");
        if (value.resizable) this.tag("~", value.byteLength, value.maxByteLength);
        else this.tag("B", value.byteLength);
        return this.raw(new Uint8Array(value));
      case "RegExp":
        this.tag("R");
        this.string(value.source);
        return this.tag("", [...value.flags].reduce((bits, flag) => bits | (1 << REGEXP_FLAGS.indexOf(flag)), 0));
      case "Map":
      case "Set": {
        const items = kind === "Map" ? [...Map.prototype.entries.call(value)].flat() : [...Set.prototype.values.call(value)];
        this.tag(kind === "Map" ? ";" : "'");
        for (const item of items) this.value(item);
        return this.tag(kind === "Map" ? ":" : ",", items.length);
      }
      case "TypedArray":
      case "DataView":
        this.tag("\\", VIEW_TYPES.indexOf(Buffer.isBuffer(value) ? Buffer : viewType(value)), value.byteLength);
        return this.raw(new Uint8Array(value.buffer, value.byteOffset, value.byteLength));
      case "Error": {
        const [Type, parts] = errorParts(value);
        this.tag("r");
        this.tag(ERROR_TAGS[Type.name]);
        for (const [key, letter] of Object.entries(ERROR_PARTS)) if (key === "cause" ? key in parts : parts[key] !== undefined) (this.tag(letter), this.value(parts[key]));
        return this.tag(".");
      }
      default: throw new Error(refusalOf(value));
    }
  }
}

const corrupt = () => new Error("Unable to deserialize cloned data.");

class Reader {
  at = 0;
  objects = [];
  version = VERSION;

  constructor(bytes) {
    this.bytes = bytes;
  }

  /** Gives where the next `count` bytes are. */
  skip(count) {
    if (!(this.at + count <= this.bytes.length)) throw corrupt();
    return (this.at += count) - count;
  }

  number() {
    let [sum, scale, byte] = [0, 1, 128];
    for (; byte > 127; scale *= 128) sum += ((byte = this.bytes[this.skip(1)]) & 127) * scale;
    return sum;
  }

  /** Zeros are padding. */
  tag() {
    while (this.bytes[this.at] === 0) this.at++;
    return String.fromCharCode(this.bytes[this.skip(1)]);
  }

  raw(count) {
    return new Uint8Array(this.bytes.subarray(this.skip(count), this.at));
  }

  text(encoding) {
    return this.bytes.toString(encoding, this.skip(this.number()), this.at);
  }

  double() {
    return this.bytes.readDoubleLE(this.skip(8));
  }

  bigint() {
    const header = this.number();
    return BigInt(`0x0${Buffer.from(this.raw(Math.floor(header / 2)).reverse()).toString("hex")}`) * (header % 2 ? -1n : 1n);
  }

  keep(object) {
    this.objects.push(object);
    return object;
  }

  /** Calls `add` with each value up to the closing letter, which has `counts` numbers after it. */
  fill(object, closing, counts, add = (key) => this.property(object, key)) {
    for (let tag; (tag = this.tag()) !== closing; ) add(this.value(tag));
    for (let count = 0; count < counts; count++) this.number();
    return object;
  }

  denseArray(length) {
    const array = this.keep([]);
    for (let index = 0; index < length; index++) {
      const tag = this.tag();
      if (tag === "-") array.length++;
      else array.push(this.value(tag));
    }
    return this.fill(array, "$", 2);
  }

  resizableBuffer() {
    const [length, maxByteLength] = [this.number(), this.number()];
    const [bytes, buffer] = [this.raw(length), new ArrayBuffer(length, { maxByteLength })];
    new Uint8Array(buffer).set(bytes);
    return buffer;
  }

  /** A buffer stands for the view that follows it, if one does. */
  bufferOrView(buffer) {
    while (this.bytes[this.at] === 0) this.at++;
    if (this.bytes[this.at] !== "V".charCodeAt(0)) return buffer;
    this.at++;
    const [Type, offset, byteLength] = [VIEW_LETTERS[this.tag()], this.number(), this.number()];
    const flags = this.version >= FIRST_VERSION_WITH_VIEW_FLAGS ? this.number() : 0;
    const length = byteLength / (Type?.BYTES_PER_ELEMENT ?? 1);
    if (!Type || !Number.isInteger(length)) throw corrupt();
    return this.keep(new Type(buffer, offset, flags & TRACKS_LENGTH ? undefined : length));
  }

  property(object, key) {
    if (typeof key !== "string" && typeof key !== "number") throw corrupt();
    put(object, key, this.value());
  }

  error() {
    const error = this.keep(new Error());
    for (let tag; (tag = this.tag()) !== "."; ) {
      const [type, part] = [keyFor(ERROR_TAGS, tag), keyFor(ERROR_PARTS, tag)];
      if (type) Object.setPrototypeOf(error, ERRORS[type].prototype);
      else if (part) put(error, part, this.value(), false);
      else throw corrupt();
    }
    return error;
  }

  value(tag = this.tag()) {
    if (CONSTANTS.has(tag)) return CONSTANTS.get(tag);
    switch (tag) {
      case "I": return ((coded) => (coded >>> 1) ^ -(coded & 1))(this.number());
      case "U": return this.number();
      case "N": return this.double();
      case "Z": return this.bigint();
      case '"': return this.text("latin1");
      case "c": return this.text("utf16le");
      case "S": return this.text("utf8");
      case "o": return this.fill(this.keep({}), "{", 1);
      case "A": return this.denseArray(this.number());
      case "a": return this.fill(this.keep(new Array(this.number())), "@", 2);
      case ";": return ((map) => this.fill(map, ":", 1, (key) => map.set(key, this.value())))(this.keep(new Map()));
      case "'": return ((set) => this.fill(set, ",", 1, (item) => set.add(item)))(this.keep(new Set()));
      case "D": return this.keep(new Date(this.double()));
      case "x":
      case "y": return this.keep(Object(tag === "y"));
      case "n": return this.keep(Object(this.double()));
      case "z": return this.keep(Object(this.bigint()));
      case "s": return this.keep(Object(this.value()));
      case "B": return this.bufferOrView(this.keep(this.raw(this.number()).buffer));
      case "~": return this.bufferOrView(this.keep(this.resizableBuffer()));
      case "r": return this.error();
      case "R": {
        const [source, bits] = [this.value(), this.number()];
        return this.keep(new RegExp(source, REGEXP_FLAGS.filter((_, bit) => bits & (1 << bit)).join("")));
      }
      case "\\": {
        const [Type, { buffer }] = [VIEW_TYPES[this.number()], this.raw(this.number())];
        if (Type) return this.keep(Type === Buffer ? Buffer.from(buffer) : new Type(buffer));
        break;
      }
      case "^": {
        const object = this.objects[this.number()];
        if (object) return kindOf(object) === "ArrayBuffer" ? this.bufferOrView(object) : object;
      }
    }
    throw corrupt();
  }
}

function serialize(value) {
  const writer = new Writer();
  writer.tag("\xff", VERSION);
  writer.value(value);
  return Buffer.from(writer.bytes.subarray(0, writer.length));
}

function deserialize(view) {
  if (!ArrayBuffer.isView(view)) throw invalidType("buffer", "a TypedArray or a DataView", view);
  const reader = new Reader(Buffer.from(view.buffer, view.byteOffset, view.byteLength));
  reader.version = view.byteLength > 1 && reader.tag() === "\xff" ? reader.number() : 0;
  if (reader.version < OLDEST_VERSION || reader.version > VERSION) {
    throw new Error("Unable to deserialize cloned data due to invalid or unsupported version.");
  }
  try {
    return reader.value();
  } catch (error) {
    // A constructor has refused a length, an offset or a pattern.
    throw error instanceof RangeError || error instanceof SyntaxError ? corrupt() : error;
  }
}

module.exports = { deserialize, serialize };
