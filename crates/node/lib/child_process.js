// <https://nodejs.org/api/child_process.html>

const { Buffer } = require("buffer");
const { checkMaxBuffer, checkTimeLimit, normalize, splitArguments, toText, withoutNul } = require("internal/child/options");
const ChildProcess = require("internal/child/process");
const { USUAL_MAX_BUFFER, spawnSync } = require("internal/child/sync");
const { describe } = require("internal/errno");
const { AbortError, codedError, invalidType, invalidValue, validate } = require("internal/errors");
const { onAbort } = require("internal/events/target");
const { toPath } = require("internal/fs/arguments");
const { clearTimeout, setTimeout } = require("timers");

function spawn(...args) {
  const options = normalize(...args);
  const { killSignal, signal, timeout } = options;
  const child = new ChildProcess();
  child.spawn(options);
  if (child.pid === undefined) return child;
  if (timeout > 0) {
    const timer = setTimeout(() => child.kill(killSignal), timeout);
    child.once("exit", () => clearTimeout(timer));
  }
  if (signal) {
    const abort = () => child.kill(killSignal) && child.emit("error", new AbortError(undefined, { cause: signal.reason }));
    if (signal.aborted) process.nextTick(abort);
    else child.once("exit", onAbort(signal, abort)[Symbol.dispose]);
  }
  return child;
}

/** The child must run its module, not the parent's `-e` program or its snapshot. */
function inheritedExecArgv() {
  const takesNext = (argument) => /^(?:-e|-p|-pe|--eval|--print|--snapshot-blob|--build-snapshot-config|--executable)$/.test(argument);
  const isAlone = (argument) => /^--(?:(?:eval|print|input-type|snapshot-blob|build-snapshot-config|executable)=|(?:build|verify)-snapshot$)/.test(argument);
  return process.execArgv.filter((argument, at, all) => !takesNext(argument) && !takesNext(all[at - 1]) && !isAlone(argument));
}

function fork(modulePath, given, givenOptions) {
  const path = `${toPath(modulePath, "modulePath")}`;
  if (given != null && typeof given !== "object") throw invalidType("args", "an instance of Array", given);
  const [args, options] = splitArguments(given, givenOptions ?? undefined);
  const execArgv = options.execArgv?.map((argument, index) => withoutNul(argument, `options.execArgv[${index}]`)) ?? inheritedExecArgv();
  const plain = options.stdio ?? (options.silent ? "pipe" : "inherit");
  if (typeof plain === "string" && !["pipe", "overlapped", "ignore", "inherit"].includes(plain)) throw invalidValue("stdio", plain);
  const stdio = Array.isArray(plain) ? plain : [plain, plain, plain, "ipc"];
  if (!stdio.includes("ipc")) {
    throw codedError(Error, "ERR_CHILD_PROCESS_IPC_REQUIRED", "Forked processes must have an IPC channel, missing value 'ipc' in options.stdio");
  }
  return spawn(withoutNul(options.execPath || process.execPath, "options.execPath"), [...execArgv, path, ...args], { ...options, stdio, shell: false });
}

/** Gives a function that gives what the stream has had. */
function collect(stream, { encoding, maxBuffer }, onOverflow) {
  const isText = Buffer.isEncoding(encoding);
  const chunks = [];
  let room = maxBuffer;
  if (isText) stream?.setEncoding(encoding);
  stream?.on("data", (chunk) => {
    if (room < 0) return;
    const size = Buffer.byteLength(chunk, stream.readableEncoding ?? undefined);
    chunks.push(size > room ? chunk.slice(0, room) : chunk);
    if ((room -= size) < 0) onOverflow();
  });
  return () => (isText || stream?.readableEncoding ? chunks.join("") : Buffer.concat(chunks));
}

/** `args` and `options` may each be left out, or be `null`. */
function splitExecArguments(args, options, callback) {
  if (typeof args === "function") [args, options, callback] = [undefined, undefined, args];
  else if (args != null && typeof args === "object" && !Array.isArray(args)) [args, options, callback] = [undefined, args, options];
  if (typeof options === "function") [options, callback] = [undefined, options];
  if (callback != null) validate.function(callback, "callback");
  return [...splitArguments(args, options ?? undefined), callback];
}

function execFile(file, ...rest) {
  const [args, given, callback] = splitExecArguments(...rest);
  const options = { __proto__: null, encoding: "utf8", ...given, maxBuffer: given.maxBuffer ?? USUAL_MAX_BUFFER };
  checkTimeLimit(options);
  checkMaxBuffer(options);
  const child = spawn(file, args, { ...options, stdio: "pipe", timeout: undefined });
  let [failure, isDone] = [undefined, false];

  function stop(error) {
    failure ??= error;
    child.stdout?.destroy();
    child.stderr?.destroy();
    if (!child.killed) child.kill(options.killSignal);
  }

  const timer = options.timeout > 0 ? setTimeout(stop, options.timeout) : undefined;
  const outputs = ["stdout", "stderr"].map((name) => {
    return collect(child[name], options, () => stop(codedError(RangeError, "ERR_CHILD_PROCESS_STDIO_MAXBUFFER", `${name} maxBuffer length exceeded`)));
  });

  function finish(code, signal) {
    if (isDone) return;
    isDone = true;
    clearTimeout(timer);
    const [[stdout, stderr], cmd] = [outputs.map((output) => output()), [file, ...args].join(" ")];
    if (code !== 0) failure ??= Object.assign(new Error(`Command failed: ${cmd}\n${stderr}`), { code: code < 0 ? describe(code)[0] : code, killed: child.killed, signal });
    callback?.(failure ? Object.assign(failure, { cmd }) : null, stdout, stderr);
  }

  return child.on("close", finish).on("error", (error) => (stop(error), finish()));
}

function withShell(given) {
  const options = { __proto__: null, ...given };
  return Object.assign(options, { shell: typeof options.shell === "string" ? options.shell : true });
}

function exec(command, options, callback) {
  toText(command, "command");
  return typeof options === "function" ? exec(command, undefined, options) : module.exports.execFile(command, withShell(options), callback);
}

for (const run of [exec, execFile]) {
  function promised(...args) {
    const { promise, resolve, reject } = Promise.withResolvers();
    promise.child = run(...args, (error, stdout, stderr) => (error ? reject(Object.assign(error, { stdout, stderr })) : resolve({ stdout, stderr })));
    return promise;
  }
  Object.defineProperty(run, Symbol.for("nodejs.util.promisify.custom"), { value: Object.defineProperty(promised, "name", { value: run.name }) });
}

function execFileSync(file, ...rest) {
  const [args, options] = splitExecArguments(...rest);
  const result = spawnSync(file, args, options);
  if (!options.stdio && result.stderr?.length > 0) process.stderr.write(result.stderr);
  if (!result.error && result.status === 0) return result.stdout;
  const message = `Command failed: ${[options.argv0 ?? file, ...args].join(" ")}${result.stderr?.length > 0 ? `\n${result.stderr}` : ""}`;
  throw Object.assign(result.error ?? new Error(message), result);
}

function execSync(command, options) {
  if (toText(command, "command") === "") throw invalidValue("command", command, "cannot be empty");
  return execFileSync(command, withShell(options));
}

module.exports = { ChildProcess, exec, execFile, execFileSync, execSync, fork, spawn, spawnSync };
