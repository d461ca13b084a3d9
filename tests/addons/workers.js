const assert = require("assert");
const { once } = require("events");
const fs = require("fs");
const { Worker } = require("worker_threads");
const { STATUSES, addon, fileOf, finishes, inChild, same } = require("./support");

const WRAP = 0;

/** Runs a function's source in a worker, with the addon and the port to its parent. */
const start = (body, name = "addon") => new Worker(`(${body})(require(${JSON.stringify(fileOf(name))}), require("worker_threads").parentPort)`, { eval: true });

// However a worker ends, its hooks and finalizers run then.
for (const ending of ["", "process.exit()", "throw 1", "parentPort.postMessage(0); for (;;);"]) {
  const source = `const { parentPort } = require("worker_threads"), addon = require("./addon.node"); addon.set_instance_data("data"); addon.add_hooks(); ${ending}`;
  const { stdout, status } = inChild(`() => {
    const worker = new (require("worker_threads").Worker)(${JSON.stringify(source)}, { eval: true });
    worker.on("message", () => worker.terminate()).on("error", () => {}).on("exit", () => process.exit(3));
  }`);
  same([status, stdout.replace("async hook ends\n", "")], [3, "second hook\nfirst hook\nasync hook starts\ndata, where a script gives 23\nexit handler\n"]);
}

// An external buffer is not finalized while a file is being read into it.
function exitWhileReading() {
  const [fs, ones] = [require("fs"), require("./addon.node").external_ones()];
  fs.read(fs.openSync("/dev/zero"), ones, 0, ones.length, 0, () => {});
  while (Atomics.load(ones, 0) === 1);
  process.exit();
}
same(inChild(`() => new (require("worker_threads").Worker)(${JSON.stringify(`(${exitWhileReading})()`)}, { eval: true })`).stdout, "the last byte is 0\n");

async function terminateWhileBusy() {
  const worker = start((addon, port) => {
    addon.wrap(globalThis, 1n);
    addon.add_producer(addon.open_channel(() => {}, () => {}, 1), 1e9);
    for (let count = 0; count < 20; count++) addon.queue_work(() => {});
    addon.call_function(null, () => {
      port.postMessage("busy");
      for (;;) addon.create_external_buffer();
    });
  });
  await once(worker, "message");
  await worker.terminate();
}

finishes(async () => {
  // The old addon registers itself only in the first of these.
  for (const name of ["addon", "old"]) {
    const workers = [1, 2, 3].map(() => start((addon, port) => addon.queue_work(() => port.postMessage(new (addon.counter_class("key"))(1).add(2))), name));
    same(await Promise.all(workers.map(async (worker) => (await Promise.all([once(worker, "message"), once(worker, "exit")])).flat())), Array(3).fill([3, 0]));
  }

  await once(start((addon) => addon.replace_static({})), "exit");
  same(addon.replace_static({}).map((status) => STATUSES[status]), ["cannot_run_js", "ok"]);

  const [shared] = await once(start((addon, port) => port.postMessage(addon.external_shared())), "message");
  await terminateWhileBusy();
  same(`${Buffer.from(shared)}`, "external");

  const countDescriptors = () => fs.readdirSync("/dev/fd").length;
  const before = countDescriptors();
  for (let count = 0; count < 5; count++) await terminateWhileBusy();
  same(addon.finalized(WRAP), 6);
  assert.ok(countDescriptors() <= before);
});
