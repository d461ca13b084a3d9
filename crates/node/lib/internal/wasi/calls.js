// The functions that a WASI program imports. Those on files are in `files.js`.

const { Buffer } = require("buffer");
const { codedError } = require("internal/errors");
const { Memory, attempt, fail } = require("internal/wasi/abi");
const { clock } = require("internal/wasi/clocks");
const { Descriptors } = require("internal/wasi/descriptors");

const SIGNALS = "HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM CHLD CONT STOP TSTP TTIN TTOU URG XCPU XFSZ VTALRM PROF WINCH POLL PWR SYS".split(" ");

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
    poll_oneoff: (...given) => require("internal/wasi/poll").poll(descriptors, ...given),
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
