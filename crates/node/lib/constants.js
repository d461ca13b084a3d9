// The old module that has the constants of `os` and `fs` together.

const { errno, priority, signals } = require("os").constants;

module.exports = { ...errno, ...priority, ...signals, ...require("internal/fs/constants") };
