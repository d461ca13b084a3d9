// Ending a run whose command line cannot be carried out.

const { exitNow } = require("internal/process/exit");
const { print } = require("internal/process/stdio");

/** As in Node, for a bad option. */
const USAGE_STATUS = 9;

/** @returns {never} */
function refuse(reason, status = USAGE_STATUS) {
  print(2, `glowplug: ${reason}\n`);
  exitNow(status);
}

module.exports = { refuse };
