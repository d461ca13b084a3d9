// The `ArrayBuffer`s that small Buffers share. Detaching one would empty every Buffer in it, so none can be transferred.

const pools = new WeakSet();

/** @type {(size: number) => ArrayBuffer} */
function createPool(size) {
  const pool = new ArrayBuffer(size);
  binding("buffer").forbidDetaching(pool);
  pools.add(pool);
  return pool;
}

module.exports = { createPool, isPool: (value) => pools.has(value) };
