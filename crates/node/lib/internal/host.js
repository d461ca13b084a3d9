// What the `web` crate's library asks of its host. That crate's file of the same name describes each of these.

const inspector = binding("inspector");
const { state } = require("internal/inspector");
const { peekAt, print, streamFor } = require("internal/process/stdio");
const { state: snapshot } = require("internal/snapshot/state");

const CLEAR_SCREEN = "\x1b[1;1H\x1b[0J";

function rethrow(error) {
  throw error;
}

module.exports = {
  now: binding("process").now,
  sinceStart: require("internal/process/clock").sinceStart,
  setBackgroundTimeout: (callback, delay) => void require("timers").setTimeout(callback, delay).unref(),
  defer: (callback) => require("internal/loop").defer(callback),
  raiseLater: (error) => require("internal/ticks").nextTick(rethrow, error),
  warn: (warning) => process.emitWarning(warning),
  defaultMaxListeners: () => require("internal/emitter").defaultMaxListeners,

  print,
  streamFor,
  showsColors: (stream, fd) => require("internal/console/color-depth").showsColors(stream ?? peekAt(fd)),
  clearScreen: (stream) => void (stream.isTTY && process.env.TERM !== "dumb" && stream.write(CLEAR_SCREEN)),
  inspector: state,
  reportConsoleCall: inspector.reportConsoleCall,
  startProfile: inspector.startConsoleProfile,
  endProfile: inspector.endConsoleProfile,
  externalAddress: binding("addons").externalAddress,

  isPort: (value) => require("internal/worker/port").isPort(value),
  streamCarrier: () => require("internal/worker/web_streams"),
  fillRandom: (array) => require("internal/crypto/random").randomFillSync(array),
  noteRandom() {
    if (snapshot.isBuilding) require("internal/snapshot/frozen").noteRandom();
  },
  runSlowly: (start) => require("internal/crypto/slowly").promised(start),
  compressInTask(...step) {
    const task = binding("zlib_tasks").step(...step);
    return task < 0 ? undefined : new Promise((resolve) => require("internal/loop").whenFinished(task, resolve));
  },

  send: (request, receiver) => require("internal/fetch_client/send").send(request, receiver),
};
