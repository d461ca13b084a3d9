// `node:test` and `--test`, through the files of a small project.
const assert = require("node:assert");
const { spawn, spawnSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const { run } = require("node:test");

const PRELUDE = `const assert = require("assert"); const { test, describe, it, before, after, beforeEach, afterEach } = require("node:test");\n`;
function write(name, text) {
  fs.mkdirSync(path.dirname(name), { recursive: true });
  fs.writeFileSync(name, text);
}
const writeTests = (name, body) => write(name, PRELUDE + body);
const glowplug = (...args) => spawnSync(process.execPath, args, { encoding: "utf8" });
function outcomes(status, ...args) {
  const result = glowplug("--test-reporter=tap", ...args);
  assert.strictEqual(result.status, status, result.stdout + result.stderr);
  return result.stdout.match(/^ *(?:not )?ok .*/gm)?.map((line) => line.replace(/ \d+ -/, "").replaceAll("    ", ">")) ?? [];
}

writeTests("order.js", `
  const log = [];
  before(() => log.push("before"));
  beforeEach((t) => log.push("+" + t.name));
  afterEach((t) => log.push("-" + t.name));
  describe("suite", () => {
    beforeEach(() => log.push("inner"));
    it("a", (t, done) => setTimeout(done, 1));
    it.skip("skipped", assert.fail);
    it.todo("later", () => assert.fail());
  });
  describe("together", { concurrency: true }, () => {
    const { promise, resolve } = Promise.withResolvers();
    it("waits", () => promise);
    it("releases", () => resolve());
  });
  const storage = new (require("async_hooks").AsyncLocalStorage)();
  storage.run(1, () => test("context", () => assert.strictEqual(storage.getStore(), 1)));
  after(() => assert.strictEqual(log.slice(0, 7).join(" "), "before +a inner -a +later inner -later"));`);
assert.deepStrictEqual(outcomes(0, "order.js"), [">ok a", ">ok skipped # SKIP", ">not ok later # TODO", "ok suite", ">ok waits", ">ok releases", "ok together", "ok context"]);
assert.deepStrictEqual(outcomes(0, "--test", "order.js"), outcomes(0, "order.js"));

writeTests("failing.js", `
  test("parent", (t) => void t.test("child", () => assert.strictEqual(1, 2)));
  test("slow", { timeout: 1 }, (t) => new Promise((resolve) => { const timer = setTimeout(resolve, 60_000); t.signal.onabort = () => clearTimeout(timer); }));
  test("stray", () => new Promise(() => setImmediate(() => { throw new Error("stray"); })));
  test("plan", (t) => { t.plan(2); t.assert.ok(true); });
  test("expected", { expectFailure: /boom/ }, () => { throw new Error("boom"); });
  describe("hook", () => { before(() => assert.fail("no")); it("cancelled"); });
  test("never", () => new Promise(() => {}));`);
assert.deepStrictEqual(outcomes(1, "--test", "failing.js"), [">not ok child", "not ok parent", "not ok slow", "not ok stray", "not ok plan", "ok expected # EXPECTED FAILURE", ">not ok cancelled", "not ok hook", "not ok never"]);
assert.match(glowplug("--test", "failing.js").stdout, /test at failing.js:3:\d+\n✖ child .*\n {2}AssertionError[^]*1 !== 2/);
assert.match(glowplug("--test", "--test-reporter=junit", "failing.js").stdout, /<testsuite name="parent".* failures="1"[^]*<failure type="hookFailed"/);
assert.match(glowplug("--test-reporter=dot", "failing.js").stdout, /^XXXXX\.XXX\n/);

// Nothing that goes wrong outside a test may pass for success.
for (const body of ["test('a'); throw 1", "after(() => assert.fail())", "before(() => assert.fail())", "test('a', () => void setTimeout(assert.fail))", "test('a', assert.fail); test('b', () => process.exit(0))"]) {
  writeTests("broken.js", body);
  assert.strictEqual(glowplug("--test", "broken.js").status, 1, body);
}

writeTests("filters.js", `describe("db", { tags: ["db"] }, () => { it("reads"); it("writes", { tags: ["Slow"] }); }); test("other");`);
assert.deepStrictEqual(outcomes(0, "--test", "--test-name-pattern=db reads", "filters.js"), [">ok reads", "ok db"]);
assert.deepStrictEqual(outcomes(0, "--test-skip-pattern=/DB/i", "filters.js"), ["ok other"]);
assert.deepStrictEqual(outcomes(0, "--experimental-test-tag-filter=db and not sl*", "filters.js"), [">ok reads", "ok db"]);
assert.deepStrictEqual(outcomes(0, "--test-random-seed=5", "filters.js"), outcomes(0, "--test-random-seed=5", "filters.js"));
writeTests("only.js", `describe("s", () => { it("a"); it.only("b"); }); test("c");`);
assert.deepStrictEqual(outcomes(0, "--test", "--test-only", "only.js"), [">ok b", "ok s"]);
assert.strictEqual(outcomes(0, "--test", "only.js").length, 4);
assert.deepStrictEqual(outcomes(1, "--test", "--test-forbid-only", "only.js").at(-2), "not ok s");

write("real.mjs", "export const value = 'real';");
writeTests("mocks.js", `
  const object = { add: (a, b) => a + b, size: 1 };
  test("functions", (t) => {
    const add = t.mock.method(object, "add");
    add.mock.mockImplementationOnce(() => 0, 1);
    assert.deepStrictEqual([object.add(1, 2), object.add(3, 4)], [3, 0]);
    t.assert.nthCalledWith(add, 2, 3, 4);
    assert.strictEqual(t.mock.property(object, "size", 2).size, 2);
  });
  test("restored", () => assert.deepStrictEqual([object.add.mock, object.size], [undefined, 1]));
  test("timers", async (t) => {
    t.mock.timers.enable({ now: 100 });
    const [tick, slept] = [t.mock.fn(), require("timers/promises").setTimeout(30, "up")];
    setInterval(tick, 10);
    t.mock.timers.tick(35);
    assert.deepStrictEqual([tick.mock.callCount(), Date.now(), await slept], [3, 135, "up"]);
  });
  test("modules", async (t) => {
    const mock = t.mock.module("./real.mjs", { exports: { value: "mock" } });
    t.mock.module("os", { exports: { EOL: "?" } });
    assert.deepStrictEqual([(await import("./real.mjs")).value, require("node:os").EOL], ["mock", "?"]);
    mock.restore();
    assert.strictEqual((await import("./real.mjs")).value, "real");
  });`);
assert.strictEqual(outcomes(0, "--test", "--experimental-test-module-mocks", "mocks.js").length, 4);

writeTests("snap.js", "test('one', (t) => t.assert.snapshot({ text: '`${a}\\\\' })); test('two', (t) => t.assert.snapshot(process.argv[2] ?? 2));");
outcomes(1, "snap.js");
outcomes(0, "--test", "--test-update-snapshots", "snap.js");
outcomes(0, "--test-update-snapshots", "--test-name-pattern=one", "snap.js");
outcomes(0, "snap.js");
assert.deepStrictEqual(outcomes(1, "snap.js", "changed"), ["ok one", "not ok two"]);

writeTests("again.js", `test("once", (t) => assert.strictEqual(t.attempt, 0)); test("flaky", (t) => assert.strictEqual(t.attempt, 1));`);
outcomes(1, "--test", "--test-rerun-failures=state.json", "again.js");
assert.deepStrictEqual(outcomes(0, "--test", "--test-rerun-failures=state.json", "again.js"), ["ok once", "ok flaky"]);

fs.mkdirSync("project");
process.chdir("project");
write("lib.js", "exports.sign = (n) => {\n  if (n < 0) {\n    return -1;\n  }\n  return 1;\n};\n");
writeTests("a.test.js", `test("a", () => require("./lib").sign(1));`);
writeTests("test/b.js", `test("b");`);
write("node_modules/x/x.test.js", "throw 1");
write("names.mjs", "export default async function* (events) { for await (const { type, data } of events) if (type === 'test:pass') yield data.name; }");
assert.deepStrictEqual(outcomes(0, "--test"), ["ok a", "ok b"]);
assert.deepStrictEqual(outcomes(0, "--test", "--test-isolation=none"), ["ok a", "ok b"]);
assert.deepStrictEqual(outcomes(0, "--test", "--test-shard=2/2"), ["ok b"]);
assert.strictEqual(glowplug("--test", "--test-reporter=./names.mjs").stdout, "ab");
assert.strictEqual(glowplug("--test", "absent.js").stderr, "Could not find 'absent.js'\n");
const covered = glowplug("--test", "--experimental-test-coverage", "--test-coverage-lines=90");
assert.match(covered.stdout, /66.67% line coverage does not meet[^]*lib.js +\| +66.67 \| +66.67 \| +100.00 \| 3-4\n/);
assert.strictEqual(covered.status, 1);
assert.match(glowplug("--experimental-test-coverage", "--test-reporter=lcov", "a.test.js").stdout, /SF:lib.js[^]*DA:3,0/);
for (const option of ["--test-coverage-lines=100", "--test-reporter=lcov"]) {
  for (const others of [[], ["--coverage"]]) {
    const refused = glowplug("--test", ...others, option);
    assert.match(refused.stderr, /needs --experimental-test-coverage/);
    assert.strictEqual(refused.status, 1);
  }
}
const junit = glowplug("--test", "--coverage", "--test-reporter=junit");
assert.match(junit.stdout, /<\/testsuites>\n$/);
assert.match(junit.stderr, /^All files/m);

writeTests("../stuck.js", `test("a", { timeout: 20 }, () => new Promise(() => {})); test("b", () => {});`);
assert.deepStrictEqual(outcomes(1, "../stuck.js"), ["not ok a", "ok b"]);
writeTests("../circular.js", `const ring = {}; ring.ring = ring; test("a", (t) => t.skip(ring)); test("b", (t) => t.todo(1n));`);
assert.deepStrictEqual(outcomes(0, "--test", "../circular.js"), ["ok a # SKIP", "ok b # TODO"]);

async function checkRunAndWatch() {
  const events = await run({ files: ["a.test.js", "../failing.js"], concurrency: 2 }).toArray();
  assert.deepStrictEqual({ ...events.at(-1).data.counts }, { tests: 9, failed: 4, passed: 2, cancelled: 3, skipped: 0, todo: 0, topLevel: 8, suites: 1 });
  assert.strictEqual(events.find((event) => event.type === "test:fail").data.details.error.cause.expected, 2);

  const watcher = spawn(process.execPath, ["--test", "--watch"], { timeout: 60_000 });
  const rounds = [];
  for await (const line of require("node:readline").createInterface(watcher.stdout)) {
    if (line.startsWith("ℹ tests") && rounds.push(line) === 1) fs.appendFileSync("lib.js", "\n");
    if (rounds.length === 2) watcher.kill();
  }
  assert.deepStrictEqual(rounds, ["ℹ tests 2", "ℹ tests 1"]);
}
process.exitCode = 1;
checkRunAndWatch().then(() => (process.exitCode = 0));
