// ReadableStream.

const { codedError, invalidType, invalidValue } = require("internal/coded_errors");
const { ByteSource, ReadableByteStreamController } = require("internal/web_streams/byte_source");
const { call, highWaterMarkOf, ignore, invalidState, toCallback, toStrategy } = require("internal/web_streams/common");
const PROBES = require("internal/web_streams/probes");
const { ReadableStreamBYOBReader, ReadableStreamDefaultReader, StreamIterator } = require("internal/web_streams/readers");
const { defineTransfer } = require("internal/web_streams/transfer");
const { ReadableStreamDefaultController, ValueSource } = require("internal/web_streams/value_source");
const { INSPECT, PERMIT, behindProxy, exposeAsInterface, isObject, showAs, toDictionary, toEnum, toSize, unwrapped } = require("internal/webidl");

/** @type {(value: unknown) => ValueSource | ByteSource | undefined} */
let sourceOf;
const own = (value) => sourceOf(value) ?? behindProxy(sourceOf, value, "ReadableStream");

function checkUnlocked(source) {
  if (source.lock !== null) throw invalidState("ReadableStream is locked");
  return source;
}

function fromUnderlying(underlying, givenStrategy) {
  if (underlying !== undefined && !isObject(underlying)) throw invalidType("source", "of type object", underlying);
  const strategy = toStrategy(givenStrategy, "strategy");
  const members = toDictionary(underlying, "source");
  const { autoAllocateChunkSize: givenSize } = members;
  const chunkSize = givenSize === undefined ? undefined : toSize(givenSize, "source.autoAllocateChunkSize");
  const cancel = toCallback(members.cancel, "source.cancel");
  const pull = toCallback(members.pull, "source.pull");
  const start = toCallback(members.start, "source.start");
  const { type } = members;
  const algorithms = { pull: pull && (() => call.call(pull, underlying, controller)), cancel: cancel && ((reason) => Reflect.apply(cancel, underlying, [reason])) };
  let source, controller;
  if (type === undefined) {
    source = new ValueSource(algorithms, highWaterMarkOf(strategy, 1), strategy.size);
    controller = new ReadableStreamDefaultController(PERMIT, source);
  } else {
    toEnum(type, "source.type", ["bytes"]);
    if (strategy.size !== undefined) throw codedError(RangeError, "ERR_INVALID_ARG_VALUE", "A byte stream's strategy cannot have a size function");
    source = new ByteSource(algorithms, highWaterMarkOf(strategy, 0), chunkSize);
    if (chunkSize === 0) throw invalidValue("source.autoAllocateChunkSize", chunkSize);
    controller = new ReadableByteStreamController(PERMIT, source);
  }
  return source.start(start && Reflect.apply(start, underlying, [controller]));
}

function toSink(stream, name) {
  const sink = require("internal/web_streams/writable").sinkOf(unwrapped(stream));
  if (sink === undefined) throw invalidType(name, "an instance of WritableStream", stream);
  return sink;
}

function startPipe(source, sink, given) {
  const { preventAbort, preventCancel, preventClose, signal } = toDictionary(given, "options");
  if (signal !== undefined && !require("internal/events/abort").isSignal(unwrapped(signal))) throw invalidType("options.signal", "an instance of AbortSignal", signal);
  if (source.lock !== null) throw invalidState("The ReadableStream is locked");
  if (sink.lock !== null) throw invalidState("The WritableStream is locked");
  return require("internal/web_streams/pipe").pipe(source, sink, { preventAbort, preventCancel, preventClose, signal });
}

function checkResult(result, method) {
  if (!isObject(result)) throw invalidState(`The promise returned by the iterator.${method}() method must fulfill with an object`);
  return result;
}

function fromIterable(iterable) {
  const asyncMethod = iterable?.[Symbol.asyncIterator];
  const method = asyncMethod ?? iterable?.[Symbol.iterator];
  if (typeof method !== "function") throw codedError(TypeError, "ERR_ARG_NOT_ITERABLE", `${require("internal/inspect/inspect").inspect(iterable)} must be iterable`);
  const iterator = method.call(iterable);
  if (!isObject(iterator)) throw invalidState("The iterator method must return an object");
  const { next } = iterator;
  return createStream({
    async pull(source) {
      const step = next.call(iterator);
      const result = checkResult(asyncMethod == null ? step : await step, "next");
      if (result.done) source.requestClose();
      else source.enqueue(asyncMethod == null ? await result.value : result.value);
    },
    async cancel(reason) {
      const finish = iterator.return;
      if (finish != null) checkResult(await Reflect.apply(finish, iterator, [reason]), "return");
    },
  }, 0);
}

class ReadableStream {
  #source;

  static {
    sourceOf = (value) => (isObject(value) && #source in value ? value.#source : undefined);
  }

  constructor(underlying = undefined, strategy = undefined) {
    this.#source = underlying === PERMIT ? strategy : fromUnderlying(underlying, strategy);
  }

  static from(iterable) {
    return fromIterable(iterable);
  }

  get locked() {
    return own(this).lock !== null;
  }

  cancel(reason = undefined) {
    try {
      return checkUnlocked(own(this)).cancel(reason);
    } catch (error) {
      return Promise.reject(error);
    }
  }

  getReader(options = undefined) {
    own(this);
    const { mode } = toDictionary(options, "options");
    if (mode === undefined) return new ReadableStreamDefaultReader(this);
    toEnum(mode, "options.mode", ["byob"]);
    return new ReadableStreamBYOBReader(this);
  }

  pipeThrough(transform, options = undefined) {
    const source = own(this);
    const { readable } = toDictionary(transform, "transform");
    if (sourceOf(unwrapped(readable)) === undefined) throw invalidType("transform.readable", "an instance of ReadableStream", readable);
    startPipe(source, toSink(transform.writable, "transform.writable"), options).catch(ignore);
    return readable;
  }

  pipeTo(destination, options = undefined) {
    try {
      return startPipe(own(this), toSink(destination, "destination"), options);
    } catch (error) {
      return Promise.reject(error);
    }
  }

  tee() {
    return require("internal/web_streams/tee").tee(own(this), false);
  }

  values(options = undefined) {
    return new StreamIterator(own(this), Boolean(toDictionary(options, "options").preventCancel));
  }

  get [PROBES.isDisturbed]() {
    return own(this).isDisturbed;
  }

  get [PROBES.isErrored]() {
    return own(this).state === "errored";
  }

  get [PROBES.isReadable]() {
    return own(this).state === "readable";
  }

  get [PROBES.ending]() {
    return { promise: own(this).ending };
  }

  [PROBES.fail](error) {
    own(this).fail(error);
  }

  [INSPECT](...context) {
    const source = own(this);
    return showAs(this, { locked: source.lock !== null, state: source.state, supportsBYOB: source instanceof ByteSource }, ...context);
  }
}
exposeAsInterface(ReadableStream);
Object.defineProperty(ReadableStream.prototype, Symbol.asyncIterator, { value: ReadableStream.prototype.values, writable: true, configurable: true });
defineTransfer(ReadableStream, "internal/web_streams/readable", (stream) => own(stream).lock !== null);

// The library's own streams. See `Source` for their algorithms.

const streamFor = (source) => new ReadableStream(PERMIT, source);
const createStream = (algorithms, highWaterMark = 1, size = undefined) => streamFor(new ValueSource(algorithms, highWaterMark, size).start());
const createByteStream = (algorithms) => streamFor(new ByteSource(algorithms, 0).start());

module.exports = { ReadableStream, createByteStream, createStream, sourceOf, streamFor };
