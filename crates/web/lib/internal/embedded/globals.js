// The first file of an embedder's runtime. It exports what `src/embedder` calls.

const { defineLazily } = require("internal/lazy");
const { defineFetch, defineFromFiles } = require("internal/web_globals");

defineLazily(globalThis, "console", () => require("console"), false);
defineFromFiles({ "internal/embedded/timers": ["clearInterval", "clearTimeout", "queueMicrotask", "setInterval", "setTimeout"] });

const hooks = { onRestored: undefined };

module.exports = { defineFetch, hooks, restore: () => hooks.onRestored?.() };
