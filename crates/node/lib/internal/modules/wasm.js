// `import` of WebAssembly: each module that it imports from is imported as if by a script, and its exports are the instance's.

const { wrap } = require("internal/modules/wrapped");

/**
 * Gives the source of the module that stands for it.
 * @param {string} url
 * @param {Uint8Array} bytes
 */
module.exports = function wrapWasm(url, bytes) {
  const { Global, Instance, Module } = WebAssembly;
  const compiled = new Module(bytes);
  const specifiers = [...new Set(Module.imports(compiled).map(({ module }) => module))];
  const load = (namespaces) => {
    const { exports } = new Instance(compiled, Object.fromEntries(specifiers.map((specifier, index) => [specifier, namespaces[index]])));
    // As in Node, a global is exported as its value. That of a vector cannot be read, and is left undefined.
    const read = (item) => ({ enumerable: true, get: () => (item instanceof Global ? item.value : item) });
    return Object.create(null, Object.fromEntries(Object.entries(exports).map(([name, item]) => [name, read(item)])));
  };
  return wrap(url, Module.exports(compiled).map(({ name }) => name), load, [], specifiers);
};
