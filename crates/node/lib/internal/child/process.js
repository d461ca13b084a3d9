// `ChildProcess`.

const { channel, tracingChannel } = require("diagnostics_channel");
const { closeEnds, launch, launchError, lendSockets, reap, toSlots } = require("internal/child/launch");
const { toSignal } = require("internal/child/options");
const EventEmitter = require("internal/emitter");
const { describe } = require("internal/errno");
const { briefSystemError, isFailure, validate } = require("internal/errors");
const { extend } = require("internal/extend");
const { adopt } = require("internal/handle");
const loop = require("internal/loop");
const resources = require("internal/snapshot/resources");
const { nextTick } = require("internal/ticks");

/** Active while the child runs. */
const HOLD = Symbol("hold");
/** The failures to start that a correct program can meet. They are events, and the others are thrown. */
const ORDINARY_FAILURES = ["EACCES", "EAGAIN", "EMFILE", "ENFILE", "ENOENT"];
const creationChannel = channel("child_process");
const spawnChannels = tracingChannel("child_process.spawn");

/** From a socket to the child that has it as one of its descriptors, while that child runs. */
const borrowers = new WeakMap();

function ChildProcess() {
  EventEmitter.call(this);
  const hold = new loop.Hold(false, () => ({ name: "ProcessWrap", owner: this }));
  Object.assign(this, { connected: false, signalCode: null, exitCode: null, killed: false, spawnfile: null, [HOLD]: hold });
  if (creationChannel.hasSubscribers) creationChannel.publish({ process: this });
}

function openPipe(fd, index) {
  const { Socket } = require("internal/net/socket");
  return new Socket({ handle: adopt(fd), readable: index > 0 });
}

/** Reads an ended child's output to its end, so that "close" can come. What another child is reading is left to that one. */
function drain(stream) {
  const borrower = borrowers.get(stream);
  if (borrower?.[HOLD].active) borrower.once("exit", () => nextTick(drain, stream));
  else if (stream.readable && !stream._readableState.readableListening) stream.resume();
}

function checkOptions(options) {
  const { serialization, envPairs = [], args = [], file } = options;
  validate.oneOf(serialization, "options.serialization", [undefined, "json", "advanced"]);
  validate.array(envPairs, "options.envPairs");
  validate.string(file, "options.file");
  validate.array(args, "options.args");
  return { serialization: serialization ?? "json", envPairs };
}

/** Gives the child its streams, and gives the function to call when it has ended. */
function connect(child, ends, channelAt, serialization) {
  const stdio = ends.map((fd, index) => (fd === undefined || index === channelAt ? null : openPipe(fd, index)));
  Object.assign(child, { stdin: stdio[0] ?? null, stdout: stdio[1] ?? null, stderr: stdio[2] ?? null, stdio });

  // "close" comes after the child's end and that of all that it could write to.
  const outputs = stdio.slice(1).filter(Boolean);
  const hasChannel = ends[channelAt] !== undefined;
  let open = outputs.length + (hasChannel ? 2 : 1);
  const closeOne = () => --open === 0 && child.emit("close", child.exitCode, child.signalCode);
  for (const stream of outputs) stream.on("close", closeOne);
  if (hasChannel) require("internal/child/channel").openChannel(child, ends[channelAt], serialization, () => true, closeOne);

  return (status, signal, error) => {
    [child.exitCode, child.signalCode] = [status, signal];
    stdio[0]?.destroy();
    if (error) child.emit("error", error);
    else child.emit("exit", status, signal);
    nextTick(() => outputs.forEach(drain));
    closeOne();
  };
}

extend(ChildProcess, EventEmitter, {
  spawn(options) {
    const slots = toSlots(validate.object(options, "options").stdio);
    const { serialization, envPairs } = checkOptions(options);
    const channelAt = slots.indexOf("ipc");
    const channelPairs = channelAt < 0 ? [] : [`NODE_CHANNEL_FD=${channelAt}`, `NODE_CHANNEL_SERIALIZATION_MODE=${serialization}`];
    spawnChannels.start.publish({ process: this, options });
    for (const socket of lendSockets(options.stdio)) borrowers.set(socket, this);
    // Once the child runs, it is too late to find that there is no descriptor left to wait for it with.
    const errno = loop.prepare();
    const started = errno ? { errno, ends: [] } : launch({ __proto__: null, ...options, envPairs: [...envPairs, ...channelPairs] }, slots);
    Object.assign(this, { spawnfile: options.file, spawnargs: options.args ?? [], pid: started.pid });
    if (started.errno) {
      const isOrdinary = ORDINARY_FAILURES.includes(describe(started.errno)[0]);
      const error = isOrdinary ? launchError(started.errno, "spawn", options) : briefSystemError(started.errno, "spawn");
      spawnChannels.error.publish({ process: this, error });
      if (isOrdinary) return nextTick(connect(this, started.ends, channelAt, serialization), started.errno, null, error);
      closeEnds(started);
      throw error;
    }
    const end = connect(this, started.ends, channelAt, serialization);
    this[HOLD].active = true;
    resources.opened(this, "child process", options.file);
    loop.watch(started.ended, (isReadable) => {
      if (!isReadable) return;
      loop.unwatch(started.ended);
      this[HOLD].active = false;
      resources.closed(this);
      // Output that is ready in this turn comes first.
      loop.defer(end, ...reap(started));
    }, this[HOLD]);
    spawnChannels.end.publish({ process: this });
    return nextTick(() => this.emit("spawn"));
  },

  kill(signal) {
    const number = signal === 0 ? 0 : toSignal(signal);
    if (!this[HOLD].active) return false;
    const failure = binding("signals").send(this.pid, number);
    if (isFailure(failure)) this.emit("error", briefSystemError(failure, "kill"));
    else this.killed = true;
    return !isFailure(failure);
  },

  [Symbol.dispose]() {
    if (!this.killed) this.kill();
  },

  ref() {
    this[HOLD].referenced = true;
  },

  unref() {
    this[HOLD].referenced = false;
  },
});

module.exports = ChildProcess;
