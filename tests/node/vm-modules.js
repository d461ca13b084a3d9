// Modules that a program links itself.

const assert = require("node:assert/strict");
const vm = require("node:vm");
const { run, succeeded } = require("./support/command.js");

async function main() {
  const context = vm.createContext({ order: [] });
  const SOURCES = {
    even: `import { isOdd } from "odd"; import size from "size" with { unit: "cm" };
      export function isEven(n) { return n === 0 || isOdd(n - 1); } export const current = () => size; order.push(import.meta.name);`,
    odd: `import { isEven } from "even"; export const isOdd = (n) => n !== 0 && isEven(n - 1); await 0; order.push(import.meta.name);`,
  };
  const initializeImportMeta = (meta, module) => (meta.name = module.identifier);
  const modules = { size: new vm.SyntheticModule(["default"], function () { this.setExport("default", 1); }, { context }) };
  for (const [identifier, source] of Object.entries(SOURCES)) modules[identifier] = new vm.SourceTextModule(source, { context, identifier, initializeImportMeta });
  const { even, odd, size } = modules;
  assert.deepEqual(even.moduleRequests.map(({ specifier, attributes }) => [specifier, attributes.unit]), [["odd", undefined], ["size", "cm"]]);
  assert.throws(() => even.namespace, { code: "ERR_VM_MODULE_STATUS" });
  await assert.rejects(even.evaluate(), { code: "ERR_VM_MODULE_STATUS" });
  await even.link(async (specifier) => modules[specifier]);
  assert.deepEqual([odd.status, even.hasTopLevelAwait(), even.hasAsyncGraph()], ["linked", false, true]);
  await even.evaluate();
  assert.deepEqual([context.order, even.status, even.namespace.isEven(10)], [["odd", "even"], "evaluated", true]);
  for (let value = 0; value < 100; value++) {
    size.setExport("default", value);
    assert.equal(even.namespace.current(), value);
  }
  assert.throws(() => size.setExport("other", 1), ReferenceError);

  const wrong = new vm.SourceTextModule("import { missing } from 'size'", { context });
  assert.throws(() => wrong.instantiate(), { code: "ERR_VM_MODULE_LINK_FAILURE" });
  assert.throws(() => wrong.linkRequests([]), { code: "ERR_MODULE_LINK_MISMATCH" });
  wrong.linkRequests([size]);
  assert.throws(() => wrong.instantiate(), { name: "SyntaxError" });
  await assert.rejects(new vm.SourceTextModule("import 'size'").link(() => size), { code: "ERR_VM_MODULE_DIFFERENT_CONTEXT" });

  const failing = new vm.SourceTextModule("throw 7"), stuck = new vm.SourceTextModule("for (;;);");
  for (const module of [failing, stuck]) await module.link(assert.fail);
  await assert.rejects(failing.evaluate(), (error) => error === 7);
  assert.deepEqual([failing.status, failing.error], ["errored", 7]);
  await assert.rejects(stuck.evaluate({ timeout: 5 }), { code: "ERR_SCRIPT_EXECUTION_TIMEOUT" });

  const asked = [];
  const script = new vm.Script(`eval("import('size', { with: { unit: 'mm' } })")`, {
    importModuleDynamically: (specifier, referrer, attributes) => (asked.push(specifier, referrer, attributes.unit), modules[specifier]),
  });
  assert.equal(await script.runInThisContext(), size.namespace);
  assert.deepEqual(asked, ["size", script, "mm"]);
  const importModuleDynamically = vm.constants.USE_MAIN_CONTEXT_DEFAULT_LOADER;
  assert.equal(await vm.runInContext("import('node:path')", context, { filename: __filename, importModuleDynamically }), await import("node:path"));
  require("node:fs").writeFileSync("near.mjs", "export default 'near'");
  assert.equal((await vm.runInContext("import('./near.mjs')", context, { importModuleDynamically })).default, "near");

  const missing = { code: "ERR_VM_DYNAMIC_IMPORT_CALLBACK_MISSING" };
  await assert.rejects(vm.runInNewContext("import('node:fs')"), missing);
  await assert.rejects(vm.compileFunction("return import('node:fs')")(), missing);
  const importing = vm.createContext({}, { importModuleDynamically: (name, referrer) => (assert.equal(referrer, importing), import(name)) });
  assert.equal(await vm.runInContext("import('node:path')", importing), await import("node:path"));

  const apart = vm.createContext({}, { microtaskMode: "afterEvaluate" });
  const awaiting = new vm.SourceTextModule("globalThis.answer = await 42", { context: apart });
  await awaiting.link(assert.fail);
  await awaiting.evaluate();
  assert.equal(apart.answer, 42);
  console.log("finished");
}

if (process.argv[2] === "child") main();
else {
  const outcome = run(["--experimental-vm-modules", "--no-warnings", __filename, "child"]);
  succeeded(outcome);
  assert.equal(outcome.stdout, "finished\n");
}
