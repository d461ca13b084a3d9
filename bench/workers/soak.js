// Starts workers in turn, 10,000 unless an argument says otherwise, and terminates every second one while it is busy. Each leaves a
// file open, a large buffer alive and a task on the pool. After each tenth it prints what the process holds. It needs Linux.
const { once } = require("node:events");
const fs = require("node:fs");
const { Worker, isMainThread, parentPort, workerData } = require("node:worker_threads");

const REPORTS = 10;
const countOf = (folder) => fs.readdirSync(`/proc/self/${folder}`).length;

async function main(total) {
  console.log("workers\tMiB\tdescriptors\tthreads");
  for (let count = 1; count <= total; count++) {
    const isBusy = count % 2 === 1;
    const worker = new Worker(__filename, { workerData: isBusy });
    if (isBusy) worker.once("message", () => setTimeout(() => worker.terminate()));
    await once(worker, "exit");
    if (count % Math.ceil(total / REPORTS) === 0) console.log([count, (process.memoryUsage.rss() / 2 ** 20).toFixed(1), countOf("fd"), countOf("task")].join("\t"));
  }
}

/** @param {boolean} isBusy */
function work(isBusy) {
  fs.openSync(__filename);
  require("node:zlib").gzip(Buffer.alloc(1e5), () => {});
  const kept = [Buffer.alloc(1e6, 1)];
  parentPort.postMessage("ready");
  for (let turn = 0; isBusy; turn++) kept[1 + (turn % 1000)] = { turn };
}

if (isMainThread) main(Number(process.argv[2] ?? 10_000));
else work(workerData);
