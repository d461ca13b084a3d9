// The operations that open, read and write. Their asynchronous forms leave pipes and terminals to tasks.

const native = binding("fs");
const { Buffer } = require("buffer");
const { codedError, invalidType, invalidValue, validate } = require("internal/errors");
const { MAX_INT32, checked, throwIfAborted, toDescriptor, toFlags, toMode, toOptions, toPath } = require("internal/fs/arguments");
const resources = require("internal/snapshot/resources");

const CHUNK_SIZE = 64 * 1024;
const BYTES = "an instance of Buffer, TypedArray, or DataView";

function* open(isAsync, given, flags, givenMode) {
  const [path, bits, mode] = [toPath(given), toFlags(flags), toMode(givenMode, 0o666)];
  const waits = isAsync && native.openingMayWait(path);
  return checked(waits ? yield checked(native.openInTask(path, bits, mode), "open", path) : native.open(path, bits, mode), "open", path);
}

/** `open`, for a descriptor that the program gets. */
function* openForProgram(isAsync, path, flags, mode) {
  const place = resources.callerPlace();
  const fd = yield* open(isAsync, path, flags, mode);
  resources.opened(fd, "file", path, place);
  return fd;
}

function* readInto(isAsync, fd, buffer, start, length, position) {
  if (!isAsync || position !== undefined || !native.mayWait(fd)) return checked(native.read(fd, buffer, start, length, position), "read");
  const bytes = new Uint8Array(checked(yield checked(native.readInTask(fd, length), "read"), "read"));
  new Uint8Array(buffer.buffer, buffer.byteOffset + start, length).set(bytes);
  return bytes.length;
}

function* writeFrom(isAsync, fd, buffer, start, length, position) {
  const waits = isAsync && position === undefined && native.mayWait(fd);
  return checked(waits ? yield checked(native.writeInTask(fd, buffer, start, length), "write") : native.write(fd, buffer, start, length, position), "write");
}

function* writeAll(isAsync, fd, bytes, position) {
  for (let done = 0; done < bytes.byteLength; ) {
    done += yield* writeFrom(isAsync, fd, bytes, done, bytes.byteLength - done, position === undefined ? undefined : position + done);
  }
  return bytes.byteLength;
}

const toPosition = (position) => (typeof position === "bigint" || Number.isSafeInteger(position)) && position >= 0 ? Number(position) : undefined;

/** The offset, length and position, which may come as one object. */
function toSpan(buffer, offset, length, position) {
  if (typeof offset === "object" && offset !== null) return toSpan(buffer, offset.offset, offset.length, offset.position);
  const start = validate.integer(offset ?? 0, "offset", 0, buffer.byteLength);
  const most = buffer.byteLength - start;
  return [start, validate.integer(typeof length === "number" ? Math.trunc(length) : most, "length", 0, most), position];
}

function* read(isAsync, fd, buffer, ...rest) {
  toDescriptor(fd);
  if (!ArrayBuffer.isView(buffer)) throw invalidType("buffer", BYTES, buffer);
  const [start, length, position] = toSpan(buffer, ...rest);
  if (typeof position !== "bigint") validate.integer(position ?? -1, "position", -1);
  return length === 0 ? 0 : yield* readInto(isAsync, fd, buffer, start, length, toPosition(position));
}

/** An asynchronous read may leave out the buffer, or give it among its options. */
function withReadBuffer(args) {
  const [first] = args;
  if (ArrayBuffer.isView(first) || (first != null && typeof first !== "object")) return args;
  return [first?.buffer ?? Buffer.alloc(16384), first];
}

function toBytes(data, encoding, name) {
  if (ArrayBuffer.isView(data)) return data;
  if (typeof data !== "string") throw invalidType(name, `of type string or ${BYTES}`, data);
  return Buffer.from(data, encoding || "utf8");
}

function* write(isAsync, fd, data, ...rest) {
  toDescriptor(fd);
  const bytes = toBytes(data, rest[1], "buffer");
  const [start, length, position] = bytes === data ? toSpan(data, ...rest) : [0, bytes.length, rest[0]];
  return yield* writeFrom(isAsync, fd, bytes, start, length, toPosition(position));
}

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

function* readToEnd(isAsync, fd, signal) {
  const size = native.sizeOf(fd) ?? 0;
  const chunks = [];
  // Files such as those in /proc have contents but no size.
  let [space, used, total] = [undefined, 0, 0];
  do {
    if (Math.max(size, total) > MAX_INT32) {
      throw codedError(RangeError, "ERR_FS_FILE_TOO_LARGE", `File size (${Math.max(size, total)}) is greater than 2 GiB`);
    }
    if (space === undefined || used === space.length) {
      chunks.push((space = Buffer.allocUnsafe(size || CHUNK_SIZE)));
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

function* readFile(isAsync, file, given) {
  const { encoding, flag, signal } = toOptions(given);
  yield* heed(isAsync, signal);
  const isOpen = typeof file === "number";
  const fd = isOpen ? toDescriptor(file) : yield* open(isAsync, file, flag);
  try {
    const bytes = yield* readToEnd(isAsync, fd, signal);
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
  if (encoding === "buffer" && typeof data === "string") throw invalidValue("encoding", encoding, "is invalid encoding");
  const bytes = data instanceof Pieces ? undefined : toBytes(data, encoding, "data");
  yield* heed(isAsync, signal);
  const isOpen = typeof file === "number";
  const fd = isOpen ? toDescriptor(file) : yield* open(isAsync, file, flag || defaultFlag, mode);
  let closing;
  try {
    yield* bytes ? writeAll(isAsync, fd, bytes) : writePieces(fd, data, encoding, signal);
    if (flush) checked(native.fsync(fd), "fsync");
  } finally {
    if (!isOpen) closing = native.close(fd);
  }
  checked(closing, "close");
};

module.exports = { Pieces, withReadBuffer, operations: { open: openForProgram, read, readv, write, writev, readFile, writeFile: writing("w"), appendFile: writing("a") } };
