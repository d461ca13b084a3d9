// <https://nodejs.org/api/sqlite.html>. It loads, and every call throws.

const { absent } = require("internal/absent");

module.exports = { ...absent("SQLite", "DatabaseSync Session StatementSync backup"), constants: {} };
