// NODE_V8_COVERAGE. The ranges that this prints are those that Node gives.

const assert = require("node:assert/strict");
const fs = require("node:fs");
const { run, succeeded, write } = require("./support/command.js");

function collect(args, check = succeeded) {
  fs.rmSync("counts", { recursive: true, force: true });
  check(run(args, { env: { NODE_V8_COVERAGE: "counts", XDG_CACHE_HOME: process.env.XDG_CACHE_HOME } }));
  return fs.readdirSync("counts").sort().map((name) => {
    assert.match(name, /^coverage-\d+-\d+-0\.json$/);
    return JSON.parse(fs.readFileSync(`counts/${name}`, "utf8"));
  });
}

const functionsOf = (files, name) => files.flatMap(({ result }) => result.filter(({ url }) => url.endsWith(`/${name}`))).flatMap(({ functions }) => functions);
const show = ({ functionName, ranges }) => `${functionName}: ${ranges.map((range) => Object.values(range).join(" ")).join(", ")}`;

write({
  "all.js": `\ufeff// é😀\r
function choose(n, options) {
  if (n > 2) var big = 1; else if (n) { return (options?.a /* ) */ ?? (n && 2)); }
  LABEL: if (n) { if (n > 3) break LABEL; n++; }
  switch (n) { case 0: case 4: n ||= 1; break; default: throw n; }
  return n ? (big) : options?.b?.();
}
function loops(rows) {
  for (let i = 0; i < rows; i++) rows = (() => rows)();
  outer: for (const row of [1, 2, 3]) { do { if (row > 2) break outer; continue outer; } while (rows); }
  try { choose(5); } catch { return; } finally { rows = 0; }
  function unused() {}
}
async function* suspend() { yield await 1; yield* [2]; await null; }
class Shape { static sides = 0; #id = 1; constructor() { this.own = () => {}; } get id() { return this.#id; } ["a" + "b"]() {} }
Shape.prototype.area = function () {};
for (let turn = 0; turn < 20000; turn++) choose(turn % 2 * 3 + turn % 5 % 2 * (1 - turn % 2));
loops(2), new Shape(), suspend().next();
if (0) (() => {})();`,
  "module.mjs": "\ufeffimport './plain.cjs';\nexport function hoisted() {}\nif (await 0) hoisted();",
  "plain.cjs": "#!/usr/bin/env node\nexports.a = 1 || 2;",
});
const ranges = (files, ...names) => names.flatMap((name) => functionsOf(files, name).map(show));
const wanted = ranges(collect(["all.js"]), "all.js");
console.log([...wanted, ...ranges(collect(["module.mjs"]), "module.mjs", "plain.cjs")].join("\n"));
if (process.versions.glowplug === undefined) process.exit();

for (const flag of ["--jitless", "--eager-tiers", "--gc-stress=50"]) assert.deepEqual(ranges(collect([flag, "all.js"]), "all.js"), wanted);
assert.ok(collect(["all.js"])[0].result.every(({ url }) => !url.startsWith("node:")));

// Every way out.
for (const [ending, signal, status] of [
  ["throw 1", null, 1],
  ["process.exit(3)", null, 3],
  ["process.kill(process.pid, 'SIGTERM'); mark()", "SIGTERM", null],
  ["require('child_process').exec(`kill -INT ${process.pid}`); for (;;);", "SIGINT", null],
  ["require('child_process').exec(`kill -TERM ${process.pid}`); setTimeout(mark, 60000)", "SIGTERM", null],
  ["for (let list; ; ) list = [list]", null, 134],
]) {
  write({ "end.js": `function mark() {} mark(); ${ending}` });
  const files = collect(["--max-old-space-size=64", "end.js"], (outcome) => assert.deepEqual([outcome.signal, outcome.status], [signal, status]));
  assert.deepEqual(ranges(files, "end.js").slice(1), ["mark: 0 18 1"], ending);
}

// Children, whatever their environment, and taking it midway.
write({
  "parent.js": `const v8 = require("v8"); function mark() {}
    mark(), v8.takeCoverage(), mark(), mark(), v8.takeCoverage(), mark(), v8.stopCoverage();
    process.chdir("/"), require("child_process").execFileSync(process.execPath, [__dirname + "/plain.cjs"], { env: {} });`,
});
const family = collect(["parent.js"]);
assert.deepEqual(ranges(family, "parent.js").filter((line) => line.startsWith("mark")), ["mark: 26 44 1", "mark: 26 44 2"]);
assert.equal(ranges(family, "plain.cjs").length, 1);

// Counts outlive their functions, and start after a restore.
write({
  "dropped.js": "require('./plain.cjs'); module.children = []; delete require.cache[require.resolve('./plain.cjs')]; gc();",
  "entry.js": `const sign = (function (n) { return n < 0 ? -1 : 1; }); function unrun() {}
    for (let turn = 0; turn < 9000; turn++) sign(turn);
    require("v8").startupSnapshot.setDeserializeMainFunction(() => [1, -1, 2].map(sign));`,
});
assert.equal(ranges(collect(["--expose-gc", "dropped.js"]), "plain.cjs").length, 1);
succeeded(run(["--build-snapshot", "entry.js"]));
assert.equal(ranges(collect(["--snapshot-blob", "snapshot.blob"]), "entry.js")[0], "sign: 14 53 3, 42 46 1, 47 50 2");

// A compile cache from a run with no counters.
write({ "long.js": `function mark(n) { return n || 1; } mark(1); // ${"-".repeat(40_000)}`, "cached.js": "require('./long.js'); require('module').flushCompileCache()" });
for (let runs = 0; runs < 2; runs++) succeeded(run(["cached.js"]));
assert.equal(ranges(collect(["cached.js"]), "long.js")[1], "mark: 0 35 1, 28 32 0");

write({ "mapped.js": "1\r\n//# sourceMappingURL=maps/a.map\n", "maps/a.map": '{ "version": 3, "sourceRoot": "../src/", "sources": ["a.ts"], "mappings": "" }' });
const [[url, { lineLengths, data }]] = Object.entries(collect(["mapped.js"])[0]["source-map-cache"]);
assert.deepEqual([lineLengths, data.sources], [[2, 31, 0], [new URL("src/a.ts", url).href]]);

const inline = Buffer.from('{ "sources": ["/C#/b.ts"], "sourcesContent": ["\\ud800"] }').toString("base64").replaceAll("=", "");
write({ "inline.js": `//# sourceMappingURL=data:application/json;base64,${inline}\n/* licence */ 1;` });
assert.deepEqual(Object.values(collect(["inline.js"])[0]["source-map-cache"])[0].data.sources, ["file:///C%23/b.ts"]);
