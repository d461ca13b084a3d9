// What a building program has open. A snapshot can hold none of it.

const { state } = require("internal/snapshot/state");

/** By descriptor or owner. */
const open = new Map();

/** Where the program called the runtime from, while a snapshot is being built. */
function callerPlace() {
  if (!state.isBuilding) return undefined;
  const sites = require("internal/util/call-sites").callSitesBelow(callerPlace, 200);
  const inProgram = sites.filter((site) => site.getFileName() && !site.getFileName().startsWith("node:"));
  const places = inProgram.map((site) => `${site.getFileName()}:${site.getLineNumber()}:${site.getColumnNumber()}`);
  const own = places.find((place) => !place.includes("/node_modules/"));
  return own === undefined || own === places[0] ? places[0] : `${places[0]}, called from ${own}`;
}

/** `kind` is one of the words that the build's error uses. */
function opened(key, kind, detail = undefined, place = callerPlace()) {
  if (state.isBuilding) open.set(key, { kind, detail, place, discard: undefined });
}

function closed(key) {
  if (state.isBuilding) open.delete(key);
}

/** For what only a pool keeps open: the build calls `discard` rather than fail. `undefined` takes that back. */
function setDiscardable(key, discard) {
  if (state.isBuilding && open.has(key)) open.get(key).discard = discard;
}

module.exports = { callerPlace, closed, opened, setDiscardable, stillOpen: () => [...open.values()] };
