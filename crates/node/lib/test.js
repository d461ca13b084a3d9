// <https://nodejs.org/api/test.html>. It loads, and every call throws.

const { absent } = require("internal/absent");

const RUNNER = "the test runner";
const functions = absent(RUNNER, "after afterEach before beforeEach describe it only run skip suite test todo");

module.exports = Object.assign(functions.test, functions, { mock: absent(RUNNER, "fn getter method module reset restoreAll setter") });
