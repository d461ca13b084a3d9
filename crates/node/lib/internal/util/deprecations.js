// The warnings for what Node has deprecated in a program's own code. Packages are spared, since users cannot mend those.

const { callSitesBelow } = require("internal/util/call-sites");

/** Finding the caller is slow, so a function that packages keep calling is no longer checked after this many calls. */
const MOST_CHECKS = 100;
const FRAMES_TO_SEARCH = 5;

/** @returns {(callee: Function) => void} It warns at most once. */
function deprecationForPrograms(code, message) {
  let checksLeft = MOST_CHECKS;
  return (callee) => {
    if (checksLeft === 0) return;
    checksLeft--;
    const files = callSitesBelow(callee, FRAMES_TO_SEARCH).map((site) => site.getFileName?.());
    const isInPackage = /[\\/]node_modules[\\/]/.test(files.find((file) => file && !file.startsWith("node:")));
    if (isInPackage && !require("internal/options").has("pending-deprecation")) return;
    checksLeft = 0;
    process.emitWarning(message, "DeprecationWarning", code, callee);
  };
}

module.exports = { deprecationForPrograms };
