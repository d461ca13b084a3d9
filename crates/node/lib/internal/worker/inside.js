// A worker as it sees itself: how it starts, and what differs from the main thread.

const { codedError } = require("internal/errors");
const loop = require("internal/loop");
const { once } = require("internal/lazy");
const { CLOSED, EMPTY, Link } = require("internal/worker/link");
const { OutputToParent, createInputFromParent } = require("internal/worker/streams");
const thread = require("internal/worker/thread");
const process = require("process");

/** @type {Link} */
let control;
/** The first message. */
let start;

const send = (...message) => control.post(message);
const outputs = [];
const outputFor = (fd) => (outputs[fd] ??= new OutputToParent((kind, data) => send(kind, fd, data)));
const input = once(() => createInputFromParent(send, start.hasInput));

/** For each profile that the parent has started, the function that stops it. */
const profiles = [];

const ANSWERS = {
  cpuUsage: (earlier) => process.threadCpuUsage(earlier),
  heapSnapshot: () => binding("engine").heapSnapshot(),
  heapStatistics: () => require("v8").getHeapStatistics(),
  startProfile: () => profiles.push(require("internal/cpu_profile").startCpuProfile()) - 1,
  stopProfile: (number) => profiles[number](),
};

function answer(number, question, argument) {
  try {
    send("answer", number, { value: ANSWERS[question](argument) });
  } catch (error) {
    send("answer", number, { error });
  }
}

function obey([kind, ...args]) {
  if (kind === "question") answer(...args);
  else if (kind === "room") outputFor(args[0]).onRoom(args[1]);
  else if (kind === "input") input().take(args[0]);
  else require("internal/worker/messaging").onThreadMessage(...args);
}

/** What `interrupt` has taken from the control port and left for later. It comes before all that is still there. */
const postponed = [];

function obeyPostponed() {
  while (postponed.length > 0) obey(postponed.shift());
}

function onControl(message) {
  postponed.push(message);
  obeyPostponed();
}

/** Between any two instructions of the program. So only questions are dealt with now, since they run none of it. */
function interrupt() {
  for (let message; start !== undefined && (message = control.receive()) !== EMPTY && message !== CLOSED; ) {
    if (message[0] === "question") {
      obey(message);
    } else {
      postponed.push(message);
      loop.defer(obeyPostponed);
    }
  }
}

const refusal = (what) => codedError(TypeError, "ERR_WORKER_UNSUPPORTED_OPERATION", `${what} is not supported in workers`);

/** What would change the whole process. */
const DISABLED = Object.fromEntries(["abort", "chdir", "execve", "initgroups", "setegid", "seteuid", "setgid", "setgroups", "setuid", "send", "disconnect"].map((name) => {
  return [name, Object.assign(() => {
    throw refusal(`process.${name}()`);
  }, { disabled: true })];
}));

function limitProcess() {
  const { send, disconnect, ...others } = DISABLED;
  const { umask } = process;
  Object.assign(process, others).umask = (mask) => {
    if (mask !== undefined) throw refusal("Setting process.umask()");
    return umask();
  };
  Object.defineProperty(process, "title", { value: start.title, writable: true });
  if (!(Array.isArray(start.variables) && start.variables.some(([name]) => name === "NODE_CHANNEL_FD"))) return;
  Object.assign(process, { send, disconnect });
  for (const key of ["channel", "connected"]) {
    Object.defineProperty(process, key, { get() { throw refusal(`process.${key}`); }, configurable: true });
  }
}

/** Gives the first message. */
function enter(controlEnd, threadId) {
  control = new Link(controlEnd, { onMessage: onControl });
  thread.endOutOfMemory = () => {
    send("outOfMemory");
    require("internal/process/exit").exitNow(1);
  };
  start = control.receive();
  const { entry: [kind], parentPort, resourceLimits, workerData, name: threadName } = start;
  const isInternalThread = kind === "library";
  Object.assign(thread, { id: threadId, variables: start.variables, closesFiles: start.closesFiles, createInput: () => input().stream });
  thread.reportError = (error) => send("error", require("internal/worker/errors").packError(error));
  // The parent of an internal thread may be waiting for it, and could print nothing meanwhile.
  if (!isInternalThread) thread.outputFor = outputFor;
  require("internal/process/clock").start(start.origin, start.timeOrigin);
  if (start.timeZone !== undefined) binding("engine").setTimeZone(start.timeZone);
  limitProcess();
  start.environmentData.forEach((value, key) => require("internal/worker/worker").environmentData.set(key, value));
  Object.assign(require("worker_threads"), { isMainThread: false, isInternalThread, parentPort, resourceLimits, threadId, threadName, workerData });
  control.start();
  return start;
}

function runEntry() {
  const entries = require("internal/modules/entry");
  const [kind, entry] = start.entry;
  if (kind === "library") return require(entry).run(start.workerData);
  process.argv.push(kind === "code" ? "[worker eval]" : entry, ...start.argv);
  const url = kind === "code" ? "" : kind === "url" ? entry : require("internal/modules/resolve").toFileUrl(entry);
  require("internal/inspector").startWorker(thread.id, start.name, url);
  return entries.runEntry(() => {
    send("online");
    // A question that came before there was a script to interrupt would otherwise wait for the loop.
    interrupt();
    if (kind === "code") entries.runCode("[worker eval]", entry);
    else if (kind === "url") entries.runMainModule(entry);
    else require("internal/modules/commonjs").Module.runMain(entry);
  });
}

module.exports = { enter, interrupt, runEntry };
