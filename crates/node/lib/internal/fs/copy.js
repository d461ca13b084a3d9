// `fs.cp`. A path is a string, or a Buffer from the first name on that is not UTF-8.

const native = binding("fs");
const { Buffer } = require("buffer");
const path = require("path");
const { codedError, validate } = require("internal/errors");
const { checked, joinName, optionOr, refusal, toModeBits, toPath } = require("internal/fs/arguments");
const { exists, isFolder, operations: fs } = require("internal/fs/entries");
const { pacer } = require("internal/fs/forms");
const { operations: transfers } = require("internal/fs/transfers");

const IF_THERE = { throwIfNoEntry: false };
const SWITCHES = { dereference: false, errorOnExist: false, force: true, preserveTimestamps: false, recursive: false, verbatimSymlinks: false };
const OWNER_ONLY = 0o700;

/** @type {(folder: string, other: string) => boolean} A folder counts as inside itself. */
const isInside = (folder, other) => `${other}/`.startsWith(folder === "/" ? folder : `${folder}/`);
const isSameFile = (source, target) => target?.ino === source.ino && target.dev === source.dev;
const refuse = (code, summary, name, detail, to) => refusal(`ERR_FS_CP_${code}`, summary, "cp", name, detail, `${to}`);
const invalidPair = (detail, to) => refuse("EINVAL", "Invalid src or dest", "EINVAL", detail, to);

/** The real path of something that may not be there yet. */
const realPlace = (place) => (exists(place) ? fs.realpath(place) : path.join(realPlace(path.dirname(`${place}`)), path.basename(`${place}`)));

function checkPair(from, to, source, target) {
  if (isSameFile(source, target)) throw invalidPair("src and dest cannot be the same", to);
  if (source.isFIFO()) throw refuse("FIFO_PIPE", "Cannot copy a FIFO pipe", "EINVAL", `cannot copy ${from}`, to);
  if (source.isSocket()) throw refuse("SOCKET", "Cannot copy a socket file", "EINVAL", `cannot copy ${from}`, to);
  if (source.isDirectory()) {
    if (target && !target.isDirectory()) {
      throw refuse("DIR_TO_NON_DIR", "Cannot overwrite non-directory with directory", "EISDIR", `cannot overwrite non-directory ${to} with directory ${from}`, to);
    }
    if (isInside(fs.realpath(from), realPlace(to))) throw invalidPair(`cannot copy ${from} to a subdirectory of self`, to);
  } else if (target?.isDirectory()) {
    throw refuse("NON_DIR_TO_DIR", "Cannot overwrite directory with non-directory", "ENOTDIR", `cannot overwrite directory ${to} with non-directory ${from}`, to);
  }
}

function checkNotTaken(to, { errorOnExist, force }) {
  if (!force && errorOnExist) throw refuse("EEXIST", "Target already exists", "EEXIST", `${to} already exists`, to);
}

/** The absolute path that a link holds, with a character for each byte. */
function destinationOf(link) {
  const [here, place] = [process.cwd(), link].map((text) => Buffer.from(text).toString("latin1"));
  return path.resolve(here, path.dirname(place), fs.readlink(link, "latin1"));
}

/** One link to a folder may not replace another if either folder holds the other. */
function checkLinks(from, to) {
  if (!isFolder(from) || !isFolder(to)) return;
  const [wanted, present] = [fs.realpath(from), fs.realpath(to)];
  if (wanted === present ? isInside(wanted, realPlace(path.dirname(`${to}`))) : isInside(wanted, present)) {
    throw invalidPair(`cannot copy ${wanted} to a subdirectory of self ${present}`, to);
  }
  if (wanted !== present && isInside(present, wanted)) {
    throw refuse("SYMLINK_TO_SUBDIRECTORY", "Cannot overwrite symlink in subdirectory of self", "EINVAL", `cannot overwrite ${present} with ${wanted}`, to);
  }
}

function copyLink(from, to, target, options) {
  const text = options.verbatimSymlinks ? fs.readlink(from, "buffer") : Buffer.from(destinationOf(from), "latin1");
  if (target?.isSymbolicLink()) {
    checkLinks(from, to);
    fs.unlink(to);
  }
  fs.symlink(text, to);
}

const copyTimes = (source, to) => fs.utimes(to, source.atime, source.mtime);

function* copyFile(isAsync, from, to, source, target, options) {
  if (target) fs.unlink(to);
  yield* transfers.copyFile(isAsync, from, to, options.mode);
  if (options.preserveTimestamps) copyTimes(source, to);
}

function* copyFolder(isAsync, from, to, source, target, options) {
  // The folder may be one that cannot be written to, so it gets its mode last.
  if (!target) fs.mkdir(to, OWNER_ONLY);
  const [names] = checked(native.readdir(from), "opendir", from);
  for (const name of names) {
    if (options.shouldYield()) yield;
    yield* copyEntry(isAsync, joinName(from, name), joinName(to, name), options, false);
  }
  if (target) return;
  fs.chmod(to, source.mode);
  if (options.preserveTimestamps) copyTimes(source, to);
}

function* copyEntry(isAsync, from, to, options, isRoot) {
  let isWanted = options.filter ? options.filter(`${from}`, `${to}`) : true;
  if (typeof isWanted?.then === "function") {
    if (!isAsync) {
      throw codedError(TypeError, "ERR_INVALID_RETURN_VALUE", 'Expected boolean to be returned from the "filter" function but got an instance of Promise.');
    }
    isWanted = yield isWanted;
  }
  if (!isWanted) return;
  const stat = options.dereference ? fs.stat : fs.lstat;
  const [source, target] = [stat(from), stat(to, IF_THERE)];
  checkPair(from, to, source, target);
  if (isRoot && !isAsync && exists(to) && isSameFile(source, fs.stat(to))) throw invalidPair("src and dest cannot be the same", to);
  if (source.isDirectory() && !options.recursive) {
    throw refusal("ERR_FS_EISDIR", "Path is a directory", "cp", "EISDIR", `${from} is a directory (not copied)`, `${from}`);
  }
  if (target) checkNotTaken(to, options);
  if (target && !options.force && !source.isDirectory()) return;
  if (isRoot) fs.mkdir(path.dirname(`${to}`), { recursive: true });
  if (source.isSymbolicLink()) copyLink(from, to, target, options);
  else if (source.isDirectory()) yield* copyFolder(isAsync, from, to, source, target, options);
  else yield* copyFile(isAsync, from, to, source, target, options);
}

/** @param {boolean} isAsync */
function* cp(isAsync, from, to, given = {}) {
  const options = { filter: validate.object(given, "options").filter, mode: toModeBits(given.mode), shouldYield: pacer(isAsync) };
  if (options.filter !== undefined) validate.function(options.filter, "options.filter");
  for (const [name, fallback] of Object.entries(SWITCHES)) options[name] = validate.boolean(optionOr(given, name, fallback), `options.${name}`);
  if (options.dereference && options.verbatimSymlinks) {
    throw codedError(TypeError, "ERR_INCOMPATIBLE_OPTION_PAIR", 'Option "dereference" cannot be used in combination with option "verbatimSymlinks"');
  }
  yield* copyEntry(isAsync, toPath(from, "src"), toPath(to, "dest"), options, true);
}

module.exports = { cp };
