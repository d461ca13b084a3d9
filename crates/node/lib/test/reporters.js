// <https://nodejs.org/api/test.html>. It loads, and every call throws.

const { absent } = require("internal/absent");

module.exports = absent("the test runner", "dot junit lcov spec tap");
