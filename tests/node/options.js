// Node's options, on the command line and in NODE_OPTIONS.

const assert = require("node:assert/strict");
const fs = require("node:fs");
const { failed, run, succeeded, write } = require("./support/command.js");

const withOptions = (NODE_OPTIONS) => ({ env: { ...process.env, NODE_OPTIONS } });
const value = (flags, code, options) => succeeded(run([...flags, "-p", code], options)).trim();

write({
  "o'neil/a\\b.js": "globalThis.loaded = 'bare';",
  'say "hi".js': "globalThis.loaded = 'quoted';",
  "module.mjs": "export {};",
  "detected.js": "export {};",
  "query.mjs": "console.log(new URL(import.meta.url).search, import.meta.resolve('./x', 'file:///a/'));",
});

assert.equal(value([], "loaded", withOptions("  --require   ./o'neil/a\\b.js ")), "bare");
assert.equal(value([], "loaded", withOptions('--require="./say \\"hi\\".js"')), "quoted");
failed(run(["-p", "1"], withOptions('--title="open')), 9, /NODE_OPTIONS/);
failed(run(["-p", "1"], withOptions("--env-file=.env")), 9, /--env-file.* allowed /);
assert.equal(value([], "1", withOptions("--max-semi-space-size=64 --v8-pool-size 2 --experimental-fetch --no-addons --no-permission")), "1");

// The command line comes after the environment, and a switch takes back its opposite.
assert.equal(value(["--title", "last"], "process.title", withOptions("--title=first")), "last");
assert.equal(value(["--deprecation", "--no-enable-source-maps"], "`${process.noDeprecation} ${process.sourceMapsEnabled}`", withOptions("--no-deprecation --enable-source-maps")), "undefined false");

assert.equal(value(["--stack_trace_limit=3"], "Error.stackTraceLimit"), "3");
assert.equal(value(["--dns-result-order=ipv6first"], "dns.getDefaultResultOrder()"), "ipv6first");
assert.equal(value(["--disable-proto=delete"], "'__proto__' in {}"), "false");
failed(run(["--disable-proto=throw", "-e", "({}).__proto__"]), 1, /ERR_PROTO_ACCESS/);
assert.equal(value(["--no-experimental-global-navigator"], "typeof navigator"), "undefined");
assert.equal(value(["--max-old-space-size-percentage=1"], "v8.getHeapStatistics().heap_size_limit < os.totalmem() / 4"), "true");
failed(run(["--no-require-module", "-e", "require('./module.mjs')"]), 1, /ERR_REQUIRE_ESM/);
failed(run(["--no-experimental-detect-module", "detected.js"]), 1, /SyntaxError/);
failed(run(["--trace-require-module=all", "-e", "require('./module.mjs')"]), 0, /is loading ES Module .*module.mjs/);
assert.equal(succeeded(run(["--entry-url", "--experimental-import-meta-resolve", "./query.mjs?a=1"])), "?a=1 file:///a/x\n");
failed(run(["--trace-exit", "-e", "(function leave() { process.exit(3) })()"]), 3, /with code 3\n[^]*at leave /);
failed(run(["--trace-uncaught", "-e", "\nthrow 1"]), 1, /Thrown at:\n +at \[eval\]:2:1/);
const aborted = run(["-c", 'ulimit -c 0; exec "$0" --abort-on-uncaught-exception -e "throw Error(12)"', process.execPath], {}, "sh");
assert.deepEqual([aborted.status, aborted.stderr.includes("Error: 12")], [null, true]);
assert.equal(succeeded(run(["-p"], { input: "6 * 7" })), "42\n");

assert.equal(run(["--redirect-warnings=warnings.txt", "--pending-deprecation", "-e", "process.env.A = {}; process.env.B = {}"]).stderr, "");
assert.equal(fs.readFileSync("warnings.txt", "utf8").match(/DEP0104/g).length, 1);
assert.equal(run(["-e", "process.env.A = {}"]).stderr, "");

const allowed = process.allowedNodeEnvironmentFlags;
assert.deepEqual(["--enable-source-maps", "no_warnings", "-r", "--title=x", "--eval", "--cheese"].map((flag) => allowed.has(flag)), [true, true, true, true, false, false]);

if (process.versions.glowplug) {
  for (const flag of ["--permission", "--allow-fs-read=*", "--frozen-intrinsics", "--bench", "--no-zero-fill-buffers"]) {
    failed(run([flag, "-e", "0"]), 9, new RegExp(`${flag.split("=")[0]} is not supported: `));
    assert.equal(allowed.has(flag), false);
  }
  failed(run(["--stack-trace-limit=many"]), 9, /needs a number of frames/);
}
