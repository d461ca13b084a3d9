// `import` of WebAssembly.
import assert from "node:assert";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const text = (name) => [name.length, ...Buffer.from(name)];
const section = (id, ...bytes) => [id, bytes.length, ...bytes];
// It exports `twice`, which calls the import `double` of "./host.mjs", and the global `answer`.
const binary = Uint8Array.of(0, 97, 115, 109, 1, 0, 0, 0,
  ...section(1, 1, 0x60, 1, 0x7f, 1, 0x7f),
  ...section(2, 1, ...text("./host.mjs"), ...text("double"), 0, 0),
  ...section(3, 1, 0),
  ...section(6, 1, 0x7f, 0, 0x41, 42, 0x0b),
  ...section(7, 2, ...text("twice"), 0, 1, ...text("answer"), 3, 0),
  ...section(10, 1, 8, 0, 0x20, 0, 0x10, 0, 0x10, 0, 0x0b));

// The first exports a mutable global and `bump`, which adds one to it. The second imports that global, and `get` reads it.
const counter = Uint8Array.of(0, 97, 115, 109, 1, 0, 0, 0,
  ...section(1, 1, 0x60, 0, 0),
  ...section(3, 1, 0),
  ...section(6, 1, 0x7f, 1, 0x41, 1, 0x0b),
  ...section(7, 2, ...text("count"), 3, 0, ...text("bump"), 0, 0),
  ...section(10, 1, 9, 0, 0x23, 0, 0x41, 1, 0x6a, 0x24, 0, 0x0b));
const reader = Uint8Array.of(0, 97, 115, 109, 1, 0, 0, 0,
  ...section(1, 1, 0x60, 0, 1, 0x7f),
  ...section(2, 1, ...text("./counter.wasm"), ...text("count"), 3, 0x7f, 1),
  ...section(3, 1, 0),
  ...section(7, 1, ...text("get"), 0, 0),
  ...section(10, 1, 4, 0, 0x23, 0, 0x0b));

assert.throws(() => new WebAssembly.Module(Buffer.from("<html>..")), { message: "WebAssembly.Module(): expected magic word 00 61 73 6d, found 3c 68 74 6d @+0" });

// Options that ask for the string built-ins are refused if the module has an import for them.
const importing = (from) => Uint8Array.of(0, 97, 115, 109, 1, 0, 0, 0, ...section(2, 1, ...text(from), ...text("a"), 3, 0x6f, 0));
for (const [from, options] of [["'", { importedStringConstants: "'" }], ["wasm:js-string", { builtins: ["js-string"] }]]) {
  const refusal = { name: "CompileError", message: /string built-ins/ };
  assert.throws(() => new WebAssembly.Module(importing(from), options), refusal);
  await assert.rejects(WebAssembly.compile(importing(from), options), refusal);
  await assert.rejects(WebAssembly.instantiate(importing(from), {}, options), refusal);
  const verdicts = [WebAssembly.validate(importing(from), options), WebAssembly.validate(importing(from)), WebAssembly.validate(importing("other"), options)];
  assert.deepStrictEqual(verdicts, [false, true, true]);
}

const folder = mkdtempSync(join(tmpdir(), "wasm-"));
try {
  writeFileSync(join(folder, "host.mjs"), "export const double = (n) => 2 * n;");
  writeFileSync(join(folder, "twice.wasm"), binary);
  writeFileSync(join(folder, "cut.wasm"), binary.subarray(0, 20));
  const namespace = await import(join(folder, "twice.wasm"));
  assert.deepStrictEqual([Object.keys(namespace), namespace.twice(3), namespace.answer], [["answer", "twice"], 12, 42]);
  await assert.rejects(import(join(folder, "cut.wasm")), WebAssembly.CompileError);

  writeFileSync(join(folder, "host.mjs"), "console.log('imported'); export const double = (n) => 2 * n;");
  assert.strictEqual(execFileSync(process.execPath, [join(folder, "twice.wasm")], { encoding: "utf8" }), "imported\n");

  writeFileSync(join(folder, "counter.wasm"), counter);
  writeFileSync(join(folder, "reader.wasm"), reader);
  const [{ get }, counting] = [await import(join(folder, "reader.wasm")), await import(join(folder, "counter.wasm"))];
  counting.bump();
  assert.deepStrictEqual([get(), counting.count], [2, 1]);
} finally {
  rmSync(folder, { recursive: true });
}
