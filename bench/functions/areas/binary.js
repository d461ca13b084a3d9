"use strict";
const { calls, drain, numbers, text, wideText } = require("../inputs.js");
const buffer = require("node:buffer");
const { StringDecoder } = require("node:string_decoder");

const ENCODINGS = ["utf8", "latin1", "ascii", "utf16le", "hex", "base64", "base64url"];
const SLICE_ENCODINGS = "utf8 latin1 ascii ucs2 hex base64 base64url";
const VIEW_TYPES = "Int8 Uint8 Int16 Uint16 Int32 Uint32 Float16 Float32 Float64";
const BUFFER_TYPES = "Int8 UInt8 " + "Int16 UInt16 Int32 UInt32 Float Double".replace(/\w+/g, "$&LE $&BE");
const prefixed = (prefix, names) => names.replace(/\w+/g, `${prefix}$&`);
const inEachEncoding = (name, make) => Object.fromEntries(ENCODINGS.map((encoding) => [`${name} ${encoding}`, make(encoding)]));

exports.fixed = () => {
  const scope = { view: new DataView(new ArrayBuffer(16)), b: Buffer.alloc(16), shared: new Int32Array(new SharedArrayBuffer(16)) };
  const bigTypes = "BigInt64LE BigInt64BE BigUInt64LE BigUInt64BE";
  return {
    "DataView.prototype": {
      ...calls(prefixed("get", `${VIEW_TYPES} BigInt64 BigUint64`), "view.NAME(i & 7)", scope),
      ...calls(prefixed("set", VIEW_TYPES), "view.NAME(i & 7, i)", scope),
      ...calls("setBigInt64 setBigUint64", "view.NAME(i & 7, 5n)", scope),
      constructor: () => new DataView(scope.view.buffer),
    },
    Atomics: {
      ...calls("add and compareExchange exchange load or store sub xor notify", "Atomics.NAME(shared, i & 3, 1, 2)", scope),
      ...calls("wait waitAsync", "Atomics.NAME(shared, 0, -1, 0)", scope),
      ...calls("isLockFree pause", "Atomics.NAME(4)"),
    },
    Buffer: { isBuffer: () => Buffer.isBuffer(scope.b), isEncoding: () => Buffer.isEncoding("utf8") },
    "Buffer.prototype": {
      ...calls(prefixed("read", `${BUFFER_TYPES} ${bigTypes}`), "b.NAME(i & 7)", scope),
      ...calls(prefixed("write", BUFFER_TYPES), "b.NAME(i & 127, i & 7)", scope),
      ...calls(prefixed("write", bigTypes), "b.NAME(5n, i & 7)", scope),
      ...calls("readIntLE readIntBE readUIntLE readUIntBE", "b.NAME(i & 7, 3)", scope),
      ...calls("writeIntLE writeIntBE writeUIntLE writeUIntBE", "b.NAME(i & 127, i & 7, 3)", scope),
    },
  };
};

exports.sized = (n) => {
  const [a, s, wide] = [numbers(n), text(n), wideText(n)];
  const [t, scratch, b, twin, wideBytes, room] = [Int32Array.from(a), Int32Array.from(a), Buffer.from(s), Buffer.from(s), Buffer.from(wide), Buffer.alloc(8 * n)];
  const [hex, base64, encoder, decoder, stringDecoder] = [b.toString("hex"), b.toString("base64"), new TextEncoder(), new TextDecoder(), new StringDecoder()];
  const resizable = new ArrayBuffer(0, { maxByteLength: n });
  return {
    globalThis: calls("ArrayBuffer SharedArrayBuffer Int8Array Uint8Array Uint8ClampedArray Int16Array Uint16Array Int32Array Uint32Array " +
      "Float16Array Float32Array Float64Array BigInt64Array BigUint64Array", "new NAME(n)", { n }),
    ArrayBuffer: { isView: () => ArrayBuffer.isView(t) },
    "ArrayBuffer.prototype": {
      slice: () => t.buffer.slice(1),
      resize: (i) => resizable.resize(i & 1 ? n : 0),
      ...calls("transfer transferToFixedLength", "new ArrayBuffer(n).NAME()", { n }),
    },
    TypedArray: { from: () => Int32Array.from(a), of: () => Int32Array.of(...a) },
    "TypedArray.prototype": {
      "constructor from an array": () => new Float64Array(a),
      "constructor from another type": () => new Float64Array(t),
      ...calls("find findIndex findLast findLastIndex some forEach map reduce reduceRight", "t.NAME((x) => x < 0)", { t }),
      ...calls("every filter", "t.NAME((x) => x >= 0)", { t }),
      ...calls("at includes indexOf lastIndexOf", "t.NAME(-1)", { t }),
      ...calls("join toString toLocaleString slice subarray toReversed toSorted", "t.NAME()", { t }),
      ...calls("keys values entries", "drain(t.NAME())", { t, drain }),
      ...calls("copyWithin fill reverse with", "scratch.NAME(1, 0)", { scratch }),
      set: () => scratch.set(t),
      "set from an array": () => scratch.set(a),
      sort: () => t.slice().sort((x, y) => x - y),
    },
    Uint8Array: { fromHex: () => Uint8Array.fromHex(hex), fromBase64: () => Uint8Array.fromBase64(base64) },
    "Uint8Array.prototype": { ...calls("toHex toBase64", "b.NAME()", { b }), setFromHex: () => room.setFromHex(hex), setFromBase64: () => room.setFromBase64(base64) },
    Buffer: {
      ...calls("alloc allocUnsafe allocUnsafeSlow", "Buffer.NAME(n)", { n }),
      ...inEachEncoding("from", (encoding) => { const encoded = b.toString(encoding); return () => Buffer.from(encoded, encoding); }),
      "from wide text": () => Buffer.from(wide),
      "from an array": () => Buffer.from(a),
      "from a buffer": () => Buffer.from(b),
      of: () => Buffer.of(...a),
      byteLength: () => Buffer.byteLength(wide),
      compare: () => Buffer.compare(b, twin),
      concat: () => Buffer.concat([b, twin]),
      copyBytesFrom: () => Buffer.copyBytesFrom(t),
    },
    "Buffer.prototype": {
      ...inEachEncoding("toString", (encoding) => () => b.toString(encoding)),
      ...calls(SLICE_ENCODINGS.replace(/\w+/g, "$&Slice"), "b.NAME()", { b }),
      ...calls(SLICE_ENCODINGS.replace(/\w+/g, "$&Write"), "room.NAME(hex)", { room, hex }),
      "toString of wide text": () => wideBytes.toString(),
      ...calls("compare equals copy", "b.NAME(twin)", { b, twin }),
      ...calls("includes indexOf lastIndexOf", "b.NAME('foxes')", { b }),
      ...calls("slice subarray toJSON", "b.NAME(1)", { b }),
      ...calls("swap16 swap32 swap64", "room.NAME()", { room }),
      "indexOf a byte": () => b.indexOf(0),
      fill: () => room.fill("abc"),
      write: () => room.write(s),
    },
    "node:buffer": { isAscii: () => buffer.isAscii(b), isUtf8: () => buffer.isUtf8(wideBytes), transcode: () => buffer.transcode(wideBytes, "utf8", "utf16le") },
    "node:string_decoder.StringDecoder.prototype": calls("write end", "stringDecoder.NAME(wideBytes)", { stringDecoder, wideBytes }),
    "TextEncoder.prototype": { encode: () => encoder.encode(s), "encode wide text": () => encoder.encode(wide), encodeInto: () => encoder.encodeInto(wide, room) },
    "TextDecoder.prototype": {
      decode: () => decoder.decode(b),
      "decode wide text": () => decoder.decode(wideBytes),
      "decode a stream": () => decoder.decode(wideBytes, { stream: true }),
      "decode UTF-16": () => new TextDecoder("utf-16le").decode(b),
      "decode Latin-1": () => new TextDecoder("latin1").decode(wideBytes),
    },
  };
};
