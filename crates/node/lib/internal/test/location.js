// Where in the program a test is declared.

const { splitUrl } = require("internal/modules/resolve");
const { callSitesBelow } = require("internal/util/call-sites");

const asPath = (name) => (name.startsWith("file:") ? splitUrl(name)[0] : name);

/** The place of the call that is running `callee`, in the original source if there is a map. */
function locationOfCall(callee) {
  const [site] = callSitesBelow(callee, 1);
  const name = site?.getFileName();
  if (!name) return undefined;
  const [line, column] = [site.getLineNumber(), site.getColumnNumber()];
  const entry = process.sourceMapsEnabled ? require("internal/source_maps/support").entryAt(name, line, column) : undefined;
  if (entry === undefined) return { line, column, file: asPath(name) };
  return { line: entry.originalLine + 1, column: entry.originalColumn + 1, file: asPath(entry.originalSource) };
}

module.exports = { asPath, locationOfCall };
