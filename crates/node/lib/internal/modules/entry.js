// Runs the program that the command line names.

const engine = binding("engine");
const { check, codedError } = require("internal/errors");
const builtins = require("internal/modules/builtins");
const options = require("internal/options");

function requireBuiltin(specifier) {
  const exports = builtins.find(specifier);
  if (exports === undefined) throw codedError(Error, "MODULE_NOT_FOUND", `Cannot find module '${specifier}'`);
  return exports;
}

function runEntry() {
  const code = options.valueOf("print") ?? options.valueOf("eval");
  if (code !== undefined) {
    globalThis.require = requireBuiltin;
    const value = engine.compileScript("[eval]", code).call(globalThis);
    if (options.has("print")) process.once("exit", () => console.log(value));
    return;
  }
  const path = process.argv[1].startsWith("/") ? process.argv[1] : `${process.cwd()}/${process.argv[1]}`;
  const source = check(binding("process").readSource(path), "open", { path });
  const body = engine.compileFunction(path, ["exports", "require", "module", "__filename", "__dirname"], source);
  const file = { exports: {} };
  body.call(file.exports, file.exports, requireBuiltin, file, path, path.replace(/\/[^/]*$/, ""));
}

module.exports = { runEntry };
