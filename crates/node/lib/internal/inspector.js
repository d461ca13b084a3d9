// The inspector's server.

const native = binding("inspector");
const { toFileUrl } = require("internal/modules/resolve");
const options = require("internal/options");
const { print } = require("internal/process/stdio");
const { beforeSaving } = require("internal/snapshot/state");

const FLAGS = ["inspect", "inspect-wait", "inspect-brk"];

/** The console tells the inspector of its calls only once there may be a session. */
const state = { isInUse: false };
beforeSaving(() => void (state.isInUse = false));

/** From `[host:]port` or a host alone, in any of the options that take one. The last wins. */
function defaultAddress() {
  const address = { host: "127.0.0.1", port: 9229 };
  for (const given of ["inspect-port", ...FLAGS].flatMap(options.allOf).filter(Boolean)) {
    const [, host, port] = /^(.*?)(?:(?:^|:)(\d+))?$/.exec(given);
    Object.assign(address, host && { host: host.replace(/^\[(.*)\]$/, "$1") }, port && { port: Number(port) });
  }
  return address;
}

/** As in Node, a failure is told of and the program goes on. */
function listen(port = process.debugPort, host = defaultAddress().host) {
  const script = process.argv[1];
  const [title, url] = script === undefined ? [`glowplug[${process.pid}]`, "file://"] : [script, toFileUrl(require("path").resolve(script))];
  const failure = port > 65535 ? "the port must be below 65536" : native.listen(host, port, title, url, `node.js/${process.version}`);
  if (failure !== undefined) print(2, `Starting inspector on ${host}:${port} failed: ${failure}\n`);
  state.isInUse ||= failure === undefined;
  return failure === undefined;
}

function startInspector() {
  if (listen() && (options.has("inspect-wait") || options.has("inspect-brk"))) native.waitForDebugger();
}

module.exports = { defaultAddress, listen, startInspector, state };
