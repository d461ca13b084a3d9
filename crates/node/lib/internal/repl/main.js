// The command's interactive prompt.

const repl = require("repl");
const { inspect } = require("util");
const { onSignal } = require("internal/process/signals");
const { STANDALONE } = require("internal/repl/server");

const DEFAULT_HISTORY_SIZE = 1000;

function start() {
  const { env } = process;
  if (env.NODE_REPL_EXTERNAL_MODULE) return void globalThis.require(require("path").resolve(env.NODE_REPL_EXTERNAL_MODULE));
  process.stdout.write(`Welcome to Glowplug ${process.versions.glowplug}.\nType ".help" for more information.\n`);
  const server = (repl.repl = new repl.REPLServer({
    [STANDALONE]: true,
    useGlobal: true,
    breakEvalOnSigint: true,
    terminal: Boolean(process.stdin.isTTY && process.stdout.isTTY) && !parseInt(env.NODE_NO_READLINE, 10),
    replMode: env.NODE_REPL_MODE?.trim().toLowerCase() === "strict" ? repl.REPL_MODE_STRICT : repl.REPL_MODE_SLOPPY,
  }));
  Object.defineProperty(inspect, "replDefaults", {
    get: () => repl.writer.options,
    set(options) {
      Object.assign(repl.writer.options, options);
    },
    enumerable: true,
    configurable: true,
  });
  if (server.terminal) {
    const size = parseInt(env.NODE_REPL_HISTORY_SIZE, 10);
    server.setupHistory({ filePath: env.NODE_REPL_HISTORY, size: size > 0 ? size : DEFAULT_HISTORY_SIZE });
    // A signal that just misses the running code must not end the session.
    onSignal("SIGINT", () => process.listenerCount("SIGINT") === 0 && server.emit("SIGINT"));
    server.on("exit", () => process.exit());
  }
  // When piped input simply ends, the timers that it has set still run.
  server.commands.exit.action = () => process.exit();
  return undefined;
}

module.exports = { start };
