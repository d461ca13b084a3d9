// Starting a child: what the synchronous and asynchronous forms share.

const native = binding("child");
const files = binding("fs");
const { briefSystemError, codedError, invalidValue, isFailure, validate } = require("internal/errors");
const { toFlags, toPath } = require("internal/fs/arguments");
const { signalNumbers } = require("internal/process/signals");

function withoutNul(text, name) {
  if (text.includes("\0")) throw invalidValue(name, text, "must be a string without null bytes");
  return text;
}

/** `args` may be left out. */
function splitArguments(args, options) {
  if (Array.isArray(args) || args == null) return [args ?? [], validate.object(options ?? {}, "options")];
  return [[], validate.object(args, "args")];
}

/** From the arguments of `spawn` to the options of `ChildProcess.prototype.spawn`. */
function normalize(command, ...rest) {
  const [given, options] = splitArguments(...rest);
  if (withoutNul(validate.string(command, "file"), "file") === "") throw invalidValue("file", command, "cannot be empty");
  let [file, args] = [command, given.map((argument, index) => withoutNul(`${argument}`, `args[${index}]`))];
  if (options.shell) [file, args] = [options.shell === true ? "/bin/sh" : validate.string(options.shell, "options.shell"), ["-c", [file, ...args].join(" ")]];
  const [env, envPairs] = [options.env || process.env, []];
  for (const name in env) if (env[name] !== undefined) envPairs.push(withoutNul(`${name}=${env[name]}`, `options.env['${name}']`));
  for (const name of require("internal/reports").INHERITED_VARIABLES) {
    if (process.env[name] && !(name in env)) envPairs.push(`${name}=${process.env[name]}`);
  }
  validate.integer(options.timeout ?? 0, "timeout", 0);
  validate.abortSignal(options.signal, "options.signal");
  toSignal(options.killSignal);
  const cwd = options.cwd ? `${toPath(options.cwd, "options.cwd")}` : undefined;
  return { ...options, file, args: [options.argv0 ?? file, ...args], envPairs, cwd };
}

function toSignal(signal) {
  const number = typeof signal === "string" ? signalNumbers()[signal.toUpperCase()] : (signal ?? signalNumbers().SIGTERM);
  if (number !== 0 && !Object.values(signalNumbers()).includes(number)) {
    throw codedError(TypeError, "ERR_UNKNOWN_SIGNAL", `Unknown signal: ${signal}`);
  }
  return number;
}

/** For each of the child's descriptors: "pipe", "ipc", "ignore", or one of this process's. */
function toSlots(stdio = "pipe") {
  if (!Array.isArray(stdio) && !["pipe", "overlapped", "ignore", "inherit"].includes(stdio)) throw invalidValue("stdio", stdio);
  const given = Array.isArray(stdio) ? stdio : [stdio, stdio, stdio];
  if (given.indexOf("ipc") !== given.lastIndexOf("ipc")) {
    throw codedError(Error, "ERR_IPC_ONE_PIPE", "Child process can have only one IPC pipe");
  }
  return Array.from({ length: Math.max(3, given.length) }, (_, index) => {
    const slot = given[index] ?? (index < 3 ? "pipe" : "ignore");
    if (["pipe", "overlapped", "ipc", "ignore"].includes(slot)) return slot === "overlapped" ? "pipe" : slot;
    const fd = slot === "inherit" ? index : (slot.fd ?? slot._lend?.(index === 0) ?? slot);
    if (!Number.isInteger(fd) || fd < 0) throw invalidValue("stdio", slot);
    // Programs expect their standard streams to block.
    if (slot._lend && index < 3) native.setBlocking(fd);
    return fd;
  });
}

/**
 * Gives `ends`, which has this process's end of each pipe. Then either `errno`, or `pid` and a descriptor, `ended`, that
 * becomes readable when `reap` should be called.
 */
function launch({ file, args, envPairs, cwd, uid, gid, detached }, slots) {
  const request = { file, args, variables: envPairs, cwd, uid, gid, detached: Boolean(detached), fds: [] };
  for (const name of ["uid", "gid"]) validate.integer(request[name] ?? 0, `options.${name}`, 0, 2 ** 31 - 1);
  const [ends, lent] = [slots.map(() => undefined), []];
  let outcome;
  request.fds = slots.map((slot, index) => {
    if (typeof slot === "number") return slot;
    if (slot === "ignore" && index > 2) return undefined;
    const opened = slot === "ignore" ? files.open("/dev/null", toFlags("r+"), 0) : native.socketPair();
    if (isFailure(opened)) return void (outcome = opened);
    if (slot !== "ignore") ends[index] = opened[1];
    lent.push(slot === "ignore" ? opened : opened[0]);
    return lent.at(-1);
  });
  outcome ??= native.spawn(request);
  for (const fd of lent) files.close(fd);
  return isFailure(outcome) ? { ends, errno: outcome } : { ends, pid: outcome[0], ended: outcome[1] };
}

/** The status and the signal's name, of which one is `null`. */
function reap({ pid, ended }) {
  files.close(ended);
  const outcome = native.reap(pid);
  if (isFailure(outcome)) throw briefSystemError(outcome, "waitpid");
  const [status = null, signal] = outcome;
  return [status, signal === undefined ? null : (Object.keys(signalNumbers()).find((name) => signalNumbers()[name] === signal) ?? `SIG${signal}`)];
}

const launchError = (errno, call, { file, args }) => briefSystemError(errno, `${call} ${file}`, "", { path: file, spawnargs: args.slice(1) });

module.exports = { launch, launchError, normalize, reap, splitArguments, toSignal, toSlots };
