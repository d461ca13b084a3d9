// The DevTools protocol: in this process, and over a socket.

const assert = require("node:assert/strict");
const { spawn } = require("node:child_process");
const { once } = require("node:events");
const http = require("node:http");
const { Session } = require("node:inspector/promises");
const path = require("node:path");
const { write } = require("./support/command.js");

async function inProcess() {
  write({ "early.js": "exports.sign = (n) => { try { return n < 0 ? n.a.b : 1; } catch { return -1; } };\nexports.count = function* () { yield 1; yield new Error().stack; };" });
  const { sign, count } = require(path.resolve("early.js"));
  const [session, running, events] = [new Session(), count(), []];
  const functions = async (method) => (await session.post(method)).result.find(({ url }) => url.endsWith("/early.js"))?.functions.map(({ ranges }) => ranges.map((range) => range.count));
  session.on("inspectorNotification", (event) => events.push(event));
  await assert.rejects(session.post("Profiler.enable"), { code: "ERR_INSPECTOR_NOT_CONNECTED" });
  session.connect();
  await assert.rejects(session.post("Debugger.noSuchMethod"), { code: "ERR_INSPECTOR_COMMAND", message: /-32601/ });
  assert.deepEqual(await functions("Profiler.getBestEffortCoverage"), [[1], [0], [1]]);

  // Coverage starts with one function compiled, and a frame of another waiting.
  for (let turn = 0; turn < 20000; turn++) sign(turn);
  running.next();
  await session.post("Profiler.enable");
  await session.post("Profiler.startPreciseCoverage", { callCount: true, detailed: true });
  for (let turn = 0; turn < 20000; turn++) sign(turn - 3);
  count().next();
  assert.match(running.next().value, /early.js:2:/);
  assert.deepEqual(await functions("Profiler.takePreciseCoverage"), [[20000, 3, 19997, 3], [1, 0]]);
  assert.equal(await functions("Profiler.takePreciseCoverage"), undefined);
  await session.post("Profiler.startPreciseCoverage");
  for (const wanted of [[[1]], undefined]) assert.deepEqual((sign(1), sign(1), await functions("Profiler.takePreciseCoverage")), wanted);
  await session.post("Profiler.stopPreciseCoverage");

  const evaluate = (expression, options) => session.post("Runtime.evaluate", { expression, ...options });
  assert.deepEqual(await evaluate("[1, 2]"), { result: { type: "object", subtype: "array", className: "Array", description: "Array(2)", objectId: "1" } });
  assert.deepEqual((await evaluate("new Promise((done) => setTimeout(done, 1, { a: 1 }))", { awaitPromise: true, returnByValue: true })).result.value, { a: 1 });
  await assert.rejects(evaluate("globalThis.touched = 1", { contextId: 2 }), /-32000/);
  assert.equal((await evaluate("globalThis.touched = 1", { throwOnSideEffect: true })).result.className, "EvalError");
  assert.equal((await evaluate("await Promise.resolve(5)", { replMode: true })).result.value, 5);
  assert.equal(globalThis.touched, undefined);
  assert.equal((await evaluate(`"\ud83d\\\\ud83d😀".length`)).result.value, 9);
  assert.equal((await evaluate("-0")).result.unserializableValue, "-0");
  assert.match((await evaluate("missing")).exceptionDetails.exception.description, /^ReferenceError/);

  for (const method of ["Runtime.enable", "Debugger.enable"]) await session.post(method);
  eval("'made later'");
  const microseconds = () => Number(process.hrtime.bigint() / 1000n);
  const before = microseconds();
  console.profile("title");
  console.warn("", 1n);
  console.profileEnd();
  const last = (method) => events.findLast((event) => event.method === method).params;
  assert.deepEqual(await session.post("Debugger.getScriptSource", { scriptId: last("Debugger.scriptParsed").scriptId }), { scriptSource: "'made later'" });
  const { type, args, stackTrace } = last("Runtime.consoleAPICalled");
  assert.deepEqual([type, args[1].description, stackTrace.callFrames[0].functionName], ["warning", "1n", "inProcess"]);
  assert.equal(last("Profiler.consoleProfileFinished").profile.nodes[0].callFrame.functionName, "(root)");
  const { startTime } = last("Profiler.consoleProfileFinished").profile;
  assert.ok(before - 1 <= startTime && startTime <= microseconds(), "A profile's times are on the clock of hrtime");
  assert.equal(last("Runtime.executionContextCreated").context.id, 1);
  session.disconnect();
}

/** Enough of a WebSocket client for short messages. */
async function connect(url) {
  const headers = { connection: "Upgrade", upgrade: "websocket", "sec-websocket-key": "MDEyMzQ1Njc4OWFiY2RlZg==", "sec-websocket-version": 13 };
  const [, socket] = await once(http.get(url.replace("ws:", "http:"), { headers }), "upgrade");
  socket.on("error", () => {});
  const send = (text) => socket.write(Buffer.concat([Buffer.from([0x81, 0x80 | text.length, 0, 0, 0, 0]), Buffer.from(text)]));
  async function receive() {
    const take = async (count) => socket.read(count) ?? (await once(socket, "readable"), take(count));
    const [, length] = await take(2);
    return JSON.parse(await take(length === 126 ? (await take(2)).readUInt16BE() : length));
  }
  return { socket, receive, send, ask: (message) => (send(typeof message === "string" ? message : JSON.stringify({ id: 1, ...message })), receive()) };
}

async function overSocket() {
  const program = "console.log('started'); while (!globalThis.busy); globalThis.timer = setTimeout(() => {}, 60000); console.log('idle')";
  const child = spawn(process.execPath, ["--inspect-wait=0", "-e", program]);
  process.on("exit", () => child.kill());
  let said = "";
  child.stderr.on("data", (text) => (said += text));
  while (!said.includes("For help")) await once(child.stderr, "data");
  const [url, port] = /ws:\/\/127\.0\.0\.1:(\d+)\/[\da-f-]{36}/.exec(said);
  async function get(path, headers) {
    const [response] = await once(http.get({ host: "127.0.0.1", port, path, headers }), "response");
    const body = Buffer.concat(await response.toArray());
    return response.statusCode === 200 ? JSON.parse(body) : response.statusCode;
  }
  assert.equal((await get("/json/list"))[0].webSocketDebuggerUrl, url);
  assert.equal((await get("/json/version", { host: "localhost" }))["Protocol-Version"], "1.1");
  assert.ok((await get("/json/protocol")).domains.some(({ domain }) => domain === "Profiler"));
  for (const host of ["example.invalid", "127.0.0.1.example.invalid:80", "0.0.0.0"]) assert.equal(await get("/json", { host }), 400);
  assert.equal(await get("/wrong", { upgrade: "websocket", "sec-websocket-key": "x" }), 400);

  const oversized = await connect(url);
  oversized.socket.resume().write(Buffer.from([0x81, 0xff, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0]));
  await once(oversized.socket, "close");

  const { socket, ask, receive, send } = await connect(url);
  const evaluate = (expression) => ask({ method: "Runtime.evaluate", params: { expression } });
  for (const [message, code] of [["{", -32700], ["[]", -32600], [{ method: "Runtime.evaluate", params: 1 }, -32602]]) assert.equal((await ask(message)).error.code, code);

  // The second command comes while the first is running, which goes on until a file says that it has been sent.
  await evaluate(`void (files = process.getBuiltinModule("fs"))`);
  const first = evaluate(`console.log(); while (!files.existsSync("sent")); order = 1`);
  await once(child.stdout, "data");
  send(JSON.stringify({ id: 2, method: "Runtime.evaluate", params: { expression: "++order" } }));
  setTimeout(write, 50, { sent: "" });
  assert.deepEqual([await first, await receive()].map(({ result }) => result.result.value), [1, 2]);

  await ask({ method: "NodeRuntime.notifyWhenWaitingForDisconnect", params: { enabled: true } });
  await Promise.all([once(child.stdout, "data"), ask({ method: "Runtime.runIfWaitingForDebugger" })]);
  await Promise.all([once(child.stdout, "data"), evaluate("globalThis.busy = 1")]);
  await evaluate("clearTimeout(timer)");
  assert.equal((await receive()).method, "NodeRuntime.waitingForDisconnect");
  assert.equal((await evaluate("6 * 7")).result.result.value, 42);
  socket.destroy();
  assert.deepEqual(await once(child, "close"), [0, null]);
  assert.match(said, /Debugger attached\.\nWaiting for the debugger to disconnect\.\.\.\n$/);
}

process.exitCode = 1;
inProcess().then(overSocket).then(() => (process.exitCode = 0));
