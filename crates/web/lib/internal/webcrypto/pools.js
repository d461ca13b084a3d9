// Libraries draw random bytes ahead, into pools. Each run from one snapshot would then make the same identifiers, so the pools that a
// snapshot holds are filled again when it is restored.

const { compare } = binding("buffer");
const { fillRandom } = binding("crypto");

/** By buffer, the bytes that were drawn for each offset. */
const pools = new WeakMap();
let references = [];
let pruneAt = 0;

/** @param {Uint8Array} bytes They have just been filled. */
function notePool(bytes) {
  if (references.length > pruneAt) {
    references = references.filter((reference) => reference.deref() !== undefined);
    pruneAt = 2 * references.length;
  }
  if (!pools.has(bytes.buffer)) references.push(new WeakRef(bytes.buffer));
  pools.set(bytes.buffer, (pools.get(bytes.buffer) ?? new Map()).set(bytes.byteOffset, bytes.slice()));
}

/** Bytes that the program has changed since are its own data, and stay. */
function refillPools() {
  for (const buffer of references.map((reference) => reference.deref()).filter(Boolean)) {
    for (const [offset, drawn] of pools.get(buffer)) {
      const bytes = offset + drawn.length <= buffer.byteLength && !buffer.detached && new Uint8Array(buffer, offset, drawn.length);
      if (!bytes || compare(bytes, drawn) !== 0) continue;
      fillRandom(bytes);
      drawn.set(bytes);
    }
  }
}

module.exports = { notePool, refillPools };
