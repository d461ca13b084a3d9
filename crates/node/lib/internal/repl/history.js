// The REPL's history file: a line for each entry, the newest first.

const fs = require("fs");
const os = require("os");
const path = require("path");

const DEFAULT_NAME = ".glowplug_history";

/**
 * Fills a REPL's history from a file, and keeps the file up to date. An empty path turns that off.
 * @param {string | undefined} given
 */
function keepHistory(server, given) {
  let file = given?.trim();
  const attempt = (action) => {
    try {
      file ??= path.join(os.homedir(), DEFAULT_NAME);
      return file === "" ? undefined : action();
    } catch (error) {
      server.output.write(`History will not be saved: ${error.message}\n`);
      return void (file = "");
    }
  };
  const entries = attempt(() => (fs.existsSync(file) ? fs.readFileSync(file, "utf8").split(/\r?\n/).filter(Boolean) : []));
  if (entries !== undefined) server.history = entries.slice(0, server.historySize);
  // The file may be shared with a REPL that keeps more entries, which must not lose them.
  const older = entries?.slice(server.historySize) ?? [];
  // People type secrets at a prompt, so only they may read the file.
  server.on("history", (history) => attempt(() => fs.writeFileSync(file, [...history, ...older].join("\n"), { mode: 0o600 })));
}

module.exports = { keepHistory };
