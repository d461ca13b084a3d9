// `import` of WebAssembly: each module that it imports from is imported as if by a script, and its exports are the instance's.

const { wrap } = require("internal/modules/wrapped");

/** By a module's namespace, its instance's exports. Another instance imports those, so that the two share their globals. */
const exportsByNamespace = new WeakMap();

const RESERVED_NAME = /^wasm(?:-js)?:/;

/** The standard keeps these prefixes for itself. */
function refuseReservedNames(compiled) {
  const { LinkError, Module } = WebAssembly;
  for (const { module, name } of Module.imports(compiled)) {
    if (module.startsWith("wasm-js:")) throw new LinkError(`Invalid Wasm import "${module}"`);
    if (RESERVED_NAME.test(name)) throw new LinkError(`Invalid Wasm import name "${name}"`);
  }
  for (const { name } of Module.exports(compiled)) if (RESERVED_NAME.test(name)) throw new LinkError(`Invalid Wasm export name "${name}"`);
}

/**
 * Gives the source of the module that stands for it.
 * @param {string} url
 * @param {Uint8Array} bytes
 */
module.exports = function wrapWasm(url, bytes) {
  const { Global, Instance, Module } = WebAssembly;
  const compiled = new Module(bytes);
  refuseReservedNames(compiled);
  const specifiers = [...new Set(Module.imports(compiled).map(({ module }) => module))];
  // A module gets at its own namespace by importing itself, last.
  const hasGlobals = Module.exports(compiled).some(({ kind }) => kind === "global");
  const load = (namespaces) => {
    const imports = specifiers.map((specifier, index) => [specifier, exportsByNamespace.get(namespaces[index]) ?? namespaces[index]]);
    const { exports } = new Instance(compiled, Object.fromEntries(imports));
    if (hasGlobals) exportsByNamespace.set(namespaces.at(-1), exports);
    // As in Node, a global is exported as its first value. That of a vector cannot be read, and is left undefined.
    const read = (item) => ({ enumerable: true, get: () => (item instanceof Global ? item.value : item) });
    return Object.create(null, Object.fromEntries(Object.entries(exports).map(([name, item]) => [name, read(item)])));
  };
  return wrap(url, Module.exports(compiled).map(({ name }) => name), load, [], hasGlobals ? [...specifiers, url] : specifiers);
};
