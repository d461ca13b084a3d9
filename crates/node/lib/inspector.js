// <https://nodejs.org/api/inspector.html>. No inspector is ever open.

const { absent } = require("internal/absent");

module.exports = {
  ...absent("the inspector", "Session", require("internal/emitter")),
  ...absent("the inspector", "open waitForDebugger"),
  close() {},
  url: () => undefined,
};
