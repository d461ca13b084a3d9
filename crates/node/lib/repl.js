// <https://nodejs.org/api/repl.html>

const builtins = require("internal/modules/builtins");
const { warnOfPendingDeprecation } = require("internal/process/warnings");
const { Recoverable } = require("internal/repl/errors");
const { REPLServer, REPL_MODE_SLOPPY, REPL_MODE_STRICT, writer } = require("internal/repl/server");
const { isAsyncBody } = require("internal/repl/variables");

const isValidSyntax = (input) => [input, `_ = ${input}`].some(isAsyncBody);

module.exports = { start: (...args) => new REPLServer(...args), writer, REPLServer, REPL_MODE_SLOPPY, REPL_MODE_STRICT, Recoverable, isValidSyntax };

// Both are deprecated, but consoles such as ts-node's read them.
let moduleNames;
for (const [name, code] of [["builtinModules", "DEP0191"], ["_builtinLibs", "DEP0142"]]) {
  Object.defineProperty(module.exports, name, {
    get() {
      warnOfPendingDeprecation(code, `repl.${name} is deprecated. Check module.builtinModules instead`);
      return (moduleNames ??= builtins.names().filter((id) => !id.startsWith("node:")));
    },
    set(names) {
      moduleNames = names;
    },
    configurable: true,
  });
}
