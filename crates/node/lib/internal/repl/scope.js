// Where a REPL's inputs run: in the global object, or in a context of their own.

const engine = binding("engine");
const realms = binding("realms");
const { defineLazily } = require("internal/lazy");
const builtins = require("internal/modules/builtins");
const { inWorkingFolder, makeRequire, moduleAt } = require("internal/modules/commonjs");
const { contextOf, createContext } = require("internal/vm/context");
const { USE_MAIN_CONTEXT_DEFAULT_LOADER, originIn, originOf } = require("internal/vm/source");

/** @typedef {{ context: object, global: object, compile(name: string, source: string): () => unknown }} Scope */

/** @returns {Scope} */
function scopeOf(context) {
  if (context === globalThis) return { context, global: globalThis, compile: (name, source) => engine.compileScript(name, source).bind(globalThis) };
  const inner = contextOf(context, "context");
  const originFor = (name) => originIn(inner, originOf(name, { importModuleDynamically: USE_MAIN_CONTEXT_DEFAULT_LOADER }));
  return { context, global: inner.global, compile: (name, source) => realms.compileScript(inner.realm, originFor(name), source).bind(inner.global) };
}

/** It has its own standard globals, shares the runtime's, and has a console that prints to `output`. */
function separateContext(output) {
  const context = createContext();
  const { global } = contextOf(context);
  for (const name of Object.getOwnPropertyNames(globalThis)) {
    if (!(name in global) && name !== "_" && name !== "_error") defineLazily(context, name, () => globalThis[name], false);
  }
  const console = new (require("console").Console)(output);
  return Object.defineProperties(context, {
    global: { value: context, writable: true, configurable: true },
    console: { value: console, writable: true, configurable: true },
  });
}

/** Gives the context `require`, `module`, and each built-in module by its name. */
function makeContext(useGlobal, output) {
  const context = useGlobal ? globalThis : separateContext(output);
  const module = moduleAt(inWorkingFolder("<repl>"), "<repl>");
  for (const [name, value] of Object.entries({ module, require: makeRequire(module) })) Object.defineProperty(context, name, { value, writable: true, configurable: true });
  for (const id of builtins.names()) {
    if (/^[a-z]\w*$/.test(id) && !(id in context)) defineLazily(context, id, () => builtins.find(id), false);
  }
  return context;
}

module.exports = { makeContext, scopeOf };
