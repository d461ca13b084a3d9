// Import attributes, graphs that await, the places of failed imports, and tools that compile TypeScript.

import assert from "node:assert/strict";
import fs from "node:fs";
import { createRequire, registerHooks } from "node:module";
import path from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { run, succeeded, write } from "./support/command.js";

const require = createRequire(path.resolve("main.js"));
const urlOf = (name) => pathToFileURL(name).href;

write({
  "plain.mjs": "export default 'run';",
  "both.mjs": "export { default as text } from './plain.mjs' with { type: 'text', note: 'static' }; export { default as value } from './plain.mjs';",
  "marks.mjs": "globalThis.hasRun = true;",
  "waits.mjs": "await 0;",
  "graph.mjs": "import './marks.mjs'; import './waits.mjs';",
  "unlinked.mjs": "// import { absent } from './plain.mjs'\nimport {\n  /* absent */\n  absent as other } from './pl\\u0061in.mjs';",
  "generic.ts": "const [f, T, x] = [1, 2, 3]; console.log(f<T>(x));",
  "compiles.cjs": `const load = require.extensions[".js"];
    require.extensions[".ts"] = (module, name) => {
      const compile = module._compile;
      module._compile = () => compile.call(module, "console.log('compiled')", name);
      load(module, name);
    };`,
});

for (const attributes of [{ type: "text" }, { note: "unknown" }]) {
  await assert.rejects(import(urlOf("plain.mjs"), { with: attributes }), { name: "TypeError", code: "ERR_IMPORT_ATTRIBUTE_UNSUPPORTED" });
}

const seen = [];
const hooks = registerHooks({
  resolve(specifier, context, next) {
    seen.push({ ...context.importAttributes });
    return next(specifier, context);
  },
  load(url, context, next) {
    if (context.importAttributes.type !== "text") return next(url, context);
    return { format: "module", source: `export default ${JSON.stringify(fs.readFileSync(fileURLToPath(url), "utf8"))}`, shortCircuit: true };
  },
});
assert.deepEqual({ ...(await import(urlOf("both.mjs"))) }, { text: "export default 'run';", value: "run" });
assert.deepEqual(seen, [{}, { type: "text", note: "static" }, {}]);
await assert.rejects(import(urlOf("plain.mjs"), { with: { type: "css" } }), { code: "ERR_IMPORT_ATTRIBUTE_UNSUPPORTED" });
hooks.deregister();

// None of a graph runs if any of it awaits, and it stays that way once it has been imported.
assert.throws(() => require("./graph.mjs"), { code: "ERR_REQUIRE_ASYNC_MODULE" });
assert.equal(globalThis.hasRun, undefined);
await import(urlOf("graph.mjs"));
assert.equal(globalThis.hasRun, true);
assert.throws(() => require("./graph.mjs"), { code: "ERR_REQUIRE_ASYNC_MODULE" });

await assert.rejects(import(urlOf("unlinked.mjs")), { name: "SyntaxError", stack: /^file:.*\/unlinked.mjs:4\b/ });

assert.equal(succeeded(run(["-r", "./compiles.cjs", "generic.ts"])), "compiled\n");
assert.equal(succeeded(run(["--no-strip-types", "generic.ts"])), "false\n");
