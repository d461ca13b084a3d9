// Modules that tools load and seldom call.

const assert = require("node:assert/strict");

process.noDeprecation = true;
const ENTRY_POINTS = {
  trace_events: "createTracing",
};
for (const [id, name] of Object.entries(ENTRY_POINTS)) {
  if (id === "trace_events" && !process.versions.glowplug) continue;
  class Subclass extends require(`node:${id}`)[name] {}
  assert.equal({} instanceof Subclass, false);
  if (process.versions.glowplug) assert.throws(() => new Subclass(), { code: "ERR_FEATURE_UNAVAILABLE_ON_PLATFORM", message: new RegExp(name) });
}
assert.deepEqual([require("node:cluster").isPrimary, require("node:inspector").url(), typeof require("node:test").describe], [true, undefined, "function"]);
