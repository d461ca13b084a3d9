// The less common options and functions of `fs`.

const assert = require("node:assert/strict");
const { once } = require("node:events");
const fs = require("node:fs");
const fsp = require("node:fs/promises");
const { finished } = require("node:stream/promises");

async function reading() {
  fs.writeFileSync("text", "hello");
  const space = Buffer.alloc(9);
  const read = fs.readFileSync("text", { buffer: space });
  assert.deepEqual([`${read}`, read.buffer === space.buffer], ["hello", true]);
  assert.equal(await fsp.readFile("text", { buffer: (size) => new Uint8Array(size), encoding: "utf8" }), "hello");
  assert.throws(() => fs.readFileSync("text", { buffer: Buffer.alloc(4) }), { code: "ERR_INVALID_ARG_VALUE" });
  assert.equal((await fsp.readFile("text")).buffer.byteLength, 5, "it shares no pool");
  await assert.rejects(fsp.stat("text", { signal: AbortSignal.abort() }), { name: "AbortError" });
  assert.equal(await fs.openAsBlobSync("text").text(), "hello");

  const { fd, path } = fs.mkstempSync("temporary-");
  assert.equal(fs.statSync(path).mode & 0o777, 0o600);
  assert.throws(() => fs.readSync(fd, space, 0, 1, 2n ** 63n), { code: "ERR_OUT_OF_RANGE" });
  assert.equal(fs.readSync(fd, space, 0, 1, 2n ** 60n), 0);
  fs.closeSync(fd);
  assert.throws(() => fs.writeFileSync(path, "", { flush: "yes" }), { code: "ERR_INVALID_ARG_TYPE" });
  assert.throws(() => fs.symlinkSync(path, "link", "folder"), { code: "ERR_INVALID_ARG_VALUE" });

  const dir = await fsp.opendir(".");
  const entry = dir.read();
  assert.throws(() => dir.closeSync(), { code: "ERR_DIR_CONCURRENT_OPERATION" });
  assert.ok((await entry).isFile());
  dir.closeSync();
}

async function streams() {
  let isFirst = true;
  function write(...args) {
    if (isFirst) process.nextTick(args.at(-1), Object.assign(new Error("busy"), { code: "EAGAIN" }), 0, args[1]);
    else fs.write(...args);
    isFirst = false;
  }
  await finished(fs.createWriteStream("retried", { fs: { open: fs.open, close: fs.close, write } }).end("abc"));
  assert.equal(fs.readFileSync("retried", "utf8"), "abc");
  assert.throws(() => fs.createReadStream("text", { fs: { open: fs.open, close: fs.close } }), /options\.fs\.read/);

  const { handle, path } = await fsp.mkstemp("handle-");
  await finished(handle.createWriteStream({ flush: true }).end("ghi"));
  assert.deepEqual([handle.fd, fs.readFileSync(path, "utf8")], [-1, "ghi"]);
}

async function watching() {
  fs.mkdirSync("watched");
  const watcher = fs.watch("watched", { ignore: ["*.log", /\.tmp$/, (name) => name === "secret"] });
  for (const name of ["a.log", "b.tmp", "secret", "kept"]) fs.writeFileSync(`watched/${name}`, "");
  assert.equal((await once(watcher, "change"))[1], "kept");
  watcher.close();
  assert.throws(() => fs.watch("watched", { recursive: 1 }), { code: "ERR_INVALID_ARG_TYPE" });
  fs.watch("missing", { throwIfNoEntry: false }).close();

  const events = fsp.watch("watched", { maxQueue: 1, overflow: "error" });
  const first = events.next();
  fs.writeFileSync("watched/first", "");
  await first;
  // The reader is away until another watcher has seen the last change.
  const witness = fs.watch("watched", { ignore: (name) => name !== "last" });
  for (const name of ["x", "y", "z", "last"]) fs.writeFileSync(`watched/${name}`, "");
  await once(witness, "change");
  witness.close();
  await assert.rejects(Array.fromAsync(events), { code: "ERR_FS_WATCH_QUEUE_OVERFLOW" });
}

reading().then(streams).then(watching).then(() => console.log("ok"));
