// The inspector's server, and what its sessions need of the Node layer.

const native = binding("inspector");
const { toFileUrl } = require("internal/modules/resolve");
const options = require("internal/options");
const { print } = require("internal/process/stdio");
const { beforeSaving } = require("internal/snapshot/state");

const FLAGS = ["inspect", "inspect-wait", "inspect-brk"];

/** The console tells the inspector of its calls only once there may be a session. */
const state = { isInUse: false, pausesAtStart: false };
beforeSaving(() => void Object.assign(state, { isInUse: false, pausesAtStart: false }));

/** From `[host:]port` or a host alone, in any of the options that take one. The last wins. */
function defaultAddress() {
  const address = { host: "127.0.0.1", port: 9229 };
  for (const given of ["inspect-port", ...FLAGS].flatMap(options.allOf).filter(Boolean)) {
    const [, host, port] = /^(.*?)(?:(?:^|:)(\d+))?$/.exec(given);
    Object.assign(address, host && { host: host.replace(/^\[(.*)\]$/, "$1") }, port && { port: Number(port) });
  }
  return address;
}

let consoleRequire;

const HOST = {
  commandLine(lastResult) {
    const { makeRequire, moduleAt } = require("internal/modules/commonjs");
    consoleRequire ??= makeRequire(moduleAt(require("path").resolve("<inspector console>"), "<inspector console>"));
    return { require: consoleRequire, $_: lastResult, keys: Object.keys, values: Object.values };
  },
  async evaluateAwaiting(source) {
    const input = require("internal/repl/evaluate").compile(require("internal/repl/scope").scopeOf(globalThis), source, "");
    if (input === undefined) throw new SyntaxError("Unexpected end of input");
    return (await input.run())[0];
  },
};

/** For when there may be a session from now on. */
function prepareForSessions() {
  native.setHost(HOST);
  state.isInUse = true;
}

/** As in Node, a failure is told of and the program goes on. */
function listen(port = process.debugPort, host = defaultAddress().host) {
  const script = process.argv[1];
  const [title, url] = script === undefined ? [`glowplug[${process.pid}]`, "file://"] : [script, toFileUrl(require("path").resolve(script))];
  const failure = port > 65535 ? "the port must be below 65536" : native.listen(host, port, title, url, `node.js/${process.version}`);
  if (failure !== undefined) return void print(2, `Starting inspector on ${host}:${port} failed: ${failure}\n`);
  if (port === 0) process.debugPort = Number(/:(\d+)\//.exec(native.url())[1]);
  prepareForSessions();
  return true;
}

function startInspector() {
  if (!listen()) return;
  state.pausesAtStart = options.has("inspect-brk");
  if (options.hasAny("inspect-wait", "inspect-brk")) native.waitForDebugger();
}

/** A client of the main thread may attach to a worker at any time. As in Node, one with no `url` does not pause at its start. */
function startWorker(id, name, url) {
  prepareForSessions();
  state.pausesAtStart = native.startWorker(id, `[worker ${id}] ${name}`.trimEnd(), url) && url !== "";
}

module.exports = { defaultAddress, listen, prepareForSessions, startInspector, startWorker, state };
