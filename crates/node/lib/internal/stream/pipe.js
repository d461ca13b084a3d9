// `pipe` and `unpipe` of a readable stream.

const { isStandardOutput, listenToAll } = require("internal/stream/base");
const { fail } = require("internal/stream/lifecycle");
const { nextTick } = require("internal/ticks");

function pipe(source, target, options) {
  const state = source._readableState;
  const full = (state.awaitDrainWriters ??= new Set());
  let isConnected = true;
  let awaitsDrain = false;
  const disconnect = () => source.unpipe(target);
  const onEnd = options?.end === false || isStandardOutput(target) ? disconnect : () => target.end();

  function onDrain() {
    full.delete(target);
    if (full.size === 0 && source.listenerCount("data") > 0) source.resume();
  }

  function waitForDrain() {
    if (!isConnected) return;
    full.add(target);
    source.pause();
    if (!awaitsDrain) target.on("drain", onDrain);
    awaitsDrain = true;
  }

  function onData(chunk) {
    try {
      if (target.write(chunk) === false) waitForDrain();
    } catch (error) {
      if (typeof target.destroy !== "function") throw error;
      target.destroy(error);
    }
  }

  function onError(error) {
    disconnect();
    target.removeListener("error", onError);
    if (target.listenerCount("error") > 0) return;
    if ((target._writableState ?? target._readableState)?.errorEmitted === false) fail(target, error);
    else target.emit("error", error);
  }

  function onUnpipe(from, notice) {
    // A source that was piped here twice is unpiped one at a time.
    if (from !== source || notice?.hasUnpiped !== false) return;
    notice.hasUnpiped = true;
    isConnected = false;
    stop();
    source.removeListener("data", onData).removeListener("end", onEnd);
    target.removeListener("drain", onDrain);
    target.removeListener("error", onError);
    // The source was paused for this target's sake, and others may still want its data.
    if (full.delete(target)) onDrain();
  }

  state.pipes.push(target);
  if (state.endEmitted) nextTick(onEnd);
  else source.once("end", onEnd);
  source.on("data", onData);
  (target.prependListener ?? target.on).call(target, "error", onError);
  const stop = listenToAll([[target, "unpipe", onUnpipe], [target, "close", disconnect], [target, "finish", disconnect]]);
  target.emit("pipe", source);
  if (target.writableNeedDrain === true) waitForDrain();
  else if (!state.flowing) source.resume();
  return target;
}

function unpipe(source, target) {
  const { pipes } = source._readableState;
  const index = target ? pipes.indexOf(target) : 0;
  if (index < 0 || pipes.length === 0) return source;
  const removed = pipes.splice(index, target ? 1 : pipes.length);
  if (pipes.length === 0) source.pause();
  for (const each of removed) each.emit("unpipe", source, { hasUnpiped: false });
  return source;
}

module.exports = { pipe, unpipe };
