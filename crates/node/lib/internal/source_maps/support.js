// The source maps of modules, and stacks that show original places: <https://nodejs.org/api/module.html#source-map-support>

const { validate } = require("internal/errors");
const { readText, withoutByteOrderMark } = require("internal/modules/files");
const plugged = require("internal/modules/plugged");
const { splitUrl, urlOfScript } = require("internal/modules/resolve");

const MAP_COMMENT = /\/[/*][#@]\s+sourceMappingURL=([^\s'"`*]+)[ \t]*(?:\*\/)?[ \t]*$/gm;

let settings = { enabled: false, nodeModules: false };
/** By a module's URL: a function that gives its map. Few are ever needed, so each is read on first use. */
const maps = new Map();

/** Has each source be an absolute URL. */
function withAbsoluteSources(payload, base) {
  const { URL } = require("internal/url/url");
  if (payload.sections) return { ...payload, sections: payload.sections.map((section) => ({ ...section, map: withAbsoluteSources(section.map, base) })) };
  const root = (payload.sourceRoot ?? "").replace(/[^/]$/, "$&/");
  const toUrl = (source) => (source[0] === "/" ? urlOfScript(source) : URL.canParse(source, base) ? new URL(source, base).href : source);
  return { ...payload, sourceRoot: "", sources: payload.sources.map((source) => source && toUrl(root + source)) };
}

function readMap(url, source) {
  const reference = source.matchAll(MAP_COMMENT).reduce((_, found) => found[1], undefined);
  if (reference === undefined) return null;
  try {
    const place = new (require("internal/url/url").URL)(reference, url).href;
    // A pipe or a device could keep the program waiting for ever.
    if (place.startsWith("file:") && !require("fs").statSync(splitUrl(place)[0]).isFile()) return null;
    const text = place.startsWith("file:") ? readText(splitUrl(place)[0]) : require("internal/modules/formats").read(place, "json").source;
    const payload = withAbsoluteSources(JSON.parse(withoutByteOrderMark(text)), place.startsWith("data:") ? url : place);
    const map = new (require("internal/source_maps/map").SourceMap)(payload, { lineLengths: source.split(/[\n\u2028\u2029]/).map((line) => line.length) });
    // Decoding it now finds any fault while that can still be caught.
    map.findEntry(0, 0);
    return map;
  } catch {
    // As in Node, a map that is missing or broken is no map: the error that is being shown matters more.
    return null;
  }
}

function noteModule(name, source) {
  if (!settings.nodeModules && name.includes("/node_modules/")) return;
  const url = urlOfScript(name);
  let map;
  maps.set(url, () => (map === undefined ? (map = readMap(url, source)) : map));
}

/** @param {string} name A path or a URL. */
const findSourceMap = (name) => (typeof name === "string" ? (maps.get(urlOfScript(name))?.() ?? undefined) : undefined);

/** The map's entry for a place that counts from one, if it has an original. */
function entryAt(name, line, column) {
  const entry = findSourceMap(name)?.findEntry(line - 1, column - 1);
  return entry?.originalSource == null ? undefined : entry;
}

const shownName = (url) => (url.startsWith("file:") ? splitUrl(url)[0] : url);

function describeSite(site) {
  const [file, line, column] = [site.getFileName(), site.getLineNumber(), site.getColumnNumber()];
  const entry = entryAt(file, line, column);
  if (entry === undefined) return `${site}`;
  const text = `${site}`.replace(`${file}:${line}:${column}`, () => `${shownName(entry.originalSource)}:${entry.originalLine + 1}:${entry.originalColumn + 1}`);
  const [own, original] = [site.getFunctionName(), entryAt(file, site.getEnclosingLineNumber(), site.getEnclosingColumnNumber())?.name];
  return own && original ? text.replace(`${own} (`, () => `${original} (`) : text;
}

function prepareStackTrace(error, sites) {
  return [Error.prototype.toString.call(error), ...sites.map(describeSite)].join("\n    at ");
}

/** From the engine's excerpt of generated code to one of the original, where that can be had. */
function originalExcerpt(excerpt) {
  const [, name, line, column] = /^(.*):(\d+):(\d+)\n/.exec(excerpt) ?? [];
  const entry = entryAt(name, line, column);
  if (entry === undefined) return excerpt;
  const [file, { sources, sourcesContent }] = [shownName(entry.originalSource), findSourceMap(name).payload];
  const source = sourcesContent?.[sources.indexOf(entry.originalSource)] ?? binding("modules").readText(file);
  if (typeof source !== "string") return excerpt;
  return require("internal/modules/places").excerptAt(file, withoutByteOrderMark(source), entry.originalLine + 1, entry.originalColumn + 1);
}

/** Maps in code from `eval` are not read, so `generatedCode` stays false whatever was asked for. */
const getSourceMapsSupport = () => Object.freeze({ __proto__: null, ...settings, generatedCode: false });

function setSourceMapsSupport(enabled, options = {}) {
  validate.boolean(enabled, "enabled");
  const { nodeModules = false, generatedCode = false } = validate.object(options, "options");
  validate.boolean(generatedCode, "options.generatedCode");
  settings = { enabled, nodeModules: validate.boolean(nodeModules, "options.nodeModules") };
  plugged.onCompile = enabled ? noteModule : undefined;
  // A program's own function stays, as it would in Node.
  if (enabled && Error.prepareStackTrace === undefined) Object.defineProperty(Error, "prepareStackTrace", { value: prepareStackTrace, writable: true, configurable: true });
  if (!enabled && Error.prepareStackTrace === prepareStackTrace) delete Error.prepareStackTrace;
}

module.exports = { entryAt, findSourceMap, getSourceMapsSupport, originalExcerpt, setSourceMapsSupport };
