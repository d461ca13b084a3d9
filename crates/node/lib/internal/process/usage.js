// What the process has used of the machine, and what is left to it.

const native = binding("process");
const { check, codedError, validate } = require("internal/errors");

/** In the order of the system's `rusage`. */
const RESOURCES = [
  "userCPUTime", "systemCPUTime", "maxRSS", "sharedMemorySize", "unsharedDataSize", "unsharedStackSize", "minorPageFault", "majorPageFault",
  "swappedOut", "fsRead", "fsWrite", "ipcSent", "ipcReceived", "signalsCount", "voluntaryContextSwitches", "involuntaryContextSwitches",
];

function earlierTime(earlier, key) {
  const time = validate.number(validate.object(earlier, "prevValue")[key], `prevValue.${key}`);
  if (time >= 0 && time <= Number.MAX_SAFE_INTEGER) return time;
  throw codedError(RangeError, "ERR_INVALID_ARG_VALUE", `The property 'prevValue.${key}' is invalid. Received ${time}`);
}

function timesSince(usage, earlier) {
  const [user, system] = check(usage, "getrusage");
  return earlier ? { user: user - earlierTime(earlier, "user"), system: system - earlierTime(earlier, "system") } : { user, system };
}

module.exports = {
  cpuUsage: (earlier) => timesSince(native.usage(), earlier),
  threadCpuUsage: (earlier) => timesSince(native.threadUsage(), earlier),
  resourceUsage: () => Object.fromEntries(check(native.usage(), "getrusage").map((figure, index) => [RESOURCES[index], figure])),
  constrainedMemory: () => native.memoryConstraint() ?? 0,
  availableMemory: () => Math.min(native.leftOfMemoryConstraint() ?? Infinity, require("os").freemem()),
};
