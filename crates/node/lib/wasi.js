// <https://nodejs.org/api/wasi.html>. It loads, and every call throws.

const { absent } = require("internal/absent");

module.exports = absent("WebAssembly", "WASI");
