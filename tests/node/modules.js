const assert = require("node:assert/strict");
const fs = require("node:fs");
const Module = require("node:module");
const path = require("node:path");

// The folder's name has a space, an accent and characters that mean something in a URL.
const root = path.resolve("my app é #1 100%");
const files = {
  "package.json": '\ufeff{\r\n"name": "app", "exports": "./self.js", "imports": { "#own": "./self.js" }\r\n}',
  "self.js": "module.exports = 'self';",
  "loader.mjs": "export const load = (name, options) => import(name, options); export const meta = import.meta;",
  "a.js": "exports.early = 1; exports.seen = require('./b').seen; exports.late = 2;",
  "b.js": "exports.seen = Object.keys(require('./a'));",
  "saved.js": "\ufeffmodule.exports = `a\r\nb`;\r\n",
  "data.json": '\ufeff{ "a": [1] }',
  "folder/index.js": "module.exports = __dirname;",
  "throws.js": "globalThis.runs = (globalThis.runs ?? 0) + 1; throw new RangeError('no');",
  "detected.js": "export default 'detected'; export const named = 1;",
  "awaits.mjs": "export default await 1;",
  "names.cjs": `exports.a = 1; Object.defineProperty(exports, "b", { value: 2 }); module.exports["c d"] = 3;`,
  "literal.cjs": "const x = 1; module.exports = { x, y: x, ...require('./names.cjs') };",
  "order.mjs": "import './first.mjs'; import './second.cjs'; export default globalThis.order;",
  "first.mjs": "globalThis.order = ['first'];",
  "second.cjs": "globalThis.order.push('second'); exports.load = new Function('return import(`./detected.js`)');",
  "text.upper": "shout",
  "cycle.mjs": "export { default } from './cycle.cjs';",
  "cycle.cjs": "try { require('./cycle.mjs'); } catch (error) { exports.code = error.code; }",
  "node_modules/dual/package.json": '{ "exports": { ".": { "import": "./m.mjs", "require": "./c.js" }, "./lib/*": "./lib/*.js" } }',
  "node_modules/dual/m.mjs": "export default 'import';",
  "node_modules/dual/c.js": "module.exports = 'require';",
  "node_modules/dual/lib/x.js": "module.exports = 'x';",
  "node_modules/old/package.json": '{ "main": "lib/main" }',
  "node_modules/old/lib/main.js": "module.exports = 'old';",
  "node_modules/bare/index.js": "module.exports = 'bare';",
  "node_modules/broken/package.json": '{ "main": ',
};
for (const [name, text] of Object.entries(files)) {
  fs.mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
  fs.writeFileSync(path.join(root, name), text);
}
const local = Module.createRequire(path.join(root, "main.js"));

assert.deepEqual(["app", "#own", "dual", "dual/lib/x", "old", "bare"].map(local), ["self", "self", "require", "x", "old", "bare"]);
assert.deepEqual(local("./a").seen, ["early"]);
assert.deepEqual([local("./saved"), local("./data"), local("./folder")], ["a\nb", { a: [1] }, path.join(root, "folder")]);
assert.equal(local("./cycle.mjs").default.code, "ERR_REQUIRE_CYCLE_MODULE");
assert.throws(() => local.resolve("./a.js?query"), { code: "MODULE_NOT_FOUND" });
assert.equal(local("node:fs"), local("fs"));
for (const runs of [1, 2]) {
  assert.throws(() => local("./throws"), RangeError);
  assert.equal(globalThis.runs, runs);
}
const before = local("./a");
delete local.cache[local.resolve("./a")];
assert.notEqual(local("./a"), before);

assert.throws(() => local("./later"), { code: "MODULE_NOT_FOUND", requireStack: [path.join(root, "main.js")] });
fs.writeFileSync(path.join(root, "later.js"), "module.exports = 'later';");
assert.equal(local("./later"), "later");
assert.throws(() => local("dual/c.js"), { code: "ERR_PACKAGE_PATH_NOT_EXPORTED" });
assert.throws(() => local("broken"), { code: "ERR_INVALID_PACKAGE_CONFIG", message: /broken\/package\.json/ });
assert.throws(() => local("node:nothing"), { code: "ERR_UNKNOWN_BUILTIN_MODULE" });
assert.throws(() => local("./awaits.mjs"), { code: "ERR_REQUIRE_ASYNC_MODULE" });
assert.deepEqual({ ...local("./detected.js") }, { __esModule: true, default: "detected", named: 1 });

local.extensions[".upper"] = (module, file) => module._compile(`module.exports = "${fs.readFileSync(file, "utf8").toUpperCase()}"`, file);
assert.equal(local("./text"), "SHOUT");

(async () => {
  const { load, meta } = local("./loader.mjs");
  assert.deepEqual([meta.dirname, meta.url.endsWith("/my%20app%20%C3%A9%20%231%20100%25/loader.mjs")], [root, true]);
  assert.equal(meta.resolve("./absent.js"), meta.url.replace("loader.mjs", "absent.js"));
  const defaults = ["dual", "old", "bare", "#own", "./awaits.mjs", "./order.mjs", "data:text/javascript,export default 7"];
  assert.deepEqual((await Promise.all(defaults.map((name) => load(name)))).map((namespace) => namespace.default), ["import", "old", "bare", "self", 1, ["first", "second"], 7]);
  assert.deepEqual(Object.keys(await load("./literal.cjs")), ["a", "b", "c d", "default", "module.exports", "x", "y"]);
  assert.equal((await load("./data.json", { with: { type: "json" } })).default, local("./data.json"));
  assert.equal((await load("node:path")).join, path.join);
  assert.equal((await local("./second.cjs").load()).default, "detected");
  assert.notEqual(await load("./detected.js?again"), await load("./detected.js"));
  for (const [name, code] of [
    ["./self", "ERR_MODULE_NOT_FOUND"],
    ["absent", "ERR_MODULE_NOT_FOUND"],
    ["data:text/javascript,import './a.js'", "ERR_UNSUPPORTED_RESOLVE_REQUEST"],
    ["./folder", "ERR_UNSUPPORTED_DIR_IMPORT"],
    ["./data.json?plain", "ERR_IMPORT_ATTRIBUTE_MISSING"],
    ["./text.upper", "ERR_UNKNOWN_FILE_EXTENSION"],
  ]) {
    await assert.rejects(load(name), { code });
  }
  console.log("done");
})();
