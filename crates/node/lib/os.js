// <https://nodejs.org/api/os.html>. Figures about processors and memory come from Linux's /proc.

const native = binding("os");
const { describe, table } = require("internal/errno");
const { codedError, isFailure, unsupported, validate } = require("internal/errors");
const { encodeName } = require("internal/fs/arguments");
const { signalNumbers } = require("internal/process/signals");
const { oncePerProcess } = require("internal/snapshot/state");

/** Gives a binding's result. This module's errors keep the system's code in `info`. */
function check(result, syscall) {
  if (!isFailure(result)) return result;
  const [code, message] = describe(result);
  const details = { info: { errno: result, code, message, syscall }, errno: result, syscall };
  const error = codedError(Error, "ERR_SYSTEM_ERROR", `A system error occurred: ${syscall} returned ${code} (${message})`, details);
  throw Object.defineProperty(error, "name", { value: "SystemError", writable: true, configurable: true });
}

const uname = () => check(native.uname(), "uname");
/** Of these names, only the host's can change while the system runs. */
const firstUname = oncePerProcess(uname);
const unamePart = (index) => () => firstUname()[index];
const ENDIANNESS = new Uint8Array(Uint16Array.of(1).buffer)[0] === 1 ? "LE" : "BE";

function readProc(name, feature) {
  if (process.platform !== "linux") throw unsupported(`os.${feature} on this system`);
  return require("internal/fs/operations").readFile(false, `/proc/${name}`, "latin1").next().value;
}

const memory = (field, feature) => Number(new RegExp(`^${field}:\\s*(\\d+)`, "m").exec(readProc("meminfo", feature))?.[1] ?? 0) * 1024;

function cpus() {
  const descriptions = readProc("cpuinfo", "cpus").split("\n\n");
  return [...readProc("stat", "cpus").matchAll(/^cpu\d+ (.*)/gm)].map(([, ticks], index) => {
    const [user, nice, sys, idle, , irq] = ticks.split(" ").map((count) => count * 10);
    const field = (name) => new RegExp(`^${name}\\s*: (.*)`, "m").exec(descriptions[index])?.[1];
    return { model: field("model name") ?? "unknown", speed: Math.trunc(field("cpu MHz") ?? 0), times: { user, nice, sys, idle, irq } };
  });
}

function networkInterfaces() {
  const rows = check(native.interfaces(), "uv_interface_addresses");
  const found = {};
  for (const [name, address, netmask, internal, scopeid] of rows.filter((row) => row[2] !== undefined)) {
    const isV4 = scopeid === undefined;
    const mac = rows.find((row) => row[0] === name && row[2] === undefined)?.[1] || "00:00:00:00:00:00";
    const bits = netmask.split(/[.:]/).map((part) => parseInt(part || "0", isV4 ? 10 : 16).toString(2)).join("").replaceAll("0", "").length;
    (found[name] ??= []).push({ address, netmask, family: isV4 ? "IPv4" : "IPv6", mac, internal, cidr: `${address}/${bits}`, ...(!isV4 && { scopeid }) });
  }
  return found;
}

function userInfo(options) {
  const [uid, gid, ...names] = check(native.user(), "uv_os_get_passwd");
  const [username, homedir, shell] = names.map((name) => encodeName(name, options?.encoding));
  return { __proto__: null, uid, gid, username, homedir, shell };
}

const withoutPrototype = (entries) => ({ __proto__: null, ...Object.fromEntries(entries) });
const errno = withoutPrototype([...table()].map(([number, [name]]) => [name, -number]));
const PRIORITIES = { LOW: 19, BELOW_NORMAL: 10, NORMAL: 0, ABOVE_NORMAL: -7, HIGH: -14, HIGHEST: -20 };
const toPid = (pid) => validate.integer(pid, "pid", 0, 2 ** 31 - 1);

const facts = {
  type: unamePart(0),
  hostname: () => uname()[1],
  release: unamePart(2),
  version: unamePart(3),
  machine: unamePart(4),
  arch: () => process.arch,
  platform: () => process.platform,
  endianness: () => ENDIANNESS,
  availableParallelism: () => native.parallelism(),
  homedir: () => process.env.HOME ?? userInfo().homedir,
  tmpdir: () => (process.env.TMPDIR || process.env.TMP || process.env.TEMP || "/tmp").replace(/(?<=.)\/$/, ""),
  totalmem: () => memory("MemTotal", "totalmem"),
  freemem: () => memory("MemAvailable", "freemem"),
  uptime: () => parseFloat(readProc("uptime", "uptime")),
};
// Programs write `${os.tmpdir}`.
for (const fact of Object.values(facts)) fact[Symbol.toPrimitive] = () => fact();

module.exports = {
  ...facts,
  EOL: "\n",
  devNull: "/dev/null",
  cpus,
  networkInterfaces,
  userInfo,
  loadavg: () => readProc("loadavg", "loadavg").split(" ", 3).map(Number),
  getPriority: (pid = 0) => check(native.priority(toPid(pid)), "uv_os_getpriority")[0],
  setPriority(...args) {
    const [pid, priority] = args[1] === undefined ? [0, args[0]] : args;
    check(native.setPriority(toPid(pid), validate.integer(priority, "priority", -20, 19)), "uv_os_setpriority");
  },
  constants: {
    __proto__: null,
    errno: Object.assign(errno, { EWOULDBLOCK: errno.EAGAIN, EOPNOTSUPP: errno.ENOTSUP }),
    signals: Object.freeze({ __proto__: null, ...signalNumbers() }),
    dlopen: withoutPrototype(binding("addons").flags()),
    priority: withoutPrototype(Object.entries(PRIORITIES).map(([name, value]) => [`PRIORITY_${name}`, value])),
  },
};
for (const name of ["EOL", "devNull"]) Object.defineProperty(module.exports, name, { writable: false });
