// <https://nodejs.org/api/v8.html>

const { absent } = require("internal/absent");

function getHeapStatistics() {
  const [used, limit] = binding("engine").heapUsage();
  return { total_heap_size: used, total_physical_size: used, total_available_size: limit - used, used_heap_size: used, heap_size_limit: limit };
}

function getHeapSpaceStatistics() {
  const [used, limit] = binding("engine").heapUsage();
  return [{ space_name: "heap", space_size: used, space_used_size: used, space_available_size: limit - used, physical_space_size: used }];
}

module.exports = {
  ...require("internal/clone/wire"),
  ...absent("custom serializers", "DefaultDeserializer DefaultSerializer Deserializer Serializer"),
  ...absent("heap snapshots", "getHeapSnapshot queryObjects setHeapSnapshotNearHeapLimit writeHeapSnapshot"),
  ...absent("V8's internals", "GCProfiler cachedDataVersionTag getCppHeapStatistics getHeapCodeStatistics setFlagsFromString"),
  promiseHooks: absent("promise hooks", "createHook onAfter onBefore onInit onSettled"),
  takeCoverage: () => binding("reports").takeV8Coverage(),
  stopCoverage: () => binding("reports").stopV8Coverage(),
  getHeapSpaceStatistics,
  getHeapStatistics,
  startupSnapshot: require("internal/snapshot/callbacks").startupSnapshot,
};
