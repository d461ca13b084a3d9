// The `setTimeout` of sessions and streams.

const { validate } = require("internal/errors");
const { toDuration } = require("internal/net/options");
const { Timeout } = require("internal/schedule");

/** The emitter gets a "timeout" event unless `state.timer` is refreshed in time. */
function setIdleTimer(emitter, state, milliseconds, callback) {
  const duration = toDuration(milliseconds, "msecs");
  if (callback !== undefined) emitter[duration > 0 ? "once" : "removeListener"]("timeout", validate.function(callback, "callback"));
  emitter.timeout = milliseconds;
  state.timer?.close();
  state.timer = duration > 0 ? new Timeout(() => emitter.emit("timeout"), duration, [], false).unref() : null;
}

module.exports = { setIdleTimer };
