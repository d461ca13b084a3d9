// Ending the process.

const native = binding("process");
const { state } = require("internal/snapshot/state");

const cleanUps = new Set();

/** Has a function run however a script ends the process, such as one that puts a terminal back as it was. */
const atExit = (cleanUp) => cleanUps.add(cleanUp);

/** `shutDown` is set once an addon has been loaded. As in Node, it is called only if the event loop ends by itself. */
const addons = { shutDown: undefined };

function exitNow(status) {
  for (const cleanUp of cleanUps) cleanUp();
  // A build that ends here has written nothing.
  native.exit(status | 0 || Number(state.isBuilding));
}

/** Only the first call does anything. */
function emitExit() {
  const process = require("process");
  if (process._exiting) return;
  process._exiting = true;
  process.emit("exit", process.exitCode ?? 0);
}

module.exports = { addons, atExit, emitExit, exitNow };
