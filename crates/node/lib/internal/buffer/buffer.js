// The Buffer class.

const native = binding("buffer");
const { BASE64, BASE64URL, HEX, LATIN1, NAMES, UTF16, UTF8, encodingOf, findEncoding, unknownEncoding } = require("internal/buffer/encodings");
const { methods: numberMethods, outOfBounds } = require("internal/buffer/numbers");
const { createPool } = require("internal/buffer/pool");
const { search } = require("internal/buffer/search");
const { codedError, invalidType, invalidValue, outOfRange, unsupported, validate } = require("internal/errors");
const { state: snapshot } = require("internal/snapshot/state");
const { deprecationForPrograms } = require("internal/util/deprecations");
const { isAnyArrayBuffer, isTypedArray, isUint8Array } = require("internal/util/types");

const MAX_LENGTH = Number.MAX_SAFE_INTEGER;
const MAX_STRING_LENGTH = 2 ** 29 - 24;
const settings = { inspectMaxBytes: 50 };

/** Makes instances without going through `Buffer`'s overloads. */
class Bytes extends Uint8Array {
  constructor(source, offset, length) {
    super(source, offset, length);
  }
}

const warnOfConstructor = deprecationForPrograms("DEP0005", "Buffer() is deprecated due to security and usability issues. "
  + "Please use the Buffer.alloc(), Buffer.allocUnsafe(), or Buffer.from() methods instead.");

function Buffer(value, encodingOrOffset, length) {
  warnOfConstructor(Buffer);
  if (typeof value !== "number") return Buffer.from(value, encodingOrOffset, length);
  if (typeof encodingOrOffset === "string") throw invalidType("string", "of type string", value);
  return Buffer.alloc(value);
}
Buffer.prototype = Bytes.prototype;
Buffer.prototype.constructor = Buffer;
Object.setPrototypeOf(Buffer, Uint8Array);
Object.defineProperty(Buffer, Symbol.species, { value: Bytes, configurable: true });

function checkSize(size) {
  if (!(validate.number(size, "size") >= 0 && size <= MAX_LENGTH)) throw outOfRange("size", `>= 0 && <= ${MAX_LENGTH}`, size);
  return Math.floor(size);
}

/** Every Buffer that is allocated starts at a multiple of this. */
const ALIGNMENT = 8;

function checkAlignment(alignment) {
  if (alignment === undefined) return;
  if (!Number.isInteger(Math.log2(validate.integer(alignment, "alignment", 1)))) throw invalidValue("alignment", alignment, "must be a power of two");
  if (alignment > ALIGNMENT) throw unsupported(`Buffers aligned to more than ${ALIGNMENT} bytes`);
}

function checkBytes(value, name) {
  if (!isUint8Array(value)) throw invalidType(name, "an instance of Buffer or Uint8Array", value);
  return value;
}

function checkInput(input) {
  if (isTypedArray(input) || isAnyArrayBuffer(input)) return input;
  throw invalidType("input", "an instance of ArrayBuffer, Buffer, or TypedArray", input);
}

const checkIndex = (value, name, max = MAX_LENGTH) => validate.integer(value, name, 0, max);
const toInteger = (value) => Math.trunc(value) || 0;
const clamp = (value, max) => (value > 0 ? (value < max ? value : max) : 0);
const view = (bytes, start, end) => new Bytes(bytes.buffer, bytes.byteOffset + start, end > start ? end - start : 0);

/** Small buffers share one `ArrayBuffer`. No part of it is handed out twice, so even these start as zeros. */
let pool = new ArrayBuffer(0);
let poolUsed = 0;

function allocate(size) {
  // In a snapshot, the pool would hold the bytes of dead buffers.
  if (size === 0 || size >= Buffer.poolSize >>> 1 || snapshot.isBuilding) return new Bytes(size);
  if (poolUsed + size > pool.byteLength) {
    pool = createPool(Buffer.poolSize);
    poolUsed = 0;
  }
  const bytes = new Bytes(pool, poolUsed, size);
  poolUsed += (size + ALIGNMENT - 1) & -ALIGNMENT;
  return bytes;
}

const LONGEST_POOLED_TEXT = 1024;

function fromString(text, encoding) {
  if ((encoding !== UTF8 && encoding !== LATIN1) || text.length > LONGEST_POOLED_TEXT) return new Bytes(native.encode(text, encoding));
  const bytes = allocate(encoding === UTF8 ? native.utf8Length(text) : text.length);
  native.write(text, encoding, bytes, 0, bytes.length);
  return bytes;
}

function copyOfStart(bytes, count) {
  const copy = allocate(count);
  copyPart(bytes, 0, copy, 0, count);
  return copy;
}

/** Up to this many bytes are quicker to copy one by one than to make a view of. */
const FEW_BYTES = 32;

function copyPart(source, from, target, to, count) {
  const distance = target.byteOffset + to - (source.byteOffset + from);
  const mayOverwriteSource = distance > 0 && distance < count;
  if (count > FEW_BYTES || mayOverwriteSource || !isUint8Array(source)) target.set(view(source, from, from + count), to);
  else for (let index = 0; index < count; index++) target[to + index] = source[from + index];
}

function fromArrayBuffer(buffer, offset, length) {
  const start = +offset || 0;
  if (start > buffer.byteLength) throw outOfBounds("offset");
  if (length > buffer.byteLength - start) throw outOfBounds("length");
  return new Bytes(buffer, start, length === undefined ? undefined : length > 0 ? +length : 0);
}

function fromList(list) {
  const bytes = allocate(list.length > 0 ? Math.floor(list.length) : 0);
  if (bytes.length > 0) bytes.set(list);
  return bytes;
}

Object.assign(Buffer, {
  poolSize: 64 * 1024,

  from: function from(value, encodingOrOffset, length) {
    if (typeof value === "string") return fromString(value, typeof encodingOrOffset === "string" ? encodingOf(encodingOrOffset) : UTF8);
    if (typeof value === "object" && value !== null) {
      if (isUint8Array(value)) return fromList(value);
      if (isAnyArrayBuffer(value)) return fromArrayBuffer(value, encodingOrOffset, length);
      const inner = value.valueOf?.();
      if (inner != null && inner !== value && (typeof inner === "string" || typeof inner === "object")) {
        return from(inner, encodingOrOffset, length);
      }
      if (value.length !== undefined || isAnyArrayBuffer(value.buffer)) return fromList(typeof value.length === "number" ? value : []);
      if (value.type === "Buffer" && Array.isArray(value.data)) return fromList(value.data);
      const text = value[Symbol.toPrimitive]?.("string");
      if (typeof text === "string") return from(text, encodingOrOffset);
    }
    throw invalidType("first argument", "of type string or an instance of Buffer, ArrayBuffer, or Array or an Array-like Object", value);
  },

  copyBytesFrom(source, offset = 0, length = MAX_LENGTH) {
    if (!isTypedArray(source)) throw invalidType("view", "an instance of TypedArray", source);
    const part = source.subarray(checkIndex(offset, "offset"), offset + checkIndex(length, "length"));
    return fromList(view(part, 0, part.byteLength));
  },

  of: (...items) => fromList(items),

  // Old code calls these with `new`, which a method would refuse.
  alloc: function alloc(size, value, encoding) {
    const bytes = new Bytes(checkSize(size));
    return value === undefined || value === 0 || bytes.length === 0 ? bytes : bytes.fill(value, 0, bytes.length, encoding);
  },
  allocUnsafe: function allocUnsafe(size, alignment) {
    checkAlignment(alignment);
    return allocate(checkSize(size));
  },
  allocUnsafeSlow(size, alignment) {
    checkAlignment(alignment);
    return new Bytes(checkSize(size));
  },

  isBuffer: (value) => value instanceof Buffer,
  isEncoding: (name) => typeof name === "string" && findEncoding(name) !== undefined,
  compare: (left, right) => native.compare(checkBytes(left, "buf1"), checkBytes(right, "buf2")),

  concat(list, length) {
    if (validate.array(list, "list").length === 0) return new Bytes(0);
    let total = 0;
    for (let index = 0; index < list.length; index++) {
      total += (isUint8Array(list[index]) ? list[index] : checkBytes(list[index], `list[${index}]`)).length;
    }
    const joined = allocate(length === undefined ? total : checkIndex(length, "length"));
    for (let index = 0, used = 0; index < list.length && used < joined.length; used += list[index++].length) {
      const part = list[index];
      if (part.length > 0) joined.set(used + part.length > joined.length ? view(part, 0, joined.length - used) : part, used);
    }
    return joined;
  },

  byteLength(value, encoding) {
    if (typeof value !== "string") {
      if (ArrayBuffer.isView(value) || isAnyArrayBuffer(value)) return value.byteLength;
      throw invalidType("string", "of type string or an instance of Buffer or ArrayBuffer", value);
    }
    const id = (encoding ? findEncoding(encoding) : UTF8) ?? UTF8;
    if (id === UTF8) return native.utf8Length(value);
    if (id === BASE64 || id === BASE64URL) return ((value.length - (value.endsWith("==") ? 2 : value.endsWith("=") ? 1 : 0)) * 3) >>> 2;
    return id === UTF16 ? value.length * 2 : id === HEX ? value.length >>> 1 : value.length;
  },

  stringLength(input, encoding) {
    const [{ byteLength }, id] = [checkInput(input), encodingOf(encoding)];
    if (id === UTF8) return native.isAscii(input) ? byteLength : native.decode(input, UTF8, 0, byteLength).length;
    if (id === BASE64) return Math.ceil(byteLength / 3) * 4;
    if (id === BASE64URL) return Math.ceil((byteLength * 4) / 3);
    return id === UTF16 ? Math.floor(byteLength / 2) : id === HEX ? byteLength * 2 : byteLength;
  },
});

function subarray(start, end) {
  const { length } = this;
  const [from, to] = [toInteger(start), end === undefined ? length : toInteger(end)];
  return view(this, clamp(from < 0 ? from + length : from, length), clamp(to < 0 ? to + length : to, length));
}

/** For bytes that may make more text than a string can hold. No encoding makes more than two characters of a byte. */
function decodeHuge(bytes, id, from, to) {
  try {
    if (Buffer.stringLength(view(bytes, from, to), NAMES[id]) <= MAX_STRING_LENGTH) return native.decode(bytes, id, from, to);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
  }
  throw codedError(Error, "ERR_STRING_TOO_LONG", `Cannot create a string longer than 0x${MAX_STRING_LENGTH.toString(16)} characters`);
}

function toString(encoding, start, end) {
  const id = encoding === undefined ? UTF8 : findEncoding(encoding);
  const from = clamp(toInteger(start), this.length);
  const to = end === undefined ? this.length : clamp(toInteger(end), this.length);
  if (to <= from) return "";
  if (id === undefined) throw unknownEncoding(encoding);
  return to - from > MAX_STRING_LENGTH / 2 ? decodeHuge(this, id, from, to) : native.decode(this, id, from, to);
}

function inspect(_depth, options) {
  const extra = this.length - settings.inspectMaxBytes;
  const parts = toString.call(this, "hex", 0, settings.inspectMaxBytes).match(/../g) ?? [];
  if (extra > 0) parts.push(`... ${extra} more byte${extra > 1 ? "s" : ""}`);
  const keys = options ? binding("inspect").namedKeys(this).filter((key) => Object.prototype.propertyIsEnumerable.call(this, key)) : [];
  const show = (value) => require("internal/inspect/inspect").inspect(value, { ...options, breakLength: Infinity, compact: true });
  const properties = keys.map((key) => show({ [key]: this[key] }).slice(2, -2));
  return `<${this.constructor.name} ${[parts.join(" "), ...properties].filter(Boolean).join(", ")}>`;
}

Object.assign(Buffer.prototype, numberMethods, {
  subarray,
  toString,
  toLocaleString: toString,
  inspect,
  [Symbol.for("nodejs.util.inspect.custom")]: inspect,

  slice(start, end) {
    return this.subarray(start, end);
  },

  toJSON() {
    const data = new Array(this.length);
    for (let index = 0; index < data.length; index++) data[index] = this[index];
    return { type: "Buffer", data };
  },

  write(text, offset, length, encoding) {
    if (typeof offset === "string" && length === undefined) [offset, encoding] = [undefined, offset];
    else if (typeof length === "string") [length, encoding] = [undefined, length];
    const start = offset === undefined ? 0 : checkIndex(offset, "offset", this.length);
    const end = length === undefined ? this.length : start + checkIndex(length, "length", this.length);
    return native.write(validate.string(text, "string"), encodingOf(encoding), this, start, end);
  },

  copy(target, targetStart, sourceStart, sourceEnd) {
    if (!ArrayBuffer.isView(target)) checkBytes(target, "target");
    const to = toInteger(targetStart);
    const from = toInteger(sourceStart);
    const end = sourceEnd === undefined ? this.length : toInteger(sourceEnd);
    if (to < 0) throw outOfRange("targetStart", ">= 0", to);
    if (from < 0 || from > this.length) throw outOfRange("sourceStart", `>= 0 && <= ${this.length}`, from);
    if (end < 0) throw outOfRange("sourceEnd", ">= 0", end);
    const count = Math.min(Math.min(end, this.length) - from, target.byteLength - to);
    if (count <= 0) return 0;
    const destination = isUint8Array(target) ? target : view(target, 0, target.byteLength);
    if (count === this.length) destination.set(this, to);
    else copyPart(this, from, destination, to, count);
    return count;
  },

  equals(other) {
    return this.length === checkBytes(other, "otherBuffer").length && native.compare(this, other) === 0;
  },

  compare(target, targetStart = 0, targetEnd = target?.length, sourceStart = 0, sourceEnd = this.length) {
    checkBytes(target, "target");
    if (arguments.length === 1) return native.compare(this, target);
    const theirs = subarray.call(target, checkIndex(targetStart, "targetStart"), checkIndex(targetEnd, "targetEnd", target.length));
    return native.compare(subarray.call(this, checkIndex(sourceStart, "sourceStart"), checkIndex(sourceEnd, "sourceEnd", this.length)), theirs);
  },

  indexOf(value, offset, end, encoding) {
    return search(this, value, offset, end, encoding, false);
  },

  lastIndexOf(value, offset, end, encoding) {
    return search(this, value, offset, end, encoding, true);
  },

  includes(value, offset, end, encoding) {
    return search(this, value, offset, end, encoding, false) !== -1;
  },

  fill(value, offset, end, encoding) {
    if (typeof value === "string" && typeof offset === "string") [offset, end, encoding] = [undefined, undefined, offset];
    else if (typeof value === "string" && typeof end === "string") [end, encoding] = [undefined, end];
    const start = offset === undefined ? 0 : checkIndex(offset, "offset");
    const stop = end === undefined ? this.length : checkIndex(end, "end", this.length);
    let pattern;
    if (typeof value === "string" && value !== "") {
      pattern = fromString(value, encodingOf(encoding == null ? "" : validate.string(encoding, "encoding")));
    }
    else if (ArrayBuffer.isView(value)) pattern = view(value, 0, value.byteLength);
    else return Uint8Array.prototype.fill.call(this, value & 255, start, stop);
    if (start >= stop) return this;
    if (pattern.length === 0) throw invalidValue("value", value);
    this.set(pattern.subarray(0, stop - start), start);
    for (let done = pattern.length; start + done < stop; done *= 2) {
      this.copyWithin(start + done, start, start + Math.min(done, stop - start - done));
    }
    return this;
  },
});

// The old names of `buffer` and `byteOffset`.
for (const [name, key] of [["parent", "buffer"], ["offset", "byteOffset"]]) {
  Object.defineProperty(Buffer.prototype, name, { get() { return this instanceof Buffer ? this[key] : undefined; }, enumerable: true });
}

// Undocumented, but packages use them for speed.
/** As in Node, the other encodings cut such a length down. */
const REFUSES_LONG_WRITE = ["ascii", "latin1", "utf8"];

NAMES.forEach((name, id) => {
  const prefix = id === UTF16 ? "ucs2" : name;
  Buffer.prototype[`${prefix}Slice`] = function (start = 0, end = this.length) {
    if (start < 0 || end > this.length) throw outOfBounds(start < 0 ? "start" : "end");
    return native.decode(this, id, toInteger(start), clamp(toInteger(end), this.length));
  };
  Buffer.prototype[`${prefix}Write`] = function (text, start = 0, length = this.length - start) {
    if (start < 0 || start > this.length) throw outOfBounds("offset");
    if (length < 0 || (REFUSES_LONG_WRITE.includes(name) && length > this.length - start)) throw outOfBounds("length");
    return native.write(text, id, this, start, start + Math.min(length, this.length));
  };
});

/** A Buffer over the memory of any typed array or data view. */
const asBuffer = (source) => (source instanceof Buffer ? source : view(source, 0, source.byteLength));

module.exports = { Buffer, MAX_LENGTH, MAX_STRING_LENGTH, asBuffer, checkInput, copyOfStart, settings };
