// Heap snapshots say what keeps an object alive, by every way of asking for one.

const assert = require("node:assert/strict");
const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const { Session } = require("node:inspector");
const os = require("node:os");
const path = require("node:path");
const { json } = require("node:stream/consumers");
const v8 = require("node:v8");
const { Worker } = require("node:worker_threads");

/** Each node, with its edges. It also checks that the counts and offsets agree. */
function nodesOf({ snapshot: { meta, node_count, edge_count }, nodes, edges, strings }) {
  const width = meta.node_fields.length;
  assert.equal(nodes.length, node_count * width);
  assert.equal(edges.length, edge_count * 3);
  const all = [];
  let next = 0;
  for (let at = 0; at < nodes.length; at += width) {
    const first = next;
    const end = (next += 3 * nodes[at + 4]);
    const edgesOf = () => Array.from({ length: (end - first) / 3 }, (_, index) => {
      const [kind, name, target] = edges.slice(first + 3 * index, first + 3 * index + 3);
      const type = meta.edge_types[0][kind];
      return { type, name: type === "element" || type === "hidden" ? name : strings[name], to: all[target / width] };
    });
    all.push({ type: meta.node_types[0][nodes[at]], name: strings[nodes[at + 1]], id: nodes[at + 2], size: nodes[at + 3], edgesOf });
  }
  assert.equal(next, edges.length);
  assert.equal(new Set(all.map((node) => node.id)).size, all.length);
  return all;
}

const follow = (node, type, name) => node.edgesOf().find((edge) => edge.type === type && edge.name === name).to;
const named = (all, type, name) => all.filter((node) => node.type === type && node.name === name);

class Basket {
  fruit = [{}, "quince"];
}
class Stray {}

function keep() {
  const captured = new Basket();
  return function keeper() {
    return captured;
  };
}
globalThis.kept = { keeper: keep(), bytes: new ArrayBuffer(3e6), stray: new Stray() };
globalThis.kept.reference = new WeakRef(globalThis.kept.stray);

async function main() {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "heap-"));
  const file = v8.writeHeapSnapshot(path.join(folder, "one.heapsnapshot"));
  assert.equal(fs.statSync(file).mode & 0o777, 0o600);
  const all = nodesOf(JSON.parse(fs.readFileSync(file, "utf8")));
  const [keeper] = named(all, "closure", "keeper");
  const basket = follow(follow(keeper, "internal", "context"), "context", "captured");
  assert.equal(basket.name, "Basket");
  assert.equal(follow(follow(basket, "property", "fruit"), "element", 1).name, "quince");
  assert.ok(all.some((node) => node.size >= 3e6));
  assert.ok(named(all, "object", "WeakRef").some((node) => node.edgesOf().some(({ type, to }) => type === "weak" && to.name === "Stray")));
  assert.throws(() => v8.writeHeapSnapshot(folder), { code: "EISDIR" });

  assert.deepEqual(named(nodesOf(await json(v8.getHeapSnapshot())), "closure", "keeper").map(({ id }) => id), [keeper.id]);

  const session = new Session();
  let text = "";
  session.connect();
  session.on("HeapProfiler.addHeapSnapshotChunk", ({ params }) => (text += params.chunk));
  session.post("HeapProfiler.takeHeapSnapshot");
  session.disconnect();
  assert.equal(named(nodesOf(JSON.parse(text)), "closure", "keeper").length, 1);
  text = "";

  const source = "globalThis.own = function inWorker() {}; setInterval(() => {}, 1e3); require('worker_threads').parentPort.postMessage(0)";
  const worker = new Worker(source, { eval: true });
  await new Promise((resolve) => worker.once("message", resolve));
  const ofWorker = nodesOf(await json(await worker.getHeapSnapshot()));
  assert.deepEqual(["inWorker", "keeper"].map((name) => named(ofWorker, "closure", name).length), [1, 0]);
  await worker.terminate();

  const signalled = "process.kill(process.pid, 'SIGUSR2'); const wait = setInterval(() => fs.readdirSync('.').length > 1 && clearInterval(wait), 5)";
  assert.equal(spawnSync(process.execPath, ["--heapsnapshot-signal=SIGUSR2", "-e", signalled], { cwd: folder }).status, 0);
  assert.match(fs.readdirSync(folder).sort()[0], /^Heap\..*\.001\.heapsnapshot$/);
  fs.rmSync(folder, { recursive: true });

  class Hamper extends Basket {}
  globalThis.kept.hamper = new Hamper();
  assert.equal(v8.queryObjects(Hamper), 1);
  assert.deepEqual(v8.queryObjects(Stray, { format: "summary" }), ["Stray {}"]);
}

process.exitCode = 1;
main().then(() => (process.exitCode = 0));
