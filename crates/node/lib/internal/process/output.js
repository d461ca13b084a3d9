// Writing to the standard output and error, and to terminals.
//
// A file or a terminal gets each write at once and in full. So does a pipe or a socket whose reader keeps up. When the
// reader stalls, the rest joins a backlog that the event loop sends, since the reader may be waiting for this process to
// read first. Whatever is in a backlog when the process exits is still sent.

const { writeAll } = binding("process");
const { describe, errnoOf } = require("internal/errno");
const { Handle } = require("internal/handle");
const { atExit } = require("internal/process/exit");
const { beforeSaving } = require("internal/snapshot/state");
const thread = require("internal/worker/thread");

/** How many milliseconds a write waits for the reader of a full pipe before it starts a backlog. */
const PATIENCE = 20;

/** By descriptor: the handle of a pipe or a socket, or else `null`. */
let handles = [];
/** By the identity of a pipe, so that output and errors that go to the same one stay in order. */
const pipes = new Map();
const state = { isPrinting: false, hasNotedLoss: false };

/** Waits until every backlog has been sent, or its reader has gone. */
function flushAll() {
  for (const handle of pipes.values()) if (handle.backlogSize > 0) handle.flush(Infinity);
}

beforeSaving(() => {
  flushAll();
  pipes.clear();
  handles = [];
  state.hasNotedLoss = false;
});

function findHandle(fd) {
  if (thread.outputFor !== undefined && fd <= 2) return thread.outputFor(fd);
  const [kind, identity] = binding("handle").examine(fd) ?? [];
  if (!["pipe", "tcp", "unix"].includes(kind)) return null;
  if (!pipes.has(identity)) pipes.set(identity, new Handle(fd, true));
  atExit(flushAll);
  return pipes.get(identity);
}

const handleFor = (fd) => (handles[fd] === undefined ? (handles[fd] = findHandle(fd)) : handles[fd]);

/** `onDone` gets `undefined` or a negated error number: at once, unless the data has to wait. */
function send(fd, data, onDone) {
  const handle = handleFor(fd);
  if (handle === null) return onDone(writeAll(fd, data));
  // A program that prints without pause gives the loop no turn, so each write tries the backlog too.
  if (handle.backlogSize > 0) handle.flush();
  const wasBehind = handle.backlogSize > 0;
  handle.write(data, onDone);
  return !wasBehind && handle.backlogSize > 0 ? handle.flush(PATIENCE) : undefined;
}

const backlogSize = (fd) => handles[fd]?.backlogSize ?? 0;

/** Calls back when all that has been written so far has gone, or has failed with a negated error number. */
function whenSent(fd, callback) {
  if (backlogSize(fd) === 0) callback(undefined);
  else handles[fd].write("", callback);
}

/** Tells the reader of a socket that the output has ended. */
const shutDown = (fd) => handleFor(fd)?.shutDown();

/** The console goes on after a failure. A reader that has gone wants no more, but any other loss is worth one line. */
function noteLoss(failure) {
  if (failure === undefined || failure === errnoOf("EPIPE") || failure === errnoOf("ECONNRESET") || state.hasNotedLoss) return;
  state.hasNotedLoss = true;
  writeAll(2, `glowplug: cannot write the output: ${describe(failure)[1]}\n`);
}

function printThrough(stream, text) {
  const wasPrinting = state.isPrinting;
  state.isPrinting = true;
  try {
    stream.write(text);
  } finally {
    state.isPrinting = wasPrinting;
  }
}

module.exports = { backlogSize, flushAll, noteLoss, printThrough, send, shutDown, state, whenSent };
