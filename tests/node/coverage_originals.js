// Coverage of the files that an author wrote: through source maps, of TypeScript, and without the tests.

const assert = require("node:assert/strict");
const fs = require("node:fs");
const { run, succeeded, write } = require("./support/command.js");

/** Takes the generated column, the source, its line and its column, of each mapping on one line. */
function encode(mappings) {
  const digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  const unsigned = (n) => (n < 32 ? digits[n] : digits[32 + (n % 32)] + unsigned(n >> 5));
  const signed = (n) => unsigned(n < 0 ? -2 * n + 1 : 2 * n);
  return mappings.map((fields, index) => fields.map((field, at) => signed(field - (mappings[index - 1]?.[at] ?? 0))).join("")).join();
}

const BUNDLE = "function used(){return 1}function unused(){return 2}used();";
const at = (text) => BUNDLE.indexOf(text);
const mappings = encode([
  [0, 0, 0, 0], [at("return 1"), 0, 1, 2], [at("}function"), 0, 2, 0],
  [at("function unused"), 0, 3, 0], [at("return 2"), 0, 4, 2], [at("}used"), 0, 5, 0],
  [at("used();"), 1, 0, 0],
]);
write({
  "src/library.js": "function used() {\r\n  return 1;\r\n}\r\nfunction unused() {\r\n  return 2;\r\n}\r\n",
  "dist/bundle.js": `${BUNDLE}\n//# sourceMappingURL=bundle.js.map`,
  "dist/bundle.js.map": JSON.stringify({ version: 3, names: [], sources: ["../src/library.js", "../src/gone.js"], sourcesContent: [null, "used();"], mappings }),
  "minified.js": BUNDLE,
  "broken.js": "1;\n//# sourceMappingURL=broken.js",
  "typed.ts": "export function half(n: number): number {\n  return n / 2;\n}",
  "all.test.js": "for (const name of ['dist/bundle.js', 'minified.js', 'broken.js', 'typed.ts']) require(`./${name}`);",
});

function rows(...args) {
  const table = succeeded(run(["--coverage", ...args, "all.test.js"])).split(/^File .*\n|^All files/m)[1];
  return table.trim().split("\n").map((row) => row.split(/ {2,}/)).map(([name, lines, , , , uncovered = ""]) => `${name} ${lines} ${uncovered}`.trim());
}

const ALL = ["broken.js 100.0%", "minified.js 0.0% 1", "src/gone.js 100.0%", "src/library.js 50.0% 4-5", "typed.ts 0.0% 1-2"];
assert.deepEqual(rows(), ALL);
assert.match(fs.readFileSync("coverage/index.html", "utf8"), /half\(n: number\)/);
assert.deepEqual(rows("--test"), ALL);
assert.deepEqual(rows("--coverage-include=src/**", "--coverage-exclude=**/gone.js"), ["src/library.js 50.0% 4-5"]);
assert.deepEqual(rows("--coverage-exclude={src/**,minified.js,broken.js,*.ts}"), ["all.test.js 100.0%"]);
assert.match(succeeded(run(["--test", "--experimental-test-coverage", "--enable-source-maps"])), /library.js +\| +50.00 .*\| 4-6\n/);

const empty = run(["--coverage", "--coverage-include=absent/**", "all.test.js"]);
assert.deepEqual([empty.stdout, /--coverage-include matches no file/.test(empty.stderr)], ["", true]);

// Other ways to name a map and its sources.
const sourcesContent = [fs.readFileSync("src/library.js", "utf8"), "used();"];
for (const [comment, fields, expected] of [
  ["/*# sourceMappingURL=bundle.js.map */", { sourceRoot: "../src", sources: ["library.js", "gone.js"] }, ["src/gone.js 100.0%"]],
  ["//# sourceMappingURL=bundle.js.map", { sources: ["webpack://app/./src/library.js", "webpack://app/webpack/startup"] }, []],
]) {
  write({ "dist/bundle.js": `${BUNDLE}\n${comment}`, "dist/bundle.js.map": JSON.stringify({ version: 3, names: [], sourcesContent, mappings, ...fields }) });
  assert.deepEqual(rows("--coverage-include={src,dist}/**"), [...expected, "src/library.js 50.0% 4-5"]);
}
