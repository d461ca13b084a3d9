// Memory follows what is alive, is counted wherever it is, and fits in the address space that the process is given.

const assert = require("node:assert/strict");
const v8 = require("node:v8");
const { failed, run, succeeded } = require("./support/command.js");

const MIB = 2 ** 20;

function evaluate(program, ...flags) {
  return JSON.parse(succeeded(run([...flags, "-p", `JSON.stringify((${program})())`])));
}

// Buffers are counted, whether they are many and small or one and large, and apart from the heap.
for (const [count, size] of [[1, 8 * MIB], [128, MIB / 16]]) {
  const before = process.memoryUsage();
  globalThis[`kept${count}`] = Array.from({ length: count }, () => new ArrayBuffer(size));
  const after = process.memoryUsage();
  assert.ok(after.arrayBuffers - before.arrayBuffers > 7 * MIB && after.external >= after.arrayBuffers);
  assert.ok(after.heapUsed - before.heapUsed < 6 * MIB && after.heapUsed <= after.heapTotal);
}
assert.ok(v8.getHeapStatistics().external_memory >= 16 * MIB);

// Streams that are dropped unfinished bring on the collections that free them.
async function abandonStreams() {
  let peak = 0;
  for (let count = 0; count < 60; count++) {
    // These live through young collections.
    await Promise.all(Array.from({ length: 50 }, () => new Promise((resolve) => require("node:zlib").createGzip().write("unfinished", resolve))));
    peak = Math.max(peak, process.memoryUsage().external);
  }
  console.log(peak);
}
const peak = Number(succeeded(run(["-e", `(${abandonStreams})()`])));
assert.ok(peak > MIB && peak < 200 * MIB, `${peak}`);

// Pages go back to the system, also from between survivors.
const [full, afterwards] = evaluate(() => {
  const fill = () => Array.from({ length: 100000 }, (_, index) => new Array(200).fill(index));
  let resident;
  globalThis.kept = (() => {
    const rows = fill();
    resident = process.memoryUsage.rss();
    const kept = rows.filter((_, index) => index % 400 === 0);
    rows.length = 0;
    return kept;
  })();
  globalThis.gc();
  return [resident, process.memoryUsage.rss()];
}, "--expose-gc");
assert.ok(full - afterwards > 100 * MIB, `${full} ${afterwards}`);

// An emulator would need address space of its own. The system's `uname` is not emulated.
if (succeeded(run(["-m"], {}, "uname")).trim() === require("node:os").machine()) {
  const limited = (mebibytes, program) => run(["-c", `ulimit -v ${mebibytes * 1024} && exec "$0" -p "$1"`, process.execPath, program], {}, "sh");
  const hot = "let sum = 0; for (let i = 0; i < 2e5; i++) sum += /(a)b/.test('ab' + i) + Buffer.alloc(i % 1e5 ? 0 : 1e6).length;";
  const limit = "require('node:v8').getHeapStatistics().heap_size_limit / 2 ** 20";
  assert.equal(succeeded(limited(7600, limit)), succeeded(run(["-p", limit])));
  assert.ok(Number(succeeded(limited(1000, hot + limit))) > 300);
  const executable = Math.ceil(require("node:fs").statSync(process.execPath).size / MIB);
  for (const mebibytes of [225, 255, 555]) failed(limited(executable + mebibytes, "for (let list; ; ) list = { list }"), 134, /heap/i);
  failed(limited(400, "const piece = '\\u20ac'.repeat(2 ** 20); let text = ''; try { for (;;) text += piece; } catch {} text.charCodeAt(text.length - 1)"), 134, /heap/i);
  const allBuffers = "const all = []; try { for (;;) all.push(new ArrayBuffer(2 ** 20)); } catch (error) { JSON.stringify(Array(1e6).fill(error.name)).length }";
  assert.equal(Number(succeeded(limited(1000, allBuffers))), 13e6 + 1);
  failed(limited(100, "1"), 1, /needs at least \d+ MiB of free address space/);
}

// Room to grow into counts too, or a script could use up the address space of its host.
const resizables = (count, maxByteLength) =>
  run(["--max-old-space-size=128", "-e", `Array.from({ length: ${count} }, () => new ArrayBuffer(1, { maxByteLength: ${maxByteLength} }))`]);
succeeded(resizables(2000, 2 ** 18));
failed(resizables(5, 2 ** 33), 1, /allocation failed/);
assert.notEqual(resizables(2 ** 16, 2 ** 18).status, 0);
