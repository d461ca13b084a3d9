// The arguments of the functions that start a child. Options are copied to objects with no prototype, so that nothing
// on `Object.prototype` can choose what a child runs.

const { codedError, invalidType, invalidValue, outOfRange, validate } = require("internal/errors");
const { toPath } = require("internal/fs/arguments");
const { signalNumbers } = require("internal/process/signals");

let hasWarnedOfShellArguments = false;

function withoutNul(text, name) {
  if (typeof text === "string" && text.includes("\0")) throw invalidValue(name, text, "must be a string without null bytes");
  return text;
}

const toText = (value, name) => withoutNul(validate.string(value, name), name);

/** `args` may be left out. */
function splitArguments(args, options) {
  if (args != null && typeof args !== "object") throw invalidType("args", "of type object", args);
  if (args != null && !Array.isArray(args)) [args, options] = [[], args];
  return [args ?? [], { __proto__: null, ...(options === undefined ? {} : validate.object(options, "options")) }];
}

function toSignal(signal) {
  const number = typeof signal === "string" ? signalNumbers()[signal.toUpperCase()] : (signal ?? signalNumbers().SIGTERM);
  if (!Object.values(signalNumbers()).includes(number)) throw codedError(TypeError, "ERR_UNKNOWN_SIGNAL", `Unknown signal: ${signal}`);
  return number;
}

/** It is no option of `spawn`, to which some packages pass a `maxBuffer` of their own kind. */
function checkMaxBuffer({ maxBuffer }) {
  if (maxBuffer != null && !(validate.number(maxBuffer, "options.maxBuffer") >= 0)) throw outOfRange("options.maxBuffer", "a positive number", maxBuffer);
}

function checkTimeLimit({ timeout, killSignal }) {
  if (timeout != null && !(Number.isInteger(timeout) && timeout >= 0)) {
    throw outOfRange("timeout", "an unsigned integer", validate.number(timeout, "timeout"));
  }
  if (killSignal != null && typeof killSignal !== "string" && typeof killSignal !== "number") {
    throw invalidType("options.killSignal", "one of type string or number", killSignal);
  }
  toSignal(killSignal);
}

function checkTypes(options) {
  for (const name of ["detached", "windowsHide", "windowsVerbatimArguments"]) validate.boolean(options[name] ?? false, `options.${name}`);
  for (const name of ["uid", "gid"]) validate.integer(options[name] ?? 0, `options.${name}`, 0, 2 ** 31 - 1);
  if (!["boolean", "string"].includes(typeof (options.shell ?? false))) throw invalidType("options.shell", "one of type boolean or string", options.shell);
  toText(options.argv0 ?? "", "options.argv0");
  validate.abortSignal(options.signal, "options.signal");
}

function toVariables(env) {
  const pairs = [];
  // Inherited variables count, since programs make an environment with `Object.create(process.env)`.
  for (const name in env) {
    const label = `options.env['${name}']`;
    if (env[name] !== undefined) pairs.push(`${withoutNul(name, label)}=${withoutNul(`${env[name]}`, label)}`);
  }
  for (const name of require("internal/reports").INHERITED_VARIABLES) {
    if (process.env[name] && !(name in env)) pairs.push(`${name}=${process.env[name]}`);
  }
  return pairs;
}

function throughShell(shell, command, args) {
  if (args.length > 0 && !hasWarnedOfShellArguments) {
    hasWarnedOfShellArguments = true;
    const message = "With the shell option, a child's arguments are joined without escaping, so the shell interprets them.";
    process.emitWarning(message, "DeprecationWarning", "DEP0190");
  }
  return [shell === true ? "/bin/sh" : withoutNul(shell, "options.shell"), ["-c", [command, ...args].join(" ")]];
}

/** From the arguments of `spawn` to the options of `ChildProcess.prototype.spawn`. */
function normalize(command, ...rest) {
  if (toText(command, "file") === "") throw invalidValue("file", command, "cannot be empty");
  const [given, options] = splitArguments(...rest);
  const texts = Array.from(given, (argument, index) => withoutNul(`${argument}`, `args[${index}]`));
  const cwd = options.cwd == null ? "" : `${toPath(options.cwd, "options.cwd")}`;
  checkTypes(options);
  checkTimeLimit(options);
  const [file, args] = options.shell ? throughShell(options.shell, command, texts) : [command, texts];
  return Object.assign(options, { file, args: [options.argv0 ?? file, ...args], envPairs: toVariables(options.env || process.env), cwd: cwd || undefined });
}

module.exports = { checkMaxBuffer, checkTimeLimit, normalize, splitArguments, toSignal, toText, withoutNul };
