// Which exceptions and rejections the debugger foresees to be uncaught.

const assert = require("node:assert/strict");
const { setTimeout: sleep } = require("node:timers/promises");
const { compile, debug, post } = require("./support/debugging.js");

const PRELUDE = [
  "const ignore = () => {}, fail = () => { throw new Error(); };",
  "const early = async () => fail(), late = async () => { await 0; fail(); };",
];
const CAUGHT = [
  "await early().catch(ignore)",
  "early().then(ignore).finally(ignore).catch(ignore)",
  "early().then(ignore, ignore)",
  "(() => early())().catch(ignore)",
  "const promise = early(); try { await promise; } catch {}",
  "try { await Promise.all([early()]); } catch {}",
  "late().catch(console.groupEnd)",
  "Promise.allSettled([late()])",
  "Promise.any([late(), 1])",
  "new Promise(fail).catch(ignore)",
  "new Promise((_, reject) => reject(new Error())).catch(ignore)",
  "Promise.reject(new Error()).catch(ignore)",
  "Promise.try(fail).catch(ignore)",
  "assert.throws(fail)",
  "await assert.rejects(early)",
  "await assert.rejects(late)",
];
const UNCAUGHT = [
  "early()",
  "await early()",
  "early().then(ignore)",
  "try { early(); } catch {}",
  "(async () => { early(); })().catch(ignore)",
  "fail().catch(ignore)",
  "late().finally(ignore)",
  "Promise.all([late()])",
  "new Promise(fail)",
  "Promise.reject(new Error())",
  "setImmediate(fail)",
  "process.nextTick(fail)",
];

async function pausesOf(code) {
  const script = compile([...PRELUDE, `setImmediate(async () => { ${code}; });`], ["assert"]);
  let count = 0;
  await debug(() => void count++, async () => {
    script(assert);
    for (let turn = 0; turn < 3; turn++) await sleep(1);
  });
  return [code, count];
}

async function main() {
  process.on("unhandledRejection", () => {}).on("uncaughtException", () => {});
  post("Debugger.enable");
  post("Debugger.setPauseOnExceptions", { state: "uncaught" });
  const seen = [];
  for (const code of [...CAUGHT, ...UNCAUGHT]) seen.push(await pausesOf(code));
  post("Debugger.disable");
  process.removeAllListeners("unhandledRejection").removeAllListeners("uncaughtException");
  assert.deepEqual(seen, [...CAUGHT.map((code) => [code, 0]), ...UNCAUGHT.map((code) => [code, 1])]);
}

process.exitCode = 1;
main().then(() => (process.exitCode = 0));
