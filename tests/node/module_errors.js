// An error in a module names its file and line, however the module was reached.

const assert = require("node:assert/strict");
const path = require("node:path");
const { failed, run, write } = require("./support/command.js");

write({
  "syntax.mjs": "\r\nconst = 1;\r\n",
  "syntax.cjs": "\nconst = 1;\n",
  "throws.mjs": "\nthrow 'no stack';\n",
  "plain.mjs": "export const here = 1;",
  "fine.mjs": "import { here } from './plain.mjs';",
  "named.mjs": "import {\n  here,\n  absent,\n} from './plain.mjs';\nimport './fine.mjs';",
  "default.mjs": "import { here } from './plain.mjs'\nimport absent from './plain.mjs'",
  "again.mjs": "\n\n\nexport { absent as other } from './plain.mjs';",
});

for (const [file, line] of [["syntax.mjs", 2], ["syntax.cjs", 2], ["named.mjs", 3], ["default.mjs", 2], ["again.mjs", 4]]) {
  write({ "static.mjs": `import "./${file}";`, "dynamic.mjs": `await import("./${file}");`, "required.cjs": `require("./${file}");` });
  for (const entry of [file, "static.mjs", "dynamic.mjs", "required.cjs"]) failed(run([entry]), 1, new RegExp(`/${file}:${line}\\b[^]*SyntaxError`));
}
if (process.versions.glowplug) failed(run(["-e", "require('./throws.mjs')"]), 1, /\/throws.mjs:2\b[^]*no stack/);

// Test runners catch the error, and print its stack.
assert.throws(() => require(path.resolve("syntax.cjs")), { name: "SyntaxError", stack: /\/syntax.cjs:2\b.*\nconst = 1;/ });
