// <https://nodejs.org/api/events.html>

module.exports = require("internal/emitter");
