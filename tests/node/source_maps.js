// Source maps, and the stacks that `--enable-source-maps` gives.

const assert = require("node:assert/strict");
const Module = require("node:module");
const path = require("node:path");
const { failed, run, write } = require("./support/command.js");

// `function f` is `fail` at 3:1, `throw` is at 4:3, `new` at 4:9, and the call at 21:1.
const MAP = { version: 3, sourceRoot: "../src/", sources: ["app.ts"], names: ["fail"], mappings: "AAEAA;AACE,MAAM;;AAiBR" };
const CODE = "function f() {\nthrow new Error('bad');\n}\nf();\n//# sourceMappingURL=";
const inline = `data:application/json;base64,${Buffer.from(JSON.stringify(MAP)).toString("base64")}`;
write({
  "src/app.ts": "\n\nfunction fail(): never {\n  throw new Error('bad' as string);\n}",
  "out/app.js": `${CODE}app.js.map\r\n`,
  "out/app.js.map": JSON.stringify(MAP),
  "out/inline.mjs": CODE + inline,
  "out/broken.js": `${CODE}broken.js`,
  "out/quiet.js": `//# sourceMappingURL=app.js.map`,
});

for (const entry of ["out/app.js", "out/inline.mjs"]) {
  failed(run(["--enable-source-maps", entry]), 1, /as string[^]*at fail \(.*\/src\/app.ts:4:9\)\n.*\/src\/app.ts:21:1/);
}
write({ "out/rejects.js": `${CODE.replace("\nf();", "\nPromise.resolve().then(f);")}app.js.map` });
failed(run(["out/rejects.js"]), 1, /rejects.js:2:7\nthrow new Error\('bad'\);\n {6}\^\n/);
failed(run(["--enable-source-maps", "out/rejects.js"]), 1, /app.ts:4:9\n.*as string.*\n {8}\^\n/);
failed(run(["out/app.js"]), 1, /at f \(.*\/out\/app.js:2:7\)/);
failed(run(["--enable-source-maps", "out/broken.js"]), 1, /at f \(.*\/out\/broken.js:2:7\)/);

assert.equal(process.sourceMapsEnabled, false);
process.setSourceMapsEnabled(true);
require(path.resolve("out/quiet.js"));
const map = Module.findSourceMap(path.resolve("out/quiet.js"));
assert.deepEqual([Module.getSourceMapsSupport().enabled, map.findOrigin(2, 9).lineNumber, map.findOrigin(2, 9).columnNumber], [true, 4, 11]);
assert.equal(Module.findSourceMap(__filename), undefined);

const sections = new Module.SourceMap({ version: 3, sections: [{ offset: { line: 10, column: 0 }, map: MAP }] });
assert.deepEqual(sections.findEntry(9, 0), {});
assert.deepEqual(sections.findEntry(10, 5), { generatedLine: 10, generatedColumn: 0, originalSource: "app.ts", originalLine: 2, originalColumn: 0, name: "fail" });
