// What tools patch or call in the CommonJS loader.

const assert = require("node:assert/strict");
const fs = require("node:fs");
const Module = require("node:module");
const path = require("node:path");
const { run, succeeded, write } = require("./support/command.js");

const local = Module.createRequire(path.resolve("main.js"));

function whilePatched(object, key, makePatch, action) {
  const original = object[key];
  object[key] = makePatch(original);
  try {
    return action();
  } finally {
    object[key] = original;
  }
}

write({
  "a.js": "module.exports = typeof injected;",
  "b.js": "module.exports = typeof injected;",
  "disk.js": "module.exports = 'disk';",
  "stand-in.js": "module.exports = 'stand-in';",
  "node_modules/lib/index.js": "module.exports = 'installed';",
  "vendor/lib/index.js": "module.exports = 'vendored';",
  "vendor/extra.js": "module.exports = 'extra';",
  "first.js": "module.paths.unshift(`${__dirname}/vendor`); module.exports = require('lib');",
  "sub/child.js": "module.exports = require('extra');",
  "preloaded.js": "globalThis.wasPreloading = module.isPreloading;",
  "takes-over.js": "require('module').runMain = () => console.log('taken over');",
});
const vendor = path.resolve("vendor");

assert.equal(whilePatched(Module.wrapper, 0, (start) => `${start}var injected = 1;`, () => local("./a")), "number");
assert.equal(whilePatched(Module, "wrap", (wrap) => (source) => wrap(`var injected = ""; ${source}`), () => local("./b")), "string");
assert.equal(whilePatched(Module, "_findPath", (find) => (name, ...rest) => find(name === "./virtual" ? "./stand-in" : name, ...rest), () => local("./virtual")), "stand-in");
assert.equal(whilePatched(fs, "readFileSync", () => () => "module.exports = 'memory';", () => local("./disk")), "memory");
assert.equal(whilePatched(Module, "_nodeModulePaths", (list) => (from) => [...list(from), vendor], () => local("./sub/child")), "extra");

assert.equal(local("./first"), "vendored");
assert.equal(Module._resolveFilename("lib", { paths: [vendor] }), path.join(vendor, "lib/index.js"));
assert.equal(local.resolve("./extra", { paths: ["none", "vendor"] }), path.join(vendor, "extra.js"));
assert.equal(require.resolve("lib", { paths: ["sub"] }), path.resolve("node_modules/lib/index.js"));
assert.equal(Module._findPath("absent", [vendor]), false);

process.env.NODE_PATH = vendor;
Module._initPaths();
assert.deepEqual([local("extra"), Module.globalPaths[0], local.resolve.paths("x").includes(vendor)], ["extra", vendor, true]);

Module._preloadModules(["./preloaded.js"]);
assert.deepEqual([globalThis.wasPreloading, module.isPreloading, module.parent], [true, false, null]);
assert.equal(succeeded(run(["-r", "./takes-over.js", "absent.js"])), "taken over\n");

(async () => {
  const os = await import("node:os");
  os.default.hostname = () => "patched";
  assert.notEqual(os.hostname(), "patched");
  Module.syncBuiltinESMExports();
  assert.equal(os.hostname(), "patched");
  console.log("done");
})();
