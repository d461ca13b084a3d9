// Finds the public functions that no case times.
"use strict";

/** A namespace is a path from a global or a `node:` module, such as `Array.prototype` or `node:util.types`. */
function lookUp(/** @type {string} */ namespace) {
  const [root, ...path] = namespace.split(".");
  const roots = { TypedArray: Object.getPrototypeOf(Uint8Array) };
  return path.reduce((object, key) => object?.[key], root.startsWith("node:") ? require(root) : roots[root] ?? globalThis[root]);
}

/** @returns {string[]} The functions of the cases' namespaces that have no case, not even under another name. */
exports.uncovered = function uncovered(/** @type {string[]} */ caseNames) {
  const paths = caseNames.map((name) => name.split(" ")[0]);
  const namespaces = new Set(paths.map((path) => path.slice(0, path.lastIndexOf("."))));
  const functions = [...namespaces].flatMap((namespace) =>
    Object.entries(Object.getOwnPropertyDescriptors(lookUp(namespace) ?? {}))
      .filter(([key, { value }]) => typeof value === "function" && key !== "constructor" && !key.startsWith("_"))
      .map(([key, { value }]) => ({ path: `${namespace}.${key}`, value })));
  const timed = new Set(functions.filter(({ path }) => paths.includes(path)).map(({ value }) => value));
  const isClassWithCases = (path) => paths.some((other) => other.startsWith(`${path}.`) || other.startsWith(`${path.replace("globalThis.", "")}.`));
  return functions.filter(({ path, value }) => !timed.has(value) && !isClassWithCases(path)).map(({ path }) => path);
};
