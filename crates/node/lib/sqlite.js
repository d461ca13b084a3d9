// <https://nodejs.org/api/sqlite.html>

const { backup } = require("internal/sqlite/backup");
const constants = require("internal/sqlite/constants");
const { Database } = require("internal/sqlite/database");
const { Session } = require("internal/sqlite/session");
const { Statement } = require("internal/sqlite/statement");

module.exports = { Database, DatabaseSync: Database, Statement, StatementSync: Statement, Session, constants, backup };
