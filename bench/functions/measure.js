// Times one case.
"use strict";

const BATCH_NANOSECONDS = 4e6;
const BATCHES = 4;
const GROWTH_WHILE_CALIBRATING = 3;

/** Results are stored here, so that no compiler can drop the work. Its length is a power of two. */
const results = (exports.results = Array(4).fill(null));

/** The time of all threads, which other processes disturb less than they do the clock. */
function cpuNanoseconds() {
  const { user, system } = process.cpuUsage();
  return (user + system) * 1e3;
}

function repeat(/** @type {Function} */ run, /** @type {number} */ count) {
  for (let i = 0; i < count; i++) results[i & (results.length - 1)] = run(i);
}

async function repeatAwaiting(/** @type {Function} */ run, /** @type {number} */ count) {
  for (let i = 0; i < count; i++) results[i & (results.length - 1)] = await run(i);
}

// Once the loops have seen many callees, no engine inlines a case into them and hoists its work out.
for (const decoy of [(i) => i, (i) => -i, (i) => [i], (i) => `${i}`, (i) => i / 2, () => null]) repeat(decoy, 10_000);

/** @returns {Promise<number>} The nanoseconds of a call, in the fastest batch. */
exports.measure = async function measure(/** @type {Function} */ run) {
  const first = run(0);
  const loop = first instanceof Promise ? repeatAwaiting : repeat;
  await first;
  const batch = async (/** @type {number} */ count) => {
    const start = cpuNanoseconds();
    await loop(run, count);
    return cpuNanoseconds() - start;
  };
  let count = 1;
  while ((await batch(count)) < BATCH_NANOSECONDS / 2) count *= GROWTH_WHILE_CALIBRATING;
  const times = [];
  while (times.length < BATCHES) {
    const nanoseconds = await batch(count);
    // A case that has since been optimized, or a pause that ended the calibration early, leaves too short a batch.
    if (nanoseconds < BATCH_NANOSECONDS / 4) count *= GROWTH_WHILE_CALIBRATING;
    else times.push(nanoseconds / count);
  }
  return Math.min(...times);
};
