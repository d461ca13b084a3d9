// Prints the median microseconds from `new Worker` to its first message, and then those of the process's very first worker.
const { Worker, isMainThread, parentPort } = require("node:worker_threads");

const ROUNDS = 51;

/** @returns {Promise<number>} */
function timeOne() {
  return new Promise((resolve) => {
    const start = performance.now();
    let elapsed;
    new Worker(__filename).once("message", () => (elapsed = performance.now() - start)).once("exit", () => resolve(1000 * elapsed));
  });
}

async function main() {
  const times = [];
  while (times.length < ROUNDS) times.push(await timeOne());
  console.log(times.toSorted((one, other) => one - other)[ROUNDS >> 1], times[0]);
}

if (isMainThread) main();
else parentPort.postMessage("ready");
