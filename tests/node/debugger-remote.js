// Debugging another process over its socket, and a worker from the main thread. Lines count from zero.

const assert = require("node:assert/strict");
const { spawn } = require("node:child_process");
const { EventEmitter, once } = require("node:events");
const { Session } = require("node:inspector");
const path = require("node:path");
const { Worker } = require("node:worker_threads");
const { write } = require("./support/command.js");

/** `send` takes the text of a message, and `receive` must get each that comes. */
class Client extends EventEmitter {
  #count = 0;

  constructor(send) {
    super().send = send;
  }

  receive(text) {
    const { id, method, params, result, error } = JSON.parse(text);
    this.emit(method ?? `answer ${id}`, params ?? result ?? error);
  }

  async post(method, params) {
    const answer = once(this, `answer ${++this.#count}`);
    this.send(JSON.stringify({ id: this.#count, method, params }));
    return (await answer)[0];
  }

  /** Gives the next pause, with its innermost frame. */
  async pauseAfter(method) {
    const [[pause]] = await Promise.all([once(this, "Debugger.paused"), this.post(method)]);
    return { ...pause, ...pause.callFrames[0], line: pause.callFrames[0].location.lineNumber };
  }

  async evaluate({ callFrameId }, expression) {
    return (await this.post("Debugger.evaluateOnCallFrame", { callFrameId, expression })).result.value;
  }
}

async function launch(...args) {
  const child = spawn(process.execPath, args);
  process.on("exit", () => child.kill());
  const [output, closed] = [once(child.stdout, "data"), once(child, "close")];
  let said = "";
  child.stderr.on("data", (text) => (said += text));
  while (!said.includes("For help")) await once(child.stderr, "data");
  const socket = new WebSocket(/ws:\S+/.exec(said)[0]);
  const client = new Client((text) => socket.send(text));
  socket.onmessage = ({ data }) => client.receive(data);
  await once(socket, "open");
  return { client, output, leave: async () => (socket.close(), (await closed)[0]) };
}

async function fromTheStart() {
  write({ "main.mjs": "import { base } from './base.ts';\nconst total = base + 1;\nconsole.log(total);\nthrow new RangeError();", "base.ts": "\nexport let base: number = 41;" });
  const { client, output, leave } = await launch("--inspect-brk=0", "main.mjs");
  for (const method of ["Runtime.enable", "Debugger.enable"]) await client.post(method);
  await client.post("Debugger.setBreakpointByUrl", { urlRegex: "main\\.mjs$", lineNumber: 2 });
  await client.post("Debugger.setPauseOnExceptions", { state: "uncaught" });
  const start = await client.pauseAfter("Runtime.runIfWaitingForDebugger");
  assert.deepEqual([start.reason, path.basename(start.url), start.line], ["Break on start", "base.ts", 1]);
  const printing = await client.pauseAfter("Debugger.resume");
  assert.deepEqual([printing.scopeChain[0].type, await client.evaluate(printing, "`${base} ${total}`")], ["module", "41 42"]);
  const { reason, line, data } = await client.pauseAfter("Debugger.resume");
  assert.deepEqual([reason, line, data.className, `${(await output)[0]}`], ["exception", 3, "RangeError", "42\n"]);
  const [[{ exceptionDetails }]] = await Promise.all([once(client, "Runtime.exceptionThrown"), client.post("Debugger.resume")]);
  assert.equal(exceptionDetails.exception.className, "RangeError");
  assert.equal(await leave(), 1);
}

/** The loop is in machine code by the time that the client comes. */
async function inBusyLoop(...flags) {
  write({ "busy.js": "function spin(goesOn) {\n  for (let turn = 0; goesOn; turn++) if (turn === 3e6) console.log('hot');\n  return 7;\n}\nprocess.exitCode = spin(true);" });
  const { client, output, leave } = await launch(...flags, "--inspect=0", "busy.js");
  await output;
  const logged = once(client, "Runtime.consoleAPICalled");
  for (const method of ["Runtime.enable", "Debugger.enable"]) await client.post(method);
  assert.equal((await logged)[0].args[0].value, "hot");
  const pause = await client.pauseAfter("Debugger.pause");
  assert.deepEqual([pause.functionName, pause.line, await client.evaluate(pause, "goesOn = !(turn >= 3e6)")], ["spin", 1, false]);
  // A client that leaves lets the program go on.
  assert.equal(await leave(), 7);
}

async function inWorker() {
  write({ "worker.js": "let answer = 1;\ndebugger;\nrequire('node:worker_threads').parentPort.postMessage(answer);\ndebugger;" });
  const session = new Session();
  session.connect();
  session.post("NodeWorker.enable", { waitForDebuggerOnStart: true });
  const attached = once(session, "NodeWorker.attachedToWorker");
  const worker = new Worker("./worker.js", { name: "helper" });
  const [{ params: { sessionId, workerInfo, waitingForDebugger } }] = await attached;
  assert.deepEqual([workerInfo.title, waitingForDebugger], [`[worker ${worker.threadId}] helper`, true]);
  const client = new Client((message) => session.post("NodeWorker.sendMessageToWorker", { sessionId, message }));
  session.on("NodeWorker.receivedMessageFromWorker", ({ params }) => client.receive(params.message));
  await client.post("Debugger.enable");
  assert.equal((await client.pauseAfter("Runtime.runIfWaitingForDebugger")).line, 0);
  await client.evaluate(await client.pauseAfter("Debugger.resume"), "answer = 42");
  const [[answer], { line }] = await Promise.all([once(worker, "message"), client.pauseAfter("Debugger.resume")]);
  assert.deepEqual([answer, line], [42, 3]);
  // A paused worker can still be terminated.
  const detached = once(session, "NodeWorker.detachedFromWorker");
  assert.equal(await worker.terminate(), 1);
  assert.equal((await detached)[0].params.sessionId, sessionId);
  session.disconnect();
}

async function main() {
  await fromTheStart();
  await inBusyLoop();
  await inBusyLoop("--max-tier=baseline");
  await inWorker();
}

process.exitCode = 1;
main().then(() => (process.exitCode = 0));
