// `ChildProcess`.

const { launch, launchError, reap, toSignal, toSlots } = require("internal/child/launch");
const EventEmitter = require("internal/emitter");
const { briefSystemError, isFailure, validate } = require("internal/errors");
const { extend } = require("internal/extend");
const loop = require("internal/loop");
const resources = require("internal/snapshot/resources");

/** Active while the child runs. */
const HOLD = Symbol("hold");

function ChildProcess() {
  EventEmitter.call(this);
  Object.assign(this, { connected: false, signalCode: null, exitCode: null, killed: false, spawnfile: null, [HOLD]: new loop.Hold() });
}

function openPipe(fd, index) {
  const Socket = require("internal/net/socket");
  return new Socket({ fd, readable: index > 0, writable: index === 0 || index > 2 });
}

extend(ChildProcess, EventEmitter, {
  spawn(options) {
    const slots = toSlots(options.stdio);
    const serialization = validate.oneOf(options.serialization ?? "json", "options.serialization", ["json", "advanced"]);
    const channelAt = slots.indexOf("ipc");
    const channelPairs = channelAt < 0 ? [] : [`NODE_CHANNEL_FD=${channelAt}`, `NODE_CHANNEL_SERIALIZATION_MODE=${serialization}`];
    const child = launch({ ...options, envPairs: [...(options.envPairs ?? []), ...channelPairs] }, slots);
    const stdio = child.ends.map((fd, index) => (fd === undefined || index === channelAt ? null : openPipe(fd, index)));
    Object.assign(this, { spawnfile: options.file, spawnargs: options.args, pid: child.pid, stdin: stdio[0], stdout: stdio[1], stderr: stdio[2], stdio });

    // "close" comes after the child's end and that of all that it could write to.
    const outputs = stdio.slice(1).filter(Boolean);
    const channel = child.ends[channelAt] && require("internal/child/channel").openChannel(this, child.ends[channelAt], serialization, () => true);
    let open = outputs.length + (channel ? 2 : 1);
    const closeOne = () => --open === 0 && this.emit("close", this.exitCode, this.signalCode);
    for (const stream of channel ? [...outputs, channel] : outputs) stream.on("close", closeOne);

    const end = (status, signal, error) => {
      [this.exitCode, this.signalCode] = [status, signal];
      stdio[0]?.destroy();
      if (error) this.emit("error", error);
      else this.emit("exit", status, signal);
      process.nextTick(() => outputs.forEach((stream) => stream.readableFlowing === null && stream.resume()));
      closeOne();
    };
    if (child.errno) return process.nextTick(end, child.errno, null, launchError(child.errno, "spawn", options));
    this[HOLD].active = true;
    resources.opened(this, "child process", options.file);
    loop.watch(child.ended, (isReadable) => {
      if (!isReadable) return;
      loop.unwatch(child.ended);
      this[HOLD].active = false;
      resources.closed(this);
      // Output that is ready in this turn comes first.
      loop.defer(end, ...reap(child));
    });
    process.nextTick(() => this.emit("spawn"));
  },

  kill(signal) {
    const number = toSignal(signal);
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
