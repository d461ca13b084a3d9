// <https://nodejs.org/api/v8.html>

const { absent } = require("internal/absent");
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

module.exports = {
  ...require("internal/clone/serializers"),
  ...absent("heap snapshots", "getHeapSnapshot queryObjects setHeapSnapshotNearHeapLimit writeHeapSnapshot"),
  ...absent("V8's internals", "GCProfiler cachedDataVersionTag getCppHeapStatistics getHeapCodeStatistics setFlagsFromString"),
  promiseHooks: absent("promise hooks", "createHook onAfter onBefore onInit onSettled"),
  takeCoverage: () => binding("reports").takeV8Coverage(),
  stopCoverage: () => binding("reports").stopV8Coverage(),
  getHeapSpaceStatistics,
  getHeapStatistics,
  startupSnapshot: require("internal/snapshot/callbacks").startupSnapshot,
};
