// Prints the microseconds that a message takes to a worker and back, for each of the payloads in turn.
const { Worker, isMainThread, parentPort } = require("node:worker_threads");

const record = (id) => ({ id, name: `item ${id}`, tags: ["a", "b"], price: id / 7, isSold: id % 2 === 0 });

/** Each has a count of rounds, and gives the arguments of `postMessage` from the last answer. */
const PAYLOADS = [
  [20_000, () => [1]],
  [20_000, () => [record(1)]],
  [200, (last) => [last ?? Array.from({ length: 1000 }, (_, id) => record(id))]],
  [2000, (last = new Uint8Array(1 << 20)) => [last, [last.buffer]]],
];

/** @returns {Promise<number>} */
function timeExchange(worker, rounds, make) {
  return new Promise((resolve) => {
    const start = performance.now();
    let left = rounds;
    worker.removeAllListeners("message").on("message", (answer) => {
      if (--left > 0) worker.postMessage(...make(answer));
      else resolve((1000 * (performance.now() - start)) / rounds);
    });
    worker.postMessage(...make());
  });
}

async function main() {
  const worker = new Worker(__filename);
  await timeExchange(worker, 1, () => [0]);
  for (const [rounds, make] of PAYLOADS) console.log(await timeExchange(worker, rounds, make));
  await worker.terminate();
}

if (isMainThread) main();
else parentPort.on("message", (value) => parentPort.postMessage(value, value instanceof Uint8Array ? [value.buffer] : undefined));
