// Running TypeScript. `crates/syntax/tests/typescript.rs` has the grammar.

const assert = require("node:assert/strict");
const { stripTypeScriptTypes } = require("node:module");
const { failed, run, succeeded, write } = require("./support/command.js");

write({
  "main.ts": `import type { Absent } from "./absent.ts";
import { half, type Other } from "./half.mts";
import { double } from "./double.cts";
import plain from "./plain.ts";
console.log(half<number>(8), double(2), plain.name);`,
  "half.mts": "export const half = <T extends number>(n: T): number => n / 2;",
  "double.cts": "exports.double = (n: number): number => n * 2;",
  "plain.ts": "interface Named { name: string }\nmodule.exports = { name: 'plain' } satisfies Named;",
  "requires.js": "console.log(require('./half.mts').half(2), require('./plain.ts').name);",
  "windows.ts": "\ufeff#!/usr/bin/env glowplug\r\ntype A = {\r\n  é: '漢' };\r\nconst a: A = null!; a.é;\r\n",
  "typed/package.json": '{ "type": "module" }',
  "typed/meta.ts": "console.log(typeof require as string);",
  "enum.ts": "\n  enum A {}",
  "broken.ts": "let a: = 1;",
  "node_modules/raw/index.ts": "let a: 1;",
  "hooks.mjs": `import { registerHooks } from "node:module";
registerHooks({ load(url, context, next) {
  const { format, source } = next(url, context);
  return { format, source: \`console.log("\${format}" as string, \${\`\${source}\`.includes("interface")});\` };
} });`,
  "worker.js": "new (require('worker_threads').Worker)('./main.ts');",
  "sum.test.ts": "import { test, type TestContext } from 'node:test'; test('typed', (t: TestContext) => t.assert.ok(1));",
});

assert.equal(process.features.typescript, "strip");
assert.equal(succeeded(run(["main.ts"])), "4 4 plain\n");
assert.equal(succeeded(run(["worker.js"])), "4 4 plain\n");
assert.equal(succeeded(run(["requires.js"])), "1 plain\n");
assert.equal(succeeded(run(["typed/meta.ts"])), "undefined\n");
assert.equal(succeeded(run(["--import", "./hooks.mjs", "plain.ts"])), "commonjs-typescript true\n");
assert.match(succeeded(run(["--test"])), /✔ typed/);
succeeded(run(["--check", "main.ts"]));

failed(run(["windows.ts"]), 1, /TypeError[^]*windows.ts:4:23/);
failed(run(["enum.ts"]), 1, /enum.ts:2:3\n {2}enum A {}[^]*ERR_UNSUPPORTED_TYPESCRIPT_SYNTAX/);
failed(run(["broken.ts"]), 1, /broken.ts:1:8\n[^]*ERR_INVALID_TYPESCRIPT_SYNTAX/);
failed(run(["node_modules/raw/index.ts"]), 1, /ERR_UNSUPPORTED_NODE_MODULES_TYPE_STRIPPING/);
failed(run(["--no-strip-types", "-e", "import('./main.ts')"]), 1, /ERR_UNKNOWN_FILE_EXTENSION/);

// Code with no file is JavaScript if it can be.
const AMBIGUOUS = "const f = (x) => x, T = 1; f<T>(2)";
assert.equal(succeeded(run(["-p", AMBIGUOUS])), "false\n");
assert.equal(succeeded(run(["--input-type=commonjs-typescript", "-p", AMBIGUOUS])), "2\n");
assert.equal(succeeded(run(["-p", "const a: number = 1; a"])), "1\n");
assert.equal(succeeded(run(["-e", "import os from 'os'; console.log(await (1 as number))"])), "1\n");
assert.equal(succeeded(run([], { input: "console.log(1 as number)" })), "1\n");
failed(run(["-e", "enum A {}"]), 1, /ERR_UNSUPPORTED_TYPESCRIPT_SYNTAX/);
failed(run(["--input-type=commonjs", "-e", "let a: 1"]), 1, /SyntaxError/);

assert.equal(stripTypeScriptTypes("let a: T;", { sourceUrl: "a.ts" }), "let a   ;\n\n//# sourceURL=a.ts");
assert.throws(() => stripTypeScriptTypes("", { mode: "transform" }), { code: "ERR_INVALID_ARG_VALUE" });
for (const open of ["(", "[", "{", "let a: A<", "let a: (", "class A { b = ", "declare ", "`${", "new "]) {
  assert.throws(() => stripTypeScriptTypes(open.repeat(1e6)), (error) => error instanceof RangeError || error instanceof SyntaxError);
}
