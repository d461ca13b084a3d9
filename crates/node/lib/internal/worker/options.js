// From the arguments of `new Worker` to what the worker starts with.

const native = binding("workers");
const path = require("path");
const { codedError, invalidType, invalidValue, validate } = require("internal/errors");
const options = require("internal/options");

const SHARE_ENV = Symbol.for("nodejs.worker_threads.SHARE_ENV");
const MEBIBYTE = 2 ** 20;
/** The least and the most stack that scripts get, and the least heap, in MiB. Less would not hold the runtime itself. */
const [LEAST_STACK, MOST_STACK, LEAST_HEAP] = [0.25, 1024, 2];
const DEFAULT_STACK = 4;

/** The options that say what the main thread runs. A worker passes over them, so that `process.execArgv` can be handed on. */
const FOR_MAIN_THREAD = new Set(`eval print check interactive run env-file env-file-if-exists entry-url abort-on-uncaught-exception watch
  watch-path watch-kill-signal watch-preserve-output inspect inspect-wait inspect-brk inspect-port report-on-signal title snapshot-blob
  verify-snapshot`.split(/\s+/));
/** These concern the whole process or its engine. As in Node, `execArgv` cannot change them. */
const OF_PROCESS = /^(title|max-.*-size(-percentage)?|build-snapshot.*|executable|max-tier|jitless|eager-tiers|.*-stress|no-boot-snapshot|disable-wasm-trap-handler|trace-tiers|print-ir|perf-basic-prof|no-inline-shapes)$/;

/** The kind of entry, and its path, URL or code. */
function entryOf(filename, isEval) {
  if (isEval) {
    if (typeof filename !== "string") throw invalidValue("options.eval", isEval, "must be false when 'filename' is not a string");
    return ["code", filename];
  }
  if (typeof filename?.href === "string" && typeof filename.protocol === "string") {
    return filename.protocol === "data:" ? ["url", filename.href] : ["file", require("url").fileURLToPath(filename)];
  }
  if (typeof filename !== "string") throw invalidType("filename", "of type string or an instance of URL", filename);
  if (/^\.{0,2}\//.test(filename)) return ["file", path.resolve(filename)];
  const scheme = /^(file:\/\/|data:)/.exec(filename)?.[0];
  const hint = scheme ? ` Wrap ${scheme} URLs with \`new URL\`.` : "";
  const message = `The worker script or module filename must be an absolute path or a relative path starting with './' or '../'.${hint}`;
  throw codedError(TypeError, "ERR_WORKER_PATH", `${message} Received "${filename}"`);
}

function variablesOf(env) {
  const environment = require("internal/process/environment");
  if (env === SHARE_ENV) return environment.share();
  if (env == null) return environment.current();
  if (typeof env !== "object") throw invalidType("options.env", "of type object or one of undefined, null, or worker_threads.SHARE_ENV", env);
  const inherited = require("internal/reports").INHERITED_VARIABLES.filter((name) => process.env[name] && !(name in env));
  return [...Object.entries(env).map(([name, value]) => [name, `${value}`]), ...inherited.map((name) => [name, process.env[name]])];
}

function parse(execArgv, nodeOptions) {
  const parsed = native.parseOptions(execArgv, nodeOptions);
  if (typeof parsed !== "string") return parsed;
  const subject = execArgv.length > 0 ? "execArgv flags" : "NODE_OPTIONS env variable";
  throw codedError(Error, "ERR_WORKER_INVALID_EXEC_ARGV", `Initiated Worker with invalid ${subject}: ${parsed}`);
}

function runtimeOptionsOf(execArgv, env) {
  const hasOwnEnv = typeof env === "object" && env !== null;
  if (execArgv === undefined && !hasOwnEnv) return options.all();
  const nodeOptions = (hasOwnEnv ? env : process.env).NODE_OPTIONS;
  const fromEnv = nodeOptions === undefined ? [] : parse([], `${nodeOptions}`);
  if (execArgv === undefined) return [...fromEnv, ...parse(process.execArgv.map(String))];
  const given = parse(execArgv);
  const isInForce = ([name, value]) => name !== "title" && options.allOf(name).includes(value);
  const refused = given.find((option) => OF_PROCESS.test(option[0]) && !isInForce(option));
  if (refused) throw codedError(Error, "ERR_WORKER_INVALID_EXEC_ARGV", `Initiated Worker with invalid execArgv flags: --${refused[0]}`);
  // The parser passes over this one, which could not size the worker's stack.
  if (execArgv.some((flag) => /^--stack[-_]size(=|$)/.test(flag) && !process.execArgv.includes(flag))) {
    throw codedError(Error, "ERR_WORKER_INVALID_EXEC_ARGV", "Initiated Worker with invalid execArgv flags: --stack-size. Use resourceLimits.stackSizeMb");
  }
  return [...fromEnv, ...given];
}

/** The heap has no generations of fixed sizes, so its limit is the sum of the two. Machine code is not limited. */
function limitsOf(given) {
  const limits = {
    maxYoungGenerationSizeMb: 0, maxOldGenerationSizeMb: native.defaultHeapLimit() / MEBIBYTE, codeRangeSizeMb: 0, stackSizeMb: DEFAULT_STACK,
  };
  for (const key in limits) if (typeof given?.[key] === "number" && given[key] >= 0) limits[key] = given[key];
  const heap = Math.max(LEAST_HEAP, limits.maxYoungGenerationSizeMb + limits.maxOldGenerationSizeMb);
  const stack = Math.min(Math.max(LEAST_STACK, limits.stackSizeMb), MOST_STACK);
  return [limits, Math.floor(Math.min(heap * MEBIBYTE, Number.MAX_SAFE_INTEGER)), Math.floor(stack * MEBIBYTE)];
}

/** All that is in the first message but the ports and the data, then the sizes of the heap and the stack in bytes. */
function planWorker(filename, given) {
  const execArgv = given.execArgv ? validate.array(given.execArgv, "options.execArgv").map(String) : undefined;
  const argv = given.argv ? validate.array(given.argv, "options.argv").map(String) : [];
  const [resourceLimits, heapLimit, stackSize] = limitsOf(given.resourceLimits);
  const start = {
    entry: entryOf(filename, given.eval),
    argv,
    execArgv: execArgv?.filter((flag) => flag !== "--") ?? process.execArgv.map(String),
    variables: variablesOf(given.env),
    options: runtimeOptionsOf(execArgv, given.env).filter(([name]) => !FOR_MAIN_THREAD.has(name)),
    name: given.name ? validate.string(given.name, "options.name").trim() : "WorkerThread",
    resourceLimits,
    hasInput: Boolean(given.stdin),
    closesFiles: given.trackUnmanagedFds ?? true,
  };
  return [start, heapLimit, stackSize];
}

module.exports = { SHARE_ENV, planWorker };
