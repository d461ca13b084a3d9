// An old name for `node:util`: <https://nodejs.org/api/deprecations.html#DEP0025>

module.exports = require("util");
