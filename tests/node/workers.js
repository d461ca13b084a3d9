// Workers: starting, messages, streams, errors and each way of ending.
const assert = require("assert");
const { execFileSync } = require("child_process");
const { once } = require("events");
const fs = require("fs");
const net = require("net");
const threads = require("worker_threads");
const { BroadcastChannel, MessageChannel, SHARE_ENV, Worker } = threads;

const start = (body, options) => {
  return new Worker(`const { parentPort, workerData, ...threads } = require("worker_threads"); (${body})(parentPort, workerData, threads)`, { eval: true, ...options });
};
const firstMessage = async (body, options) => (await once(start(body, options), "message"))[0];
const outcome = (worker) => new Promise((resolve) => {
  const events = [];
  worker.on("message", (value) => events.push(value)).on("error", (error) => events.push(error));
  worker.on("exit", (status) => resolve([...events, status]));
});

const tests = {
  async "a worker knows who it is"() {
    threads.setEnvironmentData("key", new Map([[1, 2]]));
    const worker = start((port, data, { isMainThread, threadId, threadName, getEnvironmentData }) => {
      port.postMessage([data, isMainThread, threadId, threadName, process.argv.slice(2), process.execArgv, getEnvironmentData("key")]);
    }, { workerData: { big: 1n }, name: "helper", argv: [1, "b"], execArgv: ["--no-warnings"] });
    const { threadId } = worker;
    assert.deepStrictEqual(await outcome(worker), [[{ big: 1n }, false, threadId, "helper", ["1", "b"], ["--no-warnings"], new Map([[1, 2]])], 0]);
    assert.strictEqual(worker.threadId, -1);
    assert.throws(() => start(() => {}, { execArgv: ["--nonsense"] }), { code: "ERR_WORKER_INVALID_EXEC_ARGV" });
    assert.throws(() => new Worker("bare.js"), { code: "ERR_WORKER_PATH" });
  },

  async "buffers and ports move, and shared memory is shared"() {
    const [{ port1, port2 }, bytes, shared] = [new MessageChannel(), new Uint8Array(1 << 20).fill(7), new Int32Array(new SharedArrayBuffer(4, { maxByteLength: 64 }))];
    port1.postMessage("queued before the move");
    start((_, { port, bytes, shared }) => port.once("message", (text) => {
      shared.buffer.grow(8);
      shared[1] = bytes[12345];
      port.postMessage([text, bytes], [bytes.buffer]);
    }), { workerData: { port: port2, bytes, shared }, transferList: [port2, bytes.buffer] });
    assert.strictEqual(bytes.length, 0);
    const [[text, back]] = await once(port1, "message");
    assert.deepStrictEqual([text, back.length, [...shared]], ["queued before the move", 1 << 20, [0, 7]]);
    await once(port1, "close");
  },

  async "waits end across threads"() {
    const flags = new Int32Array(new SharedArrayBuffer(8));
    const woken = Atomics.waitAsync(flags, 1, 0).value;
    const worker = start((port, flags) => {
      Atomics.wait(flags, 0, 0);
      Atomics.notify(flags, 1);
      port.once("message", () => {});
    }, { workerData: flags });
    Atomics.store(flags, 0, 1);
    Atomics.notify(flags, 0);
    assert.strictEqual(await woken, "ok");
    worker.postMessage("end");
  },

  async "a hot loop sees what another thread writes"() {
    const flags = new Int32Array(new SharedArrayBuffer(8));
    const worker = start((_, flags) => {
      for (let turns = 0; flags[0] === 0; turns++) if (turns === 2e6) Atomics.store(flags, 1, 1);
      const spin = (view) => { while (view[0] === 1); };
      spin(flags);
    }, { workerData: flags });
    const pause = () => new Promise((resolve) => setTimeout(resolve, 20));
    while (Atomics.load(flags, 1) === 0) await pause();
    flags[0] = 1;
    await pause();
    flags[0] = 2;
    assert.deepStrictEqual(await outcome(worker), [0]);
  },

  async "terminate stops a loop, a wait and an idle worker"() {
    const bodies = [
      (port) => { port.postMessage(0); for (;;) try { for (;;); } finally { continue; } }, // eslint-disable-line no-unsafe-finally, no-unreachable
      (port) => { port.postMessage(0); Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0); },
      (port) => { port.postMessage(0); setInterval(() => {}, 1e6); },
      (port) => { port.postMessage(0); /(a*)*b/.test("a".repeat(100)); for (;;); },
    ];
    for (const body of bodies) {
      const worker = start(body);
      await once(worker, "message");
      assert.strictEqual(await worker.terminate(), 1);
    }
  },

  async "a worker's exit, error or full heap ends only that worker"() {
    assert.deepStrictEqual(await outcome(start((port) => {
      process.on("exit", (status) => port.postMessage(status));
      try {
        process.exit(7);
      } finally {
        port.postMessage("too late");
      }
    })), [7, 7]);
    const [error, status] = await outcome(start(() => {
      class Special extends RangeError { get name() { return "Special"; } }
      throw Object.assign(new Special("broken", { cause: new TypeError("why") }), { code: "E_MINE", method() {} });
    }));
    assert(error instanceof RangeError && error.cause instanceof TypeError);
    assert.deepStrictEqual([error.name, error.message, error.code, status], ["Special", "broken", "E_MINE", 1]);
    assert.match(error.stack, /\[worker eval]/);
    const [full] = await outcome(start(() => { for (const all = []; ; ) all.push([all.length, {}]); }, { resourceLimits: { maxOldGenerationSizeMb: 4 } }));
    assert.strictEqual(full.code, "ERR_WORKER_OUT_OF_MEMORY");
    const [deep] = await outcome(start(() => (function recurse() { recurse(); })(), { resourceLimits: { stackSizeMb: 0.5 } }));
    assert(deep instanceof RangeError);
  },

  async "its descriptors and its own workers go with it"() {
    const worker = start((port) => {
      const fd = require("fs").openSync(process.execPath);
      const inner = `require("net").createServer().listen(0, "127.0.0.1", function () { require("worker_threads").parentPort.postMessage(this.address().port) })`;
      new (require("worker_threads").Worker)(inner, { eval: true }).on("message", (number) => port.postMessage([fd, number]));
    });
    const [[fd, number]] = await once(worker, "message");
    fs.fstatSync(fd);
    await worker.terminate();
    assert.throws(() => fs.fstatSync(fd), { code: "EBADF" });
    assert.strictEqual((await once(net.connect(number, "127.0.0.1"), "error"))[0].code, "ECONNREFUSED");
  },

  async "the standard streams go through the parent, and lose nothing at exit"() {
    const worker = start(async () => {
      for await (const chunk of process.stdin) if (!process.stdout.write(chunk)) await require("events").once(process.stdout, "drain");
      console.error("last %s", "words");
      process.exit();
    }, { stdin: true, stdout: true, stderr: true });
    for (let count = 0; count < 8; count++) worker.stdin.write("é".repeat(20_000));
    worker.stdin.end();
    const texts = await Promise.all([worker.stdout, worker.stderr].map(require("stream/consumers").text));
    assert.deepStrictEqual(texts, ["é".repeat(160_000), "last words\n"]);
  },

  async "the environment is a copy, given, or shared"() {
    process.env.GREETING = "hello";
    const body = (port) => port.postMessage([process.env.GREETING, (process.env.REPLY = "hi")]);
    assert.deepStrictEqual([await firstMessage(body), process.env.REPLY], [["hello", "hi"], undefined]);
    assert.deepStrictEqual(await firstMessage(body, { env: { GREETING: 1 } }), ["1", "hi"]);
    assert.deepStrictEqual([await firstMessage(body, { env: SHARE_ENV }), process.env.REPLY], [["hello", "hi"], "hi"]);
  },

  async "broadcasts, messages to a thread, and locks reach every thread"() {
    const channel = new BroadcastChannel("news");
    let release;
    const held = navigator.locks.request("door", () => new Promise((resolve) => (release = resolve)));
    start(async (_port, _data, { postMessageToThread }) => {
      const channel = new BroadcastChannel("news");
      channel.postMessage(await navigator.locks.request("door", { ifAvailable: true }, (lock) => lock));
      channel.close();
      await navigator.locks.request("door", ({ mode }) => postMessageToThread(0, mode));
    });
    assert.strictEqual((await once(channel, "message"))[0].data, null);
    channel.close();
    release();
    await held;
    assert.strictEqual((await once(process, "workerMessage"))[0], "exclusive");
    await assert.rejects(threads.postMessageToThread(1e6, 0), { code: "ERR_WORKER_MESSAGING_FAILED" });
  },

  async "a busy worker answers questions, and histograms are shared"() {
    const histogram = require("perf_hooks").createHistogram();
    const worker = start((port, histogram) => setTimeout(() => {
      for (const value of [10, 20, 60]) histogram.record(value);
      port.postMessage(0);
      for (;;);
    }, 5), { workerData: histogram });
    await once(worker, "message");
    assert.deepStrictEqual([histogram.count, histogram.min, histogram.max, histogram.mean, histogram.percentile(50)], [3, 10, 60, 30, 20]);
    assert((await worker.getHeapStatistics()).used_heap_size > 0);
    assert.deepStrictEqual(Object.keys(await worker.cpuUsage()), ["user", "system"]);
    assert(JSON.parse(await (await worker.startCpuProfile()).stop()).nodes.length > 0);
    const { idle, active, utilization } = worker.performance.eventLoopUtilization();
    assert.strictEqual(utilization, active / (active + idle));
    await worker.terminate();
  },

  async "a question that is asked at once reaches a worker that never yields"() {
    const worker = start(() => {
      for (;;);
    });
    assert.strictEqual(typeof (await worker.cpuUsage()).user, "number");
    await worker.terminate();
  },

  async "a question does not change the order of the messages around it"() {
    const isFree = new Int32Array(new SharedArrayBuffer(4));
    const worker = start((port, isFree) => {
      const seen = [];
      port.on("message", () => {}).postMessage("listening");
      process.on("workerMessage", (number) => {
        if (seen.push(number) === 3) return port.postMessage(seen);
        if (number === 1) port.postMessage("busy");
        while (Atomics.load(isFree, 0) === 0);
        return undefined;
      });
    }, { workerData: isFree });
    const send = (number) => threads.postMessageToThread(worker.threadId, number);
    await once(worker, "message");
    const sent = [send(1)];
    await once(worker, "message");
    sent.push(send(2));
    await worker.cpuUsage();
    sent.push(send(3));
    Atomics.store(isFree, 0, 1);
    const [[seen]] = await Promise.all([once(worker, "message"), ...sent]);
    assert.deepStrictEqual(seen, [1, 2, 3]);
    await worker.terminate();
  },

  async "execArgv refuses the options of the process and of the engine"() {
    for (const option of ["--title=other", "--max-old-space-size=77", "--disable-wasm-trap-handler", "--perf-basic-prof"]) {
      assert.throws(() => start(() => {}, { execArgv: [option] }), { code: "ERR_WORKER_INVALID_EXEC_ARGV", message: RegExp(`flags: ${option.split("=")[0]}$`) });
    }
    const inForce = `new (require("worker_threads").Worker)("console.log(typeof WebAssembly)", { eval: true, execArgv: ["--jitless"] })`;
    assert.strictEqual(execFileSync(process.execPath, ["--jitless", "-e", inForce], { encoding: "utf8" }), "undefined\n");
  },

  async "a message that does not fit ends the worker"() {
    const [resourceLimits, size] = [{ maxOldGenerationSizeMb: 16 }, 32e6];
    const receivers = [(port) => port.on("message", () => {}), (port, _, { receiveMessageOnPort }) => setInterval(() => receiveMessageOnPort(port), 1)];
    const workers = receivers.flatMap((body) => [new ArrayBuffer(size), "x".repeat(size)].map((message) => {
      const worker = start(body, { resourceLimits });
      worker.postMessage(message);
      return worker;
    }));
    workers.push(start(() => {}, { resourceLimits, workerData: new ArrayBuffer(size) }));
    for (const [error, status] of await Promise.all(workers.map(outcome))) assert.deepStrictEqual([error.code, status], ["ERR_WORKER_OUT_OF_MEMORY", 1]);
  },

  "output can be unpiped from the parent's"() {
    const program = `const { stdout } = new worker_threads.Worker("console.log('quiet')", { eval: true });
      stdout.unpipe(process.stdout).on("data", (chunk) => process.stdout.write(String(chunk).toUpperCase())).resume();`;
    assert.strictEqual(execFileSync(process.execPath, ["-e", program], { encoding: "utf8" }), "QUIET\n");
  },

  async "errors that share a cause still share it"() {
    const [error] = await outcome(start(() => {
      let last = new Error("first");
      for (let count = 0; count < 60; count++) last = Object.assign(new Error("next", { cause: last }), { original: last });
      throw last;
    }));
    assert(error.cause instanceof Error && error.cause === error.original);
  },

  "execArgv cannot size the stack"() {
    assert.throws(() => start(() => {}, { execArgv: ["--stack-size=200"] }), { code: "ERR_WORKER_INVALID_EXEC_ARGV", message: /stackSizeMb/ });
  },

  async "addresses and block lists can be sent"() {
    const [list, address] = [new net.BlockList(), new net.SocketAddress({ address: "::1", family: "ipv6", port: 8 })];
    list.addSubnet("10.0.0.0", 8);
    list.addAddress(address);
    const describe = (port, { list, address }) => port.postMessage([list.rules, list.check(address), address.port]);
    assert.deepStrictEqual(await firstMessage(describe, { workerData: { list, address } }), [list.rules, true, 8]);
  },

  async "a block list and its clones have the same rules"() {
    const list = new net.BlockList();
    list.addAddress("10.0.0.1");
    const clone = structuredClone(list);
    list.addSubnet("fe80::", 10, "ipv6");
    clone.removeAddress("10.0.0.1");
    assert.deepStrictEqual([clone.check("fe80::1", "ipv6"), list.check("10.0.0.1"), list.rules, clone.size], [true, false, ["Subnet: IPv6 fe80::/10"], 1]);
    const worker = start((port, shared) => port.once("message", (address) => {
      const isBlocked = shared.check(address);
      shared.clear();
      port.postMessage(isBlocked);
    }), { workerData: clone });
    list.addRange("10.0.0.5", "10.0.0.9");
    worker.postMessage("10.0.0.9");
    assert.deepStrictEqual([await once(worker, "message"), list.size], [[true], 0]);
  },

  async "a file handle can be transferred"() {
    const handle = await fs.promises.open(__filename);
    const text = firstMessage(async (port, handle) => port.postMessage(await handle.readFile("utf8")), { workerData: handle, transferList: [handle] });
    assert.deepStrictEqual([handle.fd, await text], [-1, fs.readFileSync(__filename, "utf8")]);
  },

  async "a long chain of ports in messages is dropped without recursion"() {
    let carried = new MessageChannel().port1;
    for (let count = 0; count < 3000; count++) {
      const { port1, port2 } = new MessageChannel();
      port1.postMessage(0, [carried]);
      carried = port2;
    }
    carried.close();
    await once(carried, "close");
  },
};

process.exitCode = 1;
(async () => {
  for (const test of Object.values(tests)) await test();
  process.exitCode = 0;
})();
