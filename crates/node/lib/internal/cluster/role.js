// How `net` and `dgram` learn that they run in a cluster's worker, without loading `node:cluster`.

module.exports = {
  /** In a worker, an object with the method `share`: see `internal/cluster/inside.js`. */
  worker: undefined,
};
