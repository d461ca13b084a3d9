// The clocks that a WASI program can read and wait for.

const { fail } = require("internal/wasi/abi");

const cpuTime = ({ user, system }) => BigInt(user + system) * 1000n;
/** By their numbers: each gives nanoseconds, and has a resolution. */
const CLOCKS = [
  [() => BigInt(Date.now()) * 1_000_000n, 1_000_000],
  [() => process.hrtime.bigint(), 1],
  [() => cpuTime(process.cpuUsage()), 1000],
  [() => cpuTime(process.threadCpuUsage()), 1000],
];
const clock = (number) => CLOCKS[number] ?? fail("EINVAL");

module.exports = { clock };
