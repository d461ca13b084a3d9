// The standard streams, as far as a program that only prints needs them.

const { isTerminal, writeAll } = binding("process");
const { beforeSaving, state: snapshot } = require("internal/snapshot/state");
const thread = require("internal/worker/thread");

/** Any pipe has room for this many characters, so a short run prints them without asking what it is printing to. */
const UNCHECKED_ALLOWANCE = 2048;
let uncheckedLength = 0;

/** By descriptor, once a script has asked for them. */
const streams = [];
/** By descriptor: see `peekAt`. */
const standIns = [];

beforeSaving(() => {
  uncheckedLength = streams.length > 1 ? UNCHECKED_ALLOWANCE : 0;
  standIns.length = 0;
});

/** It is loaded only by a run that needs it. */
let output;
const loadOutput = () => (output ??= require("internal/process/output"));

/** Prints for the console, which never fails. It uses the stream if there is one, since a script may have replaced its `write`. */
function print(fd, text) {
  if (streams[fd] !== undefined) return loadOutput().printThrough(streams[fd], text);
  if (thread.id !== 0 || uncheckedLength >= UNCHECKED_ALLOWANCE || (uncheckedLength += text.length) > UNCHECKED_ALLOWANCE) return loadOutput().send(fd, text, output.noteLoss);
  const failure = writeAll(fd, text);
  return failure && loadOutput().noteLoss(failure);
}

function streamFor(fd) {
  // From now on there may be a backlog, which nothing may overtake.
  if (fd > 0) uncheckedLength = UNCHECKED_ALLOWANCE;
  return (streams[fd] ??= require("internal/process/streams").createStream(fd));
}

/** A builder's streams are never terminals, or a snapshot would keep what libraries have decided about colours. */
const isStandardTerminal = (fd) => thread.id === 0 && !snapshot.isBuilding && isTerminal(fd);

/** The stream if there is one, or else as much of one as says whether it is a terminal. */
const peekAt = (fd) => streams[fd] ?? (standIns[fd] ??= { isTTY: isStandardTerminal(fd), getColorDepth: require("internal/console/color-depth").getColorDepth });

module.exports = { isStandardTerminal, peekAt, print, streamFor };
