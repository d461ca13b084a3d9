// Duplex, Transform and PassThrough.

const { extend } = require("internal/extend");
const { Stream } = require("internal/stream/base");
const errors = require("internal/stream/errors");
const { defineMembers, setUp } = require("internal/stream/lifecycle");
const { Readable, beginReading, takeReadingMethods } = require("internal/stream/readable");
const { ReadableState } = require("internal/stream/reading");
const { WritableState, beginWriting, takeWritingMethods, writingMembers } = require("internal/stream/writable");
const { nextTick } = require("internal/ticks");

function takeMethods(stream, options) {
  takeReadingMethods(stream, options);
  takeWritingMethods(stream, options);
}

function beginBoth(stream) {
  beginReading(stream);
  beginWriting(stream);
}

function Duplex(options) {
  if (!(this instanceof Duplex)) return new Duplex(options);
  Stream.call(this, options);
  this._readableState = new ReadableState(options, "readable");
  this._writableState = new WritableState(options, this, "writable");
  this.allowHalfOpen = options?.allowHalfOpen !== false;
  if (options?.readable === false) Object.assign(this._readableState, { readable: false, ended: true, endEmitted: true });
  if (options?.writable === false) Object.assign(this._writableState, { writable: false, ending: true, ended: true, finished: true });
  setUp(this, options, takeMethods, beginBoth);
}
extend(Duplex, Readable, {});
defineMembers(Duplex.prototype, writingMembers);
Object.assign(Duplex, require("internal/stream/web_kinds").webAdaptersFor("Duplex"));
Duplex.from = (source) => require("internal/stream/compose").toDuplex(source, "body");

/** The callback of a write that is held back until there is room for more output. */
const HELD = Symbol("heldWrite");

function release(stream) {
  const callback = stream[HELD];
  stream[HELD] = null;
  callback?.();
}

function flush(callback) {
  const done = (error, rest) => {
    if (error) return callback ? callback(error) : this.destroy(error);
    if (rest != null) this.push(rest);
    this.push(null);
    callback?.();
  };
  if (typeof this._flush === "function" && !this.destroyed) this._flush(done);
  else done();
}

/** A subclass with a `_final` of its own must still be flushed. */
function flushAfterOwnFinal() {
  if (this._final !== flush) flush.call(this);
}

function Transform(options) {
  if (!(this instanceof Transform)) return new Transform(options);
  Duplex.call(this, options);
  this._readableState.sync = false;
  this[HELD] = null;
  if (typeof options?.transform === "function") this._transform = options.transform;
  if (typeof options?.flush === "function") this._flush = options.flush;
  this.on("prefinish", flushAfterOwnFinal);
}

extend(Transform, Duplex, {
  _final: flush,

  _transform() {
    throw errors.notImplemented("_transform");
  },

  _write(chunk, encoding, callback) {
    const reading = this._readableState;
    const before = reading.length;
    this._transform(chunk, encoding, (error, output) => {
      if (error) return callback(error);
      if (output != null) this.push(output);
      if (reading.ended) nextTick(callback);
      else if (this._writableState.ended || reading.length === before || reading.length < reading.highWaterMark) callback();
      else this[HELD] = callback;
    });
  },

  _read() {
    release(this);
  },
});

function PassThrough(options) {
  if (!(this instanceof PassThrough)) return new PassThrough(options);
  Transform.call(this, options);
}

extend(PassThrough, Transform, {
  _transform(chunk, _encoding, callback) {
    callback(null, chunk);
  },
});

function duplexPair(options) {
  const sides = [0, 1].map((index) => {
    const other = () => sides[1 - index];
    return new Duplex({
      ...options,
      read() {
        release(this);
      },
      write(chunk, _encoding, callback) {
        if (other().push(chunk)) nextTick(callback);
        else other()[HELD] = callback;
      },
      final(callback) {
        other().once("end", callback).push(null);
      },
      destroy(error, callback) {
        nextTick(() => (error ? other().destroy() : other().push(null)));
        callback(error);
      },
    });
  });
  return sides;
}

module.exports = { Duplex, PassThrough, Transform, duplexPair };
