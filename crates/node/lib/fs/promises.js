// <https://nodejs.org/api/fs.html#promises-api>

const { codedError } = require("internal/errors");
const { FileHandle, promised } = require("internal/fs/handle");

const ON_PATHS = `access chmod chown copyFile cp lchown link lstat lutimes mkdir mkdtemp opendir readdir readlink realpath rename rm rmdir
  stat statfs symlink truncate unlink utimes`;

for (const name of ON_PATHS.split(/\s+/)) exports[name] = promised[name];
for (const name of ["appendFile", "readFile", "writeFile"]) {
  exports[name] = (file, ...rest) => (file instanceof FileHandle ? file[name](...rest) : promised[name](file, ...rest));
}

Object.assign(exports, {
  constants: require("internal/fs/constants"),
  open: async (path, flags, mode) => new FileHandle(await promised.open(path, flags, mode), path),

  async lchmod() {
    throw codedError(Error, "ERR_METHOD_NOT_IMPLEMENTED", "The lchmod() method is not implemented");
  },

  async mkstemp(prefix, options) {
    const { path, fd } = await promised.mkstemp(prefix, options);
    return { path, handle: new FileHandle(fd, path) };
  },

  async mkdtempDisposable(prefix, options) {
    const path = await promised.mkdtemp(prefix, options);
    const place = await promised.realpath(path);
    const remove = () => promised.rm(place, { force: true, recursive: true });
    return { path, remove, [Symbol.asyncDispose]: remove };
  },

  async *glob(patterns, options) {
    yield* await promised.glob(patterns, options);
  },

  watch: (path, options) => require("internal/fs/watch").watchAsIterable(path, options),
});
