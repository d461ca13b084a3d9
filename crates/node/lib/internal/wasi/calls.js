// The functions that a WASI program imports. Those on files are in `files.js`.

const { Buffer } = require("buffer");
const { codedError } = require("internal/errors");
const { ERRORS, Memory, fail } = require("internal/wasi/abi");
const { Descriptors } = require("internal/wasi/descriptors");

const SIGNALS = "HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM CHLD CONT STOP TSTP TTIN TTOU URG XCPU XFSZ VTALRM PROF WINCH POLL PWR SYS".split(" ");
const [SUBSCRIPTION_SIZE, EVENT_SIZE] = [48, 32];
const CLOCK_EVENT = 0;
const IS_ABSOLUTE = 1;

const cpuTime = ({ user, system }) => BigInt(user + system) * 1000n;
/** By their numbers: each gives nanoseconds, and has a resolution. */
const CLOCKS = [
  [() => BigInt(Date.now()) * 1_000_000n, 1_000_000],
  [() => process.hrtime.bigint(), 1],
  [() => cpuTime(process.cpuUsage()), 1000],
  [() => cpuTime(process.threadCpuUsage()), 1000],
];
const clock = (number) => CLOCKS[number] ?? fail("EINVAL");

/** The two calls by which a program reads a list of strings. */
function listing(name, texts) {
  const items = texts.map((text) => Buffer.from(`${text}\0`));
  return {
    [`${name}_sizes_get`](memory, count, size) {
      memory.setWord(count, items.length);
      memory.setWord(size, items.reduce((sum, item) => sum + item.length, 0));
    },
    [`${name}_get`](memory, pointers, start) {
      items.forEach((item, index) => {
        memory.setWord(pointers + 4 * index, start);
        start += item.copy(memory.bytes(start, item.length));
      });
    },
  };
}

/** A descriptor counts as ready, since reading and writing it wait. So only a poll of nothing but clocks sleeps. */
function poll(descriptors, memory, subscriptions, events, count, result) {
  if (count === 0) fail("EINVAL");
  memory.bytes(subscriptions, SUBSCRIPTION_SIZE * count);
  const all = Array.from({ length: count }, (_, index) => {
    const bytes = memory.bytes(subscriptions + SUBSCRIPTION_SIZE * index, SUBSCRIPTION_SIZE);
    const [tag, type, subject] = [bytes.readBigUInt64LE(0), bytes[8], bytes.readUInt32LE(16)];
    if (type !== CLOCK_EVENT) return { tag, type, delay: 0, error: attempt(() => descriptors.get(subject, "poll_fd_readwrite")) };
    const nanoseconds = bytes.readBigUInt64LE(24) - (bytes[40] & IS_ABSOLUTE ? clock(subject)[0]() : 0n);
    return { tag, type, delay: Math.max(Number(nanoseconds) / 1e6, 0), error: 0 };
  });
  const soonest = all.reduce((least, { delay }) => Math.min(least, delay), Infinity);
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, soonest);
  const due = all.filter(({ delay }) => delay === soonest);
  due.forEach(({ tag, type, error }, index) => memory.setLongs(events + EVENT_SIZE * index, tag, error | (type << 16), 0, 0));
  memory.setWord(result, due.length);
}

/** Gives zero, or the number of the system's error. */
function attempt(work) {
  try {
    work();
    return 0;
  } catch (error) {
    if (!ERRORS.includes(error?.code) && error?.syscall === undefined) throw error;
    return ERRORS.indexOf(ERRORS.includes(error.code) ? error.code : "EIO");
  }
}

/** @param {{ memory?: WebAssembly.Memory }} guest */
module.exports = function makeImports(guest, { args, env, preopens, stdio, exit }) {
  const descriptors = new Descriptors(stdio, preopens);
  // A program is given no sockets.
  const onSocket = (_, number) => fail(descriptors.get(number) && "ENOTSOCK");
  const calls = {
    ...listing("args", args),
    ...listing("environ", env),
    ...require("internal/wasi/files")(descriptors),
    ...Object.fromEntries(["accept", "recv", "send", "shutdown"].map((name) => [`sock_${name}`, onSocket])),
    clock_res_get: (memory, number, result) => memory.setLongs(result, clock(number)[1]),
    clock_time_get: (memory, number, _, result) => memory.setLongs(result, clock(number)[0]()),
    poll_oneoff: (...given) => poll(descriptors, ...given),
    proc_exit: (_, code) => exit(code | 0),
    proc_raise: (_, number) => process.kill(process.pid, `SIG${SIGNALS[number - 1] ?? fail("EINVAL")}`),
    random_get: (memory, start, length) => require("crypto").randomFillSync(memory.bytes(start, length)),
    sched_yield() {},
  };
  const toImport = (call) => (...given) => {
    if (guest.memory === undefined) throw codedError(Error, "ERR_WASI_NOT_STARTED", "wasi.start() has not been called");
    // Addresses and lengths arrive with a sign.
    return attempt(() => call(new Memory(guest.memory.buffer), ...given.map((value) => (typeof value === "bigint" ? value : value >>> 0))));
  };
  return Object.fromEntries(Object.entries(calls).map(([name, call]) => [name, toImport(call)]));
};
