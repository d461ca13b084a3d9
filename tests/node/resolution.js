// Which file `require` and `import` choose.

const assert = require("node:assert/strict");
const fs = require("node:fs");
const Module = require("node:module");
const path = require("node:path");
const { pathToFileURL } = require("node:url");
const { run, succeeded, write } = require("./support/command.js");

process.noDeprecation = true;

/** Each of these files exports its own name. */
const named = (...names) => write(Object.fromEntries(names.map((name) => [name, `module.exports = ${JSON.stringify(name)};`])));
const json = (name, value) => write({ [name]: JSON.stringify(value) });

write({ "app/load.mjs": "export const load = async (name) => (await import(name)).default; export const { resolve } = import.meta;" });
const local = Module.createRequire(path.resolve("app/main.js"));
const { load, resolve } = local("./load.mjs");

async function outcome(action) {
  try {
    return await action();
  } catch (error) {
    return error.code;
  }
}

async function check(specifier, required, imported = required) {
  assert.deepEqual([specifier, await outcome(() => local(specifier)), await outcome(() => load(specifier))], [specifier, required, imported]);
}

async function paths() {
  named("app/lib.js", "app/lib/index.js", "app/a b.js", "app/what?.js", "app.js", "app/index.js");
  await check("./lib", "app/lib.js", "ERR_UNSUPPORTED_DIR_IMPORT");
  for (const folder of ["./lib/", "./lib/.", "./lib/x/.."]) await check(folder, "app/lib/index.js", "ERR_UNSUPPORTED_DIR_IMPORT");
  await check(".", "app/index.js", "ERR_UNSUPPORTED_DIR_IMPORT");
  assert.equal(Module.createRequire(path.resolve("app/lib/sub/a.js"))(".."), "app/lib/index.js");
  await check("./a%20b.js", "MODULE_NOT_FOUND", "app/a b.js");
  await check("./what?.js", "app/what?.js", "ERR_MODULE_NOT_FOUND");
  await check("./lib%2Findex.js", "MODULE_NOT_FOUND", "ERR_INVALID_MODULE_SPECIFIER");
  await check("file://elsewhere/a.js", "MODULE_NOT_FOUND", "ERR_INVALID_FILE_URL_HOST");
  await check("./nul\0.js", "MODULE_NOT_FOUND", "ERR_MODULE_NOT_FOUND");
}

async function nearestPackage() {
  named("node_modules/kit/legacy.js", "node_modules/unbuilt/index.js", "node_modules/late/index.js");
  named("app/node_modules/kit/index.js", "app/node_modules/stale/index.js", "app/node_modules/deep/lib/index.js");
  json("app/node_modules/unbuilt/package.json", { main: "dist/main.js" });
  json("app/node_modules/stale/package.json", { main: "gone.js" });
  json("app/node_modules/deep/package.json", { main: "lib", exports: null });
  await check("kit/legacy.js", "node_modules/kit/legacy.js", "ERR_MODULE_NOT_FOUND");
  await check("unbuilt", "MODULE_NOT_FOUND", "ERR_MODULE_NOT_FOUND");
  await check("stale", "app/node_modules/stale/index.js");
  await check("deep", "app/node_modules/deep/lib/index.js");
  await check("@scope", "MODULE_NOT_FOUND", "ERR_INVALID_MODULE_SPECIFIER");

  // What is installed while the program runs is found, even where a search has failed before. Node keeps the failure.
  await check("fresh", "MODULE_NOT_FOUND", "ERR_MODULE_NOT_FOUND");
  named("app/node_modules/fresh/new.js");
  json("app/node_modules/fresh/package.json", { main: "new.js" });
  if (process.versions.glowplug) assert.equal(local("fresh"), "app/node_modules/fresh/new.js");
}

async function exportsMap() {
  const inside = (name) => `app/node_modules/@my/map/${name}`;
  named(...["a.js", "b.js", "x y.js", "files/@s/z.js", "files/private/y.js"].map(inside));
  json(inside("package.json"), {
    exports: {
      ".": { browser: "./b.js", node: { electron: "./b.js" }, default: "./a.js" },
      "./way": { import: "./a.js", require: "./b.js" },
      "./all/*": "./files/*",
      "./all/private/*": null,
      "./all/*.mjs": "./files/*.js",
      "./fallback": ["elsewhere", null, { browser: "./b.js" }, "./a.js"],
      "./first-gone": ["./gone.js", "./a.js"],
      "./none": [],
      "./hidden": { node: null, default: "./a.js" },
      "./escaped": "./x%20y.js",
      "./up": "./../kit/index.js",
      "./up-in-disguise": "./.\t./.\t./kit/index.js",
      "./into-another": "./NODE_MODULES/x.js",
      "./number": 1,
      "./indexed": { 0: "./a.js" },
    },
  });
  await check("@my/map", inside("a.js"));
  await check("@my/map/way", inside("b.js"), inside("a.js"));
  await check("@my/map/all/@s/z.js", inside("files/@s/z.js"));
  await check("@my/map/all/@s/z.mjs", inside("files/@s/z.js"));
  await check("@my/map/fallback", inside("a.js"));
  await check("@my/map/escaped", inside("x y.js"));
  for (const name of ["first-gone", "all/@s/z"]) await check(`@my/map/${name}`, "MODULE_NOT_FOUND", "ERR_MODULE_NOT_FOUND");
  for (const name of ["a.js", "all/private/y.js", "none", "hidden", "all/"]) await check(`@my/map/${name}`, "ERR_PACKAGE_PATH_NOT_EXPORTED");
  for (const name of ["up", "up-in-disguise", "into-another", "number"]) await check(`@my/map/${name}`, "ERR_INVALID_PACKAGE_TARGET");
  for (const name of ["../a.js", "%2e%2E/a.js"]) await check(`@my/map/all/${name}`, "ERR_INVALID_MODULE_SPECIFIER");
  await check("@my/map/indexed", "ERR_INVALID_PACKAGE_CONFIG");
  assert.equal(resolve("@my/map/first-gone"), pathToFileURL(inside("gone.js")).href);

  json("app/node_modules/mixed/package.json", { exports: { ".": "./a.js", default: "./a.js" } });
  await check("mixed", "ERR_INVALID_PACKAGE_CONFIG");
}

async function ownPackage() {
  named("own/a.js", "own/src/b.js");
  json("own/package.json", { name: "me", exports: { "./a": "./a.js" }, imports: { "#src/*": "./src/*.js", "#late": "late", "#os": "os", "#out": "../app.js" } });
  fs.copyFileSync("app/load.mjs", "own/src/load.mjs");
  const own = Module.createRequire(path.resolve("own/src/main.js"));
  for (const way of [own, own("./load.mjs").load]) {
    const found = await Promise.all(["me/a", "me/b", "#src/b", "#late", "#out", "#none", "#"].map((name) => outcome(() => way(name))));
    assert.deepEqual(found, [
      "own/a.js", "ERR_PACKAGE_PATH_NOT_EXPORTED", "own/src/b.js", "node_modules/late/index.js",
      "ERR_INVALID_PACKAGE_TARGET", "ERR_PACKAGE_IMPORT_NOT_DEFINED", "ERR_INVALID_MODULE_SPECIFIER",
    ]);
  }
  assert.equal(await own("./load.mjs").load("#os"), require("node:os"));
  assert.equal(Module.findPackageJSON("./b.js", path.resolve("own/src/main.js")), path.resolve("own/package.json"));
  assert.equal(Module.findPackageJSON("@my/map/way", pathToFileURL("app/main.js")), path.resolve("app/node_modules/@my/map/package.json"));
}

async function jsonWithQuery() {
  const read = async (query) => (await import(`${pathToFileURL("level.json")}${query}`, { with: { type: "json" } })).default;
  json("level.json", [1]);
  assert.equal(await read(""), local("../level.json"));
  json("level.json", [2]);
  assert.deepEqual([await read(""), await read("?again")], [[1], [2]]);
}

function links() {
  write({ "real/where.js": "console.log(require('path').basename(__dirname))", "real/where.mjs": "console.log(import.meta.url.split('/').at(-2))" });
  fs.symlinkSync("real", "link");
  const where = (args, env) => succeeded(run(args, { env: { ...process.env, ...env } })).trim();
  for (const [file, code] of [["link/where.js", "require('./link/where.js')"], ["link/where.mjs", "import('./link/where.mjs')"]]) {
    assert.deepEqual([where([file]), where(["--preserve-symlinks", file]), where(["--preserve-symlinks-main", file])], ["real", "real", "link"]);
    assert.deepEqual([where(["-e", code]), where(["--preserve-symlinks", "-e", code]), where(["-e", code], { NODE_PRESERVE_SYMLINKS: "1" })], ["real", "link", "link"]);
  }
}

function globalFolders() {
  named("vendor/extra.js", "home/.node_modules/extra.js");
  const found = (env, ...flags) => run([...flags, "-p", "require('extra')"], { env: { ...process.env, HOME: path.resolve("home"), ...env } }).stdout.trim();
  assert.deepEqual([found({ NODE_PATH: ":none:vendor" }), found({}), found({}, "--no-global-search-paths")], ["vendor/extra.js", "home/.node_modules/extra.js", ""]);
}

(async () => {
  for (const test of [paths, nearestPackage, exportsMap, ownPackage, jsonWithQuery, links, globalFolders]) await test();
  console.log("done");
})();
