// `module.registerHooks`: <https://nodejs.org/api/module.html#customization-hooks>
//
// The hooks of a kind form a chain, from the newest to the oldest and then to what the loader would have done itself.

const { codedError, received, unsupported, validate } = require("internal/errors");
const builtins = require("internal/modules/builtins");
const { Module, checkPrefix, moduleAt } = require("internal/modules/commonjs");
const { checkAttributes, checkType } = require("internal/modules/esm");
const { declaredFormat, readModule } = require("internal/modules/files");
const { detectFormat, formatOf, read } = require("internal/modules/formats");
const plugged = require("internal/modules/plugged");
const { importConditions, requireConditions, resolveImport, splitUrl, urlOfScript } = require("internal/modules/resolve");

const FORMATS = ["builtin", "commonjs", "json", "module", "typescript", "commonjs-typescript", "module-typescript"];

/** It is replaced and never changed, since a hook may register or deregister while its chain runs. */
let registered = [];
/** By URL: what the last `resolve` said, for the `load` that follows it. */
const resolutions = new Map();

function badResult(kind, property, expected, value) {
  const message = `Expected ${expected} to be returned for the "${property}" from the "${kind}" hook but got ${received(value)}.`;
  return codedError(TypeError, "ERR_INVALID_RETURN_PROPERTY_VALUE", message);
}

const isBytes = (source) => ArrayBuffer.isView(source) || require("util/types").isAnyArrayBuffer(source);

const CHECKS = {
  resolve({ url, format, importAttributes }) {
    if (typeof url !== "string") throw badResult("resolve", "url", "a URL string", url);
    if (format != null && typeof format !== "string") throw badResult("resolve", "format", "a string", format);
    if (importAttributes != null && typeof importAttributes !== "object") throw badResult("resolve", "importAttributes", "an object", importAttributes);
  },
  load({ format, source }, url) {
    if (format != null && typeof format !== "string") throw badResult("load", "format", "a string", format);
    const needsSource = format !== "builtin" && format !== "addon" && !url.startsWith("node:");
    if (needsSource && typeof source !== "string" && !isBytes(source)) throw badResult("load", "source", "a string, an ArrayBuffer, or a TypedArray", source);
  },
};

/** @param {"resolve" | "load"} kind */
function runChain(kind, subject, context, byDefault) {
  const linkTo = (next, hook) => (subject, context) => {
    let hasPassedOn = false;
    const result = hook(subject, context, (other, changes) => {
      hasPassedOn = true;
      return next(other, { ...context, ...changes });
    });
    if (!hasPassedOn && !result?.shortCircuit) throw badResult(kind, "shortCircuit", "true", result?.shortCircuit);
    CHECKS[kind](result ?? {}, subject);
    return result;
  };
  return registered.map((hooks) => hooks[kind]).filter(Boolean).reduce(linkTo, byDefault)(subject, context);
}

/** From what the `load` chain gave to what the loaders take. */
function toContent({ format, source }, url) {
  if (format === "wasm") return { format, source };
  if (format === "addon") throw unsupported(`modules of the format "${format}", such as ${url}`);
  if (format != null && !FORMATS.includes(format)) throw codedError(RangeError, "ERR_UNKNOWN_MODULE_FORMAT", `Unknown module format: ${format} for URL ${url}`);
  if (format === "builtin" || source == null) return { format: "builtin" };
  return { format: format ?? undefined, source: typeof source === "string" ? source : new (require("util").TextDecoder)().decode(source) };
}

const filenameOf = (url) => (url.startsWith("file:") ? splitUrl(url)[0] : url);

/** The ends of the chains for `import`. */
const DEFAULTS_FOR_IMPORT = {
  resolve(specifier, { conditions, parentURL }) {
    const url = resolveImport(`${specifier}`, parentURL && `${parentURL}`, validate.array(conditions, "conditions"));
    return { url, format: formatOf(url) };
  },
  load(url, context) {
    const { format, source } = read(`${url}`, context.format ?? undefined);
    checkAttributes(url, context.importAttributes ?? {});
    if (FORMATS.includes(format)) checkType(url, format === "json", context.importAttributes?.type === "json");
    return { format, responseURL: url, source: source === undefined ? null : require("buffer").Buffer.from(source) };
  },
};

/** The hooks of `module.register` take their place, once there are any. */
let endsForImport = DEFAULTS_FOR_IMPORT;

function resolveForImport(specifier, parentURL, attributes) {
  const context = { conditions: [...importConditions()], importAttributes: { __proto__: null, ...attributes }, parentURL };
  const result = runChain("resolve", specifier, context, endsForImport.resolve);
  resolutions.set(result.url, { format: result.format, importAttributes: result.importAttributes ?? context.importAttributes });
  return result.url;
}

function loadForImport(url) {
  const { format, importAttributes = {} } = resolutions.get(url) ?? {};
  const content = toContent(runChain("load", url, { conditions: [...importConditions()], format, importAttributes }, endsForImport.load), url);
  return content.format === undefined ? detectFormat(content.source, filenameOf(url)) : content;
}

/** `undefined` where the loader is to go on as it would with no hooks. */
function loadForRequire(url, format) {
  const filename = filenameOf(url);
  if (!registered.some((hooks) => hooks.load) || filename.endsWith(".node")) return undefined;
  format ??= url.startsWith("node:") ? "builtin" : filename.endsWith(".json") ? "json" : url === filename ? undefined : declaredFormat(filename);
  const result = runChain("load", url, { conditions: [...requireConditions()], format, importAttributes: undefined }, (url, { format }) => {
    return { format, source: `${url}`.startsWith("node:") ? null : readModule(filenameOf(`${url}`)) };
  });
  const content = toContent(result, url);
  return content.format === "builtin" ? undefined : content;
}

/** Gives the name that the cache knows the module by, and a function that runs the `load` chain for it. */
function resolveForRequire(request, parent, isMain, options) {
  const context = { conditions: [...requireConditions()], importAttributes: undefined, parentURL: parent?.filename ? urlOfScript(parent.filename) : undefined };
  const usualParent = context.parentURL;
  const { url, format } = runChain("resolve", request, context, (specifier, { conditions, parentURL }) => {
    const asker = parentURL === usualParent || !parentURL ? parent : moduleAt(filenameOf(`${parentURL}`));
    const own = `${validate.array(conditions, "conditions")}` === `${requireConditions()}` ? undefined : conditions;
    const found = Module._resolveFilename(checkPrefix(specifier), asker, isMain, { ...options, conditions: own });
    return { url: builtins.idOf(found) === undefined ? urlOfScript(found) : `node:${builtins.idOf(found)}` };
  });
  return { filename: url === `node:${request}` ? request : filenameOf(url), load: () => loadForRequire(url, format) };
}

function setRegistered(all) {
  registered = all;
  plugged.hooks = all.length > 0 || endsForImport !== DEFAULTS_FOR_IMPORT ? module.exports : undefined;
}

function useOffThread(ends) {
  endsForImport = ends;
  setRegistered(registered);
}

/** @param {{ resolve?: Function, load?: Function }} given */
function registerHooks({ resolve, load }) {
  if (resolve !== undefined) validate.function(resolve, "hooks.resolve");
  if (load !== undefined) validate.function(load, "hooks.load");
  const deregister = () => setRegistered(registered.filter((other) => other !== hooks));
  const hooks = Object.freeze({ resolve, load, deregister, [Symbol.dispose]: deregister });
  setRegistered([...registered, hooks]);
  return hooks;
}

module.exports = { CHECKS, DEFAULTS_FOR_IMPORT, loadForImport, registerHooks, resolveForImport, resolveForRequire, useOffThread };
