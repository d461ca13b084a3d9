// WritableStream, its writer and its controller.

const { codedError, invalidType } = require("internal/coded_errors");
const { call, highWaterMarkOf, invalidState, toCallback, toStrategy } = require("internal/web_streams/common");
const PROBES = require("internal/web_streams/probes");
const { Sink } = require("internal/web_streams/sink");
const { defineTransfer } = require("internal/web_streams/transfer");
const { INSPECT, PERMIT, behindProxy, checkPermit, exposeAsInterface, isObject, showAs, toDictionary, unwrapped } = require("internal/webidl");

/** @type {(value: unknown) => Sink | undefined} */
let sinkOf;
let lockOf, controlledBy;
const own = (value) => sinkOf(value) ?? behindProxy(sinkOf, value, "WritableStream");
const ownLock = (value) => lockOf(value) ?? behindProxy(lockOf, value, "WritableStreamDefaultWriter");
const ownControlled = (value) => controlledBy(value) ?? behindProxy(controlledBy, value, "WritableStreamDefaultController");

/** The members that give a promise reject it, where others would throw. */
function promised(work) {
  try {
    return work();
  } catch (error) {
    return Promise.reject(error);
  }
}

function unlockedSink(stream) {
  if (own(stream).lock !== null) throw invalidState("WritableStream is locked");
  return own(stream);
}

function lockedSink(writer) {
  const { sink } = ownLock(writer);
  if (sink === null) throw invalidState("Writer is not bound to a WritableStream");
  return sink;
}

function fromUnderlying(underlying, givenStrategy) {
  if (underlying !== undefined && !isObject(underlying)) throw invalidType("sink", "of type object", underlying);
  const strategy = toStrategy(givenStrategy, "strategy");
  const members = toDictionary(underlying, "sink");
  const abort = toCallback(members.abort, "sink.abort");
  const close = toCallback(members.close, "sink.close");
  const start = toCallback(members.start, "sink.start");
  const { type } = members;
  const write = toCallback(members.write, "sink.write");
  if (type !== undefined) throw codedError(RangeError, "ERR_INVALID_ARG_VALUE", "A WritableStream's sink cannot have a type");
  const algorithms = {
    write: write && ((chunk) => call.call(write, underlying, chunk, controller)),
    close: close && (() => Reflect.apply(close, underlying, [])),
    abort: abort && ((reason) => Reflect.apply(abort, underlying, [reason])),
  };
  const sink = new Sink(algorithms, highWaterMarkOf(strategy, 1), strategy.size);
  const controller = new WritableStreamDefaultController(PERMIT, sink);
  return sink.start(start && Reflect.apply(start, underlying, [controller]));
}

class WritableStream {
  #sink;

  static {
    sinkOf = (value) => (isObject(value) && #sink in value ? value.#sink : undefined);
  }

  constructor(underlying = undefined, strategy = undefined) {
    this.#sink = underlying === PERMIT ? strategy : fromUnderlying(underlying, strategy);
  }

  get locked() {
    return own(this).lock !== null;
  }

  abort(reason = undefined) {
    return promised(() => unlockedSink(this).abort(reason));
  }

  close() {
    return promised(() => unlockedSink(this).close());
  }

  getWriter() {
    own(this);
    return new WritableStreamDefaultWriter(this);
  }

  get [PROBES.isErrored]() {
    return own(this).state === "errored";
  }

  get [PROBES.isWritable]() {
    return own(this).state === "writable";
  }

  get [PROBES.ending]() {
    return { promise: own(this).ending };
  }

  [PROBES.fail](error) {
    own(this).fail(error);
  }

  [INSPECT](...context) {
    return showAs(this, { locked: own(this).lock !== null, state: own(this).state }, ...context);
  }
}

class WritableStreamDefaultWriter {
  #lock;
  #stream;

  static {
    lockOf = (value) => (isObject(value) && #lock in value ? value.#lock : undefined);
  }

  constructor(stream) {
    const sink = sinkOf(unwrapped(stream));
    if (sink === undefined) throw invalidType("stream", "an instance of WritableStream", stream);
    this.#lock = sink.acquire();
    this.#stream = stream;
  }

  get closed() {
    return promised(() => ownLock(this).closed.promise);
  }

  get desiredSize() {
    return lockedSink(this).desiredSize;
  }

  get ready() {
    return promised(() => ownLock(this).ready.promise);
  }

  abort(reason = undefined) {
    return promised(() => lockedSink(this).abort(reason));
  }

  close() {
    return promised(() => lockedSink(this).close());
  }

  releaseLock() {
    ownLock(this).release();
  }

  write(chunk = undefined) {
    return new Promise((resolve, reject) => lockedSink(this).write(chunk, { resolve, reject }));
  }

  [INSPECT](...context) {
    const { sink } = this.#lock;
    return showAs(this, { stream: sink ? this.#stream : undefined, close: this.closed, ready: this.ready, desiredSize: sink?.desiredSize ?? null }, ...context);
  }
}

class WritableStreamDefaultController {
  #sink;

  static {
    controlledBy = (value) => (isObject(value) && #sink in value ? value.#sink : undefined);
  }

  constructor(permit = undefined, sink = undefined) {
    checkPermit(permit);
    this.#sink = sink;
  }

  get signal() {
    return ownControlled(this).aborter.signal;
  }

  error(error = undefined) {
    ownControlled(this).fail(error);
  }

  [INSPECT](...context) {
    return showAs(this, {}, ...context);
  }
}

[WritableStream, WritableStreamDefaultWriter, WritableStreamDefaultController].forEach(exposeAsInterface);
defineTransfer(WritableStream, "internal/web_streams/writable", (stream) => own(stream).lock !== null);

/** For the library's own streams. */
const streamFor = (sink) => new WritableStream(PERMIT, sink);

module.exports = { WritableStream, WritableStreamDefaultController, WritableStreamDefaultWriter, sinkOf, streamFor };
