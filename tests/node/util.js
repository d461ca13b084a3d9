const assert = require("node:assert/strict");
const { Console } = require("node:console");
const channels = require("node:diagnostics_channel");
const util = require("node:util");
const { inspect } = util;

const nested = { b: [1, 2, 3], a: { c: { d: {} }, text: "abcdef" } };
assert.equal(inspect(nested, { depth: 0, sorted: true }), "{ a: [Object], b: [Array] }");
assert.equal(inspect(nested, { maxArrayLength: 1, maxStringLength: 2, breakLength: Infinity, compact: true }),
  "{ b: [ 1, ... 2 more items ], a: { c: { d: {} }, text: 'ab'... 4 more characters } }");
assert.equal(inspect([1], { compact: false }), "[\n  1\n]");
assert.equal(inspect({ a: [1, "b"] }, false, 2, true), "{ a: [ \x1b[33m1\x1b[39m, \x1b[32m'b'\x1b[39m ] }");
assert.equal(inspect({ get a() { return -123456.7891; } }, { getters: true, numericSeparator: true }), "{ a: [Getter: -123_456.789_1] }");
assert.equal(inspect(new Proxy([], {}), { showProxy: true }), "Proxy [ [], {} ]");
assert.equal(inspect({ [inspect.custom]: (depth, options) => options.stylize(`${depth} ${options.mine}`, "special") }, { mine: 1 }), "2 1");
assert.equal(inspect([Buffer.from("ab"), new AbortController()]),
  "[\n  <Buffer 61 62>,\n  AbortController { signal: AbortSignal { aborted: false } }\n]");
assert.equal(util.format("%s:%d", Buffer.from("a"), "2", { b: 1 }), "a:2 { b: 1 }");
assert.equal(util.formatWithOptions({ colors: true }, "%d", 1, 2), "1 \x1b[33m2\x1b[39m");

const styled = util.styleText(["bold", "red"], "a", { validateStream: false });
assert.equal(styled, "\x1b[1m\x1b[31ma\x1b[39m\x1b[22m");
assert.equal(util.stripVTControlCharacters(`${styled}\x1b]8;;file:///a\x07b\x1b]8;;\x07`), "ab");
assert.equal(util.getSystemErrorName(-2), "ENOENT");
assert.equal((function named() { return util.getCallSites(1); })()[0].functionName, "named");
assert.deepEqual([util.types.isGeneratorObject((function* () {})()), util.types.isMap(Object.create(Map.prototype))], [true, false]);
assert.deepEqual({ ...util.parseEnv('# note\r\nexport A = 1 # one\r\nB="x\\ny"\r\nC=\r\nD=\'two\nlines\'') }, { A: "1", B: "x\ny", C: "", D: "two\nlines" });

const options = { all: { type: "boolean", short: "a" }, name: { type: "string", short: "n", multiple: true }, color: { type: "boolean", default: true } };
const parsed = util.parseArgs({ options, args: ["-anx", "--name=y", "file", "-n", "z", "--", "-a"], allowPositionals: true });
assert.deepEqual([{ ...parsed.values }, parsed.positionals], [{ all: true, name: ["x", "y", "z"], color: true }, ["file", "-a"]]);
assert.equal(util.parseArgs({ options, args: ["--no-color"], allowNegative: true }).values.color, false);
assert.throws(() => util.parseArgs({ options, args: ["-x"] }), { code: "ERR_PARSE_ARGS_UNKNOWN_OPTION" });
assert.throws(() => util.parseArgs({ options, args: ["--name", "-a"] }), { code: "ERR_PARSE_ARGS_INVALID_OPTION_VALUE" });

let written = "";
const sink = new (require("node:stream").Writable)({ write: (chunk, _, done) => ((written += chunk), done()) });
const { assert: check, count, group, groupEnd, table } = new Console(sink);
group("title");
count();
check(false, "%d", 1);
groupEnd();
table([{ a: "世" }]);
assert.equal(written, `title
  default: 1
  Assertion failed: 1
┌─────────┬──────┐
│ (index) │ a    │
├─────────┼──────┤
│ 0       │ '世' │
└─────────┴──────┘
`);

(async () => {
  assert.equal(await util.promisify((a, done) => done(null, a + 1))(1), 2);
  assert.equal(await util.promisify(setTimeout)(1, "late"), "late");
  await assert.rejects(util.promisify(util.callbackify(() => Promise.reject(null)))(), { code: "ERR_FALSY_VALUE_REJECTION" });

  const [tracer, stages] = [channels.tracingChannel("test"), []];
  for (const stage of ["start", "end", "asyncEnd"]) channels.subscribe(`tracing:test:${stage}`, ({ result }) => stages.push([stage, result]));
  assert.equal(await tracer.tracePromise(async () => 1), 1);
  assert.deepEqual(stages, [["start", undefined], ["end", undefined], ["asyncEnd", 1]]);
  console.log("done");
})();
