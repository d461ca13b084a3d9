// <https://nodejs.org/api/v8.html>

const { absent } = require("internal/absent");
const { unsupported, validate } = require("internal/errors");
const { getHeapSnapshot, queryObjects, writeHeapSnapshot } = require("internal/heap_snapshots");
const { measureMemory } = require("internal/memory");

function getHeapStatistics() {
  const { heapTotal, heapUsed, external, limit, available } = measureMemory();
  return {
    total_heap_size: heapTotal,
    total_physical_size: heapTotal,
    total_available_size: available,
    used_heap_size: heapUsed,
    heap_size_limit: limit,
    external_memory: external,
  };
}

function getHeapSpaceStatistics() {
  const { heapTotal, heapUsed, available } = measureMemory();
  return [{ space_name: "heap", space_size: heapTotal, space_used_size: heapUsed, space_available_size: available, physical_space_size: heapTotal }];
}

function startCpuProfile(options = {}) {
  const [given] = Object.keys(validate.object(options, "options"));
  if (given !== undefined) throw unsupported(`the option ${given} of v8.startCpuProfile`);
  let finish = require("internal/cpu_profile").startCpuProfile();
  function stop() {
    const profile = finish?.();
    finish = undefined;
    return profile;
  }
  return { stop, [Symbol.dispose]: () => void stop() };
}

module.exports = {
  ...require("internal/clone/serializers"),
  ...absent("heap snapshots near the heap's limit", "setHeapSnapshotNearHeapLimit"),
  ...absent("V8's internals", "GCProfiler getCppHeapStatistics getHeapCodeStatistics"),
  cachedDataVersionTag: () => require("internal/vm/source").cachedDataOf("").readUInt32LE(),
  isStringOneByteRepresentation: (content) => !/[\u0100-\uffff]/.test(validate.string(content, "content")),
  setFlagsFromString: require("internal/command/engine_flags").setFlagsFromString,
  promiseHooks: require("internal/async/promise_hooks").promiseHooks,
  takeCoverage: () => binding("reports").takeV8Coverage(),
  stopCoverage: () => binding("reports").stopV8Coverage(),
  getHeapSnapshot,
  getHeapSpaceStatistics,
  getHeapStatistics,
  queryObjects,
  startCpuProfile,
  startupSnapshot: require("internal/snapshot/callbacks").startupSnapshot,
  writeHeapSnapshot,
};
