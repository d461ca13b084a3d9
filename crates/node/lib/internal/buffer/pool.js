// The `ArrayBuffer`s that small Buffers share. Detaching one would empty every Buffer in it, so none can be transferred.

const pools = new WeakSet();

function refuseTransfer() {
  throw new TypeError("ArrayBuffer is not detachable and could not be cloned.");
}

const REFUSALS = { transfer: { value: refuseTransfer }, transferToFixedLength: { value: refuseTransfer } };

/** @type {(size: number) => ArrayBuffer} */
function createPool(size) {
  const pool = Object.defineProperties(new ArrayBuffer(size), REFUSALS);
  pools.add(pool);
  return pool;
}

module.exports = { createPool, isPool: (value) => pools.has(value) };
