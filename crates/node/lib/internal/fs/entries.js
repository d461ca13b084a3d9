// The operations on names, folders and metadata. None of them waits, but a walk over many folders lets the event loop turn.

const native = binding("fs");
const { Buffer } = require("buffer");
const { errnoOf } = require("internal/errno");
const { isFailure, validate } = require("internal/errors");
const {
  MAX_UINT32, checked, encodeName, joinName, throwIfAborted, toDescriptor, toFlags, toMode, toModeBits, toOptions, toPath, toSeconds,
} = require("internal/fs/arguments");
const { UV_DIRENT_DIR, UV_DIRENT_LINK } = require("internal/fs/constants");
const { pacer } = require("internal/fs/forms");
const { Dirent, StatFs, toStats } = require("internal/fs/stats");
const resources = require("internal/snapshot/resources");
const { state: snapshot } = require("internal/snapshot/state");

const isMissing = (result) => result === errnoOf("ENOENT") || result === errnoOf("ENOTDIR");
const toOwner = (id, name) => validate.integer(id, name, -1, MAX_UINT32) >>> 0;
const toLength = (length = 0) => Math.max(0, validate.integer(length, "len"));

/** An operation that is one call. `convert` gives the call's other arguments. */
const onPath = (syscall, convert = () => []) => (given, ...rest) => {
  const path = toPath(given);
  return checked(native[syscall](path, ...convert(...rest)), syscall, path);
};
const onDescriptor = (syscall, convert = () => []) => Object.assign(
  (fd, ...rest) => checked(native[syscall](toDescriptor(fd), ...convert(...rest)), syscall),
  { checkArguments: (fd, ...rest) => [toDescriptor(fd), ...convert(...rest)] },
);
const onTwoPaths = (syscall, firstName, secondName) => (first, second) => {
  const [from, to] = [toPath(first, firstName), toPath(second, secondName)];
  checked(native[syscall](from, to), syscall, from, to);
};
const withMode = (mode) => [toMode(mode)];
const withOwners = (user, group) => [toOwner(user, "uid"), toOwner(group, "gid")];
const withTimes = (read, written) => [toSeconds(read, "atime"), toSeconds(written, "mtime")];

const heedSignal = (options) => throwIfAborted(validate.abortSignal(options?.signal, "options.signal"));

const statWith = (syscall) => (given, options) => {
  const path = toPath(given);
  heedSignal(options);
  const result = native[syscall](path);
  if (options?.throwIfNoEntry === false && isMissing(result)) return undefined;
  return toStats(checked(result, syscall, path), options?.bigint);
};

const givingName = (syscall) => (given, options) => {
  const [path, { encoding }] = [toPath(given), toOptions(options)];
  return encodeName(checked(native[syscall](path), syscall, path), encoding);
};

/** A snapshot's build must know of a real path that depends on the working folder. */
const notedInBuild = (given, real) => (snapshot.isBuilding ? require("internal/snapshot/frozen").noteResolved(toPath(given), real) : real);

function isFolder(path) {
  const fields = native.stat(path);
  return !isFailure(fields) && toStats(fields).isDirectory();
}

/** @param {boolean} isAsync */
function* readdir(isAsync, given, options, syscall = "scandir") {
  const [root, { encoding, recursive, withFileTypes }] = [toPath(given), toOptions(options)];
  validate.boolean(recursive ?? false, "options.recursive");
  const followsLinks = syscall !== "opendir";
  const found = [];
  const folders = [[root, ""]];
  const shouldYield = pacer(isAsync && recursive);
  for (const [folder, relative] of folders) {
    if (shouldYield()) yield;
    const [names, types] = checked(native.readdir(folder), syscall, folder);
    names.forEach((name, index) => {
      const type = types[index];
      const within = relative === "" ? name : typeof name === "string" && typeof relative === "string" ? `${relative}/${name}` : joinName(relative, name);
      found.push(withFileTypes ? new Dirent(encodeName(name, encoding), type, folder) : encodeName(within, encoding));
      if (!recursive || (type !== UV_DIRENT_DIR && type !== UV_DIRENT_LINK)) return;
      const path = joinName(folder, name);
      if (type === UV_DIRENT_DIR || (followsLinks && isFolder(path))) folders.push([path, within]);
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

/** Adds the letters that the system replaces with random ones. */
const toTemplate = (prefix) => Buffer.concat([Buffer.from(toPath(prefix, "prefix")), Buffer.from("XXXXXX")]);

const operations = {
  access: onPath("access", (mode) => [toModeBits(mode)]),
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
  symlink(target, path, type) {
    // Only Windows has kinds of link.
    validate.oneOf(type, "type", ["dir", "file", "junction", null, undefined]);
    onTwoPaths("symlink", "target", "path")(target, path);
  },
  readlink: givingName("readlink"),
  realpath: (given, options) => notedInBuild(given, givingName("realpath")(given, options)),
  stat: statWith("stat"),
  lstat: statWith("lstat"),
  fstat(fd, options) {
    heedSignal(options);
    return toStats(checked(native.fstat(toDescriptor(fd)), "fstat"), options?.bigint);
  },
  statfs: (path, options) => new StatFs(onPath("statfs")(path), options?.bigint),
  *readdir(isAsync, path, options) {
    return yield* readdir(isAsync, path, options);
  },
  mkdir,

  mkdtemp(prefix, options) {
    const [template, { encoding }] = [toTemplate(prefix), toOptions(options)];
    return encodeName(checked(native.mkdtemp(template), "mkdtemp", template), encoding);
  },

  mkstemp(prefix, options) {
    const [template, { encoding }] = [toTemplate(prefix), toOptions(options)];
    const [fd, name] = checked(native.mkstemp(template), "mkstemp", template);
    const path = encodeName(name, encoding);
    resources.opened(fd, "file", path);
    return { path, fd };
  },

  truncate(given, length) {
    const [path, size] = [toPath(given), toLength(length)];
    const fd = checked(native.open(path, toFlags("r+"), 0), "open", path);
    const result = native.ftruncate(fd, size);
    native.close(fd);
    checked(result, "ftruncate");
  },
};

operations.truncate.checkArguments = (_path, length) => toLength(length);

function exists(path) {
  try {
    return native.access(toPath(path), 0) === undefined;
  } catch {
    return false;
  }
}

module.exports = { exists, isFolder, operations, readdir, toLength };
