const assert = require("node:assert/strict");
const { once } = require("node:events");
const fs = require("node:fs");
const fsp = require("node:fs/promises");
const { pipeline } = require("node:stream/promises");
const { pathToFileURL } = require("node:url");
const { promisify } = require("node:util");

function contents() {
  fs.writeFileSync("é a.txt", "héllo");
  fs.appendFileSync(Buffer.from("é a.txt"), Uint8Array.of(33));
  assert.equal(fs.readFileSync(pathToFileURL("é a.txt"), "utf8"), "héllo!");
  assert.throws(() => fs.readFileSync("none"), { code: "ENOENT", path: "none", message: "ENOENT: no such file or directory, open 'none'" });
  assert.throws(() => fs.readFileSync("."), { code: "EISDIR", syscall: "read" });
  assert.throws(() => fs.writeFileSync("é a.txt", 5), { code: "ERR_INVALID_ARG_TYPE" });
  assert.throws(() => fs.writeFileSync("é a.txt", "", { flag: "wx" }), { code: "EEXIST" });
  assert.throws(() => fs.statSync("a\0b"), { code: "ERR_INVALID_ARG_VALUE" });
  fs.copyFileSync("é a.txt", "é a.txt");
  assert.equal(fs.statSync("é a.txt").size, 7, "neither bad data nor a copy onto itself empties the file");

  const fd = fs.openSync("data", "w+", 0o600);
  assert.equal(fs.writevSync(fd, [Buffer.from("abc"), Buffer.from("def")]), 6);
  fs.writeSync(fd, "X", 1);
  const parts = [Buffer.alloc(2), Buffer.alloc(9)];
  assert.equal(fs.readvSync(fd, parts, 0), 6);
  assert.equal(Buffer.concat(parts, 6).toString(), "aXcdef");
  assert.equal(fs.readSync(fd, parts[0], { position: 5n }), 1);
  assert.throws(() => fs.readSync(fd, parts[0], 0, 3, 0), { code: "ERR_OUT_OF_RANGE" });
  fs.ftruncateSync(fd, 2);
  fs.futimesSync(fd, 1, new Date(1234567890123));
  const stats = fs.fstatSync(fd);
  assert.deepEqual([stats.size, stats.mode & 0o777, stats.mtime.getTime(), stats.isFile()], [2, 0o600, 1234567890123, true]);
  assert.equal(fs.statSync("data", { bigint: true }).atimeNs, 1_000_000_000n);
  fs.closeSync(fd);
  assert.throws(() => fs.closeSync(fd), { code: "EBADF" });
}

function folders() {
  assert.match(fs.mkdirSync("tree/a/b/", { recursive: true }), /tree$/);
  assert.equal(fs.mkdirSync("tree/a", { recursive: true }), undefined);
  assert.throws(() => fs.mkdirSync("data", { recursive: true }), { code: "EEXIST" });
  for (const name of ["x.js", ".hidden.js", "a/y.js", "a/b/z.ts"]) fs.writeFileSync(`tree/${name}`, name);
  fs.symlinkSync("x.js", "tree/link");
  assert.equal(fs.realpathSync("tree/link"), fs.realpathSync.native("tree/x.js"));
  assert.deepEqual(fs.readdirSync("tree/a", { recursive: true }).sort(), ["b", "b/z.ts", "y.js"]);
  assert.deepEqual(fs.readdirSync("tree", { withFileTypes: true }).map((entry) => entry.isSymbolicLink()), [false, false, true, false]);
  assert.deepEqual(fs.globSync("**/*.{js,ts}", { cwd: "tree" }).sort(), ["a/b/z.ts", "a/y.js", "x.js"]);
  assert.deepEqual(fs.globSync("tree/**/[x-z].@(js|ts)", { exclude: ["tree/a/b"] }).sort(), ["tree/a/y.js", "tree/x.js"]);
  fs.cpSync("tree", "deep/copy", { recursive: true, verbatimSymlinks: true, filter: (from) => !from.endsWith("b") });
  assert.deepEqual([fs.readdirSync("deep/copy/a"), fs.readlinkSync("deep/copy/link")], [["y.js"], "x.js"]);
  assert.throws(() => fs.cpSync("tree", "tree/a/inner", { recursive: true }), { code: "ERR_FS_CP_EINVAL" });
  assert.throws(() => fs.rmSync("deep"), { code: "ERR_FS_EISDIR" });
  fs.symlinkSync("../tree", "deep/out");
  fs.rmSync("deep", { recursive: true });
  assert.deepEqual([fs.existsSync("deep"), fs.existsSync("tree/x.js"), fs.statSync("deep", { throwIfNoEntry: false })], [false, true, undefined]);
  assert.match(fs.mkdtempSync("t-"), /^t-\w{6}$/);
  assert.ok(fs.statfsSync(".").bsize > 0);
}

async function asynchronous() {
  assert.throws(() => fs.stat(1, () => {}), { code: "ERR_INVALID_ARG_TYPE" });
  await assert.rejects(promisify(fs.rename)("none", "other"), { code: "ENOENT", dest: "other" });
  await fsp.writeFile("pieces", ["a", Buffer.from("b")]);
  const handle = await fsp.open("pieces", "r+");
  await handle.write("c", 2);
  assert.equal((await promisify(fs.read)(handle.fd, Buffer.alloc(8), 0, 8, 0)).bytesRead, 3);
  assert.equal(await fsp.readFile(handle, "latin1"), "abc");
  await handle.close();
  await assert.rejects(handle.stat(), { code: "EBADF" });
  await assert.rejects(fsp.readFile("pieces", { signal: AbortSignal.abort() }), { name: "AbortError" });
  await fsp.cp("tree", "filtered", { recursive: true, filter: async (from) => !from.endsWith(".js") });
  assert.deepEqual((await Array.fromAsync(await fsp.opendir("filtered"), (entry) => entry.name)).sort(), ["a", "link"]);
}

async function streams() {
  const large = Buffer.alloc(300_000, "0123456789");
  fs.writeFileSync("large", large);
  await pipeline(fs.createReadStream("large", { start: 5, end: 200_004 }), fs.createWriteStream("part"));
  assert.ok(fs.readFileSync("part").equals(large.subarray(5, 200_005)));

  function OldStream() {
    fs.ReadStream.apply(this, arguments);
  }
  OldStream.prototype = Object.create(fs.ReadStream.prototype);
  OldStream.prototype.open = function () {
    fs.open(this.path, this.flags, this.mode, (error, fd) => {
      if (error) return this.destroy().emit("error", error);
      this.emit("open", (this.fd = fd));
    });
  };
  assert.deepEqual(await new OldStream("pieces", "utf8").toArray(), ["abc"]);
  for (const Type of [fs.ReadStream, OldStream]) assert.equal((await once(new Type("none"), "error"))[0].code, "ENOENT");
}

async function watching() {
  const watcher = fs.watch("tree", { recursive: true });
  fs.writeFileSync("tree/a/new", "");
  assert.deepEqual(await once(watcher, "change"), ["rename", "a/new"]);
  watcher.close();
  const poller = fs.watchFile("later", { interval: 5 }, () => {});
  assert.equal((await once(poller, "change"))[0].ino, 0);
  fs.writeFileSync("later", "abc");
  assert.ok((await once(poller, "change"))[0].isFile());
  fs.unwatchFile("later");
}

contents();
folders();
asynchronous().then(streams).then(watching).then(() => console.log("ok"));
