// The REPL's history file: a line for each entry, the newest first.

const fs = require("fs");
const os = require("os");
const path = require("path");

const SIZE = 1000;

/** As in Node, an empty NODE_REPL_HISTORY turns it off. */
function openHistory(warn) {
  let file = process.env.NODE_REPL_HISTORY?.trim() ?? path.join(os.homedir(), ".glowplug_history");
  const attempt = (action) => {
    try {
      return file === "" ? undefined : action();
    } catch (error) {
      warn(`History will not be saved: ${error.message}`);
      return void (file = "");
    }
  };
  return {
    size: SIZE,
    entries: attempt(() => (fs.existsSync(file) ? fs.readFileSync(file, "utf8").split(/\r?\n/).filter(Boolean) : [])) ?? [],
    // People type secrets at a prompt, so only they may read the file.
    save: (entries) => attempt(() => fs.writeFileSync(file, entries.join("\n"), { mode: 0o600 })),
  };
}

module.exports = { openHistory };
