// `node:wasi`, called as a program would call it. It reaches only the folder that it is given.
const assert = require("node:assert");
const fs = require("node:fs");
const { WASI } = require("node:wasi");

const [EBADF, EINVAL, ELOOP, ENOENT, EOVERFLOW, ENOTCAPABLE] = [8, 28, 32, 44, 61, 76];
const [GIVEN, FOLLOW, CREATE, DIRECTORY] = [3, 1, 1, 2];
const [READ, SEEK, WRITE, ALL] = [2n, 4n, 64n, 2n ** 30n - 1n];
const [RESULT, VECTOR, TEXT] = [8, 96, 1024];

fs.mkdirSync("outside/inner", { recursive: true });
fs.mkdirSync("given/inner", { recursive: true });
fs.writeFileSync("outside/secret", "secret");
fs.writeFileSync("given/note", "hello");
fs.symlinkSync("../outside", "given/up");
fs.symlinkSync(fs.realpathSync("outside"), "given/absolute");
fs.symlinkSync("inner/../note", "given/near");
fs.symlinkSync("round", "given/round");

const memory = new WebAssembly.Memory({ initial: 1 });
const bytes = Buffer.from(memory.buffer);
const wasi = new WASI({ version: "preview1", args: ["tool", "é"], env: { A: "1" }, preopens: { "/work": "given" } });
const call = wasi.getImportObject().wasi_snapshot_preview1;
assert.throws(() => call.sched_yield(), { code: "ERR_WASI_NOT_STARTED" });
assert.strictEqual(wasi.start({ exports: { memory, _start: () => call.proc_exit(3) } }), 3);
assert.throws(() => wasi.start({ exports: { memory } }), { code: "ERR_WASI_ALREADY_STARTED" });

const put = (text, start = TEXT) => [start, bytes.write(text, start)];
const result = () => bytes.readUInt32LE(RESULT);
const open = (path, { from = GIVEN, lookup = FOLLOW, how = 0, rights = READ | SEEK } = {}) => call.path_open(from, lookup, ...put(path), how, rights, ALL, 0, RESULT);
function move(action, fd, [start, length]) {
  [start, length].forEach((word, index) => bytes.writeUInt32LE(word, VECTOR + 4 * index));
  assert.strictEqual(action(fd, VECTOR, 1, RESULT), 0);
  return bytes.toString("utf8", start, start + result());
}

assert.deepStrictEqual([call.args_sizes_get(RESULT, RESULT + 4), result(), bytes.readUInt32LE(RESULT + 4)], [0, 2, 8]);
assert.deepStrictEqual([call.environ_get(RESULT, TEXT), bytes.toString("utf8", TEXT, TEXT + 4)], [0, "A=1\0"]);
assert.deepStrictEqual([call.fd_prestat_dir_name(GIVEN, TEXT, 5), bytes.toString("utf8", TEXT, TEXT + 5), call.fd_prestat_get(4, RESULT)], [0, "/work", EBADF]);
assert.strictEqual(call.random_get(65530, 7), EOVERFLOW);

assert.strictEqual(open("near"), 0);
const note = result();
assert.deepStrictEqual([move(call.fd_read, note, [TEXT, 2]), move(call.fd_read, note, [TEXT, 9])], ["he", "llo"]);
assert.deepStrictEqual([call.fd_seek(note, -4n, 2, RESULT), move(call.fd_read, note, [TEXT, 1])], [0, "e"]);
assert.deepStrictEqual([call.fd_write(note, VECTOR, 1, RESULT), call.fd_close(note), call.fd_close(note)], [ENOTCAPABLE, 0, EBADF]);
assert.strictEqual(open("inner/new", { how: CREATE, rights: WRITE }), 0);
move(call.fd_write, result(), put("made"));
assert.strictEqual(fs.readFileSync("given/inner/new", "utf8"), "made");

for (const path of ["..", "../outside/secret", "inner/../../outside/secret", "up/secret", "absolute/secret", fs.realpathSync("outside/secret")]) {
  assert.deepStrictEqual([open(path), call.path_unlink_file(GIVEN, ...put(path))], [ENOTCAPABLE, ENOTCAPABLE], path);
}
assert.deepStrictEqual([open("up/"), open("round"), open("up", { lookup: 0 }), open("missing/note")], [ENOTCAPABLE, ELOOP, ELOOP, ENOENT]);

// A folder that is open stays inside, though a link takes its place.
assert.strictEqual(open("inner", { how: DIRECTORY, rights: ALL & ~WRITE }), 0);
const inner = result();
assert.strictEqual(call.path_rename(GIVEN, ...put("inner"), GIVEN, ...put("moved", 2 * TEXT)), 0);
assert.strictEqual(call.path_symlink(...put("../outside"), GIVEN, ...put("inner", 2 * TEXT)), 0);
assert.strictEqual(open("secret", { from: inner }), ENOTCAPABLE);
assert.strictEqual(fs.readFileSync("outside/secret", "utf8"), "secret");

// Nor does it stand for another folder that takes its name.
fs.unlinkSync("given/inner");
fs.mkdirSync("given/inner");
fs.writeFileSync("given/inner/new", "other");
assert.deepStrictEqual([call.path_unlink_file(inner, ...put("new")), fs.readFileSync("given/inner/new", "utf8")], [ENOENT, "other"]);

fs.mkdirSync("given/empty");
fs.symlinkSync("empty", "given/link");
for (const path of ["link/", "empty/.", "."]) assert.notStrictEqual(call.path_remove_directory(GIVEN, ...put(path)), 0, path);
assert.deepStrictEqual([fs.existsSync("given/empty"), call.path_remove_directory(GIVEN, ...put("empty/"))], [true, 0]);

// A program that deletes as it lists meets every entry.
fs.mkdirSync("given/full");
for (let index = 0; index < 9; index++) fs.writeFileSync(`given/full/${index}`, "");
assert.strictEqual(open("full", { how: DIRECTORY, rights: ALL & ~WRITE }), 0);
for (let [full, cookie] = [result(), 0n]; call.fd_readdir(full, TEXT, 26, cookie, RESULT) === 0 && result() > 0; ) {
  cookie = bytes.readBigUInt64LE(TEXT);
  call.path_unlink_file(full, TEXT + 24, bytes.readUInt32LE(TEXT + 16));
}
assert.deepStrictEqual(fs.readdirSync("given/full"), []);

// A standard stream that is a file can seek, and shares its position with the host.
const stdin = fs.openSync("given/note");
fs.readSync(stdin, Buffer.alloc(1));
const redirected = new WASI({ version: "preview1", stdin, stdout: fs.openSync("/dev/null", "w") });
redirected.initialize({ exports: { memory } });
const { fd_read, fd_seek, fd_tell } = redirected.wasiImport;
assert.deepStrictEqual([fd_tell(0, RESULT), result(), fd_seek(0, -3n, 2, RESULT), move(fd_read, 0, [TEXT, 2])], [0, 1, 0, "ll"]);
assert.deepStrictEqual([fd_seek(0, -9n, 1, RESULT), fd_seek(0, 0n, 3, RESULT), fd_seek(1, 1n, 0, RESULT)], [EINVAL, EINVAL, ENOTCAPABLE]);
assert.strictEqual(fs.readFileSync(stdin, "utf8"), "o");

// Names that are not UTF-8 keep their bytes. Other systems refuse such names.
if (process.platform === "linux") {
  const putBytes = (text, start = TEXT) => [start, bytes.write(text, start, "latin1")];
  assert.strictEqual(call.path_create_directory(GIVEN, ...putBytes("\xff")), 0);
  for (const name of ["\xff/\xe8", "\xff/\xe9"]) assert.strictEqual(call.path_open(GIVEN, FOLLOW, ...putBytes(name), CREATE, WRITE, ALL, 0, RESULT), 0);
  assert.deepStrictEqual(fs.readdirSync(Buffer.from("given/\xff", "latin1"), "latin1").sort(), ["\xe8", "\xe9"]);
  assert.deepStrictEqual([call.path_symlink(...putBytes("\xff/\xe9"), GIVEN, ...put("é", 2 * TEXT)), open("é"), fs.existsSync("given/é")], [0, 0, true]);
}

const [NONBLOCK, EAGAIN] = [4, 6];
require("node:child_process").execFileSync("mkfifo", ["given/pipe"]);
for (const [path, outcome] of [["note", 0], ["pipe", EAGAIN]]) {
  assert.strictEqual(open(path, { rights: ALL }), 0);
  const fd = result();
  assert.deepStrictEqual([call.fd_fdstat_set_flags(fd, NONBLOCK), call.fd_read(fd, VECTOR, 1, RESULT), call.fd_fdstat_set_flags(fd, 0)], [0, outcome, 0]);
}

// A poll reports only what is ready, with how much there is to read and whether the peer has gone.
const [CLOCK, READING, WRITING] = [0, 1, 2];
const [MONOTONIC, MILLISECOND, MINUTE] = [1, 10n ** 6n, 6n * 10n ** 10n];
function poll(...subscriptions) {
  subscriptions.forEach(([type, subject, time = 0n], index) => {
    new BigUint64Array(memory.buffer, TEXT + 48 * index, 6).set([BigInt(index), BigInt(type), BigInt(subject), time, 0n, 0n]);
  });
  assert.strictEqual(call.poll_oneoff(TEXT, 2 * TEXT, subscriptions.length, RESULT), 0);
  const events = Array.from({ length: result() }, (_, index) => bytes.subarray(2 * TEXT + 32 * index));
  return events.map((event) => ({ index: event[0], error: event[8], size: event.readUInt32LE(16), hasHungUp: event[24] === 1 }));
}
const event = (index, rest) => ({ index, error: 0, size: 0, hasHungUp: false, ...rest });

require("node:child_process").execFileSync("mkfifo", ["given/polled"]);
const writer = fs.openSync("given/polled", "r+");
const POLL = 1n << 27n;
const [reader, both, file] = [["polled", READ | POLL], ["pipe", ALL], ["note", READ | POLL]].map(([path, rights]) => (open(path, { rights }), result()));
assert.deepStrictEqual(poll([READING, reader], [CLOCK, MONOTONIC, MILLISECOND]), [event(1)]);
assert.deepStrictEqual(poll([READING, both], [WRITING, both], [CLOCK, MONOTONIC, MINUTE]), [event(1)]);
assert.deepStrictEqual(poll([READING, reader], [READING, file], [READING, 99]), [event(1, { size: 5 }), event(2, { error: EBADF })]);
assert.deepStrictEqual(poll([CLOCK, MONOTONIC, MINUTE], [CLOCK, MONOTONIC, MILLISECOND]), [event(1)]);
require("node:child_process").spawn("sh", ["-c", "sleep 0.2; printf abc"], { stdio: ["ignore", writer, "ignore"] });
assert.deepStrictEqual(poll([READING, reader]), [event(0, { size: 3 })]);
assert.strictEqual(move(call.fd_read, reader, [TEXT, 9]), "abc");
fs.closeSync(writer);
assert.deepStrictEqual(poll([READING, reader]), [event(0, { hasHungUp: true })]);

const failing = new WASI({ version: "preview1" });
assert.strictEqual(failing.start({ exports: { memory, _start: () => failing.wasiImport.proc_exit(-1) } }), -1);
