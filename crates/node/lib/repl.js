// <https://nodejs.org/api/repl.html>. Programs cannot start a REPL of their own.

const { absent } = require("internal/absent");

module.exports = {
  ...absent("node:repl", "REPLServer", require("internal/emitter")),
  ...absent("node:repl", "Recoverable", SyntaxError),
  ...absent("node:repl", "start writer"),
  REPL_MODE_SLOPPY: Symbol("repl-sloppy"),
  REPL_MODE_STRICT: Symbol("repl-strict"),
};
