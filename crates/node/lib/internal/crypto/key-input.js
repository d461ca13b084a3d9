const { toBytes } = require("internal/crypto/arguments");

module.exports = { secretOf: toBytes };
