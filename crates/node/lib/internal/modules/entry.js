// Runs the program that the command line names.

const engine = binding("engine");
const { enqueueJob } = binding("jobs");
const native = binding("modules");
const path = require("path");
const { check, codedError } = require("internal/errors");
const { state: inspector } = require("internal/inspector");
const { defineLazily } = require("internal/lazy");
const builtins = require("internal/modules/builtins");
const { Module, inWorkingFolder, makeRequire, moduleAt } = require("internal/modules/commonjs");
const { compileCommonJs, compileUnlessModule, declaredFormat, parsesAsModule, readText, withoutByteOrderMark } = require("internal/modules/files");
const { remember } = require("internal/modules/known");
const plugged = require("internal/modules/plugged");
const { toFileUrl } = require("internal/modules/resolve");
const options = require("internal/options");
const { exitNow } = require("internal/process/exit");
const { print } = require("internal/process/stdio");
const { state: snapshot } = require("internal/snapshot/state");
const { handleUncaught } = require("internal/uncaught");
const thread = require("internal/worker/thread");

/** As in Node. */
const UNSETTLED_STATUS = 13;

const esm = () => require("internal/modules/esm");
const typeScript = () => require("internal/modules/typescript");
native.setHooks({
  resolve: (specifier, referrer, attributes) => esm().resolve(specifier, referrer, attributes),
  load: (url, wantsJson) => esm().load(url, wantsJson),
  initializeMeta: (url, meta) => esm().initializeMeta(url, meta),
  onFailure: (error) => esm().placeFailure(error),
});

/** The module that the program is waiting for. */
let unsettled;
/** @type {(() => void) | undefined} For the test runner, since a module may declare tests after an `await`. */
let onSettled;

/** It runs in a job, so that its promises come before its ticks, as in Node. */
function runModule(url, source, next = () => {}) {
  enqueueJob(() => {
    const [evaluation] = esm().importNow(url, source);
    const [state, reason] = binding("inspect").contents(evaluation);
    if (state === "rejected") return handleUncaught(esm().explainScope(reason), engine.lastThrowExcerpt());
    unsettled = url;
    evaluation.then(
      () => enqueueJob(() => ((unsettled = undefined), next(), onSettled?.())),
      (error) => ((unsettled = undefined), handleUncaught(esm().explainScope(error), undefined)),
    );
  });
}

function reportUnsettledEntry() {
  if (unsettled === undefined || process.exitCode !== undefined) return;
  print(2, `glowplug: ${unsettled} awaits a promise that can never settle\n`);
  process.exitCode = UNSETTLED_STATUS;
}

/** The entry's file, or `undefined` if a hook or a patch may yet find one. */
function findEntry(absolute) {
  const filename = Module._findPath(absolute, null, true);
  if (filename) remember("require", "/", absolute, filename);
  if (filename || options.hasAny("require", "import", "experimental-loader") || snapshot.isRestored || thread.id !== 0) return filename || undefined;
  print(2, `glowplug: Error: Cannot find module '${absolute}' (MODULE_NOT_FOUND)\n`);
  return exitNow(1);
}

const isModuleFile = (filename) => filename.endsWith(".wasm") || declaredFormat(filename)?.startsWith("module");

/** A module that is loaded first may replace this. */
Module.runMain = function runMain(main = process.argv[1]) {
  if (options.has("entry-url")) return runMainModule(esm().resolve(new (require("url").URL)(main, toFileUrl(path.resolve("[entry]"))).href));
  const absolute = path.resolve(main);
  const filename = findEntry(absolute);
  // As in Node, hooks that `--import` has registered see the entry as an import.
  const isImported = (plugged.hooks !== undefined && options.hasAny("import", "experimental-loader")) || (filename !== undefined && isModuleFile(filename));
  if (isImported && options.has("input-type") && thread.id === 0) {
    throw codedError(Error, "ERR_INPUT_TYPE_NOT_ALLOWED", "--input-type can only be used with string input via --eval, --print, or STDIN");
  }
  if (isImported) return runMainModule(esm().resolve(toFileUrl(filename ?? absolute)));
  // A script that is named on the command line runs, even if it is the one that built the snapshot.
  if (filename !== undefined && process.mainModule?.filename === filename) delete Module._cache[filename];
  Module._load(absolute, null, true);
};

function runFile(given) {
  const main = (process.argv[1] = options.has("entry-url") ? given : path.resolve(given));
  if (!options.has("check")) return Module.runMain(main);
  const filename = findEntry(main) ?? Module._resolveFilename(main, null, true);
  checkSyntax(readText(filename), filename, declaredFormat(filename));
}

function runMainModule(url, source) {
  esm().setMain(url);
  runModule(url, source);
}

function checkSyntax(source, name, format) {
  if (format?.endsWith("typescript")) return checkSyntax(typeScript().strip(source, name), name, typeScript().PLAIN_FORMATS[format]);
  if (compileCommonJs(source, name, format) === undefined) native.checkSyntax(name, source);
}

/** Gives code that has no file what a CommonJS file has, and the built-in modules, as globals. */
function exposeModuleScope(name) {
  const module = moduleAt(inWorkingFolder(name), name);
  Object.assign(globalThis, { module, exports: module.exports, require: makeRequire(module), __filename: name, __dirname: "." });
  for (const id of builtins.names()) {
    if (/^[a-z]\w*$/.test(id) && !(id in globalThis)) defineLazily(globalThis, id, () => builtins.find(id), false);
  }
}

/** As in Node, `crypto` there is the module, unless the code declares its own. `globalThis.crypto` stays Web Crypto. */
function exposeCrypto(name, source) {
  const declaration = 'let crypto = process.getBuiltinModule("crypto");';
  try {
    engine.compileScript(name, declaration + source);
  } catch {
    return;
  }
  engine.compileScript(name, declaration).call(globalThis);
}

/** Code of no stated type is TypeScript only if it is not JavaScript. */
function retypedSource(name, source, format) {
  return format !== undefined || options.has("no-strip-types") || parsesAsModule(source, name) ? undefined : typeScript().stripIfTyped(source, name);
}

function runCode(name, source, format = options.valueOf("input-type")) {
  if (format?.endsWith("typescript")) return runCode(name, typeScript().strip(source, name), typeScript().PLAIN_FORMATS[format]);
  if (options.has("check")) return checkSyntax(source, name, format);
  const compile = () => engine.compileScript(name, source);
  if (options.has("print") && format === "module") throw codedError(Error, "ERR_EVAL_ESM_CANNOT_PRINT", "--print cannot be used with ESM input");
  let script;
  try {
    script = compileUnlessModule(compile, source, name, options.has("print") ? "commonjs" : format);
  } catch (error) {
    const stripped = retypedSource(name, source, format);
    if (stripped === undefined) throw error;
    return runCode(name, stripped, format);
  }
  if (script === undefined) return runMainModule(toFileUrl(inWorkingFolder(name)), retypedSource(name, source, format) ?? source);
  if (!options.has("interactive")) exposeModuleScope(name);
  if (/\bcrypto\./.test(source)) exposeCrypto(name, source);
  const value = script.call(globalThis);
  if (options.has("print")) process.once("exit", () => require("console").log(value));
}

function startRepl() {
  if (options.has("input-type") && !options.hasAny("eval", "print")) require("internal/command/refuse").refuse("--input-type cannot be used with the REPL");
  exposeModuleScope("<repl>");
  require("internal/repl/main").start();
}

function runProgram() {
  const [code, file] = [options.valueOf("eval") ?? options.valueOf("print"), process.argv[1]];
  if (code === undefined && file !== undefined && file !== "-") return runFile(file);
  if (options.has("interactive") || (code === undefined && binding("process").isTerminal(0))) startRepl();
  else if (code === undefined) return runCode("[stdin]", withoutByteOrderMark(check(native.readStandardInput(), "read")));
  // Code that comes with a REPL runs as its first input would.
  return code === undefined ? undefined : runCode("[eval]", code);
}

const namesFile = () => ![undefined, "-"].includes(process.argv[1]) && !options.hasAny("eval", "print", "entry-url");

/** `program` runs after the modules that are to be loaded first. */
function runEntry(program = runProgram) {
  // A module that is loaded first may read the entry's path.
  if (options.hasAny("require", "import") && program === runProgram && namesFile()) process.argv[1] = path.resolve(process.argv[1]);
  if (options.has("require")) Module._preloadModules(options.allOf("require"));
  for (const specifier of options.allOf("experimental-loader")) require("internal/modules/register").addHooks(specifier, toFileUrl(path.resolve("[preload]")));
  const importFrom = ([specifier, ...rest]) => {
    if (specifier !== undefined) return runModule(esm().resolve(specifier, "[preload]"), undefined, () => importFrom(rest));
    if (inspector.pausesAtStart) binding("inspector").pauseAtStart();
    return void program();
  };
  importFrom(options.allOf("import"));
}

const isEntryPending = () => unsettled !== undefined;
const onEntrySettled = (listener) => (onSettled = listener);

module.exports = { isEntryPending, onEntrySettled, reportUnsettledEntry, runCode, runEntry, runMainModule };
