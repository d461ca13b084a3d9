// <https://nodejs.org/api/fs.html>

const { validate } = require("internal/errors");
const { toOptions, toPath, toSeconds } = require("internal/fs/arguments");
const { withReadBuffer } = require("internal/fs/contents");
const { exists } = require("internal/fs/entries");
const { callbackForm, named, promiseForm, start, syncForm } = require("internal/fs/forms");
const operations = require("internal/fs/operations");
const { Dirent, Stats } = require("internal/fs/stats");
const { ReadStream, WriteStream } = require("internal/fs/streams");
const loop = require("internal/loop");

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
const realpath = (path, options) => operations.realpath(require("path").resolve(`${toPath(path)}`), options);
fs.realpath = Object.assign(callbackForm("realpath", realpath), { native: nativeForms[0] });
fs.realpathSync = Object.assign(syncForm("realpath", realpath), { native: nativeForms[1] });

function throwAny(error) {
  if (error) throw error;
}

Object.assign(fs, {
  Dir: require("internal/fs/dir").Dir,
  Dirent,
  Stats,
  ReadStream,
  WriteStream,
  FileReadStream: ReadStream,
  FileWriteStream: WriteStream,
  constants: require("internal/fs/constants"),
  _toUnixTimestamp: toSeconds,
  close: (fd, callback = throwAny) => start(operations.close, [fd], validate.function(callback, "cb")),
  existsSync: (path) => exists(path),
  exists: (path, callback) => loop.defer(validate.function(callback, "cb"), exists(path)),
  createReadStream: (path, options) => new fs.ReadStream(path, options),
  createWriteStream: (path, options) => new fs.WriteStream(path, options),
  watch: (...args) => require("internal/fs/watch").watch(...args),
  watchFile: (...args) => require("internal/fs/watch").watchFile(...args),
  unwatchFile: (...args) => require("internal/fs/watch").unwatchFile(...args),
  openAsBlob: async (path, options) => new (require("buffer").Blob)([fs.readFileSync(path)], toOptions(options)),
  mkdtempDisposableSync(prefix, options) {
    const path = operations.mkdtemp(prefix, options);
    const place = operations.realpath(path);
    const remove = () => operations.rm(place, { force: true, recursive: true });
    return { path, remove, [Symbol.dispose]: remove };
  },
});
Object.defineProperty(fs.exists, PROMISIFIED, { value: promiseForm("exists", (path) => exists(path)) });
Object.defineProperty(fs, "promises", { get: () => require("fs/promises"), enumerable: true, configurable: true });
