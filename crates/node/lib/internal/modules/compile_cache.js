// <https://nodejs.org/api/module.html#module-compile-cache> The cache is on from the start, so this only chooses its folder.

const native = binding("compile_cache");
const path = require("path");
const { invalidType } = require("internal/errors");
const options = require("internal/options");
const { beforeSaving } = require("internal/snapshot/state");

const compileCacheStatus = Object.freeze({ __proto__: null, FAILED: 0, ENABLED: 1, ALREADY_ENABLED: 2, DISABLED: 3 });

let wasEnabled = false;
beforeSaving(() => void (wasEnabled = false));

/** As in Node, there is none until a program or its environment has asked for the cache. */
const getCompileCacheDir = () => (wasEnabled || binding("process").hasVariable("NODE_COMPILE_CACHE") ? native.folder() : undefined);

function whyOff() {
  if (process.env.NODE_DISABLE_COMPILE_CACHE !== undefined) return { status: compileCacheStatus.DISABLED, message: "Disabled by NODE_DISABLE_COMPILE_CACHE" };
  if (options.has("no-compile-cache")) return { status: compileCacheStatus.DISABLED, message: "Disabled by --no-compile-cache" };
  return { status: compileCacheStatus.FAILED, message: "This process has no cache: it did not start from the boot snapshot, or has no home folder" };
}

function enableCompileCache(settings) {
  const given = typeof settings === "object" ? settings?.directory : settings;
  if (given !== undefined && typeof given !== "string") throw invalidType("directory", "of type string", given);
  if (native.folder() === undefined || process.env.NODE_DISABLE_COMPILE_CACHE !== undefined) return whyOff();
  if (getCompileCacheDir() !== undefined) return { status: compileCacheStatus.ALREADY_ENABLED, directory: getCompileCacheDir() };
  const chosen = given || process.env.NODE_COMPILE_CACHE;
  const reason = chosen && native.choose(path.resolve(chosen));
  if (reason) return { status: compileCacheStatus.FAILED, message: `Cannot use the cache directory: ${reason}` };
  wasEnabled = true;
  return { status: compileCacheStatus.ENABLED, directory: chosen ? path.resolve(chosen) : native.folder() };
}

module.exports = { compileCacheStatus, enableCompileCache, flushCompileCache: () => native.flush(), getCompileCacheDir };
