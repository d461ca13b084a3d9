// What readable and writable streams share: construction, failure and destruction.
// A duplex has a state for each side, and these fields are kept equal in both.

const { Buffer } = require("internal/buffer/buffer");
const { invalidValue, validate } = require("internal/errors");
const { onAbort } = require("internal/events/target");
const errors = require("internal/stream/errors");
const { PROBES, isWebStream } = require("internal/stream/web_kinds");
const { nextTick } = require("internal/ticks");

const defaultMarks = { bytes: 64 * 1024, objects: 16 };
const getDefaultHighWaterMark = (objectMode) => (objectMode ? defaultMarks.objects : defaultMarks.bytes);

function setDefaultHighWaterMark(objectMode, mark) {
  defaultMarks[objectMode ? "objects" : "bytes"] = validate.integer(mark, "value", 0);
}

/** The fields have Node's names, since packages read them. */
class SideState {
  /** @param {"readable" | "writable" | undefined} side Only for a duplex, which has options for each side. */
  constructor(options, side) {
    const isReadable = side === "readable";
    const objectMode = Boolean(options?.objectMode || (side && (isReadable ? options?.readableObjectMode : options?.writableObjectMode)));
    const hasOwnMark = side && options?.highWaterMark == null;
    const given = hasOwnMark ? (isReadable ? options?.readableHighWaterMark : options?.writableHighWaterMark) : options?.highWaterMark;
    const mark = given ?? getDefaultHighWaterMark(objectMode);
    if (!Number.isInteger(mark) || mark < 0) throw invalidValue(`options.${hasOwnMark ? `${side}HighWaterMark` : "highWaterMark"}`, mark);
    const encoding = options?.defaultEncoding ?? "utf8";
    if (encoding !== "utf8" && !Buffer.isEncoding(encoding)) throw errors.unknownEncoding(encoding);
    this.objectMode = objectMode;
    this.highWaterMark = mark;
    this.defaultEncoding = encoding;
    this.emitClose = options?.emitClose !== false;
    this.autoDestroy = options?.autoDestroy !== false;
    this.length = 0;
    /** Whether the implementation's method is on the stack, so that what it causes must wait for a tick. */
    this.sync = true;
    this.constructed = true;
    this.afterConstruction = null;
    this.ended = false;
    this.destroyed = false;
    this.errored = null;
    this.errorEmitted = false;
    this.closed = false;
    this.closeEmitted = false;
  }
}

const stateOf = (stream) => stream._writableState ?? stream._readableState;

function setOnBoth(stream, key, value) {
  if (stream._readableState) stream._readableState[key] = value;
  if (stream._writableState) stream._writableState[key] = value;
}

function recordError(stream, error) {
  if (!error) return;
  if (stream._readableState) stream._readableState.errored ||= error;
  if (stream._writableState) stream._writableState.errored ||= error;
}

function emitError(stream, error) {
  if (stream._readableState?.errorEmitted || stream._writableState?.errorEmitted) return;
  setOnBoth(stream, "errorEmitted", true);
  stream.emit("error", error);
}

function announceClose(stream, error) {
  if (error) emitError(stream, error);
  setOnBoth(stream, "closeEmitted", true);
  if (stateOf(stream)?.emitClose) stream.emit("close");
}

function tearDown(stream, reason, callback) {
  let isDone = false;
  function done(error) {
    if (isDone) return;
    isDone = true;
    recordError(stream, error);
    setOnBoth(stream, "closed", true);
    if (typeof callback === "function") callback(error);
    nextTick(announceClose, stream, error);
  }
  try {
    stream._destroy(reason || null, done);
  } catch (error) {
    done(error);
  }
}

const isDestroyed = (stream) => Boolean(stream._readableState?.destroyed || stream._writableState?.destroyed);

function destroy(stream, error, callback) {
  if (isDestroyed(stream)) {
    if (typeof callback === "function") callback();
    return stream;
  }
  recordError(stream, error);
  setOnBoth(stream, "destroyed", true);
  const state = stateOf(stream);
  if (state?.constructed === false) state.afterConstruction = (failure) => tearDown(stream, error || failure, callback);
  else tearDown(stream, error, callback);
  return stream;
}

/** Makes a destroyed duplex usable again, with its listeners, pipes and encoding. */
function revive({ _readableState: reading, _writableState: writing }) {
  const whole = { destroyed: false, errored: null, errorEmitted: false, closed: false, closeEmitted: false, ended: false };
  Object.assign(reading, whole, { reading: false, endEmitted: false });
  Object.assign(writing, whole, { ending: false, finalCalled: false, prefinished: false, finishScheduled: false, finished: false, needDrain: false });
}

/** Destroys the stream, or only reports the error if it has opted out of that. */
function fail(stream, error, mustWait = false) {
  if (isDestroyed(stream)) return;
  if (stateOf(stream)?.autoDestroy) return void stream.destroy(error);
  recordError(stream, error);
  if (mustWait) nextTick(emitError, stream, error);
  else emitError(stream, error);
}

/** Calls one of the implementation's methods, whose only argument is a callback. Throwing counts as calling back. */
function callHook(stream, method, then) {
  let wasCalled = false;
  function done(error) {
    if (wasCalled) return fail(stream, error ?? errors.calledTwice());
    wasCalled = true;
    then(error);
  }
  try {
    stream[method](done);
  } catch (error) {
    done(error);
  }
}

function addAbortSignal(signal, stream) {
  validate.abortSignal(signal ?? null, "signal");
  const isWeb = isWebStream(stream);
  if (!isWeb && typeof stream?.on !== "function") throw errors.notAStream(stream);
  const abort = () => stream[isWeb ? PROBES.fail : "destroy"](errors.aborted(signal));
  if (signal.aborted) abort();
  else require("internal/stream/finished").finished(stream, onAbort(signal, abort)[Symbol.dispose]);
  return stream;
}

/** The last step of a constructor: takes the methods that `options` gives, and calls `begin` after any `_construct`. */
function setUp(stream, options, takeMethods, begin) {
  if (options) {
    takeMethods(stream, options);
    if (typeof options.destroy === "function") stream._destroy = options.destroy;
    if (typeof options.construct === "function") stream._construct = options.construct;
    if (options.signal) addAbortSignal(options.signal, stream);
  }
  if (typeof stream._construct !== "function") return;
  setOnBoth(stream, "constructed", false);
  function settle(error) {
    setOnBoth(stream, "constructed", true);
    if (isDestroyed(stream)) stateOf(stream).afterConstruction?.(error);
    else if (error) fail(stream, error, true);
    else begin(stream);
  }
  nextTick(callHook, stream, "_construct", (error) => nextTick(settle, error));
}

/** For the prototypes of both kinds of stream. */
const lifecycleMembers = {
  _destroy(error, callback) {
    callback(error);
  },

  get destroyed() {
    return isDestroyed(this);
  },

  set destroyed(value) {
    setOnBoth(this, "destroyed", value);
  },

  get closed() {
    return stateOf(this)?.closed ?? false;
  },

  get errored() {
    return stateOf(this)?.errored ?? null;
  },

  [Symbol.for("nodejs.rejection")](error) {
    this.destroy(error);
  },

  async [Symbol.asyncDispose]() {
    const isComplete = this._readableState ? this.readableEnded : this.writableFinished;
    const reason = this.destroyed || isComplete ? null : errors.aborted();
    this.destroy(reason);
    const error = await new Promise((resolve) => require("internal/stream/finished").finished(this, resolve));
    if (error && error !== reason) throw error;
  },
};

/** Defines read-only properties, each from a function of one side's state. */
function exposeState(prototype, stateKey, readers) {
  for (const [name, read] of Object.entries(readers)) {
    Object.defineProperty(prototype, name, { get() { return this[stateKey] && read(this[stateKey]); }, configurable: true });
  }
}

/** Gives a stream's prototype its members. As in Node, `for…in` finds the methods, which packages copy, but no accessor. */
function defineMembers(prototype, ...groups) {
  for (const members of groups) {
    for (const key of Reflect.ownKeys(members)) {
      const descriptor = Object.getOwnPropertyDescriptor(members, key);
      if (key !== "constructor") Object.defineProperty(prototype, key, { ...descriptor, enumerable: "value" in descriptor });
    }
  }
}

module.exports = {
  SideState, addAbortSignal, callHook, defineMembers, destroy, exposeState, fail, getDefaultHighWaterMark, lifecycleMembers,
  recordError, revive, setDefaultHighWaterMark, setUp,
};
