// TransformStream and its controller.

const { codedError, invalidType } = require("internal/coded_errors");
const { DIRECT, attempt, call, enqueueJob, highWaterMarkOf, invalidState, promiseOf, toCallback, toStrategy } = require("internal/web_streams/common");
const readables = require("internal/web_streams/readable");
const { Sink } = require("internal/web_streams/sink");
const { defineTransfer } = require("internal/web_streams/transfer");
const { ValueSource } = require("internal/web_streams/value_source");
const writables = require("internal/web_streams/writable");
const { INSPECT, PERMIT, behindProxy, checkPermit, exposeAsInterface, isObject, showAs, toDictionary } = require("internal/webidl");

/** Joins a sink to a source. A write waits while the source is full. */
class Transformer {
  isFull = true;
  /** The job that waits for `isFull` to end, and the chunk of a write that does. */
  onRoom = undefined;
  heldChunk = undefined;
  algorithms;
  /** The outcome of flushing or cancelling, whichever has come first. */
  finishing = undefined;

  /**
   * @param {{ transform?: (chunk: unknown) => unknown, flush?: () => unknown, cancel?: (reason: unknown) => unknown }} algorithms
   * @param {Promise<unknown>} [started]
   */
  constructor(algorithms, started = undefined, writableStrategy = {}, readableStrategy = {}) {
    this.algorithms = algorithms;
    const sourceAlgorithms = { pull: () => this.pull(), cancel: (reason) => this.#cancel(reason) };
    const sinkAlgorithms = { write: (chunk) => this.write(chunk), close: () => this.#close(), abort: (reason) => this.#abort(reason) };
    this.source = new ValueSource(sourceAlgorithms, highWaterMarkOf(readableStrategy, 0), readableStrategy.size);
    this.sink = new Sink(sinkAlgorithms, highWaterMarkOf(writableStrategy, 1), writableStrategy.size).start(started);
    this.source.start(started);
    this.readable = readables.streamFor(this.source);
    this.writable = writables.streamFor(this.sink);
  }

  makeRoom() {
    this.isFull = false;
    if (this.onRoom !== undefined) enqueueJob(this.onRoom);
    this.onRoom = undefined;
  }

  pull() {
    this.makeRoom();
    this.source.endPull();
    return DIRECT;
  }

  /** A promise for a transform that gives its output in steps: it settles when the source wants more, or has ended. */
  get room() {
    return this.isFull ? new Promise((resolve) => (this.onRoom = resolve)) : undefined;
  }

  enqueue(chunk) {
    const { source } = this;
    if (!source.isOpen) throw invalidState("Unable to enqueue");
    try {
      source.enqueue(chunk);
    } catch (error) {
      this.#stopWriting(error);
      throw source.storedError;
    }
    if (!source.wantsChunk) this.isFull = true;
  }

  #stopWriting(error) {
    this.sink.fail(error);
    this.makeRoom();
  }

  fail(error) {
    this.source.fail(error);
    this.algorithms = {};
    this.#stopWriting(error);
  }

  terminate() {
    this.source.requestClose();
    this.algorithms = {};
    this.#stopWriting(invalidState("TransformStream has been terminated"));
  }

  #failAndThrow = (error) => {
    this.fail(error);
    throw error;
  };

  transform(chunk) {
    // The reader has cancelled, and the write fails as soon as that is done.
    if (this.finishing !== undefined) return this.finishing.then(() => Promise.reject(this.sink.storedError));
    const { transform } = this.algorithms;
    try {
      const result = transform === undefined ? this.enqueue(chunk) : transform(chunk);
      return isObject(result) ? Promise.resolve(result).catch(this.#failAndThrow) : undefined;
    } catch (error) {
      return Promise.reject(error).catch(this.#failAndThrow);
    }
  }

  write(chunk) {
    if (!this.isFull) return this.transform(chunk);
    this.heldChunk = chunk;
    this.onRoom = this.writeHeldChunk;
    return DIRECT;
  }

  writeHeldChunk = () => {
    const { sink } = this;
    const outcome = sink.state === "erroring" ? Promise.reject(sink.storedError) : this.transform(this.heldChunk);
    this.heldChunk = undefined;
    if (outcome === undefined) sink.onWritten();
    else outcome.then(sink.onWritten, sink.onWriteFailed);
  };

  /** Calls the transformer's last function, and then ends the `other` side: with `end` if all went well, or else with `fail`. */
  #finish(name, argument, other, end, fail) {
    if (this.finishing !== undefined) return this.finishing;
    const { promise, resolve, reject } = Promise.withResolvers();
    this.finishing = promise;
    const algorithm = this.algorithms[name];
    attempt(() => promiseOf(algorithm?.(argument))).then(() => {
      if (other.state === "errored") return reject(other.storedError);
      end(argument);
      return resolve();
    }, (error) => {
      fail(error);
      reject(error);
    });
    this.algorithms = {};
    return promise;
  }

  #close() {
    return this.#finish("flush", undefined, this.source, () => this.source.requestClose(), (error) => this.source.fail(error));
  }

  #abort(reason) {
    const fail = (error) => this.source.fail(error);
    return this.#finish("cancel", reason, this.source, fail, fail);
  }

  #cancel(reason) {
    const fail = (error) => this.#stopWriting(error);
    return this.#finish("cancel", reason, this.sink, fail, fail);
  }
}

function fromTransformer(given, givenWritableStrategy, givenReadableStrategy) {
  if (given !== undefined && !isObject(given)) throw invalidType("transformer", "of type object", given);
  const strategies = [toStrategy(givenWritableStrategy, "writableStrategy"), toStrategy(givenReadableStrategy, "readableStrategy")];
  const members = toDictionary(given, "transformer");
  const cancel = toCallback(members.cancel, "transformer.cancel");
  const flush = toCallback(members.flush, "transformer.flush");
  const { readableType } = members;
  const start = toCallback(members.start, "transformer.start");
  const transform = toCallback(members.transform, "transformer.transform");
  if (members.writableType !== undefined || readableType !== undefined) {
    throw codedError(RangeError, "ERR_INVALID_ARG_VALUE", "A transformer cannot have a readableType or a writableType");
  }
  const algorithms = {
    transform: transform && ((chunk) => call.call(transform, given, chunk, controller)),
    flush: flush && (() => Reflect.apply(flush, given, [controller])),
    cancel: cancel && ((reason) => Reflect.apply(cancel, given, [reason])),
  };
  const started = Promise.withResolvers();
  const transformer = new Transformer(algorithms, started.promise, ...strategies);
  const controller = new TransformStreamDefaultController(PERMIT, transformer);
  started.resolve(start && Reflect.apply(start, given, [controller]));
  return transformer;
}

let sidesOf, controlledBy;
const own = (value) => sidesOf(value) ?? behindProxy(sidesOf, value, "TransformStream");
const ownControlled = (value) => controlledBy(value) ?? behindProxy(controlledBy, value, "TransformStreamDefaultController");

class TransformStream {
  /** A `Transformer`, or after a transfer only its two streams. */
  #sides;

  static {
    sidesOf = (value) => (isObject(value) && #sides in value ? value.#sides : undefined);
  }

  constructor(transformer = undefined, writableStrategy = undefined, readableStrategy = undefined) {
    this.#sides = transformer === PERMIT ? writableStrategy : fromTransformer(transformer, writableStrategy, readableStrategy);
  }

  get readable() {
    return own(this).readable;
  }

  get writable() {
    return own(this).writable;
  }

  [INSPECT](...context) {
    const { readable, writable, isFull } = own(this);
    return showAs(this, { readable, writable, backpressure: isFull }, ...context);
  }
}

class TransformStreamDefaultController {
  #transformer;

  static {
    controlledBy = (value) => (isObject(value) && #transformer in value ? value.#transformer : undefined);
  }

  constructor(permit = undefined, transformer = undefined) {
    checkPermit(permit);
    this.#transformer = transformer;
  }

  get desiredSize() {
    return ownControlled(this).source.desiredSize;
  }

  enqueue(chunk = undefined) {
    ownControlled(this).enqueue(chunk);
  }

  error(reason = undefined) {
    ownControlled(this).fail(reason);
  }

  terminate() {
    ownControlled(this).terminate();
  }

  [INSPECT](...context) {
    return showAs(this, {}, ...context);
  }
}

[TransformStream, TransformStreamDefaultController].forEach(exposeAsInterface);

defineTransfer(TransformStream, "internal/web_streams/transform", (stream) => own(stream).readable.locked || own(stream).writable.locked, {
  describe(stream, parcel) {
    const { readable, writable } = own(stream);
    [readable, writable].forEach((side) => parcel.move(side));
    return { readable, writable };
  },
  commit() {},
  revive: (sides) => new TransformStream(PERMIT, sides),
});

module.exports = { TransformStream, TransformStreamDefaultController, Transformer };
