// `v8.serialize`, `v8.deserialize`, and the classes beneath them. The engine writes and reads each value.

const native = binding("cloning");
const { Buffer, asBuffer } = require("internal/buffer/buffer");
const { codedError, invalidType, validate } = require("internal/errors");

const VERSION = native.version();
const OLDEST_VERSION = 13;
const VERSION_TAG = 0xff;
const NO_BYTES = new Uint8Array(0);

/** Node writes a view whole, after its place in this list. */
const VIEW_TYPES = [
  Int8Array, Uint8Array, Uint8ClampedArray, Int16Array, Uint16Array, Int32Array, Uint32Array, Float32Array, Float64Array, DataView,
  Buffer, BigInt64Array, BigUint64Array, Float16Array,
];
const VIEW_PLACES = new Map(VIEW_TYPES.map(({ name }, place) => [name, place]));

function checkView(view, name) {
  if (!ArrayBuffer.isView(view)) throw codedError(TypeError, "ERR_INVALID_ARG_TYPE", `${name} must be a TypedArray or a DataView`);
  return view;
}

function checkBuffer(buffer) {
  if (!require("util/types").isAnyArrayBuffer(buffer)) throw invalidType("arrayBuffer", "an instance of ArrayBuffer", buffer);
  return buffer;
}

/** In groups of seven bits, the lowest first. */
function groupsOf(number) {
  const groups = [];
  for (; number > 127n; number >>= 7n) groups.push(Number(number & 127n) | 128);
  return Uint8Array.of(...groups, Number(number));
}

class Serializer {
  /** While a host object is being written, only the pieces of that. */
  #pieces = [];
  #numbered = new Map();
  #transferred = [];
  #takesViews = false;

  writeHeader() {
    this.#pieces.push(Uint8Array.of(VERSION_TAG, VERSION));
  }

  writeValue(value) {
    const makeError = (message) => (this._getDataCloneError.prototype ? new this._getDataCloneError(message) : this._getDataCloneError(message));
    const stream = [(object) => this.#encodeHostObject(object), this.#takesViews, this.#transferred, this.#numbered, makeError];
    this.#pieces.push(new Uint8Array(native.encode(value, NO_BYTES, stream)));
    return true;
  }

  #encodeHostObject(object) {
    const outer = this.#pieces;
    try {
      this.#pieces = [];
      if (typeof this._writeHostObject !== "function") throw new Error("#<Object> could not be cloned.");
      this._writeHostObject(object);
      return this.#pieces;
    } finally {
      this.#pieces = outer;
    }
  }

  releaseBuffer() {
    return Buffer.concat(this.#pieces.splice(0));
  }

  transferArrayBuffer(id, arrayBuffer) {
    this.#transferred[id >>> 0] = checkBuffer(arrayBuffer);
  }

  writeUint32(value) {
    this.#pieces.push(groupsOf(BigInt(value >>> 0)));
  }

  writeUint64(high, low) {
    this.#pieces.push(groupsOf((BigInt(high >>> 0) << 32n) | BigInt(low >>> 0)));
  }

  writeDouble(value) {
    this.#pieces.push(asBuffer(Float64Array.of(value)));
  }

  writeRawBytes(source) {
    this.#pieces.push(new Uint8Array(asBuffer(checkView(source, "source"))));
  }

  _setTreatArrayBufferViewsAsHostObjects(flag) {
    this.#takesViews = Boolean(flag);
  }
}
Serializer.prototype._getDataCloneError = Error;

class Deserializer {
  #bytes;
  #held;
  #position = 0;
  #version = 0;
  #numbered = new Map();
  #transferred = [];

  constructor(buffer) {
    this.#bytes = asBuffer(checkView(buffer, "buffer"));
    this.#held = native.hold(buffer);
    this.buffer = buffer;
  }

  readHeader() {
    this.#version = this.#bytes[this.#position] === VERSION_TAG && this.#position + 1 < this.#bytes.length ? (this.#position++, this.readUint32()) : 0;
    if (this.#version < OLDEST_VERSION || this.#version > VERSION) throw new Error("Unable to deserialize cloned data due to invalid or unsupported version.");
    return true;
  }

  getWireFormatVersion() {
    return this.#version;
  }

  readValue() {
    const readHostObject = (position) => {
      this.#position = position;
      const object = this._readHostObject?.();
      if (Object(object) !== object) throw new TypeError("readHostObject must return an object");
      return [object, this.#position];
    };
    const stream = [readHostObject, false, this.#transferred, this.#numbered, undefined];
    const [value, end] = native.decode(this.#held, this.#position, this.#version || VERSION, stream);
    this.#position = end;
    return value;
  }

  transferArrayBuffer(id, arrayBuffer) {
    this.#transferred[id >>> 0] = checkBuffer(arrayBuffer);
  }

  #take(count, operation) {
    if (this.#position + count > this.#bytes.length) throw new Error(`${operation}() failed`);
    return this.#bytes.subarray(this.#position, (this.#position += count));
  }

  #readGroups(bits, operation) {
    let number = 0n;
    for (let shift = 0n, byte = 128; byte > 127; shift += 7n) {
      [byte] = this.#take(1, operation);
      if (shift < bits) number |= BigInt(byte & 127) << shift;
    }
    return BigInt.asUintN(bits, number);
  }

  readUint32() {
    return Number(this.#readGroups(32, "ReadUint32"));
  }

  readUint64() {
    const number = this.#readGroups(64, "ReadUint64");
    return [Number(number >> 32n), Number(BigInt.asUintN(32, number))];
  }

  readDouble() {
    return this.#take(Float64Array.BYTES_PER_ELEMENT, "ReadDouble").readDoubleLE(0);
  }

  readRawBytes(length) {
    return this.#take(validate.integer(length, "length", 0), "ReadRawBytes");
  }
}

const placeOf = (view) => VIEW_PLACES.get(view instanceof Buffer ? "Buffer" : view[Symbol.toStringTag]);

class DefaultSerializer extends Serializer {
  constructor() {
    super();
    this._setTreatArrayBufferViewsAsHostObjects(true);
  }

  _writeHostObject(view) {
    this.writeUint32(placeOf(view));
    this.writeUint32(view.byteLength);
    this.writeRawBytes(view);
  }
}

class DefaultDeserializer extends Deserializer {
  _readHostObject() {
    try {
      const Type = VIEW_TYPES[this.readUint32()];
      const { buffer } = new Uint8Array(this.readRawBytes(this.readUint32()));
      return Type === Buffer ? Buffer.from(buffer) : new Type(buffer);
    } catch (cause) {
      throw new Error("Unable to deserialize cloned data.", { cause });
    }
  }
}

const HEADER = Uint8Array.of(VERSION_TAG, VERSION);
const encodeView = (view) => [Uint8Array.of(placeOf(view), ...groupsOf(BigInt(view.byteLength))), view];
const AS_DEFAULT_SERIALIZER = [encodeView, true, undefined, undefined, undefined];

/** It makes no pieces, and so fewer copies than a `DefaultSerializer` would. */
const serialize = (value) => Buffer.from(native.encode(value, HEADER, AS_DEFAULT_SERIALIZER));

function deserialize(buffer) {
  const deserializer = new DefaultDeserializer(buffer);
  deserializer.readHeader();
  return deserializer.readValue();
}

module.exports = { DefaultDeserializer, DefaultSerializer, Deserializer, Serializer, deserialize, serialize };
