// Runs one file of the web platform tests in this process: `host.js ROOT FILE`.
// It prints a line of JSON for each test, with its name and any failure.

const fs = require("node:fs");
const path = require("node:path");
const vm = require("node:vm");

const [root, file] = process.argv.slice(2);
/** The name under which a failure outside any test is reported. */
const WHOLE_FILE = "(the file)";
/** The tests' own server gives these files under other names. */
const ALIASES = { "/resources/WebIDLParser.js": "/resources/webidl2/lib/webidl2.js", "/wasm/incrementer.wasm": "/wasm/webapi/resources/incrementer.wasm" };
const MEDIA_TYPES = { ".json": "application/json", ".wasm": "application/wasm" };

const report = (name, failure) => process.stdout.write(`\nwpt ${JSON.stringify([name.toWellFormed(), failure?.toWellFormed() ?? null])}\n`);
const unalias = (name) => ALIASES[name] ?? name;
const locate = (reference) => path.join(root, unalias(path.resolve("/", path.dirname(file), reference)));
const run = (script) => vm.runInThisContext(fs.readFileSync(script, "utf8"), script);
const metadata = Array.from(fs.readFileSync(path.join(root, file), "utf8").matchAll(/^\/\/ *META: *(\w+)=(.*)$/gm), (match) => match.slice(1));
const metadataOf = (key) => metadata.filter(([name]) => name === key).map(([, value]) => value.trim());

/** The tests' files come from the disk, and no request reaches a network. */
function serveLocally(realFetch) {
  return async function fetch(input, init = undefined) {
    const reference = input?.url ?? `${input}`;
    if (/^(?:blob|data):/.test(reference)) return realFetch(input, init);
    if (reference.endsWith("/echo-content.py")) return new Response(await new Request("http://echo.test/", init).bytes());
    if (URL.canParse(reference)) throw new TypeError("The tests have no network");
    const [name, query = ""] = reference.split("?");
    const type = /^pipe=header\(Content-Type,(.*)\)$/.exec(decodeURIComponent(query))?.[1] ?? MEDIA_TYPES[path.extname(name)] ?? "text/plain";
    const bytes = await fs.promises.readFile(locate(name)).catch(() => null);
    init?.signal?.throwIfAborted();
    return new Response(bytes, { status: bytes ? 200 : 404, headers: { "content-type": type } });
  };
}

// The checker of interfaces looks at the globals' descriptors, which are accessors until they are first read.
for (const name of Object.getOwnPropertyNames(globalThis)) void globalThis[name];
Object.assign(globalThis, {
  self: globalThis,
  location: { origin: "http://web-platform.test", pathname: `/${file}`, search: "" },
  fetch: serveLocally(fetch),
  META_TITLE: metadataOf("title")[0] ?? path.basename(file).split(".")[0],
  GLOBAL: { isWindow: () => false, isWorker: () => false, isShadowRealm: () => false },
});
run(locate("/resources/testharness.js"));
// With this, the checker expects the interfaces that a worker has.
globalThis.DedicatedWorkerGlobalScope = Object.defineProperty(function () {}, Symbol.hasInstance, { value: (value) => value === globalThis });

const { add_completion_callback: onCompletion, add_result_callback: onResult, add_test_state_callback: onState } = globalThis;
const unfinished = new Set();
onState((test) => unfinished.add(test));
onResult((test) => {
  unfinished.delete(test);
  report(test.name, test.status === test.PASS || test.status === test.PRECONDITION_FAILED ? undefined : `${test.message}`);
});
onCompletion((_tests, { status, message }) => {
  if (status !== 0) report(WHOLE_FILE, `${message}`);
  process.exit();
});
process.on("beforeExit", () => {
  for (const test of unfinished) report(test.name, "it did not finish");
  if (unfinished.size === 0) report(WHOLE_FILE, "it did not finish");
  process.exit();
});
for (const event of ["uncaughtException", "unhandledRejection"]) process.on(event, (error) => report(WHOLE_FILE, `${event}: ${error?.stack ?? error}`));

// A browser's timers never let the page end, and `AbortSignal.timeout` relies on that.
setTimeout(() => {}, file.includes("/abort/") ? 1000 : 0);
for (const script of [...metadataOf("script").map(locate), path.join(root, file)]) run(script);
