// Ending a request whose body the program has not asked for.
//
// A stream takes five ticks to flow, end and close. But most requests have no body and no listener, and nothing else is due to
// run among those ticks. Such a request is put in its last state at once.

const { IncomingMessage } = require("internal/http/incoming");
const { emitClose } = require("internal/http/outgoing");
const { startFlowing } = require("internal/stream/reading");
const { hasTicks, nextTick, tracking } = require("internal/ticks");

const { _destroy, destroy, emit } = IncomingMessage.prototype;

/** Whether a message is whole and empty, and no program could notice the events with which its stream would end. */
function isUnobserved(message) {
  const state = message._readableState;
  if (message._eventsCount !== 0 || !state.ended || state.length > 0 || state.destroyed || !message.complete) return false;
  return message.emit === emit && message.destroy === destroy && message._destroy === _destroy && tracking.tracker === undefined;
}

/** Puts a message's stream in the state that it has after its last event. */
function markAsOver(message) {
  const state = message._readableState;
  state.ended = state.endEmitted = state.destroyed = state.closed = state.closeEmitted = true;
}

/** Throws away what is left of a request, and closes its response in the next tick. */
function dumpAndClose(request, response) {
  const state = request._readableState;
  if (request._dumped || state.flowing !== null || !isUnobserved(request)) {
    request._dump();
    return nextTick(emitClose, response);
  }
  request._dumped = state.resumeScheduled = true;
  return nextTick(finishDump, request, response);
}

/** Stands for two ticks: the one in which the request starts to flow, and the one that closes the response. */
function finishDump(request, response) {
  const state = request._readableState;
  state.flowing ??= true;
  if (!state.flowing || hasTicks() || !isUnobserved(request)) {
    try {
      startFlowing(request, state);
    } finally {
      emitClose(response);
    }
    return;
  }
  state.resumeScheduled = false;
  try {
    emitClose(response);
  } finally {
    // A listener of the response may have turned to the request.
    if (!hasTicks() && isUnobserved(request)) markAsOver(request);
    else request.read(0);
  }
}

module.exports = { dumpAndClose, markAsOver };
