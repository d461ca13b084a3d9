// The arguments and results that file operations share.

const { Buffer } = require("buffer");
const { errnoOf } = require("internal/errno");
const { AbortError, codedError, invalidType, invalidValue, isFailure, systemError, validate } = require("internal/errors");
const { O_APPEND, O_CREAT, O_EXCL, O_RDONLY, O_RDWR, O_SYNC, O_TRUNC, O_WRONLY } = require("internal/fs/constants");
const { isDate, isUint8Array } = require("internal/util/types");

const MAX_INT32 = 2 ** 31 - 1;
const MAX_UINT32 = 2 ** 32 - 1;

/** A string or a Buffer, from those or a `file:` URL. */
function toPath(value, name = "path") {
  let path = value;
  if (typeof path !== "string") {
    if (isUint8Array(path)) path = Buffer.from(path);
    else if (path?.href && path.protocol) path = require("internal/url/files").fileURLToPath(path);
    else throw invalidType(name, "of type string or an instance of Buffer or URL", value);
  }
  if (path.includes("\0")) throw invalidValue(name, path, "must be a string, Uint8Array, or URL without null bytes");
  return path;
}

const toDescriptor = (fd) => validate.integer(fd, "fd", 0, MAX_INT32);

function toMode(mode, fallback, name = "mode") {
  if (typeof mode !== "string") return validate.integer(mode ?? fallback, name, 0, MAX_UINT32);
  if (!/^[0-7]+$/.test(mode)) throw invalidValue(name, mode, "must be a 32-bit unsigned integer or an octal string");
  return toMode(parseInt(mode, 8), fallback, name);
}

/** The three bits that `access` and `copyFile` take. */
function toModeBits(mode) {
  if (typeof (mode ?? 0) !== "number") throw codedError(TypeError, "ERR_INVALID_ARG_TYPE", "mode must be int32 or null/undefined");
  const bits = Math.trunc(mode ?? 0);
  if (!(bits >= 0 && bits <= 0b111)) throw codedError(RangeError, "ERR_OUT_OF_RANGE", "mode is out of range: >= 0 && <= 7");
  return bits;
}

const FLAGS = new Map();
for (const [names, access, rest] of [
  ["r", O_RDONLY, 0], ["rs sr", O_RDONLY, O_SYNC],
  ["w", O_WRONLY, O_CREAT | O_TRUNC], ["wx xw", O_WRONLY, O_CREAT | O_TRUNC | O_EXCL],
  ["a", O_WRONLY, O_CREAT | O_APPEND], ["ax xa", O_WRONLY, O_CREAT | O_APPEND | O_EXCL], ["as sa", O_WRONLY, O_CREAT | O_APPEND | O_SYNC],
]) {
  for (const name of names.split(" ")) FLAGS.set(name, access | rest).set(`${name}+`, O_RDWR | rest);
}

function toFlags(flags) {
  if (typeof flags === "number") return validate.integer(flags, "flags", -MAX_INT32 - 1, MAX_INT32);
  if (!FLAGS.has(flags ?? "r")) throw invalidValue("flags", flags);
  return FLAGS.get(flags ?? "r");
}

/** Options may be given as just an encoding. */
function toOptions(given) {
  if (given == null || typeof given === "function") return {};
  if (typeof given !== "string" && typeof given !== "object") throw invalidType("options", "one of type string or object", given);
  const options = typeof given === "string" ? { encoding: given } : given;
  const { encoding } = options;
  if (encoding && encoding !== "buffer" && !Buffer.isEncoding(encoding)) throw invalidValue("encoding", encoding, "is invalid encoding");
  validate.abortSignal(options.signal, "options.signal");
  return options;
}

/** An option that is there but `undefined` is not missing, so that checking it finds the mistake. */
const optionOr = (options, name, fallback) => (Object.hasOwn(options, name) ? options[name] : (options[name] ?? fallback));

function toSeconds(time, name = "time") {
  if (typeof time === "string" && Number.isFinite(Number(time))) return Number(time);
  if (Number.isFinite(time)) return time < 0 ? Date.now() / 1000 : time;
  if (isDate(time) && !Number.isNaN(time.getTime())) return time.getTime() / 1000;
  throw invalidType(name, "an instance of Date or an Time in seconds", time);
}

/** A name from a binding, which is an ArrayBuffer if it is not UTF-8, in the encoding that was asked for. */
function encodeName(name, encoding) {
  if (typeof name === "string" && (!encoding || encoding === "utf8")) return name;
  return encoding === "buffer" ? Buffer.from(name) : Buffer.from(name).toString(encoding ?? "utf8");
}

function joinName(folder, name) {
  if (typeof folder === "string" && typeof name === "string") return require("path").join(folder, name);
  return Buffer.concat([folder, folder.length > 0 ? "/" : "", name].map((part) => Buffer.from(part)));
}

/** Gives a binding's result, or throws an error that names the paths. */
function checked(result, syscall, path, dest) {
  if (!isFailure(result)) return result;
  const details = path === undefined ? {} : dest === undefined ? { path: `${path}` } : { path: `${path}`, dest: `${dest}` };
  throw systemError(result, syscall, details);
}

/** The error for a misuse that no system call reports. */
function refusal(code, summary, syscall, name, detail, path) {
  const errno = -errnoOf(name);
  const message = `${summary}: ${syscall} returned ${name} (${detail}) ${path}`;
  const error = codedError(Error, code, message, { info: { code: name, message: detail, path, syscall, errno }, errno, syscall, path });
  return Object.defineProperty(error, "name", { value: "SystemError", writable: true, configurable: true });
}

function throwIfAborted(signal) {
  if (signal?.aborted) throw new AbortError(undefined, { cause: signal.reason });
}

module.exports = {
  MAX_INT32, MAX_UINT32, checked, encodeName, joinName, optionOr, refusal, throwIfAborted, toDescriptor, toFlags, toMode, toModeBits, toOptions,
  toPath, toSeconds,
};
