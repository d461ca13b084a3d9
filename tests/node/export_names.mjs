// The names that `import` finds in a CommonJS file.

import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { write } from "./support/command.js";

write({ "other.cjs": "exports.other = 1;", "ring.cjs": "exports.ring = 1; 0 && (module.exports = require('./ring.cjs'));", "data.json": "{}" });

const OTHER = "var other = require('./other.cjs');";
const CASES = [
  ["exports.a = exports.$b = module.exports['c-d'] = exports /* */ . é = 1; exports['\\u0041\\x42\\u{1F600}'] = 1", "$b,AB😀,a,c-d,é"],
  ["exports.a += 1; exports.b; thing.exports.c = 1; myexports.d = 1; exports['\\ud800'] = 1", ""],
  ["// exports.a = 1\n/* exports.b = 1 */ 'exports.c = 1'; `exports.d = ${exports.e = `}exports.f = 1`}`; /exports.g = 1/", "e"],
  ["if (a) /'/.test(b); exports.a = (c) / 2, exports.b = d / 2; function f() {} /[/']/; exports.c = e++ / 2, exports.d = 1 / 2", "a,b,c,d"],
  ["module.exports = { a, b: c, 'd e': f, ...g, ...require('./other.cjs'), h: i.j, k }", "a,b,d e,h,other"],
  ["module.exports = { a, b: 1, c }", "a"],
  ["module.exports = { get a() {}, b }", ""],
  ["Object.defineProperty(exports, 'a', { value: 1 }); Object.defineProperty(module.exports, 'b', { enumerable: true, get: function () { return c.d; } })", "a,b"],
  ["Object.defineProperty(exports, 'a', { get() { return f(); } }); Object.defineProperty(exports, 'b', { enumerable: false, value: 1 })", ""],
  ["module.exports = require('./absent.cjs'); module.exports = require('./other.cjs')", "other"],
  ["module.exports = require('./other.cjs'); module.exports = f", ""],
  ["module.exports = require('./ring.cjs')", "ring"],
  ["module.exports = { ...require('./data.json'), ...require('node:os'), ...require('./absent.cjs') }", ""],
  ["tslib.__exportStar(require('./other.cjs'), exports)", "other"],
  ["function f() { __exportStar(require('./other.cjs'), exports) }", ""],
  [`${OTHER} Object.keys(other).forEach(function (k) { if (k !== 'default') exports[k] = other[k]; });`, "other"],
  [`${OTHER} Object.keys(other).forEach(function (k) { if (k !== "default" && !exports.hasOwnProperty(k)) exports[k] = other[k]; });`, "other"],
  [`${OTHER} Object.keys(other).forEach(function (k) { if (k !== 'default') log(k); });`, ""],
  [
    `var _other = _interopRequireWildcard(require("./other.cjs"));
    Object.keys(_other).forEach(function (key) {
      if (key === "default" || key === "__esModule") return;
      if (Object.prototype.hasOwnProperty.call(_exportNames, key)) return;
      if (key in exports && exports[key] === _other[key]) return;
      Object.defineProperty(exports, key, { enumerable: true, get: function () { return _other[key]; } });
    });`,
    "other",
  ],
];

for (const [index, [source, expected]] of CASES.entries()) {
  write({ [`${index}.cjs`]: `return;\r\n${source}` });
  const names = Object.keys(await import(pathToFileURL(`${index}.cjs`))).filter((name) => !["default", "module.exports"].includes(name));
  assert.deepEqual([source, names.join()], [source, expected]);
}

// Source that is cut off anywhere is a syntax error, and no worse.
const WHOLE = "exports['é\\é'] = `é\\é${/é\\é[é/]/}`; /* é */ module.exports = { 'é\\u00é': a, ...require('é";
for (let length = 1; length <= WHOLE.length; length++) {
  write({ [`cut${length}.cjs`]: `(${WHOLE.slice(0, length)}` });
  await assert.rejects(import(pathToFileURL(`cut${length}.cjs`)), SyntaxError);
}
