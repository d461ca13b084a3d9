// --coverage, --cpu-prof and --prof.

const assert = require("node:assert/strict");
const fs = require("node:fs");
const { failed, run, succeeded, write } = require("./support/command.js");

write({
  "node_modules/dependency/index.js": "exports.fail = () => { throw 1; };",
  "<b>.js": `exports.greet = function (name = "<script>", options) {
  if (name) name = name.trim();
  options ??= {};
  return name;
};
exports.never = () => {
  const inner = (é) => é ? 1 : 2;
  return inner;
};
`,
  "main.mjs": `import { greet } from "./<b>.js";
import { fail } from "dependency";
import { execFileSync } from "node:child_process";
function hoisted() {
  fail();
  greet("after a throw");
}
try { hoisted(); } catch { greet("a", {}); }
if (!process.argv[2]) execFileSync(process.execPath, ["main.mjs", "child"], { env: {} });`,
});
const table = succeeded(run(["--coverage", "main.mjs"])).trim().split("\n").map((line) => line.split(/ {2,}/));
assert.deepEqual(table, [
  ["File", "Lines", "Functions", "Branches", "Bytes never run", "Uncovered lines"],
  ["<b>.js", "71.4%", "33.3%", "16.6%", "77", "7-8"],
  ["main.mjs", "80.0%", "100.0%", "100.0%", "23", "6"],
  ["All files", "75.0%", "50.0%", "37.5%", "100"],
]);
const lcov = fs.readFileSync("coverage/lcov.info", "utf8").split("end_of_record\n")[0].split("\n");
for (const line of ["SF:<b>.js", "FN:1,exports.greet", "FNDA:2,exports.greet", "FNDA:0,inner", "BRDA:1,0,0,0", "BRDA:2,1,0,2", "BRDA:2,1,1,0", "BRDA:3,2,0,0", "DA:4,2", "DA:7,0", "LF:7", "LH:5"]) {
  assert.ok(lcov.includes(line), line);
}
const page = fs.readFileSync("coverage/index.html", "utf8");
assert.ok(page.includes('<mark>"&lt;script&gt;"</mark>') && page.includes("&lt;b&gt;.js") && !page.includes("<script"));

assert.match(succeeded(run(["--coverage", "--coverage-node-modules", "--coverage-dir=other", "--coverage-threshold=75", "main.mjs"])), /dependency\/index.js +100.0%/);
assert.ok(fs.existsSync("other/lcov.info"));
failed(run(["--coverage", "--coverage-threshold=75.1", "main.mjs"]), 1, /75.0% of lines are covered, which is below the threshold of 75.1%/);
failed(run(["--coverage", "--coverage-dir=main.mjs", "main.mjs"]), 1, /cannot write .*main.mjs/);
failed(run(["--coverage-threshold=1", "main.mjs"]), 9, /needs --coverage/);
failed(run(["--coverage", "--coverage-threshold=1", "-e", "1"]), 1, /no file of the project/);
assert.match(succeeded(run(["--coverage", "index.js"], { cwd: "node_modules/dependency" })), /^index.js /m);

write({
  "borrower.mjs": `import vm from "node:vm";
for (const filename of [import.meta.filename, "/nowhere.js"]) vm.runInThisContext("0", { filename });
await import("./loaded.mjs").catch(() => {});
process.kill(process.pid, "SIGHUP");`,
  "loaded.mjs": 'import "./throws.mjs";\nconsole.log();',
  "throws.mjs": "throw 1;",
});
const { signal, stdout } = run(["--coverage", "borrower.mjs"]);
assert.deepEqual([signal, ...stdout.match(/^\S+js +\d+/gm).map((row) => row.replace(/ +/, " "))], ["SIGHUP", "borrower.mjs 100", "loaded.mjs 0", "throws.mjs 100"]);

// The loop goes on until it has used some time, however slow the machine is.
write({
  "work.js": `const shapes = "abcdefghij".split("").map((key) => ({ [key]: 1, x: 1 }));
const { "</script>": hostile } = { "</script>"() { let sum = 0; for (let i = 0; i < 9000; i++) sum += shapes[i % 10].x; return sum; } };
function spin() { for (const start = process.cpuUsage().user; process.cpuUsage().user - start < 150000; ) hostile(); }
spin();
if (process.argv[2]) process.kill(process.pid, "SIGINT");`,
});
assert.equal(run(["--cpu-prof", "--cpu-prof-dir=profiles", "--cpu-prof-interval=500", "work.js", "interrupted"]).signal, "SIGINT");
const [name] = fs.readdirSync("profiles");
assert.match(name, /^CPU\.\d{8}\.\d{6}\.\d+\.0\.001\.cpuprofile$/);
const { nodes, samples, timeDeltas, startTime, endTime } = JSON.parse(fs.readFileSync(`profiles/${name}`, "utf8"));
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const hostile = nodes.find(({ callFrame }) => callFrame.functionName === "</script>");
assert.deepEqual([samples.length, sum(nodes.map((node) => node.hitCount))], [timeDeltas.length, samples.length]);
assert.ok(sum(timeDeltas) <= endTime - startTime);
assert.deepEqual(hostile.positionTicks, [{ line: 2, ticks: hostile.hitCount }]);
const { functionName, lineNumber, columnNumber } = nodes.find((node) => node.children?.includes(hostile.id)).callFrame;
assert.deepEqual([functionName, lineNumber, columnNumber], ["spin", 2, 13]);

const { stderr } = run(["--prof", "work.js"]);
assert.match(stderr, /% {2}(baseline|optimized) code[^]*% {2}\w+( \w+)? +<\/script> {2}work.js:2:[^]*\d{5} {2}\.x in <\/script> {2}work.js:2:/);
const graph = fs.readFileSync(/Flame graph: (.*)/.exec(stderr)[1], "utf8");
assert.ok(graph.includes(">&lt;/script&gt;  work.js") && graph.split("</script>").length === 2);
assert.ok(!graph.includes("node:internal/modules") && /data-place="1 \d+ \d+" data-share="\d+\.\d%"[^>]*>\(anonymous\) {2}work.js:1:1/.test(graph));

// A minified function is named as its author wrote it, and as the cause of a built-in's time.
const MAP = { version: 3, sources: ["src/sorting.ts"], names: ["sortAll"], mappings: "SASSA,CAAO" };
write({
  "bundle.js": `function s(){const a=new Float64Array(1e5);for(const end=Date.now()+300;Date.now()<end;)a.map(Math.random).sort()}s()\n//# sourceMappingURL=bundle.map`,
  "bundle.map": JSON.stringify(MAP),
});
const mapped = run(["--prof", "bundle.js"]).stderr;
assert.match(mapped, /built-ins +sort\n +\d+\.\d% from sortAll {2}src\/sorting.ts:10:17\n/);
assert.ok(fs.readFileSync(/Flame graph: (.*)/.exec(mapped)[1], "utf8").includes(">sortAll  src/sorting.ts:10:17<"));
