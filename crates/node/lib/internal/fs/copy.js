// `fs.cp`.

const path = require("path");
const { codedError, validate } = require("internal/errors");
const { toPath } = require("internal/fs/arguments");
const { exists, operations: fs, refusal } = require("internal/fs/entries");

const IF_THERE = { throwIfNoEntry: false };
const isInside = (folder, other) => `${other}/`.startsWith(folder === "/" ? folder : `${folder}/`);

/** The real path of something that may not be there yet. */
const realPlace = (place) => (exists(place) ? fs.realpath(place) : path.join(realPlace(path.dirname(place)), path.basename(place)));

function checkPair(from, to, source, target) {
  const refuse = (code, summary, name, detail) => refusal(`ERR_FS_CP_${code}`, summary, "cp", name, detail, to);
  if (target?.ino === source.ino && target.dev === source.dev) {
    throw refuse("EINVAL", "Invalid src or dest", "EINVAL", "src and dest cannot be the same");
  }
  if (source.isFIFO()) throw refuse("FIFO_PIPE", "Cannot copy a FIFO pipe", "EINVAL", `cannot copy ${from}`);
  if (source.isSocket()) throw refuse("SOCKET", "Cannot copy a socket file", "EINVAL", `cannot copy ${from}`);
  if (source.isDirectory()) {
    if (target && !target.isDirectory()) {
      throw refuse("DIR_TO_NON_DIR", "Cannot overwrite non-directory with directory", "EISDIR", `${from} is a directory`);
    }
    if (isInside(fs.realpath(from), realPlace(to))) {
      throw refuse("EINVAL", "Invalid src or dest", "EINVAL", `cannot copy ${from} to a subdirectory of self`);
    }
  } else if (target?.isDirectory()) {
    throw refuse("NON_DIR_TO_DIR", "Cannot overwrite directory with non-directory", "ENOTDIR", `${from} is not a directory`);
  }
}

function copyLink(from, to, target, options) {
  const text = fs.readlink(from);
  if (target?.isSymbolicLink()) fs.unlink(to);
  fs.symlink(options.verbatimSymlinks ? text : path.resolve(path.dirname(from), text), to);
}

function copyFile(from, to, source, target, { errorOnExist, force = true, mode, preserveTimestamps }) {
  if (target && !force) {
    if (errorOnExist) throw refusal("ERR_FS_CP_EEXIST", "Target already exists", "cp", "EEXIST", `${to} already exists`, to);
    return;
  }
  if (target) fs.unlink(to);
  fs.copyFile(from, to, mode);
  if (preserveTimestamps) fs.utimes(to, source.atime, source.mtime);
}

function* copyEntry(isAsync, from, to, options, isRoot) {
  let isWanted = options.filter ? options.filter(from, to) : true;
  if (typeof isWanted?.then === "function") {
    if (!isAsync) {
      throw codedError(TypeError, "ERR_INVALID_RETURN_VALUE", 'Expected boolean to be returned from the "filter" function but got a promise.');
    }
    isWanted = yield isWanted;
  }
  if (!isWanted) return;
  const stat = options.dereference ? fs.stat : fs.lstat;
  const [source, target] = [stat(from), stat(to, IF_THERE)];
  checkPair(from, to, source, target);
  if (source.isDirectory() && !options.recursive) {
    throw refusal("ERR_FS_EISDIR", "Path is a directory", "cp", "EISDIR", `${from} is a directory (not copied)`, from);
  }
  if (isRoot) fs.mkdir(path.dirname(to), { recursive: true });
  if (source.isSymbolicLink()) return copyLink(from, to, target, options);
  if (!source.isDirectory()) return copyFile(from, to, source, target, options);
  // The folder may be one that cannot be written to, so it gets its mode last.
  if (!target) fs.mkdir(to, 0o700);
  for (const name of fs.readdir(from)) yield* copyEntry(isAsync, path.join(from, name), path.join(to, name), options, false);
  if (!target) fs.chmod(to, source.mode);
}

function* cp(isAsync, from, to, options = {}) {
  if (validate.object(options, "options").filter !== undefined) validate.function(options.filter, "options.filter");
  yield* copyEntry(isAsync, `${toPath(from, "src")}`, `${toPath(to, "dest")}`, options, true);
}

module.exports = { cp };
