const assert = require("node:assert/strict");
const { exec, execFile, execFileSync, execSync, fork, spawn, spawnSync } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const { text } = require("node:stream/consumers");
const { promisify } = require("node:util");

function synchronous() {
  const hangUp = 'child_process.spawnSync("sh", ["-c", "kill -HUP $$"]).signal';
  assert.equal(String(execFileSync("nohup", [process.execPath, "-p", hangUp])), "SIGHUP\n");
  const large = Buffer.alloc(900_000, "abc");
  assert.ok(spawnSync("cat", { input: large }).stdout.equals(large));
  const result = spawnSync("sh", ["-c", 'echo "$1$A"; echo e >&2; echo x >&3; exit 3', "sh", "$(a b)"], {
    encoding: "utf8", env: { A: "é", PATH: process.env.PATH }, stdio: ["ignore", "pipe", "pipe", "pipe"],
  });
  assert.deepEqual([result.status, result.signal, result.output], [3, null, [null, "$(a b)é\n", "e\n", "x\n"]]);
  assert.equal(spawnSync("no-such-program", { stdio: Array(12).fill("ignore").concat("pipe") }).error.code, "ENOENT");
  assert.equal(spawnSync("yes", { maxBuffer: 10 }).error.code, "ENOBUFS");
  const slow = spawnSync("sleep", ["600"], { timeout: 20, killSignal: "SIGKILL" });
  assert.deepEqual([slow.error.code, slow.status, slow.signal], ["ETIMEDOUT", null, "SIGKILL"]);
  assert.equal(execSync("pwd", { cwd: "/", encoding: "utf8" }), "/\n");
  assert.throws(() => execFileSync("sh", ["-c", "echo no >&2; exit 2"], { stdio: "pipe" }), { status: 2, message: /^Command failed: sh -c .*\nno\n$/ });
  assert.throws(() => spawnSync("a\0b"), { code: "ERR_INVALID_ARG_VALUE" });
}

async function asynchronous() {
  const child = spawn("tr", ["a-z", "A-Z"]);
  child.stdin.end("hello");
  assert.deepEqual(await Promise.all([text(child.stdout), once(child, "close")]), ["HELLO", [0, null]]);
  assert.throws(() => process.kill(child.pid, 0), { code: "ESRCH" }, "no zombie is left");
  assert.equal(child.kill(), false);

  const source = spawn("echo", ["piped"]);
  assert.equal(await text(spawn("cat", { stdio: [source.stdout, "pipe", "ignore"] }).stdout), "piped\n");
  const [error] = await once(spawn("no-such-program", ["x"]), "error");
  assert.deepEqual([error.message, error.spawnargs], ["spawn no-such-program ENOENT", ["x"]]);
  assert.deepEqual(await once(spawn("sleep", ["600"], { timeout: 10, detached: true }), "exit"), [null, "SIGTERM"]);

  assert.deepEqual({ ...(await promisify(exec)("echo a; echo b >&2")) }, { stdout: "a\n", stderr: "b\n" });
  assert.deepEqual([promisify(exec).name, promisify(execFile).name], ["exec", "execFile"]);
  await assert.rejects(promisify(exec)("exit 4"), { code: 4, killed: false, cmd: "exit 4" });
  await assert.rejects(promisify(execFile)("yes", { maxBuffer: 4 }), { code: "ERR_CHILD_PROCESS_STDIO_MAXBUFFER", stdout: "y\ny\n" });
  await assert.rejects(promisify(execFile)("sleep", ["600"], { signal: AbortSignal.timeout(5) }), { name: "AbortError" });
}

async function messages() {
  for (const [serialization, message] of [["json", { long: "é\n".repeat(200_000) }], ["advanced", new Map([[1n, Buffer.alloc(200_000)]])]]) {
    const child = fork(__filename, ["echo"], { serialization });
    child.send(message);
    assert.deepEqual((await once(child, "message"))[0], message);
    child.disconnect();
    assert.deepEqual([await once(child, "exit"), child.connected], [[7, null], false]);
  }
  assert.deepEqual(await once(fork(__filename, ["idle"]), "close"), [0, null], "a channel with no listener keeps nothing alive");
}

// Were opening or reading to block the loop, the write would never start.
async function namedPipe() {
  execFileSync("mkfifo", ["fifo"]);
  const large = "x".repeat(300_000);
  assert.equal((await Promise.all([fs.promises.readFile("fifo", "utf8"), fs.promises.writeFile("fifo", large)]))[0], large);
}

if (process.argv[2] === "echo") {
  process.on("message", (message) => process.send(message)).on("disconnect", () => (process.exitCode = 7));
} else if (process.argv[2] !== "idle") {
  synchronous();
  asynchronous().then(messages).then(namedPipe).then(() => console.log("ok"));
}
