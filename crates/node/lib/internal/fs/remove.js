// `fs.rm`.

const native = binding("fs");
const { Buffer } = require("buffer");
const { errnoOf } = require("internal/errno");
const { isFailure, validate } = require("internal/errors");
const { MAX_INT32, MAX_UINT32, checked, optionOr, refusal, toPath } = require("internal/fs/arguments");
const { pauseSync } = require("internal/fs/forms");
const { toStats } = require("internal/fs/stats");

/** The failures that may pass, such as when another process is still writing into the folder. */
const WORTH_RETRYING = ["EBUSY", "EMFILE", "ENFILE", "ENOTEMPTY", "EPERM"];

/**
 * With slashes at its end, a link's path names the folder behind the link.
 * @param {string} bytes The path, a character for each byte.
 */
function leadsThroughLink(bytes) {
  if (!bytes.endsWith("/")) return false;
  const fields = native.lstat(Buffer.from(bytes.replace(/\/+$/, ""), "latin1"));
  return !isFailure(fields) && toStats(fields).isSymbolicLink();
}

function* removeTree(isAsync, path) {
  const task = isAsync ? binding("fs_tasks").removeTree(path) : undefined;
  return task === undefined || isFailure(task) ? native.removeTree(path) : yield task;
}

/** @param {boolean} isAsync */
function* rm(isAsync, given, options = {}) {
  const path = toPath(given);
  validate.object(options, "options");
  const force = validate.boolean(optionOr(options, "force", false), "options.force");
  const recursive = validate.boolean(optionOr(options, "recursive", false), "options.recursive");
  const maxRetries = validate.integer(optionOr(options, "maxRetries", 0), "options.maxRetries", 0, MAX_UINT32);
  const retryDelay = validate.integer(optionOr(options, "retryDelay", 100), "options.retryDelay", 0, MAX_INT32);

  const fields = native.lstat(path);
  if (force && fields === errnoOf("ENOENT")) return;
  if (!toStats(checked(fields, "lstat", path)).isDirectory()) return checked(native.unlink(path), "unlink", path);
  if (!recursive) throw refusal("ERR_FS_EISDIR", "Path is a directory", "rm", "EISDIR", "is a directory", `${path}`);

  // The system would refuse to remove these, but only after all that is in them had gone.
  const bytes = Buffer.from(path).toString("latin1");
  if (/(?:^|\/)\.\.?\/*$/.test(bytes)) checked(errnoOf("EINVAL"), "rmdir", path);
  // Node's asynchronous forms take this one as done.
  if (leadsThroughLink(bytes)) return isAsync ? undefined : checked(errnoOf("ENOTDIR"), "rm", path);

  let result = yield* removeTree(isAsync, path);
  for (let retry = 1; retry <= maxRetries && WORTH_RETRYING.some((name) => result === errnoOf(name)); retry++) {
    if (isAsync) yield require("timers/promises").setTimeout(retry * retryDelay);
    else pauseSync(retry * retryDelay);
    result = yield* removeTree(isAsync, path);
  }
  // Someone else may have finished the job.
  if (result !== errnoOf("ENOENT")) checked(result, "rm", path);
}

/** Node has dropped `recursive` here, but many published packages still pass it. */
function* rmdir(isAsync, given, options = {}) {
  const path = toPath(given);
  const isRecursive = validate.boolean(validate.object(options, "options").recursive ?? false, "options.recursive");
  const result = native.rmdir(path);
  if (isRecursive && result === errnoOf("ENOTEMPTY")) yield* rm(isAsync, path, options);
  else checked(result, "rmdir", path);
}

module.exports = { rm, rmdir };
