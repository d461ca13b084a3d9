// The operations on names, folders and metadata. None of them waits.

const native = binding("fs");
const { Buffer } = require("buffer");
const { errnoOf } = require("internal/errno");
const { codedError, isFailure, unsupported, validate } = require("internal/errors");
const { checked, encodeName, joinName, toDescriptor, toFlags, toMode, toOptions, toPath, toSeconds } = require("internal/fs/arguments");
const { COPYFILE_EXCL, COPYFILE_FICLONE_FORCE, UV_DIRENT_DIR, UV_DIRENT_LINK } = require("internal/fs/constants");
const { Dirent, StatFs, toStats } = require("internal/fs/stats");
const resources = require("internal/snapshot/resources");

const isMissing = (result) => result === errnoOf("ENOENT") || result === errnoOf("ENOTDIR");
const toOwner = (id, name) => validate.integer(id, name, -1, 2 ** 32 - 1) >>> 0;
const toLength = (length = 0) => Math.max(0, validate.integer(length, "len"));

/** An operation that is one call. `convert` gives the call's other arguments. */
const onPath = (syscall, convert = () => []) => (given, ...rest) => {
  const path = toPath(given);
  return checked(native[syscall](path, ...convert(...rest)), syscall, path);
};
const onDescriptor = (syscall, convert = () => []) => (fd, ...rest) => checked(native[syscall](toDescriptor(fd), ...convert(...rest)), syscall);
const onTwoPaths = (syscall, firstName, secondName) => (first, second) => {
  const [from, to] = [toPath(first, firstName), toPath(second, secondName)];
  checked(native[syscall](from, to), syscall, from, to);
};
const withMode = (mode) => [toMode(mode)];
const withOwners = (user, group) => [toOwner(user, "uid"), toOwner(group, "gid")];
const withTimes = (read, written) => [toSeconds(read), toSeconds(written)];

const statWith = (syscall) => (given, options) => {
  const path = toPath(given);
  const result = native[syscall](path);
  if (options?.throwIfNoEntry === false && isMissing(result)) return undefined;
  return toStats(checked(result, syscall, path), options?.bigint);
};

const givingName = (syscall) => (given, options) => {
  const [path, { encoding }] = [toPath(given), toOptions(options)];
  return encodeName(checked(native[syscall](path), syscall, path), encoding);
};

function isFolder(path) {
  const fields = native.stat(path);
  return !isFailure(fields) && toStats(fields).isDirectory();
}

function readdir(given, options, syscall = "scandir") {
  const [root, { encoding, recursive, withFileTypes }] = [toPath(given), toOptions(options)];
  const found = [];
  const folders = [[root, ""]];
  for (const [folder, relative] of folders) {
    const [names, types] = checked(native.readdir(folder), syscall, folder);
    names.forEach((name, index) => {
      const type = types[index];
      const within = relative === "" ? name : joinName(relative, name);
      found.push(withFileTypes ? new Dirent(encodeName(name, encoding), type, folder) : encodeName(within, encoding));
      if (!recursive) return;
      const path = joinName(folder, name);
      if (type === UV_DIRENT_DIR || (type === UV_DIRENT_LINK && !withFileTypes && isFolder(path))) folders.push([path, within]);
    });
  }
  return found;
}

/** Gives the first folder that it made, or a negated error number. */
function makeWithParents(path, mode) {
  let result = native.mkdir(path, mode);
  const parent = path.slice(0, Math.max(0, path.lastIndexOf("/")));
  let first;
  if (result === errnoOf("ENOENT") && parent.length > 0) {
    first = makeWithParents(parent, mode);
    if (isFailure(first)) return first;
    result = native.mkdir(path, mode);
  }
  if (result === undefined) return first ?? `${path}`;
  return isFolder(path) ? first : result;
}

function mkdir(given, options) {
  const path = toPath(given);
  const { mode, recursive = false } = typeof options === "object" ? (options ?? {}) : { mode: options };
  const make = validate.boolean(recursive, "options.recursive") ? makeWithParents : native.mkdir;
  return checked(make(path, toMode(mode, 0o777)), "mkdir", path);
}

/** The error for a misuse that no system call reports. */
function refusal(code, summary, syscall, name, detail, path) {
  const errno = -errnoOf(name);
  const message = `${summary}: ${syscall} returned ${name} (${detail}) ${path}`;
  return codedError(Error, code, message, { info: { code: name, message: detail, path, syscall, errno }, errno, syscall, path });
}

function rm(given, options = {}) {
  const path = toPath(given);
  const { force = false, recursive = false } = validate.object(options, "options");
  validate.boolean(recursive, "options.recursive");
  const fields = native.lstat(path);
  if (validate.boolean(force, "options.force") && fields === errnoOf("ENOENT")) return;
  if (!toStats(checked(fields, "lstat", path)).isDirectory()) return checked(native.unlink(path), "unlink", path);
  if (!recursive) throw refusal("ERR_FS_EISDIR", "Path is a directory", "rm", "EISDIR", "is a directory", `${path}`);
  checked(native.removeTree(path), "rm", path);
}

const operations = {
  access: onPath("access", (mode) => [validate.integer(mode ?? 0, "mode", 0, 7)]),
  chmod: onPath("chmod", withMode),
  fchmod: onDescriptor("fchmod", withMode),
  chown: onPath("chown", withOwners),
  lchown: onPath("lchown", withOwners),
  fchown: onDescriptor("fchown", withOwners),
  utimes: onPath("utime", withTimes),
  lutimes: onPath("lutime", withTimes),
  futimes: onDescriptor("futime", withTimes),
  close(fd) {
    resources.closed(fd);
    checked(native.close(toDescriptor(fd)), "close");
  },
  fsync: onDescriptor("fsync"),
  fdatasync: onDescriptor("fdatasync"),
  ftruncate: onDescriptor("ftruncate", (length) => [toLength(length)]),
  unlink: onPath("unlink"),
  rename: onTwoPaths("rename", "oldPath", "newPath"),
  link: onTwoPaths("link", "existingPath", "newPath"),
  symlink: onTwoPaths("symlink", "target", "path"),
  readlink: givingName("readlink"),
  realpath: givingName("realpath"),
  stat: statWith("stat"),
  lstat: statWith("lstat"),
  fstat: (fd, options) => toStats(checked(native.fstat(toDescriptor(fd)), "fstat"), options?.bigint),
  statfs: (path, options) => new StatFs(onPath("statfs")(path), options?.bigint),
  readdir: (path, options) => readdir(path, options),
  mkdir,
  rm,

  // Node has dropped `recursive` here, but many published packages still pass it.
  rmdir: (path, options) => (options?.recursive && isFolder(toPath(path)) ? rm(path, { recursive: true }) : onPath("rmdir")(path)),

  mkdtemp(prefix, options) {
    const [template, { encoding }] = [Buffer.concat([Buffer.from(toPath(prefix, "prefix")), Buffer.from("XXXXXX")]), toOptions(options)];
    return encodeName(checked(native.mkdtemp(template), "mkdtemp", template), encoding);
  },

  copyFile(source, target, given) {
    const [from, to, mode] = [toPath(source, "src"), toPath(target, "dest"), validate.integer(given ?? 0, "mode", 0, 7)];
    if (mode & COPYFILE_FICLONE_FORCE) throw unsupported("COPYFILE_FICLONE_FORCE");
    checked(native.copyFile(from, to, (mode & COPYFILE_EXCL) !== 0), "copyfile", from, to);
  },

  truncate(given, length) {
    const [path, size] = [toPath(given), toLength(length)];
    const fd = checked(native.open(path, toFlags("r+"), 0), "open", path);
    const result = native.ftruncate(fd, size);
    native.close(fd);
    checked(result, "ftruncate");
  },
};

function exists(path) {
  try {
    return native.access(toPath(path), 0) === undefined;
  } catch {
    return false;
  }
}

module.exports = { exists, isFolder, operations, readdir, refusal };
