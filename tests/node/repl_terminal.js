// The REPL on a pseudo-terminal, which the `script` command provides.

const assert = require("node:assert/strict");
const { spawn } = require("node:child_process");
const fs = require("node:fs");
const { stripVTControlCharacters } = require("node:util");

const CTRL_C = "\x03";
const REDRAW = "\x0c";
const CLEAR_LINE = "\x05\x15";

const scriptArguments = process.platform === "linux" ? ["-qec", 'exec "$RUNTIME"', "/dev/null"] : ["-q", "/dev/null", process.execPath];
const env = { ...process.env, RUNTIME: process.execPath, SHELL: "/bin/sh", TERM: "xterm", NODE_REPL_HISTORY: "history" };
const child = spawn("script", scriptArguments, { env, stdio: ["pipe", "pipe", "inherit"] });

let screen = "";
let onOutput = () => {};
child.stdout.setEncoding("utf8").on("data", (text) => {
  screen += text;
  onOutput();
});

/** Presses keys, and gives what is printed from then until it matches the pattern. */
function press(keys, pattern) {
  screen = "";
  child.stdin.write(keys);
  return new Promise((resolve) => {
    onOutput = () => {
      const text = stripVTControlCharacters(screen).replaceAll("\r", "");
      if (pattern.test(text)) resolve(text);
    };
  });
}

/** Gives what a line prints, without its echo and the next prompt. */
const enter = async (line) => (await press(`${line}\r`, /\n> $/)).split("\n").slice(1, -1).join("\n");

async function stops(code) {
  await press(`${code}\r`, /RUNNING\n/);
  await press(CTRL_C, /interrupted by `SIGINT`[^>]*\n> $/);
  assert.equal(await enter("kept + 1"), "42", code);
}

/** The line after a Tab, as Ctrl+L draws it again. That key is sent apart, since a Tab amid pasted text completes nothing. */
async function completed(typed) {
  await press(`${typed}\t`, /./);
  const text = await press(`@${REDRAW}`, /> .*@$/);
  await press(`${CLEAR_LINE}0\r`, /\n0\n> $/);
  return text.slice(text.lastIndexOf("> ") + 2, -1);
}

async function interruptions() {
  await enter("let kept = 41; const say = () => console.log('running'.toUpperCase())");
  await stops("say(); for (;;);");
  await stops("say(); for (;;) try { for (;;); } catch {}");
  await stops("for (;;) say()");
  await stops("for (;;) process.stdout.write('running\\n'.toUpperCase())");
  await stops("await 0; say(); for (;;);");
  await stops("await new Promise((resolve) => setImmediate(resolve)); say(); for (;;);");
  await stops("say(); for (;;) await 0");
  await stops("await new Promise((resolve) => { globalThis.settle = resolve; say(); })");
  assert.equal(await enter("settle('late')"), "undefined");
  await stops("({ [util.inspect.custom]() { say(); for (;;); } })");
  assert.equal(await enter("process.stdin.isRaw"), "true");
}

async function completions() {
  await enter("let calls = 0; const point = { north: { east: 1 }, list: [{ inner: 1 }], get costly() { calls++; return point; } }");
  await enter("const count = () => (calls++, point); const spy = new Proxy(point, new Proxy({}, { get: () => void calls++ }))");
  await enter("Object.defineProperty(globalThis, 'watched', { get: count }); class Compass { static bearing = 1 }");
  const endings = {
    "poi": "nt", "Compas": "s", "Compass.bea": "ring", "point.nor": "th", "point?.north.ea": "st", "point['north'].ea": "st",
    "point.list[0].inn": "er", "count(point.cos": "tly", "spy.nor": "th", "fs.readFileS": "ync", "fs.promises.readF": "ile",
    "URL.canP": "arse", "process.stdout.isT": "TY", "process.env.RUNTIM": "E", "'a.b'.toUpp": "erCase", "[count()].flatM": "ap",
    "/a'/.tes": "t", "(1.5).toFi": "xed", "`a`.padS": "tart", "({}).hasOwnP": "roperty",
    "point.costly.nor": "", "count().nor": "", "count().poi": "", "watched.nor": "", "count`a`.padS": "", "'poi": "", "missing.toStr": "",
  };
  for (const [typed, ending] of Object.entries(endings)) assert.equal(await completed(typed), typed + ending);
  assert.equal(await enter("calls"), "0");
}

async function errors() {
  await enter("function fail() { throw new RangeError('bad', { cause: new Error('why') }); }");
  const report = await enter("fail()");
  assert.match(report, /^Uncaught RangeError: bad\n {4}at fail \(REPL\d+:1:\d+\) \{\n {2}\[cause\]: Error: why\n {6}at fail \(REPL\d+:1:\d+\)\n\}$/);
}

let isDone = false;
child.on("close", (status) => assert.deepEqual({ isDone, status }, { isDone: true, status: 0 }, screen));

(async () => {
  await press("", /> $/);
  await interruptions();
  await completions();
  await errors();
  assert.match(fs.readFileSync("history", "utf8"), /^fail\(\)\nfunction fail/);
  await press(CTRL_C, /To exit.*\n> $/);
  isDone = true;
  child.stdin.write(CTRL_C);
})();
