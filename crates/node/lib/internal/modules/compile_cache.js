// <https://nodejs.org/api/module.html#module-compile-cache>

const native = binding("compile_cache");
const path = require("path");
const { invalidType } = require("internal/errors");
const { atExit } = require("internal/process/exit");
const { beforeSaving } = require("internal/snapshot/state");

const compileCacheStatus = Object.freeze({ __proto__: null, FAILED: 0, ENABLED: 1, ALREADY_ENABLED: 2, DISABLED: 3 });

let folder;
beforeSaving(() => {
  native.flush();
  folder = undefined;
});

function enableCompileCache(options) {
  const given = typeof options === "object" ? options?.directory : options;
  if (given !== undefined && typeof given !== "string") throw invalidType("directory", "of type string", given);
  if (process.env.NODE_DISABLE_COMPILE_CACHE !== undefined) return { status: compileCacheStatus.DISABLED, message: "Disabled by NODE_DISABLE_COMPILE_CACHE" };
  if (folder !== undefined) return { status: compileCacheStatus.ALREADY_ENABLED, directory: folder };
  const directory = path.resolve(given || process.env.NODE_COMPILE_CACHE || path.join(require("os").tmpdir(), "node-compile-cache"));
  const [own, reason] = native.enable(directory);
  if (own === undefined) return { status: compileCacheStatus.FAILED, message: `Cannot use the cache directory: ${reason}` };
  folder = own;
  atExit(native.flush);
  return { status: compileCacheStatus.ENABLED, directory };
}

module.exports = { compileCacheStatus, enableCompileCache, flushCompileCache: () => native.flush(), getCompileCacheDir: () => folder };
