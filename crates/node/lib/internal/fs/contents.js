// The operations that open, read and write. `transfers.js` moves their bytes.

const native = binding("fs");
const tasks = binding("fs_tasks");
const { Buffer, asBuffer } = require("internal/buffer/buffer");
const { codedError, invalidType, invalidValue, outOfRange, validate } = require("internal/errors");
const { MAX_INT32, checked, throwIfAborted, toDescriptor, toFlags, toMode, toOptions, toPath } = require("internal/fs/arguments");
const { LARGE_TRANSFER, operations: { fsync }, readInTask, readInto, writeFrom } = require("internal/fs/transfers");
const resources = require("internal/snapshot/resources");

const CHUNK_SIZE = 64 * 1024;
const DEFAULT_READ_SIZE = 16 * 1024;
/** Up to this many bytes, text is read with no Buffer in between. It is well within the longest string. */
const LONGEST_DIRECT_TEXT = 128 * 1024 * 1024;
const MAX_FILE_OFFSET = 2n ** 63n - 1n;
const BYTES = "an instance of Buffer, TypedArray, or DataView";

function* open(isAsync, given, flags, givenMode) {
  const [path, bits, mode] = [toPath(given), toFlags(flags), toMode(givenMode, 0o666)];
  const waits = isAsync && native.openingMayWait(path);
  return checked(waits ? yield checked(tasks.openPipe(path, bits, mode), "open", path) : native.open(path, bits, mode), "open", path);
}

/** `open`, for a descriptor that the program gets. */
function* openForProgram(isAsync, path, flags, mode) {
  const place = resources.callerPlace();
  const fd = yield* open(isAsync, path, flags, mode);
  if (!require("internal/worker/thread").closesFiles) binding("workers").setOwnership(fd, false);
  resources.opened(fd, "file", path, place);
  return fd;
}

function* writeAll(isAsync, fd, bytes, position) {
  for (let done = 0; done < bytes.byteLength; ) {
    done += yield* writeFrom(isAsync, fd, bytes, done, bytes.byteLength - done, position === undefined ? undefined : BigInt(position) + BigInt(done));
  }
  return bytes.byteLength;
}

/** Anything but a whole number from zero up means the file's own position. */
const toPosition = (position) => ((typeof position === "bigint" || Number.isSafeInteger(position)) && position >= 0 ? position : undefined);

function checkReadPosition(position, length) {
  if (typeof position === "number") return validate.integer(position, "position", -1);
  if (typeof position !== "bigint") throw invalidType("position", "of type bigint or integer", position);
  const most = MAX_FILE_OFFSET - BigInt(length);
  if (position < -1n || position > most) throw outOfRange("position", `>= -1 && <= ${most}`, position);
  return position;
}

function checkLength(length, most) {
  if (length < 0) throw outOfRange("length", ">= 0", length);
  if (length > most) throw outOfRange("length", `<= ${most}`, length);
  return validate.integer(length, "length", 0, MAX_INT32);
}

/** The offset, length and position, which may come as one object. */
function toSpan(buffer, offset, length, position) {
  if (typeof offset === "object" && offset !== null) return toSpan(buffer, validate.object(offset, "options").offset, offset.length, offset.position);
  const start = validate.integer(offset ?? 0, "offset", 0);
  if (start > buffer.byteLength) throw outOfRange("offset", `<= ${buffer.byteLength}`, start);
  return [start, typeof length === "number" ? Math.trunc(length) || 0 : buffer.byteLength - start, position];
}

/** Checks the arguments of a read, and gives its start, length and position. */
function toReadSpan(isAsync, fd, buffer, rest) {
  toDescriptor(fd);
  if (!ArrayBuffer.isView(buffer)) throw invalidType("buffer", BYTES, buffer);
  if (rest.length === 1 && rest[0] != null && !isAsync) validate.object(rest[0], "options");
  const [start, length, position] = toSpan(buffer, rest[0], rest[1], rest[2]);
  checkReadPosition(position ?? -1, length);
  if (length !== 0 && buffer.byteLength === 0) throw invalidValue("buffer", buffer, "is empty and cannot be written");
  return [start, checkLength(length, buffer.byteLength - start), toPosition(position)];
}

function* read(isAsync, fd, buffer, ...rest) {
  const [start, length, position] = toReadSpan(isAsync, fd, buffer, rest);
  return length === 0 ? 0 : yield* readInto(isAsync, fd, buffer, start, length, position);
}

read.sync = (fd, buffer, ...rest) => {
  const [start, length, position] = toReadSpan(false, fd, buffer, rest);
  return length === 0 ? 0 : checked(native.read(fd, buffer, start, length, position), "read");
};

/** An asynchronous read may leave out the buffer, or give it among its options. */
function withReadBuffer(args) {
  const [first] = args;
  if (ArrayBuffer.isView(first) || (first != null && typeof first !== "object")) return args;
  return [first?.buffer === undefined ? Buffer.alloc(DEFAULT_READ_SIZE) : first.buffer, first];
}

function toBytes(data, encoding, name) {
  if (ArrayBuffer.isView(data)) return data;
  if (typeof data !== "string") throw invalidType(name, `of type string or ${BYTES}`, data);
  return Buffer.from(data, encoding || "utf8");
}

/** Checks the arguments of a write, and gives its bytes, start, length and position. */
function toWriteSpan(fd, data, rest) {
  toDescriptor(fd);
  const bytes = toBytes(data, rest[1], "buffer");
  if (bytes !== data && rest[1] === "hex" && data.length % 2 === 1) throw invalidValue("encoding", "hex", `is invalid for data of length ${data.length}`);
  const [start, length, position] = bytes === data ? toSpan(data, ...rest) : [0, bytes.length, rest[0]];
  return [bytes, start, checkLength(length, bytes.byteLength - start), toPosition(position)];
}

function* write(isAsync, fd, data, ...rest) {
  return yield* writeFrom(isAsync, fd, ...toWriteSpan(fd, data, rest));
}

write.sync = (fd, data, ...rest) => {
  const [bytes, start, length, position] = toWriteSpan(fd, data, rest);
  return checked(native.write(fd, bytes, start, length, position), "write");
};

function toByteArrays(views) {
  if (!Array.isArray(views) || !views.every(ArrayBuffer.isView)) throw invalidType("buffers", "an ArrayBufferView[]", views);
  return views.map((view) => new Uint8Array(view.buffer, view.byteOffset, view.byteLength));
}

function* readv(isAsync, fd, views, position) {
  const parts = toByteArrays(views);
  const all = Buffer.allocUnsafe(parts.reduce((sum, part) => sum + part.length, 0));
  const count = yield* readInto(isAsync, toDescriptor(fd), all, 0, all.length, toPosition(position));
  let done = 0;
  for (const part of parts) part.set(all.subarray(done, (done = Math.min(count, done + part.length))));
  return count;
}

function* writev(isAsync, fd, views, position) {
  return yield* writeAll(isAsync, toDescriptor(fd), Buffer.concat(toByteArrays(views)), toPosition(position));
}

/** Whoever has just started an operation may still abort it. */
function* heed(isAsync, signal) {
  if (!isAsync || !signal) return;
  yield;
  throwIfAborted(signal);
}

/** The task's own memory becomes the result, so nothing is copied unless the system gives the file in parts. */
function* readLarge(fd, size, signal) {
  const parts = [];
  for (let left = size; left > 0; ) {
    const part = Buffer.from(yield* readInTask(fd, left));
    throwIfAborted(signal);
    if (part.length === 0) break;
    parts.push(part);
    left -= part.length;
  }
  return parts.length === 1 ? parts[0] : Buffer.concat(parts);
}

function* readToEnd(isAsync, fd, signal) {
  const size = native.sizeOf(fd) ?? 0;
  if (isAsync && size >= LARGE_TRANSFER && size <= MAX_INT32) return yield* readLarge(fd, size, signal);
  const chunks = [];
  // Files such as those in /proc have contents but no size.
  let [space, used, total] = [undefined, 0, 0];
  do {
    if (Math.max(size, total) > MAX_INT32) {
      throw codedError(RangeError, "ERR_FS_FILE_TOO_LARGE", `File size (${Math.max(size, total)}) is greater than 2 GiB`);
    }
    if (space === undefined || used === space.length) {
      // As in Node, an asynchronous read gives a Buffer with memory of its own, which can be transferred.
      chunks.push((space = isAsync ? Buffer.allocUnsafeSlow(size || CHUNK_SIZE) : Buffer.allocUnsafe(size || CHUNK_SIZE)));
      used = 0;
    }
    const count = yield* readInto(isAsync, fd, space, used, space.length - used);
    if (count === 0) break;
    if (isAsync) throwIfAborted(signal);
    used += count;
    total += count;
  } while (total !== size);
  return total === space.length && chunks.length === 1 ? space : Buffer.concat(chunks, total);
}

/** @param {ArrayBufferView | ((size: number) => ArrayBufferView)} supplied The `buffer` option of `readFile`. */
function* readIntoSupplied(isAsync, fd, supplied, signal) {
  const size = native.sizeOf(fd) ?? 0;
  const view = typeof supplied === "function" ? supplied(size) : supplied;
  if (!ArrayBuffer.isView(view)) throw invalidType("options.buffer()", BYTES, view);
  const tooSmall = (reason) => invalidValue("options.buffer.byteLength", view.byteLength, reason);
  if (size > view.byteLength) throw tooSmall(`is smaller than the file size of ${size} bytes`);
  let used = 0;
  while (used < view.byteLength) {
    const count = yield* readInto(isAsync, fd, view, used, view.byteLength - used);
    if (isAsync) throwIfAborted(signal);
    if (count === 0) return asBuffer(view).subarray(0, used);
    used += count;
  }
  if ((yield* readInto(isAsync, fd, new Uint8Array(1), 0, 1)) > 0) throw tooSmall("is too small to contain the entire file");
  return asBuffer(view).subarray(0, used);
}

function* readFile(isAsync, file, given) {
  const { buffer, encoding, flag, signal } = toOptions(given);
  if (buffer !== undefined && typeof buffer !== "function" && !ArrayBuffer.isView(buffer)) {
    throw invalidType("options.buffer", `of type function or ${BYTES}`, buffer);
  }
  yield* heed(isAsync, signal);
  const isOpen = typeof file === "number";
  const fd = isOpen ? toDescriptor(file) : yield* open(isAsync, file, flag);
  try {
    const isPlainText = !isOpen && !buffer && (encoding === "utf8" || encoding === "utf-8");
    const text = isPlainText ? native.readSmallText(fd, isAsync ? LARGE_TRANSFER : LONGEST_DIRECT_TEXT) : undefined;
    if (text !== undefined) return text;
    const bytes = yield* buffer ? readIntoSupplied(isAsync, fd, buffer, signal) : readToEnd(isAsync, fd, signal);
    return encoding ? bytes.toString(encoding) : bytes;
  } finally {
    if (!isOpen) native.close(fd);
  }
}

/** What `fs/promises` passes for data that comes in pieces. */
class Pieces {
  constructor(iterable) {
    this.iterator = (async function* () { yield* iterable; })();
  }
}

function* writePieces(fd, { iterator }, encoding, signal) {
  try {
    for (let step; !(step = yield iterator.next()).done; ) {
      throwIfAborted(signal);
      yield* writeAll(true, fd, toBytes(step.value, encoding, "data"));
    }
  } finally {
    yield iterator.return();
  }
}

const writing = (defaultFlag) => function* (isAsync, file, data, given) {
  const { encoding, flag, flush, mode, signal } = toOptions(given);
  validate.boolean(flush ?? false, "options.flush");
  if (encoding === "buffer" && typeof data === "string") throw invalidValue("encoding", encoding, "is invalid encoding");
  const bytes = data instanceof Pieces ? undefined : toBytes(data, encoding, "data");
  yield* heed(isAsync, signal);
  const isOpen = typeof file === "number";
  const fd = isOpen ? toDescriptor(file) : yield* open(isAsync, file, flag || defaultFlag, mode);
  let closing;
  try {
    yield* bytes ? writeAll(isAsync, fd, bytes) : writePieces(fd, data, encoding, signal);
    if (isAsync && bytes?.byteLength >= LARGE_TRANSFER) throwIfAborted(signal);
    if (flush) yield* fsync(isAsync, fd);
  } finally {
    if (!isOpen) closing = native.close(fd);
  }
  checked(closing, "close");
};

module.exports = { Pieces, withReadBuffer, operations: { open: openForProgram, read, readv, write, writev, readFile, writeFile: writing("w"), appendFile: writing("a") } };
