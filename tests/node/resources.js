// What keeps a process alive, and what it must give back.

const assert = require("node:assert/strict");
const { spawn } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const net = require("node:net");
const { listen, runCases } = require("./support/cases.js");
const { failed, run, succeeded, write } = require("./support/command.js");

const countOf = (name) => process.getActiveResourcesInfo().filter((other) => other === name).length;

runCases({
  async "timers are listed while they are referenced"() {
    const [timeout, immediate] = [setTimeout(assert.fail, 1e6), setImmediate(assert.fail)];
    assert.deepEqual(["Timeout", "Immediate"].map(countOf), [1, 1]);
    timeout.unref();
    clearImmediate(immediate);
    assert.deepEqual(["Timeout", "Immediate"].map(countOf), [0, 0]);
    clearTimeout(timeout);
  },

  async "requests, servers, sockets and children are listed"() {
    const statted = new Promise((resolve) => fs.stat(".", resolve));
    assert.equal(countOf("FSReqCallback"), 1);
    await statted;
    const server = net.createServer((socket) => socket.resume());
    const client = net.connect(await listen(server)).resume();
    await Promise.all([once(client, "connect"), once(server, "connection")]);
    await new Promise(setImmediate);
    const child = spawn("true", { stdio: "ignore" });
    assert.deepEqual(["FSReqCallback", "TCPServerWrap", "TCPSocketWrap", "ProcessWrap"].map(countOf), [0, 1, 2, 1]);
    await Promise.all([once(child, "close"), once(client.end(), "close")]);
  },

  async "monitors can list the handles and the requests"() {
    const requests = () => process._getActiveRequests().map((request) => request.constructor.name);
    const done = [new Promise((resolve) => fs.stat(".", resolve)), new Promise((resolve) => require("node:dns").lookup("localhost", resolve))];
    assert.deepEqual(requests(), ["FSReqCallback", "GetAddrInfoReqWrap"]);
    await Promise.all(done);
    await new Promise(setImmediate);
    assert.deepEqual(requests(), []);
    const server = net.createServer((socket) => socket.resume());
    const client = net.connect(await listen(server)).resume();
    const [[accepted]] = await Promise.all([once(server, "connection"), once(client, "connect")]);
    const datagrams = require("node:dgram").createSocket("udp4");
    await once(datagrams.bind(0, "127.0.0.1"), "listening");
    const [watcher, port, child] = [fs.watch("."), new MessageChannel().port1.on("message", assert.fail), spawn("true", { stdio: "ignore" })];
    const all = [server, client, accepted, datagrams, watcher, port, child];
    const listed = () => all.map((object) => process._getActiveHandles().includes(object));
    assert.deepEqual(listed(), all.map(() => true));
    for (const object of all) object.unref();
    assert.deepEqual(listed(), all.map(() => false));
    for (const object of all) object.ref();
    for (const object of [datagrams, watcher, port]) object.close();
    await Promise.all([once(child, "close"), once(client.end(), "close")]);
  },

  "a FileHandle that is collected is closed, with an error"() {
    write({
      "lost.js": `
        const fs = require("fs");
        const fds = [];
        // A stale word on the stack may keep one or two, and no telling which.
        process.on("exit", () => console.error(fds.filter((fd) => fs.existsSync("/dev/fd/" + fd)).length > 3 ? "open" : "closed"));
        if (process.argv[2] === "survive") process.on("uncaughtException", () => {});
        (async () => {
          for (let count = 0; count < 20; count++) await fs.promises.open(__filename).then((file) => (process.argv[2] === "close" ? file.close() : fds.push(file.fd)));
          for (let count = 0; count < 5; count++) await new Promise((resolve) => setTimeout(resolve, 1, gc()));
        })();`,
    });
    failed(run(["--expose-gc", "lost.js"]), 1, /FileHandle object was closed during garbage collection[^]*ERR_INVALID_STATE/);
    assert.equal(run(["--expose-gc", "lost.js", "survive"]).stderr, "closed\n");
    succeeded(run(["--expose-gc", "lost.js", "close"]));
  },

  "UV_THREADPOOL_SIZE bounds the threads"() {
    if (process.platform !== "linux") return;
    const code = `
      const threads = () => require("fs").readdirSync("/proc/self/task").length;
      const before = threads();
      for (let count = 0; count < 12; count++) require("crypto").pbkdf2("a", "b", 1e9, 8, "sha1", () => {});
      console.log(threads() - before);
      process.kill(process.pid, "SIGKILL");`;
    const threadsWith = (size) => Number(run(["-e", code], { env: { ...process.env, UV_THREADPOOL_SIZE: size } }).stdout);
    assert.deepEqual(["1", "7", undefined].map(threadsWith), [1, 7, 4]);
  },

  "the standard output counts its bytes"() {
    assert.equal(run(["-e", 'process.stdout.write("é"); console.log(1); console.error(process.stdout.bytesWritten)']).stderr, "4\n");
  },

  "closing a server from beforeExit brings that event again"() {
    const code = `process.once("beforeExit", () => require("net").createServer().listen(0, "127.0.0.1", function () {
      this.close();
    }).on("close", () => process.once("beforeExit", () => console.log("again"))))`;
    assert.equal(succeeded(run(["-e", code])), "again\n");
  },
});
