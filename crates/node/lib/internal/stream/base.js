// The Stream class, which has no state: old packages build their own streams on it.

const EventEmitter = require("events");
const { extend } = require("internal/extend");

function Stream(options) {
  EventEmitter.call(this, options);
}

/** Adds listeners, each given as `[emitter, type, listener]`, and gives a function that removes them all. */
function listenToAll(rows) {
  for (const [emitter, type, listener] of rows) emitter.on(type, listener);
  return () => rows.forEach(([emitter, type, listener]) => emitter.removeListener(type, listener));
}

/** The standard output and error stay open when a pipe into them ends. */
const isStandardOutput = (stream) => stream._isStdio === true;

extend(Stream, EventEmitter, {
  pipe(target, options) {
    let isOver = isStandardOutput(target) || options?.end === false;
    const finishWith = (method) => () => {
      stop();
      if (isOver) return;
      isOver = true;
      target[method]?.();
    };
    function onError(error) {
      stop();
      if (EventEmitter.listenerCount(this, "error") === 0) this.emit("error", error);
    }
    // It must look before any listener that was added with `once` has gone.
    for (const side of [this, target]) (side.prependListener ?? side.on).call(side, "error", onError);
    const stopOthers = listenToAll([
      [this, "data", (chunk) => target.writable && target.write(chunk) === false && this.pause?.()],
      [target, "drain", () => this.readable && this.resume?.()],
      [this, "end", finishWith("end")],
      [this, "close", finishWith("destroy")],
      [target, "close", () => stop()],
    ]);
    const stop = () => {
      stopOthers();
      for (const side of [this, target]) side.removeListener("error", onError);
    };
    target.emit("pipe", this);
    return target;
  },
});

module.exports = { Stream, isStandardOutput, listenToAll };
