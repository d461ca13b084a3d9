// <https://nodejs.org/api/fs.html>

const { validate } = require("internal/errors");
const { encodeName, toDescriptor, toOptions, toPath, toSeconds } = require("internal/fs/arguments");
const { withReadBuffer } = require("internal/fs/contents");
const { exists } = require("internal/fs/entries");
const { callbackForm, named, promiseForm, start, syncForm } = require("internal/fs/forms");
const operations = require("internal/fs/operations");
const { Dirent, Stats } = require("internal/fs/stats");
const { ReadStream, WriteStream } = require("internal/fs/streams");
const { defineLazily } = require("internal/lazy");
const loop = require("internal/loop");
const { state: snapshot } = require("internal/snapshot/state");
const { isUint8Array } = require("internal/util/types");
const { deprecate } = require("internal/util/wrappers");

const PROMISIFIED = Symbol.for("nodejs.util.promisify.custom");
const fs = exports;

for (const [name, operation] of Object.entries(operations)) {
  fs[name] = callbackForm(name, operation);
  fs[`${name}Sync`] = syncForm(name, operation);
}

// These call back with a count and then with what they were given.
for (const [name, countKey, dataKey] of [
  ["read", "bytesRead", "buffer"], ["readv", "bytesRead", "buffers"], ["write", "bytesWritten", "buffer"], ["writev", "bytesWritten", "buffers"],
]) {
  const form = (fs[name] = named(name, (fd, ...rest) => {
    toDescriptor(fd);
    const callback = validate.function(rest.pop(), "cb");
    const args = name === "read" ? withReadBuffer(rest) : rest;
    start(operations[name], [fd, ...args], (error, count = 0) => callback(error, count, args[0]));
  }));
  const promised = (...args) => new Promise((resolve, reject) => {
    form(...args, (error, count, data) => (error ? reject(error) : resolve({ [countKey]: count, [dataKey]: data })));
  });
  Object.defineProperty(form, PROMISIFIED, { value: promised, configurable: true });
}

// Only the native form takes `..` after a link as the system does.
const nativeForms = [fs.realpath, fs.realpathSync];
function realpath(given, options) {
  const { basename, dirname, resolve } = require("path");
  const asked = `${toPath(given)}`;
  const path = resolve(asked);
  try {
    const real = operations.realpath(path, options);
    return snapshot.isBuilding ? require("internal/snapshot/frozen").noteResolved(asked, real) : real;
  } catch (error) {
    if (error.code !== "ENOENT" || !exists(path)) throw error;
    // It leads to a pipe or a socket that has no name, as `/dev/stdin` may.
    return encodeName(resolve(operations.realpath(dirname(path)), basename(path)), toOptions(options).encoding);
  }
}
fs.realpath = Object.assign(callbackForm("realpath", realpath), { native: nativeForms[0] });
fs.realpathSync = Object.assign(syncForm("realpath", realpath), { native: nativeForms[1] });

function openAsBlobSync(path, options = {}) {
  const type = validate.string(validate.object(options, "options").type ?? "", "options.type");
  return new (require("buffer").Blob)([syncForm("readFile", operations.readFile)(toPath(path))], { type });
}

const warnOfBadPath = deprecate(() => {}, "Passing invalid argument types to fs.existsSync is deprecated", "DEP0187");

function throwAny(error) {
  if (error) throw error;
}

Object.assign(fs, {
  Dir: require("internal/fs/dir").Dir,
  Dirent,
  Stats: deprecate(Stats, "fs.Stats constructor is deprecated.", "DEP0180"),
  ReadStream,
  WriteStream,
  FileReadStream: ReadStream,
  FileWriteStream: WriteStream,
  constants: require("internal/fs/constants"),
  _toUnixTimestamp: toSeconds,
  close: (fd, callback = throwAny) => start(operations.close, [fd], validate.function(callback, "cb")),
  existsSync(path) {
    if (typeof path !== "string" && !isUint8Array(path) && !path?.href) warnOfBadPath();
    return exists(path);
  },
  exists: (path, callback) => loop.defer(validate.function(callback, "cb"), exists(path)),
  // Some programs call these with `new`, which a method would refuse.
  createReadStream: function createReadStream(path, options) {
    return new fs.ReadStream(path, options);
  },
  createWriteStream: function createWriteStream(path, options) {
    return new fs.WriteStream(path, options);
  },
  watch: (...args) => require("internal/fs/watch").watch(...args),
  watchFile: (...args) => require("internal/fs/poll").watchFile(...args),
  unwatchFile: (...args) => require("internal/fs/poll").unwatchFile(...args),
  openAsBlob: async (path, options) => openAsBlobSync(path, options),
  openAsBlobSync,
  // As in Node, these are there but undefined on a system whose links have no mode.
  lchmod: undefined,
  lchmodSync: undefined,
  mkdtempDisposableSync(prefix, options) {
    const path = operations.mkdtemp(prefix, options);
    const place = operations.realpath(path);
    const remove = () => syncForm("rm", operations.rm)(place, { force: true, recursive: true });
    return { path, remove, [Symbol.dispose]: remove };
  },
});
defineLazily(fs, "Utf8Stream", () => require("internal/fs/utf8-stream").Utf8Stream);
Object.defineProperty(fs.exists, PROMISIFIED, { value: promiseForm("exists", (path) => exists(path)) });
Object.defineProperty(fs, "promises", { get: () => require("fs/promises"), enumerable: true, configurable: true });
