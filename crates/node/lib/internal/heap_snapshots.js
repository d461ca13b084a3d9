// Looking into the heap: snapshots for DevTools, and the instances of a class.

const engine = binding("engine");
const { check, invalidValue, unsupported, validate } = require("internal/errors");

/** A snapshot holds every string of the program, its secrets too. */
const FOR_OWNER_ONLY = 0o600;
const CHUNK_SIZE = 64 * 1024;
let writtenCount = 0;

/** The engine's own cells are always shown, so `exposeInternals` is always in effect. */
function checkOptions(options = {}) {
  if (validate.object(options, "options").exposeNumericValues) throw unsupported("the option exposeNumericValues");
}

/** @param {ArrayBuffer} bytes */
function streamOf(bytes) {
  const { Buffer } = require("buffer");
  function* chunks() {
    for (let start = 0; start < bytes.byteLength; start += CHUNK_SIZE) yield Buffer.from(bytes, start, Math.min(CHUNK_SIZE, bytes.byteLength - start));
  }
  return require("stream").Readable.from(chunks(), { objectMode: false });
}

function getHeapSnapshot(options) {
  checkOptions(options);
  return streamOf(engine.heapSnapshot());
}

function defaultPath() {
  const name = require("internal/reports").defaultName("Heap", "heapsnapshot", ++writtenCount);
  return require("path").join(require("internal/options").valueOf("diagnostic-dir") ?? "", name);
}

function writeHeapSnapshot(file = defaultPath(), options = undefined) {
  const fs = require("fs");
  require("internal/fs/arguments").toPath(file);
  checkOptions(options);
  const fd = fs.openSync(file, "w", FOR_OWNER_ONLY);
  try {
    check(engine.writeHeapSnapshot(fd), "write");
  } finally {
    fs.closeSync(fd);
  }
  return typeof file === "string" || ArrayBuffer.isView(file) ? `${file}` : require("url").fileURLToPath(file);
}

function queryObjects(constructor, options = {}) {
  validate.function(constructor, "constructor");
  const { format = "count" } = validate.object(options, "options");
  if (format !== "count" && format !== "summary") throw invalidValue("options.format", format);
  const { prototype } = constructor;
  const found = Object(prototype) === prototype ? engine.heirsOf(prototype) : [];
  return format === "count" ? found.length : found.map((object) => require("util").inspect(object, { depth: 0 }));
}

module.exports = { checkOptions, getHeapSnapshot, queryObjects, streamOf, writeHeapSnapshot };
