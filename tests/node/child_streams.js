// What passes between a parent and its children: output, input, sockets and servers.

const assert = require("node:assert/strict");
const { execSync, fork, spawn, spawnSync } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const net = require("node:net");
const { listen, runCases, text } = require("./support/cases");

function forkWith(program, options) {
  fs.writeFileSync("child.js", program);
  return fork("child.js", { execArgv: [], ...options });
}

runCases({
  async "a child whose output is paused still closes"() {
    const child = spawn("echo", ["a"]);
    child.stdout.pause();
    assert.deepEqual(await once(child, "close"), [0, null]);
  },

  async "output that was lent to another child comes back"() {
    const source = spawn("cat");
    const borrower = spawn("head", ["-n1"], { stdio: [source.stdout, "pipe", "ignore"] });
    source.stdin.write("one\n");
    assert.deepEqual(await Promise.all([text(borrower.stdout), once(borrower, "exit")]), ["one\n", [0, null]]);
    source.stdin.end("two\n");
    assert.equal(await text(source.stdout), "two\n");
  },

  async "output that another child is to read is left to it"() {
    const source = spawn("echo", ["kept"]);
    const borrower = spawn("sh", ["-c", "read go <&3; cat"], { stdio: [source.stdout, "pipe", "ignore", "pipe"] });
    await once(source, "exit");
    borrower.stdio[3].end("go\n");
    assert.equal(await text(borrower.stdout), "kept\n");
  },

  async "spawnSync tells of input that was not taken, and takes a limit of zero for none"() {
    assert.equal(spawnSync("true", { input: Buffer.alloc(8e6) }).error.code, "EPIPE");
    const { error, stdout } = spawnSync("echo", ["text"], { maxBuffer: 0, encoding: "utf8" });
    assert.deepEqual([error, stdout], [undefined, "text\n"]);
  },

  async "options are checked, and never inherited"() {
    for (const options of [{ detached: 1 }, { shell: 1 }, { argv0: 1 }, { killSignal: {} }]) assert.throws(() => spawn("true", options), { code: "ERR_INVALID_ARG_TYPE" });
    assert.throws(() => spawn("true", { cwd: __filename }), { code: "ENOTDIR" });
    // Only the functions that collect output have a limit on it.
    await once(spawn("true", { maxBuffer: [] }), "close");
    Object.prototype.cwd = "/";
    const folder = `${execSync("pwd")}`.trim();
    delete Object.prototype.cwd;
    assert.equal(folder, process.cwd());
  },

  async "a connection can be handed to a fork, and still counts for its server"() {
    for (const serialization of ["json", "advanced"]) {
      const child = forkWith('process.on("message", (word, socket) => socket.once("data", (bytes) => socket.end(word + bytes)))', { serialization });
      const server = net.createServer({ pauseOnConnect: true }, (socket) => child.send("got ", socket, () => server.emit("sent")));
      const client = net.connect(await listen(server));
      await once(server, "sent");
      assert.equal(await new Promise((resolve) => server.getConnections((error, count) => resolve(count))), 1);
      const closed = once(server.close(), "close");
      client.write("it");
      assert.equal(await text(client), "got it");
      await closed;
      child.disconnect();
    }
  },

  async "a server can be handed to a fork"() {
    const child = forkWith(`process.once("message", (word, server) => {
      server.on("connection", (socket) => (socket.end(word), server.close()));
      process.send("ready");
    })`);
    const server = net.createServer();
    const address = await listen(server);
    child.send("from the child", server);
    await once(child, "message");
    server.close();
    assert.equal(await text(net.connect(address)), "from the child");
    assert.throws(() => child.send("a", {}), { code: "ERR_INVALID_HANDLE_TYPE" });
  },
});
