// Printing awkward values, and the options of `Console`.

const assert = require("node:assert/strict");
const { Console } = require("node:console");
const { subscribe } = require("node:diagnostics_channel");
const { PassThrough } = require("node:stream");
const { inspect, stripVTControlCharacters } = require("node:util");

const refusing = { get: () => assert.fail("unreadable") };
assert.equal(inspect(Object.defineProperty(new Error("a"), "stack", refusing)), "[Error: a]");
assert.equal(inspect(Object.defineProperty({}, Symbol.toStringTag, refusing)), "{}");
assert.ok(inspect(process.env).startsWith("{"));
assert.equal(inspect(/a+/, { colors: true }), "\x1b[32m/\x1b[39m\x1b[33ma\x1b[39m\x1b[35m+\x1b[39m\x1b[32m/\x1b[39m");
const pattern = /(?<year>\d{2,4})[^-)\]]\p{L}\k<year>|a/u;
assert.equal(stripVTControlCharacters(inspect(pattern, { colors: true })), `${pattern}`);

const [stdout, stderr] = [new PassThrough({ encoding: "utf8" }), new PassThrough({ encoding: "utf8" })];
const output = new Console({ stdout, stderr, inspectOptions: new Map([[stderr, { colors: true }]]) });
const published = [];
subscribe("console.warn", (values) => published.push([...values]));
output.warn(1);
assert.deepEqual([stderr.read(), published], ["\x1b[33m1\x1b[39m\n", [[1]]]);
const entries = new Map([["k", "v"]]).entries();
output.table(entries);
assert.match(stdout.read(), /Key │ Values │\n.*\n│ 0 +│ 'k' │ 'v' +│/);
assert.deepEqual([...entries], [["k", "v"]]);
assert.throws(() => new Console({ stdout, colorMode: true, inspectOptions: { colors: false } }), { code: "ERR_INCOMPATIBLE_OPTION_PAIR" });
assert.throws(() => new Console({ stdout, groupIndentation: null }), { code: "ERR_INVALID_ARG_TYPE" });
