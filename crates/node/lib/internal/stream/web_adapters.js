// Between Node's streams and the web's: `toWeb` and `fromWeb`.

const { Buffer } = require("buffer");
const { AbortError, invalidType, invalidValue, validate } = require("internal/errors");
const { Duplex } = require("internal/stream/duplex");
const errors = require("internal/stream/errors");
const { destroyStream, finished, isDestroyed, isReadable, isWritable } = require("internal/stream/finished");
const { Readable } = require("internal/stream/readable");
const { Writable } = require("internal/stream/writable");
const { nextTick } = require("internal/ticks");
const { ignore } = require("internal/web_streams/common");
const { ReadableStream, sourceOf } = require("internal/web_streams/readable");
const { WritableStream, sinkOf } = require("internal/web_streams/writable");

const byteLength = (chunk) => chunk?.byteLength ?? chunk?.length ?? 1;
const asAbort = (error) => (error.code === "ERR_STREAM_PREMATURE_CLOSE" ? new AbortError(undefined, { cause: error }) : error);

/** Its errors go to the web stream, and none that comes later may end the process. */
function whenFinished(stream, sides, callback) {
  stream.on("error", ignore);
  finished(stream, sides, callback);
}

function readableToWeb(stream, options = {}) {
  if (typeof stream?._readableState !== "object") throw invalidType("streamReadable", "an instance of stream.Readable", stream);
  const { type, strategy: given } = validate.object(options, "options");
  const isBytes = validate.oneOf(type, "options.type", ["bytes", undefined]) === "bytes";
  const strategy = given ?? { highWaterMark: stream.readableHighWaterMark, size: isBytes || stream.readableObjectMode ? undefined : byteLength };
  const web = new ReadableStream({ type, pull: () => void stream.resume(), cancel: (reason) => destroyStream(stream, reason) }, strategy);
  const source = sourceOf(web);
  const close = () => (isBytes ? source.finish() : source.requestClose());
  if (isDestroyed(stream) || !isReadable(stream)) {
    if (stream.errored) source.fail(stream.errored);
    else close();
    return web;
  }
  whenFinished(stream, { writable: false }, (error) => (error ? source.fail(asAbort(error)) : close()));
  stream.pause().on("data", (chunk) => {
    // A Buffer may share its memory with others, which a reader could transfer.
    if (isBytes) source.enqueueOwn(new Uint8Array(typeof chunk === "string" ? Buffer.from(chunk) : chunk));
    else source.enqueue(Buffer.isBuffer(chunk) && !stream.readableObjectMode ? new Uint8Array(chunk) : chunk);
    if (!source.wantsChunk) stream.pause();
  });
  return web;
}

function writableToWeb(stream) {
  if (typeof stream?.write !== "function" || typeof stream.on !== "function") throw invalidType("streamWritable", "an instance of stream.Writable", stream);
  if (isDestroyed(stream) || isWritable(stream) === false) {
    const closed = new WritableStream();
    closed.close();
    return closed;
  }
  /** The write that waits for "drain", or the close that waits for the end. */
  let waiting;
  const wait = () => (waiting = Promise.withResolvers()).promise;
  const web = new WritableStream({
    write(given) {
      const chunk = !stream.writableObjectMode && require("internal/util/types").isAnyArrayBuffer(given) ? new Uint8Array(given) : given;
      return stream.write(chunk) === false && stream.writableNeedDrain !== false ? wait() : undefined;
    },
    close() {
      if (stream.writableFinished) return undefined;
      const ended = wait();
      stream.end();
      return ended;
    },
    abort: (reason) => destroyStream(stream, reason),
  }, { highWaterMark: stream.writableHighWaterMark, size: stream.writableObjectMode ? undefined : byteLength });
  stream.on("drain", () => waiting?.resolve());
  whenFinished(stream, { readable: false }, (error) => {
    if (error) waiting?.reject(asAbort(error));
    else waiting?.resolve();
    if (error || !sinkOf(web).isClosing) sinkOf(web).fail(error ? asAbort(error) : new AbortError());
  });
  return web;
}

function duplexToWeb(stream, options = {}) {
  if (typeof stream?._readableState !== "object" || typeof stream._writableState !== "object") throw invalidType("duplex", "an instance of stream.Duplex", stream);
  const { readableType, type = readableType } = validate.object(options, "options");
  return { writable: writableToWeb(stream), readable: readableToWeb(stream, { type }) };
}

/** A callback of Node's must not throw into a promise. */
const follow = (promise, callback) => void promise.then(() => nextTick(callback), (error) => nextTick(callback, error ?? errors.aborted()));

/** By a stream from `fromWeb`, its writer. */
const writers = new WeakMap();

/** Makes a stream of the `Class` over a web stream to read, one to write, or both. */
function fromWeb(Class, readable, writable, options) {
  const { encoding, objectMode = false, decodeStrings = true, highWaterMark, signal, allowHalfOpen = false } = validate.object(options, "options");
  if (encoding !== undefined && !Buffer.isEncoding(encoding)) throw invalidValue("options.encoding", encoding);
  validate.boolean(objectMode, "options.objectMode");
  validate.boolean(decodeStrings, "options.decodeStrings");
  const [reader, writer] = [readable?.getReader(), writable?.getWriter()];
  const fail = (error) => stream.destroy(error ?? errors.aborted());
  const stream = new Class({
    encoding, objectMode, decodeStrings, highWaterMark, signal, allowHalfOpen,
    read: () => void reader.read().then(({ value, done }) => stream.push(done ? null : value)).catch(fail),
    write: (chunk, _encoding, callback) => follow(writer.ready.then(() => writer.write(chunk)), callback),
    final: (callback) => follow(writer.close(), callback),
    destroy(error, callback) {
      const [source, sink] = [sourceOf(readable), sinkOf(writable)];
      const stops = [source?.state === "readable" && reader.cancel(error ?? undefined), sink?.isOpen && (error ? writer.abort(error) : writer.close())];
      follow(Promise.all(stops), (failure) => callback(failure ?? error));
    },
  });
  writers.set(stream, writer);
  reader?.closed.catch(fail);
  writer?.closed.then(() => stream.writableEnded || fail(errors.prematureClose()), (error) => writers.has(stream) && fail(error));
  return stream;
}

function checkReadable(stream, name) {
  if (sourceOf(stream) === undefined) throw invalidType(name, "an instance of ReadableStream", stream);
  return stream;
}

function checkWritable(stream, name) {
  if (sinkOf(stream) === undefined) throw invalidType(name, "an instance of WritableStream", stream);
  return stream;
}

/** Unlocks the web stream under a stream from `fromWeb`, once all that has been written has reached it. */
function release(stream) {
  if (stream.writableLength > 0 && !stream.destroyed) return void stream.once("drain", () => release(stream));
  writers.get(stream)?.releaseLock();
  writers.delete(stream);
}

module.exports = {
  release,
  Readable: { toWeb: readableToWeb, fromWeb: (stream, options = {}) => fromWeb(Readable, checkReadable(stream, "readableStream"), undefined, options) },
  Writable: { toWeb: writableToWeb, fromWeb: (stream, options = {}) => fromWeb(Writable, undefined, checkWritable(stream, "writableStream"), options) },
  Duplex: {
    toWeb: duplexToWeb,
    fromWeb: (pair = {}, options = {}) => fromWeb(Duplex, checkReadable(validate.object(pair, "pair").readable, "pair.readable"), checkWritable(pair.writable, "pair.writable"), options),
  },
};
