// Runs the program that the command line names.

const engine = binding("engine");
const native = binding("modules");
const path = require("path");
const { check } = require("internal/errors");
const { defineLazily } = require("internal/lazy");
const builtins = require("internal/modules/builtins");
const { Module, makeRequire, moduleAt } = require("internal/modules/commonjs");
const { compileCommonJs, compileUnlessModule, declaredFormat, readText, withoutByteOrderMark } = require("internal/modules/files");
const { toFileUrl } = require("internal/modules/resolve");
const options = require("internal/options");
const { exitNow } = require("internal/process/exit");
const { print } = require("internal/process/stdio");
const { handleUncaught } = require("internal/uncaught");

/** As in Node. */
const UNSETTLED_STATUS = 13;

const esm = () => require("internal/modules/esm");
native.setHooks({
  resolve: (specifier, referrer) => esm().resolve(specifier, referrer),
  load: (url, wantsJson) => esm().load(url, wantsJson),
  initializeMeta: (url, meta) => esm().initializeMeta(url, meta),
});

/** The module that the program is waiting for. */
let unsettled;

/** It runs in a job, so that its promises come before its ticks, as in Node. */
function runModule(url, source, next = () => {}) {
  engine.enqueueJob(() => {
    const [evaluation] = esm().importNow(url, source);
    const [state, reason] = binding("inspect").contents(evaluation);
    if (state === "rejected") return handleUncaught(reason, engine.lastThrowExcerpt());
    unsettled = url;
    evaluation.then(
      () => engine.enqueueJob(() => ((unsettled = undefined), next())),
      (error) => ((unsettled = undefined), handleUncaught(error, undefined)),
    );
  });
}

function reportUnsettledEntry() {
  if (unsettled === undefined || process.exitCode !== undefined) return;
  print(2, `glowplug: ${unsettled} awaits a promise that can never settle\n`);
  process.exitCode = UNSETTLED_STATUS;
}

function runFile(given) {
  const absolute = (process.argv[1] = path.resolve(given));
  const filename = Module._findPath(absolute);
  if (!filename) {
    print(2, `glowplug: cannot find ${given}\n`);
    exitNow(1);
  }
  const format = declaredFormat(filename);
  if (options.has("check")) return checkSyntax(readText(filename), filename, format);
  if (format === "module") return runMainModule(toFileUrl(filename));
  // A script that is named on the command line runs, even if it is the one that built the snapshot.
  if (process.mainModule?.filename === filename) delete Module._cache[filename];
  Module._load(absolute, null, true);
}

function runMainModule(url, source) {
  esm().setMain(url);
  runModule(url, source);
}

function checkSyntax(source, name, format) {
  if (compileCommonJs(source, name, format) === undefined) native.checkSyntax(name, source);
}

/** Gives code that has no file what a CommonJS file has, and the built-in modules, as globals. */
function exposeModuleScope(name) {
  const module = moduleAt(path.resolve(name), name);
  Object.assign(globalThis, { module, exports: module.exports, require: makeRequire(module), __filename: name, __dirname: "." });
  for (const id of builtins.names()) {
    if (/^[a-z]\w*$/.test(id) && !(id in globalThis)) defineLazily(globalThis, id, () => builtins.find(id), false);
  }
}

function runCode(name, source) {
  const format = options.valueOf("input-type");
  if (options.has("check")) return checkSyntax(source, name, format);
  const compile = () => engine.compileScript(name, source);
  const script = options.has("print") ? compile() : compileUnlessModule(compile, source, name, format);
  if (script === undefined) return runMainModule(toFileUrl(path.resolve(name)), source);
  exposeModuleScope(name);
  const value = script.call(globalThis);
  if (options.has("print")) process.once("exit", () => require("console").log(value));
}

function runProgram() {
  const [code, file] = [options.valueOf("print") ?? options.valueOf("eval"), process.argv[1]];
  if (code !== undefined) runCode("[eval]", code);
  else if (file !== undefined && file !== "-") return runFile(file);
  else if (!options.has("interactive") && !binding("process").isTerminal(0)) {
    return runCode("[stdin]", withoutByteOrderMark(check(native.readStandardInput(), "read")));
  }
  if (code !== undefined && !options.has("interactive")) return;
  exposeModuleScope("<repl>");
  require("internal/repl/main").start();
}

/** `program` runs after the modules that are to be loaded first. */
function runEntry(program = runProgram) {
  for (const request of options.allOf("require")) moduleAt(path.resolve("[preload]")).require(request);
  const importFrom = ([specifier, ...rest]) => {
    if (specifier === undefined) program();
    else runModule(esm().resolve(specifier, "[preload]"), undefined, () => importFrom(rest));
  };
  importFrom(options.allOf("import"));
}

module.exports = { reportUnsettledEntry, runEntry, runMainModule };
