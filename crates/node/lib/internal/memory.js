// The runtime's memory, in the parts that Node reports. There the heap leaves out the contents of buffers.

/** @returns {{heapTotal: number, heapUsed: number, external: number, arrayBuffers: number, limit: number, available: number}} Bytes. */
exports.measureMemory = function () {
  const [used, total, limit, buffers, outside] = binding("engine").memoryUsage();
  return { heapTotal: total - buffers, heapUsed: used - buffers, external: buffers + outside, arrayBuffers: buffers, limit, available: Math.max(limit - used, 0) };
};
