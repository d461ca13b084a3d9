// The arguments of a UDP socket's `send` and `connect`.

const { Buffer } = require("internal/buffer/buffer");
const { codedError, invalidType, received, validate } = require("internal/errors");

const DATA_TYPES = "of type string or an instance of Buffer, TypedArray, or DataView";

const alreadyConnected = () => codedError(Error, "ERR_SOCKET_DGRAM_IS_CONNECTED", "Already connected");

function toPeerPort(port) {
  const number = typeof port === "number" || typeof port === "string" ? Number(port) : NaN;
  if (number > 0 && number === (number & 0xffff)) return number;
  throw codedError(RangeError, "ERR_SOCKET_BAD_PORT", `Port should be > 0 and < 65536. Received ${received(port)}.`);
}

/** `undefined` if it is neither text nor bytes. */
function bytesOf(data) {
  if (typeof data === "string") return Buffer.from(data);
  return ArrayBuffer.isView(data) ? new Uint8Array(data.buffer, data.byteOffset, data.byteLength) : undefined;
}

function toBytes(data) {
  const bytes = bytesOf(data);
  if (bytes === undefined) throw invalidType("buffer", DATA_TYPES, data);
  return bytes;
}

function join(list) {
  const parts = Array.from(list, bytesOf);
  if (parts.includes(undefined)) throw invalidType("buffer list arguments", DATA_TYPES, list);
  return Buffer.concat(parts);
}

function slice(data, offset, length) {
  const [bytes, start] = [toBytes(data), offset >>> 0];
  const outside = start > bytes.length ? "offset" : start + (length >>> 0) > bytes.length && "length";
  if (outside) throw codedError(RangeError, "ERR_BUFFER_OUT_OF_BOUNDS", `"${outside}" is outside of buffer bounds`);
  return bytes.subarray(start, start + (length >>> 0));
}

/** Takes apart `data[, offset, length][, port][, address][, callback]`. A connected socket takes no port or address. */
function readSendArguments(isConnected, [data, ...rest]) {
  const hasRange = isConnected ? typeof rest[1] === "number" : Boolean(rest[3]) || (Boolean(rest[2]) && typeof rest[2] !== "function");
  const bytes = hasRange ? slice(data, rest.shift(), rest.shift()) : Array.isArray(data) ? join(data) : toBytes(data);
  const callback = rest.find((argument) => typeof argument === "function");
  const [port, address] = rest.map((argument) => (argument === callback ? undefined : argument));
  if (isConnected && (port || address)) throw alreadyConnected();
  if (isConnected) return { bytes, callback };
  return { bytes, callback, port: toPeerPort(port), address: address == null ? undefined : validate.string(address, "address") };
}

module.exports = { alreadyConnected, readSendArguments, toPeerPort };
