// <https://nodejs.org/api/domain.html>. No domain is ever active.

const { absent } = require("internal/absent");

module.exports = { ...absent("domains", "Domain", require("internal/emitter")), ...absent("domains", "create createDomain"), active: null };
