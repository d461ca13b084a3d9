// Learning how any stream stands, including those of packages that have their own stream classes.

const { asyncContext } = binding("engine");
const { validate } = require("internal/errors");
const { onAbort } = require("internal/events/target");
const { listenToAll } = require("internal/stream/base");
const errors = require("internal/stream/errors");
const { PROBES, isWebStream } = require("internal/stream/web_kinds");
const { tracking } = require("internal/ticks");
const { nextTick } = require("internal/ticks");

const hasMethods = (value, name) => typeof value?.on === "function" && typeof value[name] === "function";

/** A stream with no state of ours may inherit `pipe` from Stream and still only be written to. */
function hasReadableSide(stream) {
  if (!hasMethods(stream, "pipe")) return false;
  if (stream._readableState || stream._writableState) return Boolean(stream._readableState) && stream._readableState.readable !== false;
  return typeof stream.write !== "function" || stream.readable === true;
}

const hasWritableSide = (stream) => hasMethods(stream, "write") && stream._writableState?.writable !== false;
const isStream = (value) => Boolean(value?._readableState || value?._writableState) || hasMethods(value, "write") || hasMethods(value, "pipe");

/** An HTTP server's response has no state of a stream, but it too closes after it has finished. */
const isOpenResponse = (stream) => stream._closed === false && stream.req !== undefined;

const errorOf = (stream) => stream._writableState?.errored ?? stream._readableState?.errored ?? stream.errored ?? undefined;
const isDestroyed = (stream) =>
  isStream(stream) ? Boolean(stream.destroyed || (stream._writableState ?? stream._readableState)?.destroyed) : null;
const hasEnded = (stream) => Boolean(stream._readableState?.endEmitted ?? stream.readableEnded);
/** Whether all of its data has been read, though "end" may not have been emitted. */
const isSpent = ({ _readableState: state }) => Boolean(state?.ended && state.length === 0);
const hasFinished = (stream) => Boolean(stream._writableState?.finished ?? stream.writableFinished);
const isReadable = (stream) =>
  typeof stream?.readable === "boolean" ? stream.readable && !isDestroyed(stream) && !hasEnded(stream) : (stream?.[PROBES.isReadable] ?? null);
const isWritable = (stream) =>
  typeof stream?.writable === "boolean" ? stream.writable && !isDestroyed(stream) && !stream.writableEnded : (stream?.[PROBES.isWritable] ?? null);

function webStreamFinished(stream, signal, callback) {
  let isSettled = false;
  const stop = () => {
    isSettled = true;
    subscription?.[Symbol.dispose]();
  };
  const settle = (...error) => isSettled || (stop(), callback.apply(stream, error));
  const abort = () => settle(errors.aborted(signal));
  const subscription = signal && !signal.aborted ? onAbort(signal, abort) : undefined;
  if (signal?.aborted) nextTick(abort);
  stream[PROBES.ending].promise.then(() => nextTick(settle), (error) => nextTick(settle, error));
  return stop;
}

/** Calls back once, when the stream has ended, finished or failed. Gives a function that removes the listeners. */
function finished(stream, options, callback) {
  if (callback === undefined) [options, callback] = [undefined, options];
  validate.function(callback, "callback");
  const {
    signal,
    readable = hasReadableSide(stream),
    writable = hasWritableSide(stream),
    error: watchesErrors,
  } = validate.object(options ?? {}, "options");
  validate.abortSignal(signal, "options.signal");
  if (isWebStream(stream)) return webStreamFinished(stream, signal, callback);
  if (!isStream(stream)) throw errors.notAStream(stream);
  if (asyncContext() !== undefined || tracking.tracker !== undefined) callback = require("async_hooks").AsyncResource.bind(callback, "STREAM_END_OF_STREAM");

  const state = stream._writableState ?? stream._readableState;
  // If "close" is sure to follow, waiting for it means that the stream's resources are free when the callback runs.
  const willClose = (state ? Boolean(state.autoDestroy && state.emitClose && state.closed === false) : isOpenResponse(stream)) &&
    readable === hasReadableSide(stream) && writable === hasWritableSide(stream);
  let awaitsEnd = readable && !hasEnded(stream);
  let awaitsFinish = writable && !hasFinished(stream);
  let isSettled = false;

  function settle(...error) {
    if (isSettled) return;
    isSettled = true;
    subscription?.[Symbol.dispose]();
    callback.apply(stream, error);
  }

  function review() {
    if (!awaitsEnd && !awaitsFinish && (!willClose || stream.destroyed)) settle();
  }

  function onClose() {
    const isCutShort = (awaitsEnd && !hasEnded(stream) && !isSpent(stream)) || (awaitsFinish && !hasFinished(stream));
    const error = errorOf(stream) ?? (isCutShort ? errors.prematureClose() : undefined);
    if (error) settle(error);
    else settle();
  }

  const onEnd = () => {
    awaitsEnd = false;
    // The oldest streams have no "finish".
    if (!state && stream.writable === false) awaitsFinish = false;
    review();
  };
  const rows = [["end", onEnd], ["finish", () => ((awaitsFinish = false), review())], ["close", onClose]];
  if (watchesErrors !== false) rows.push(["error", (error) => settle(error)]);
  const stop = listenToAll(rows.map((row) => [stream, ...row]));
  const abort = () => (stop(), settle(errors.aborted(signal)));
  const subscription = signal && !signal.aborted ? onAbort(signal, abort) : undefined;

  const isClosed = state ? state.closed : stream.closed || stream.destroyed;
  if (isClosed || (!willClose && (state?.errorEmitted || (!awaitsEnd && !awaitsFinish)))) nextTick(onClose);
  else if (signal?.aborted) nextTick(abort);

  return () => {
    isSettled = true;
    subscription?.[Symbol.dispose]();
    stop();
  };
}

/** Stops any kind of stream. One that is cut short without a reason gets an AbortError. */
function destroyStream(stream, reason) {
  if (!stream || isDestroyed(stream)) return;
  const isComplete = (!hasReadableSide(stream) || hasEnded(stream)) && (!hasWritableSide(stream) || hasFinished(stream));
  const error = reason || (isComplete ? undefined : errors.aborted());
  if (typeof stream._abandon === "function") stream._abandon(error);
  else if (typeof stream.destroy === "function") stream.destroy(error);
  else if (typeof stream.close === "function") stream.close();
  else nextTick(() => (error && stream.emit("error", error), stream.emit("close")));
}

module.exports = {
  destroyStream,
  errorOf,
  finished,
  hasEnded,
  hasReadableSide,
  hasWritableSide,
  isDestroyed,
  isReadable,
  isStream,
  isWritable,
};
