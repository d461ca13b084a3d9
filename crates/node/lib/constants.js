// The old module that has the constants of `os`, `fs` and `crypto` together.

const { errno, priority, signals } = require("os").constants;

module.exports = { ...errno, ...priority, ...signals, ...require("internal/fs/constants") };
Object.defineProperties(module.exports, Object.getOwnPropertyDescriptors(require("internal/crypto/constants")));
