// A Buffer's methods that read and write numbers.

const native = binding("buffer");
const { codedError, invalidType, outOfRange, validate } = require("internal/errors");

function outOfBounds(name) {
  const message = name ? `"${name}" is outside of buffer bounds` : "Attempt to access memory outside buffer bounds";
  return codedError(RangeError, "ERR_BUFFER_OUT_OF_BOUNDS", message);
}

function checkOffset(bytes, offset, size) {
  if (typeof offset === "number" && bytes[offset] !== undefined && bytes[offset + size - 1] !== undefined) return;
  if (Math.floor(validate.number(offset, "offset")) !== offset) throw outOfRange("offset", "an integer", offset);
  throw bytes.length < size ? outOfBounds() : outOfRange("offset", `>= 0 and <= ${bytes.length - size}`, offset);
}

function checkSize(size) {
  if (Math.floor(validate.number(size, "byteLength")) !== size) throw outOfRange("byteLength", "an integer", size);
  if (size < 1 || size > 6) throw outOfRange("byteLength", ">= 1 and <= 6", size);
  return size;
}

/** By size in bytes: how many values there are. */
const SPANS = [1, 2 ** 8, 2 ** 16, 2 ** 24, 2 ** 32, 2 ** 40, 2 ** 48];

function readInteger(bytes, offset, size, isSigned, isLittle) {
  checkOffset(bytes, offset, size);
  let value = 0;
  if (isLittle) for (let index = offset + size - 1; index >= offset; index--) value = value * 256 + bytes[index];
  else for (let index = offset; index < offset + size; index++) value = value * 256 + bytes[index];
  return isSigned && value * 2 >= SPANS[size] ? value - SPANS[size] : value;
}

function wideRange(bits, isSigned, n = "") {
  const power = `2${n} ** ${isSigned ? bits - 1 : bits}${n}`;
  return `>= ${isSigned ? `-(${power})` : `0${n}`} and < ${power}`;
}

function writeInteger(bytes, given, offset, size, isSigned, isLittle) {
  const value = +given;
  const min = isSigned ? -SPANS[size] / 2 : 0;
  const max = min + SPANS[size] - 1;
  if (value < min || value > max) throw outOfRange("value", size > 4 ? wideRange(size * 8, isSigned) : `>= ${min} and <= ${max}`, value);
  checkOffset(bytes, offset, size);
  for (let index = 0, rest = value | 0; index < size; index++, rest >>= 8) {
    if (index === 4) rest = Math.floor(value / 2 ** 32);
    bytes[isLittle ? offset + index : offset + size - 1 - index] = rest;
  }
  return offset + size;
}

const scratch = new DataView(new ArrayBuffer(8));
const scratchBytes = new Uint8Array(scratch.buffer);

/** Copies a number's bytes to `scratch`. */
function load(bytes, offset, size) {
  checkOffset(bytes, offset, size);
  for (let index = 0; index < size; index++) scratchBytes[index] = bytes[offset + index];
  return scratch;
}

function store(bytes, offset, size) {
  checkOffset(bytes, offset, size);
  for (let index = 0; index < size; index++) bytes[offset + index] = scratchBytes[index];
  return offset + size;
}

const methods = {};

function define(type, read, write) {
  for (const name of new Set([type, type.replace("UInt", "Uint")])) {
    methods[`read${name}`] = read;
    methods[`write${name}`] = write;
  }
}

for (const [order, isLittle] of [["BE", false], ["LE", true]]) {
  for (const [type, isSigned] of [["Int", true], ["UInt", false]]) {
    for (const size of [1, 2, 4]) {
      define(
        `${type}${size * 8}${size > 1 ? order : ""}`,
        function (offset = 0) { return readInteger(this, offset, size, isSigned, isLittle); },
        function (value, offset = 0) { return writeInteger(this, value, offset, size, isSigned, isLittle); },
      );
    }
    define(
      type + order,
      function (offset, size) { return readInteger(this, offset, checkSize(size), isSigned, isLittle); },
      function (value, offset, size) { return writeInteger(this, value, offset, checkSize(size), isSigned, isLittle); },
    );
    const wrap = isSigned ? BigInt.asIntN : BigInt.asUintN;
    define(
      `Big${type}64${order}`,
      function (offset = 0) { return wrap(64, load(this, offset, 8).getBigUint64(0, isLittle)); },
      function (value, offset = 0) {
        if (typeof value !== "bigint") throw invalidType("value", "of type bigint", value);
        if (wrap(64, value) !== value) throw outOfRange("value", wideRange(64, isSigned, "n"), value);
        scratch.setBigUint64(0, value, isLittle);
        return store(this, offset, 8);
      },
    );
  }
  for (const [type, size] of [["Float", 4], ["Double", 8]]) {
    const [get, set] = [scratch[`getFloat${size * 8}`], scratch[`setFloat${size * 8}`]];
    define(
      type + order,
      function (offset = 0) { return get.call(load(this, offset, size), 0, isLittle); },
      function (value, offset = 0) {
        set.call(scratch, 0, value, isLittle);
        return store(this, offset, size);
      },
    );
  }
}

/** Fewer bytes than this are swapped before a call of the binding would return. */
const LONG_SWAP = 32;

for (const size of [2, 4, 8]) {
  methods[`swap${size * 8}`] = function () {
    if (this.length % size !== 0) throw codedError(RangeError, "ERR_INVALID_BUFFER_SIZE", `Buffer size must be a multiple of ${size * 8}-bits`);
    if (this.length >= LONG_SWAP && this instanceof Uint8Array) {
      native.swap(this, size);
      return this;
    }
    for (let start = 0; start < this.length; start += size) {
      for (let low = start, high = start + size - 1; low < high; low++, high--) {
        const byte = this[low];
        this[low] = this[high];
        this[high] = byte;
      }
    }
    return this;
  };
}

module.exports = { methods, outOfBounds };
