// <https://nodejs.org/api/punycode.html>. It loads, and every call throws; `url.domainToASCII` works.

const { absent } = require("internal/absent");

module.exports = { ...absent("node:punycode", "decode encode toASCII toUnicode"), ucs2: absent("node:punycode", "decode encode") };
