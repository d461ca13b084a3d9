// `Worker`: a worker as its parent sees it. `inside.js` is the other side. Each control message is a kind and its arguments.

const native = binding("workers");
const EventEmitter = require("internal/emitter");
const { codedError, isFailure, validate } = require("internal/errors");
const { atExit } = require("internal/process/exit");
const { state: snapshot } = require("internal/snapshot/state");
const { nextTick, tracking } = require("internal/ticks");
const { Link } = require("internal/worker/link");
const { planWorker } = require("internal/worker/options");
const { portFor, transferListOf } = require("internal/worker/port");
const { OutputFromWorker, createInputToWorker } = require("internal/worker/streams");

/** Each new worker gets a copy. */
const environmentData = new Map();
/** An option that only the runtime can give: the worker runs a file of the library. */
const INTERNAL = Symbol("internal");

const OUT_OF_MEMORY = "Worker terminated due to reaching memory limit: JS heap out of memory";
const notRunning = () => codedError(Error, "ERR_WORKER_NOT_RUNNING", "Worker instance not running");

/** The workers that have not ended. */
const running = new Set();
let printPendingOutput;

const within = (activity, work) => (activity === undefined ? work() : activity.callNested(work, undefined, []));

class Worker extends EventEmitter {
  #id = -1;
  #name;
  #limits;
  #control;
  #messages;
  #outputs;
  #input;
  /** By the number of each question to the worker, what settles its promise. */
  #questions = new Map();
  #lastQuestion = 0;
  #performance;
  /** The code of the error that ends it, if the worker itself has told that. */
  #failure;
  /** What async hooks know of the worker, and of the port for its messages. */
  #activity;
  #portActivity;
  #isReferenced = true;

  static {
    // What a worker has printed is shown, even if this thread ends before its loop has turned.
    printPendingOutput = () => running.forEach((worker) => worker.#control.deliver(Infinity, (_callback, _context, _receiver, args) => {
      if (args?.[0][0] === "output") worker.#onControl(args[0]);
    }));
  }

  constructor(filename, options = {}) {
    super();
    if (snapshot.isBuilding) throw codedError(Error, "ERR_NOT_SUPPORTED_IN_SNAPSHOT", "Creating a Worker is not supported in startup snapshot");
    const [start, heapLimit, stackSize] = planWorker(filename, options);
    if (options[INTERNAL]) start.entry[0] = "library";
    const [[controlEnd, farControlEnd], [publicEnd, farPublicEnd]] = [binding("ports").createPair(), binding("ports").createPair()];
    this.#control = new Link(controlEnd, {
      onMessage: (message) => within(this.#activity, () => this.#onControl(message)),
      onClose: () => within(this.#activity, () => this.#onEnd()),
    });
    this.#messages = new Link(publicEnd, {
      onMessage: (value) => within(this.#portActivity, () => this.emit("message", value)),
      onError: (error) => within(this.#portActivity, () => this.emit("messageerror", error)),
    });
    const parentPort = portFor(farPublicEnd);
    const { argv0, execPath, title } = process;
    const inherited = { argv0, execPath, title, environmentData, ...require("internal/process/clock").state(), timeZone: require("internal/process/environment").timeZone() };
    const hasReports = require("internal/reports").state.isOn;
    this.#control.post({ ...start, ...inherited, hasReports, parentPort, workerData: options.workerData }, [parentPort, ...(transferListOf(options.transferList) ?? [])]);
    require("internal/worker/messaging").listenOnMainThread();
    // The worker may connect to this thread's inspector.
    require("internal/inspector").prepareForSessions();
    this.#id = native.newThreadId();
    const failure = native.spawn(this.#id, start.name, farControlEnd, heapLimit, stackSize);
    if (isFailure(failure)) throw codedError(Error, "ERR_WORKER_INIT_FAILED", `Worker initialization failure: ${require("internal/errno").describe(failure)[0]}`);

    [this.#name, this.#limits] = [start.name, start.resourceLimits];
    this.#outputs = [undefined, new OutputFromWorker(1, Boolean(options.stdout)), new OutputFromWorker(2, Boolean(options.stderr))];
    this.#input = start.hasInput ? createInputToWorker((...message) => this.#control.post(message)) : undefined;
    this.#control.start();
    this.#messages.start();
    this.#control.referenced = true;
    running.add(this);
    atExit(printPendingOutput);
    if (!options[INTERNAL]) this.#announce();
  }

  #announce() {
    // Tools that look for what keeps a process alive ask a resource's `hasRef`.
    this.#activity = tracking.tracker?.start("WORKER", { hasRef: () => this.#activity && this.#isReferenced });
    this.#portActivity = tracking.tracker?.start("MESSAGEPORT", { hasRef: () => this.#messages.referenced });
    // As with a port, listening for messages keeps the process alive.
    this.on("newListener", (type) => type === "message" && this.listenerCount(type) === 0 && (this.#messages.referenced = true));
    this.on("removeListener", (type) => type === "message" && this.listenerCount(type) === 0 && (this.#messages.referenced = false));
    nextTick(() => process.emit("worker", this));
    require("diagnostics_channel").channel("worker_threads").publish({ worker: this });
  }

  #onControl([kind, first, second]) {
    switch (kind) {
      case "online": return this.emit("online");
      case "output": return this.#outputs[first].take(second);
      case "awaitsRoom": return this.#outputs[first].whenRoom(() => this.#control.post(["room", first, second]));
      case "wantsInput": return this.#input.onWanted();
      case "answer": return [this.#questions.get(first), this.#questions.delete(first)][0](second);
      case "outOfMemory": return void (this.#failure = "ERR_WORKER_OUT_OF_MEMORY");
      default:
        // The messages that it sent before it failed come first.
        this.#messages.deliver(Infinity);
        return this.emit("error", require("internal/worker/errors").unpackError(first));
    }
  }

  #onEnd() {
    const [status, ending, reason] = native.join(this.#id);
    const code = ending ?? this.#failure;
    this.#messages.deliver(Infinity);
    this.#messages.close();
    running.delete(this);
    [this.#id, this.#name, this.#limits] = [-1, null, {}];
    for (const output of this.#outputs) output?.take(null);
    for (const settle of this.#questions.values()) settle({ error: notRunning() });
    try {
      if (code !== undefined) this.emit("error", codedError(Error, code, reason === undefined ? OUT_OF_MEMORY : `Worker initialization failure: ${reason}`));
    } finally {
      this.#portActivity?.finish();
      this.emit("exit", status);
      this.#activity = this.#activity?.finish();
      this.removeAllListeners();
    }
  }

  /** The worker answers even in the middle of a script. */
  #ask(question, argument) {
    if (this.#id === -1) return Promise.reject(notRunning());
    return new Promise((resolve, reject) => {
      this.#questions.set(++this.#lastQuestion, ({ value, error }) => (error === undefined ? resolve(value) : reject(error)));
      this.#control.post(["question", this.#lastQuestion, question, argument]);
      native.interrupt(this.#id);
    });
  }

  postMessage(value, transfer = undefined) {
    if (this.#id !== -1) this.#messages.post(value, transferListOf(transfer));
  }

  terminate() {
    if (this.#id === -1) return Promise.resolve();
    this.ref();
    native.stop(this.#id);
    return new Promise((resolve) => this.once("exit", resolve));
  }

  async [Symbol.asyncDispose]() {
    await this.terminate();
  }

  ref() {
    this.#isReferenced = this.#control.referenced = this.#messages.referenced = true;
  }

  unref() {
    this.#isReferenced = this.#control.referenced = this.#messages.referenced = false;
  }

  get threadId() {
    return this.#id;
  }

  get threadName() {
    return this.#name;
  }

  get resourceLimits() {
    return { ...this.#limits };
  }

  get stdin() {
    return this.#input?.stream ?? null;
  }

  get stdout() {
    return this.#outputs[1].stream;
  }

  get stderr() {
    return this.#outputs[2].stream;
  }

  get performance() {
    const { utilizationOf } = require("internal/performance/loop");
    return (this.#performance ??= { eventLoopUtilization: (later, earlier) => utilizationOf(this.#id === -1 ? undefined : native.loopTimes(this.#id), later, earlier) });
  }

  cpuUsage(earlier) {
    if (earlier) for (const key of ["user", "system"]) validate.integer(validate.object(earlier, "prev")[key], `prev.${key}`, 0);
    return this.#ask("cpuUsage", earlier ? { user: earlier.user, system: earlier.system } : undefined);
  }

  getHeapStatistics() {
    return this.#ask("heapStatistics");
  }

  async startCpuProfile() {
    const number = await this.#ask("startProfile");
    let stopped;
    const stop = () => (stopped ??= this.#ask("stopProfile", number));
    return { stop, [Symbol.asyncDispose]: async () => void (await stop()) };
  }

  getHeapSnapshot(options) {
    const { checkOptions, streamOf } = require("internal/heap_snapshots");
    checkOptions(options);
    return this.#ask("heapSnapshot").then(streamOf);
  }
}

module.exports = { INTERNAL, Worker, environmentData };
