// A cluster of two workers that share a TCP port and a UDP port, under each policy.

const assert = require("node:assert/strict");
const { fork } = require("node:child_process");
const cluster = require("node:cluster");
const dgram = require("node:dgram");
const { once } = require("node:events");
const net = require("node:net");
const { host, runCases, text } = require("./support/cases");

async function work() {
  const server = net.createServer((socket) => socket.end(`${cluster.worker.id}`));
  const socket = dgram.createSocket("udp4", (_, sender) => socket.send(`${cluster.worker.id}`, sender.port, host));
  await Promise.all([once(server.listen(0, host), "listening"), once(socket.bind(0, host), "listening")]);
  const [{ code }] = await once(net.createServer().listen(Number(process.env.TAKEN_PORT), host), "error");
  process.send({ tcp: server.address().port, udp: socket.address().port, code });
}

async function lead() {
  const taken = net.createServer().listen(0, host).unref();
  await once(taken, "listening");
  const workers = [1, 2].map(() => cluster.fork({ TAKEN_PORT: taken.address().port }));
  const [[first], [second]] = await Promise.all(workers.map((worker) => once(worker, "message")));
  assert.deepEqual([first, first.code], [second, "EADDRINUSE"]);

  const ask = () => text(net.connect(first.tcp, host));
  const answers = [await ask(), await ask()].sort();
  if (cluster.schedulingPolicy === cluster.SCHED_RR) assert.deepEqual(answers, ["1", "2"]);
  else assert.match(answers.join(""), /^[12]{2}$/);

  workers[0].kill("SIGKILL");
  await Promise.all([once(workers[0], "exit"), once(workers[0], "disconnect")]);
  assert.deepEqual([await ask(), await ask(), Object.keys(cluster.workers)], ["2", "2", ["2"]]);
  await using client = dgram.createSocket("udp4");
  client.send("who", first.udp, host);
  assert.equal(`${(await once(client, "message"))[0]}`, "2");

  await new Promise((resolve) => cluster.disconnect(resolve));
  assert.deepEqual([workers.map((worker) => worker.exitedAfterDisconnect), workers[1].process.exitCode], [[false, true], 0]);
}

async function leadUnder(policy) {
  const primary = fork(__filename, ["lead"], { env: { ...process.env, NODE_CLUSTER_SCHED_POLICY: policy } });
  assert.deepEqual(await once(primary, "exit"), [0, null]);
}

if (cluster.isWorker) work();
else if (process.argv[2] === "lead") runCases({ lead });
else runCases({ "both policies": () => Promise.all(["rr", "none"].map(leadUnder)) });
