// The standard streams. Output is written at once and in full, so that ending the process never cuts it short.

const { isTerminal, writeAll } = binding("process");
const { exitNow } = require("internal/process/exit");

/** What a shell reports for a command that SIGPIPE ended. */
const BROKEN_PIPE_STATUS = 141;

/** By descriptor, once a script has asked for them. */
const streams = [];

/** Gives a negated error number if it fails. When the reader has gone and nobody listens for that, the process ends. */
function write(fd, data) {
  const failure = writeAll(fd, data);
  if (failure === undefined || streams[fd]?.listenerCount("error") > 0) return failure;
  const [code, description] = require("internal/errno").describe(failure);
  if (code !== "EPIPE") writeAll(2, `glowplug: cannot write the output: ${description}\n`);
  return exitNow(code === "EPIPE" ? BROKEN_PIPE_STATUS : 1);
}

/** Writes through the stream if there is one, since a script may have replaced its `write`. */
function print(fd, text) {
  if (streams[fd] === undefined) write(fd, text);
  else streams[fd].write(text);
}

function streamFor(fd) {
  return (streams[fd] ??= require("internal/process/streams").createStream(fd, write));
}

/** The stream if there is one, or else as much of one as says whether it is a terminal. */
const peekAt = (fd) => streams[fd] ?? { isTTY: isTerminal(fd), getColorDepth: require("internal/console/color-depth").getColorDepth };

module.exports = { peekAt, print, streamFor };
