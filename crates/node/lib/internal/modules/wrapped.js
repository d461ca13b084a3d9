// ES modules that are made up around what is not one, so that it runs at its place in the order of evaluation.

const { beforeSaving } = require("internal/snapshot/state");

/** By URL: the function that gives a module its exports. Its source calls that as `import.meta.load`. */
const loaders = new Map();
/** For each built-in module that has been imported, a function that copies its exports again. */
const builtinUpdates = [];

/** Marks source that is no part of the program. */
const madeUp = (source) => Object(source);

function exportOf(exports, name) {
  try {
    return Object.hasOwn(Object(exports), name) ? exports[name] : undefined;
  } catch {
    // A getter that throws must not stop the imports of other names.
    return undefined;
  }
}

/** What is imported by name, such as `pid`, must be the new process's after a restore. */
function followProcess(names, [process, ...values], assign) {
  const assignPrimitives = (read) => assign([process, ...values.map((value, index) => (Object(value) === value ? value : read(names[index])))]);
  values = values.map((value) => (Object(value) === value ? value : undefined));
  beforeSaving(() => {
    assignPrimitives(() => undefined);
    return () => assignPrimitives((name) => exportOf(process, name));
  });
}

/**
 * Gives the source of the module.
 * @param {string} url
 * @param {Iterable<string>} names The properties that it exports, each once.
 * @param {(namespaces: object[]) => unknown} load Gives the value that has them.
 * @param {string[]} [defaultNames] The names under which it exports that value itself.
 * @param {string[]} [specifiers] The modules that it imports, whose namespaces `load` is given.
 */
function wrap(url, names, load, defaultNames = ["default"], specifiers = []) {
  const own = [...names].filter((name) => !defaultNames.includes(name) && name.isWellFormed());
  loaders.set(url, (assign, ...namespaces) => {
    loaders.delete(url);
    const exports = load(namespaces);
    const read = () => [exports, ...own.map((name) => exportOf(exports, name))];
    const values = read();
    assign(values);
    if (url.startsWith("node:")) builtinUpdates.push(() => assign(read()));
    if (url === "node:process") followProcess(own, values, assign);
  });
  const exported = [...defaultNames.map((name) => [0, name]), ...own.map((name, index) => [index + 1, name])];
  const variables = Array.from({ length: own.length + 1 }, (_, index) => `_${index}`);
  const imports = specifiers.map((specifier, index) => `import * as $${index} from ${JSON.stringify(specifier)};`).join("");
  const call = `import.meta.load((values) => ([${variables}] = values), ${specifiers.map((_, index) => `$${index}`)})`;
  return madeUp(`${imports}let ${variables}; ${call}; export { ${exported.map(([index, name]) => `_${index} as ${JSON.stringify(name)}`)} };`);
}

function syncBuiltinESMExports() {
  for (const update of builtinUpdates) update();
}

module.exports = { loaderOf: (url) => loaders.get(url), madeUp, syncBuiltinESMExports, wrap };
