// <https://nodejs.org/api/dgram.html>. It loads, and every call throws.

const { absent } = require("internal/absent");

module.exports = { ...absent("UDP", "Socket", require("internal/emitter")), ...absent("UDP", "createSocket") };
