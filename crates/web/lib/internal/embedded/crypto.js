// An embedder's part in Web Crypto: threads for slow work, and random bytes that are safe from snapshots.

const { runWork } = binding("host");
const { viewOf } = require("internal/buffer/bytes");
const { hooks } = require("internal/embedded/globals");
const { notePool, refillPools } = require("internal/webcrypto/pools");

const MAX_THREADS = 4;
let threadCount = 0;
/** What wakes each call that waits for a thread. */
const waiting = [];

async function runSlowly(start) {
  const work = start(true);
  if (threadCount === MAX_THREADS) await new Promise((resolve) => waiting.push(resolve));
  else threadCount++;
  try {
    const result = await runWork(work);
    if (Error.isError(result)) throw result;
    return result;
  } finally {
    if (waiting.length > 0) waiting.shift()();
    else threadCount--;
  }
}

function fillRandom(array) {
  binding("crypto").fillRandom(array);
  notePool(viewOf(array));
  hooks.onRestored = refillPools;
  return array;
}

module.exports = { fillRandom, runSlowly };
