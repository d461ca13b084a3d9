// `module.registerHooks`.

import assert from "node:assert/strict";
import { createRequire, registerHooks } from "node:module";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { run, succeeded, write } from "./support/command.js";

const require = createRequire(path.resolve("main.js"));
const urlOf = (name) => pathToFileURL(name).href;

write({
  "word.cjs": "exports.word = 'plain';",
  "imported.cjs": "exports.word = 'plain';",
  "word.mjs": "export const word = 'plain';",
  "later.cjs": "exports.word = 'plain';",
  "note.txt": "a note",
  "node_modules/two/package.json": '{ "exports": { "special": "./special.cjs", "default": "./usual.cjs" } }',
  "node_modules/two/special.cjs": "module.exports = 'special';",
});

async function withHooks(all, action) {
  const registered = all.map((hooks) => registerHooks(hooks));
  await action();
  for (const hooks of registered) hooks.deregister();
}

// The newest hook is called first, so it has the last word.
const appending = (text) => ({
  load(url, context, next) {
    const result = next(url, context);
    return { ...result, source: `${result.source}`.replace(/';/, `${text}';`) };
  },
});
await withHooks([appending(" old"), appending(" new")], async () => {
  const words = [require("./word.cjs"), await import(urlOf("word.mjs")), await import(urlOf("imported.cjs"))].map(({ word }) => word);
  assert.deepEqual(words, Array(3).fill("plain old new"));
});
assert.equal(require("./later.cjs").word, "plain");

const VIRTUAL = {
  "virtual:module": { format: "module", source: new TextEncoder().encode("export default import.meta.url") },
  "virtual:script": { format: "commonjs", source: "exports.named = 1;" },
  "virtual:required": { format: "commonjs", source: "module.exports = [1];" },
};
const virtual = {
  resolve: (specifier, _, next) => (specifier in VIRTUAL ? { url: specifier, shortCircuit: true } : next(specifier)),
  load: (url, _, next) => (url in VIRTUAL ? { ...VIRTUAL[url], shortCircuit: true } : next(url)),
};
await withHooks([virtual], async () => {
  assert.deepEqual([(await import("virtual:module")).default, (await import("virtual:script")).named, require("virtual:required")], ["virtual:module", 1, [1]]);
  assert.equal(require("path"), path);
});

const seen = [];
const special = {
  resolve(specifier, context, next) {
    seen.push([specifier, context.parentURL, context.conditions.includes("require")]);
    return next(specifier === "alias" ? "two" : specifier, { parentURL: urlOf("main.js"), conditions: [...context.conditions, "special"] });
  },
};
await withHooks([special], async () => {
  assert.deepEqual([require("alias"), (await import("alias")).default], ["special", "special"]);
  assert.deepEqual(seen, [["alias", urlOf("main.js"), true], ["alias", import.meta.url, false]]);
});

await withHooks([{ resolve: () => ({ url: "node:os" }) }], () => assert.throws(() => require("a"), { code: "ERR_INVALID_RETURN_PROPERTY_VALUE" }));
await withHooks([{ load: () => ({ format: "module", shortCircuit: true }) }], () => assert.rejects(import(urlOf("note.txt")), { code: "ERR_INVALID_RETURN_PROPERTY_VALUE" }));
assert.throws(() => registerHooks({ load: 1 }), { code: "ERR_INVALID_ARG_TYPE" });

// Hooks that are imported first apply to the entry.
write({
  "hooks.mjs": `import { registerHooks } from "node:module";
    registerHooks({ load: (url, _, next) => ({ format: "module", source: \`console.log("\${next(url, { format: "module" }).source}", import.meta.main)\` }) });`,
});
assert.equal(succeeded(run(["--import", "./hooks.mjs", "note.txt"])), "a note true\n");
