// Long work leaves the event loop free, keeps its order, and is finished before an exit.

const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const crypto = require("node:crypto");
const { lookup } = require("node:dns/promises");
const fs = require("node:fs");
const { buffer } = require("node:stream/consumers");
const { promisify } = require("node:util");
const zlib = require("node:zlib");
const { runCases } = require("./support/cases");
const { run, succeeded } = require("./support/command");

const MIB = 1 << 20;
const large = crypto.randomBytes(9 * MIB + 5);
const [close, fstat, fsync, ftruncate, read, write] = ["close", "fstat", "fsync", "ftruncate", "read", "write"].map((name) => promisify(fs[name]));
const pbkdf2 = promisify(crypto.pbkdf2);
const threadCount = () => fs.readdirSync("/proc/self/task").filter((id) => fs.readFileSync(`/proc/self/task/${id}/comm`, "utf8") === "pool\n").length;
const isLinux = process.platform === "linux";

/** Work that is done on the main thread calls back before the first immediate, so more turns than that show a free loop. */
async function turnsDuring(work) {
  let [turns, immediate] = [0];
  (function count() {
    immediate = setImmediate(() => (turns++, count()));
  })();
  await work();
  clearImmediate(immediate);
  return turns;
}

runCases({
  async "small calls start no thread"() {
    await fs.promises.writeFile("small", "text");
    await fs.promises.copyFile("small", "small-copy");
    assert.equal(`${await promisify(zlib.gunzip)(await promisify(zlib.gzip)(await fs.promises.readFile("small-copy")))}`, "text");
    if (isLinux) assert.equal(threadCount(), 0);
  },

  async "the pool is bounded"() {
    const keys = await Promise.all(Array.from({ length: 40 }, (_, index) => pbkdf2(`${index}`, "salt", 2000, 8, "sha1")));
    assert.deepEqual(keys[39], crypto.pbkdf2Sync("39", "salt", 2000, 8, "sha1"));
    if (isLinux) assert.ok(threadCount() >= 1 && threadCount() <= 4);
  },

  async "the loop turns during compression, and during decompression of a small input"() {
    const bomb = zlib.gzipSync(Buffer.alloc(40 * MIB));
    assert.ok((await turnsDuring(() => promisify(zlib.gzip)(large))) > 3);
    assert.ok((await turnsDuring(async () => assert.equal((await promisify(zlib.gunzip)(bomb)).length, 40 * MIB))) > 3);
  },

  "each large call on a file is made on another thread"() {
    if (!isLinux) return;
    fs.writeFileSync("source", large);
    const calls = [
      "readFile('source', done)", "promises.readFile('source').then(() => done())", "read(fd, bytes, done)", "write(fd, bytes, done)",
      "writeFile('target', bytes, done)", "copyFile('source', 'target', done)", "cp('source', 'target', done)", "fsync(fd, done)",
      "fdatasync(fd, done)", "createWriteStream('target').end(bytes, done)",
    ];
    for (const call of calls) {
      const program = `const [fd, bytes] = [fs.openSync("source", "r+"), Buffer.alloc(${MIB})];
        const done = (error) => console.log(error?.code ?? (${threadCount})());
        fs.${call}`;
      assert.equal(succeeded(run(["-e", program])).trim(), "1", call);
    }
  },

  async "large files arrive whole"() {
    await fs.promises.writeFile("whole", large, { flush: true });
    await fs.promises.copyFile("whole", "copy");
    const contents = await fs.promises.readFile("copy");
    assert.ok(contents.equals(large));
    assert.equal(contents.buffer.transfer().byteLength, large.length);
    assert.ok((await buffer(fs.createReadStream("copy", { highWaterMark: 2 * MIB }))).equals(large));
    await using handle = await fs.promises.open("copy");
    const space = Buffer.alloc(large.length + 10);
    assert.equal((await handle.read(space, 3, large.length, 7n)).bytesRead, large.length - 7);
    assert.ok(space.equals(Buffer.concat([Buffer.alloc(3), large.subarray(7)], space.length)));
  },

  async "calls on one descriptor keep their order"() {
    const [fd, order] = [fs.openSync("ordered", "w"), []];
    const calls = [write(fd, large), write(fd, "middle"), write(fd, large), ftruncate(fd, large.length + 8), fsync(fd), fstat(fd), close(fd)];
    const results = await Promise.all(calls.map((call, index) => call.finally(() => order.push(index))));
    assert.deepEqual(order, [...calls.keys()]);
    assert.equal(results[5].size, large.length + 8);
    assert.ok(fs.readFileSync("ordered").equals(Buffer.concat([large, Buffer.from("middle"), large.subarray(0, 2)])));
  },

  async "a write reaches its own file when the descriptor's number is used again"() {
    const fd = fs.openSync("first", "w");
    const writes = [write(fd, large), write(fd, large)];
    fs.closeSync(fd);
    assert.equal(fs.openSync("second", "w"), fd);
    await Promise.all([...writes, write(fd, "small"), close(fd)]);
    assert.deepEqual([fs.statSync("first").size, fs.readFileSync("second", "utf8")], [2 * large.length, "small"]);
  },

  async "a write takes part of a view, even if its buffer is then transferred or is shared"() {
    const [fd, view] = [fs.openSync("pinned", "w"), new Uint8Array(large).subarray(3)];
    const shared = new Uint8Array(new SharedArrayBuffer(MIB)).fill(7);
    const writes = [write(fd, view, 2, 2 * MIB, MIB), write(fd, shared), close(fd)];
    view.buffer.transfer(0);
    await Promise.all(writes);
    assert.ok(fs.readFileSync("pinned").equals(Buffer.concat([shared, large.subarray(5, 5 + 2 * MIB)])));
  },

  async "failures are those of the system calls"() {
    const fd = fs.openSync("whole", "r");
    await assert.rejects(write(fd, large), { code: "EBADF", syscall: "write" });
    await close(fd);
    await assert.rejects(read(fd, Buffer.alloc(MIB)), { code: "EBADF", syscall: "read" });
    await assert.rejects(fsync(fd), { code: "EBADF", syscall: "fsync" });
    await assert.rejects(fs.promises.copyFile("whole", "copy", fs.constants.COPYFILE_EXCL), { code: "EEXIST", path: "whole", dest: "copy" });
    assert.throws(() => fs.fsync("1", () => {}), { code: "ERR_INVALID_ARG_TYPE" });
  },

  async "pipes that wait do not starve other work"() {
    const names = Array.from({ length: 12 }, (_, index) => `fifo${index}`);
    execFileSync("mkfifo", names);
    const reads = names.map((name) => fs.promises.readFile(name, "utf8"));
    await Promise.all([pbkdf2("a", "b", 1, 8, "sha1"), fs.promises.readFile("whole"), lookup("localhost")]);
    await Promise.all(names.map((name) => fs.promises.writeFile(name, name)));
    assert.deepEqual(await Promise.all(reads), names);
  },

  "an exit finishes the writes, and does not wait for a read"() {
    for (const ending of ["process.exit()", "throw 1"]) {
      const { stdout } = run(["-e", `const [fd, ignore] = [fs.openSync("at-exit", "w"), () => {}];
        fs.read(fs.openSync("fifo0", "r+"), ignore);
        for (let count = 0; count < 8; count++) fs.write(fd, Buffer.alloc(${4 * MIB}), ignore);
        for (let count = 0; count < 8; count++) fs.write(1, String(count), ignore);
        fs.copyFile("whole", "copied-at-exit", ignore);
        ${ending}`]);
      assert.deepEqual([stdout, fs.statSync("at-exit").size, fs.statSync("copied-at-exit").size], ["01234567", 32 * MIB, large.length]);
      fs.rmSync("copied-at-exit");
    }
  },

  "large calls work with no descriptor to spare"() {
    const program = `const [fd, zlib] = [fs.openSync("whole", "r"), require("zlib")];
      try { for (;;) fs.openSync("whole", "r"); } catch {}
      fs.readFile(fd, (error, bytes) => zlib.gzip(bytes, (error, packed) => fs.writeSync(1, String(zlib.gunzipSync(packed).length))));`;
    assert.equal(succeeded(run(["-c", 'ulimit -n 64 && exec "$0" -e "$1"', process.execPath, program], {}, "sh")), `${large.length}`);
  },
});
