// WebAssembly at the heap's limit, and what it holds on to while it runs.
const assert = require("node:assert/strict");
const { once } = require("node:events");
const { Worker } = require("node:worker_threads");

async function withHeapOf(megabytes, body) {
  const source = `require("worker_threads").parentPort.postMessage((${body})())`;
  const [result] = await once(new Worker(source, { eval: true, resourceLimits: { maxOldGenerationSizeMb: megabytes } }), "message");
  return result;
}

function growTable() {
  const table = new WebAssembly.Table({ element: "anyfunc", initial: 1 });
  const attempts = [() => table.grow(5e6), () => new WebAssembly.Table({ element: "externref", initial: 5e6 })].map((attempt) => {
    try {
      return attempt();
    } catch (error) {
      return error.name;
    }
  });
  return [...attempts, table.grow(1000), table.length];
}

function makeMemories() {
  const [make, kept] = [() => new WebAssembly.Memory({ initial: 64 }), []];
  let refusal;
  try {
    while (kept.length < 100) kept.push(make());
  } catch (error) {
    refusal = error.name;
  }
  const count = kept.fill(null).length;
  // Those that have died make room for more.
  for (let turn = 0; turn < 100; turn++) make();
  return [refusal, count > 2 && count < 12];
}

/** One call from WebAssembly replaces a table's function again and again. Each has an instance that holds a memory of 1 MiB. */
function replaceWhileRunning() {
  const section = (id, ...bytes) => [id, bytes.length, ...bytes];
  const build = (imports, ...sections) => new WebAssembly.Instance(new WebAssembly.Module(Uint8Array.of(0, 97, 115, 109, 1, 0, 0, 0, ...sections.flat())), imports).exports;
  const [type, declaration, letter] = [section(1, 1, 0x60, 0, 0), section(3, 1, 0), (name) => [1, name.charCodeAt(0)]];
  const table = new WebAssembly.Table({ element: "anyfunc", initial: 1 });
  let count = 0;
  function replace() {
    for (; count < 400; count++) table.set(0, build({}, type, declaration, section(5, 1, 0, 16), section(7, 1, ...letter("f"), 0, 0), section(10, 1, 2, 0, 0x0b)).f);
  }
  const imported = section(2, 1, ...letter("j"), ...letter("r"), 0, 0);
  build({ j: { r: replace } }, type, imported, declaration, section(7, 1, ...letter("f"), 0, 1), section(10, 1, 4, 0, 0x10, 0, 0x0b)).f();
  return count;
}

process.exitCode = 1;
(async () => {
  if (globalThis.WebAssembly) {
    assert.deepEqual(await withHeapOf(48, growTable), ["RangeError", "RangeError", 1, 1001]);
    assert.deepEqual(await withHeapOf(48, makeMemories), ["RangeError", true]);
    assert.equal(await withHeapOf(128, replaceWhileRunning), 400);
  }
  process.exitCode = 0;
})();
