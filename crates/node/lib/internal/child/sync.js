// `spawnSync`. It waits on the child's descriptors alone, so nothing else of the program runs meanwhile.

const { now } = binding("process");
const { Buffer } = require("buffer");
const { closeEnds, launch, launchError, lendSockets, reap, toSlots } = require("internal/child/launch");
const { checkMaxBuffer, normalize, toSignal } = require("internal/child/options");
const { errnoOf } = require("internal/errno");
const { check, codedError, invalidType } = require("internal/errors");
const { Handle, readNow, waitUntilReady, writeNow } = require("internal/handle");

const USUAL_MAX_BUFFER = 1024 * 1024;

function toInput({ input = "", encoding }) {
  if (ArrayBuffer.isView(input)) return input;
  if (input !== null && typeof input !== "string") {
    throw invalidType("options.stdio[0]", "of type string or an instance of Buffer, TypedArray, or DataView", input);
  }
  return Buffer.from(input ?? "", encoding && encoding !== "buffer" ? encoding : "utf8");
}

/** Feeds and drains the pipes until they close and the child ends. Gives what each had, and any error's number. */
function converse(child, input, { timeout, killSignal, maxBuffer }) {
  const chunks = new Map(child.ends.slice(1).filter((fd) => fd !== undefined).map((fd) => [fd, []]));
  const reading = new Set([child.ended, ...chunks.keys()]);
  const writing = new Set(child.ends[0] === undefined ? [] : [child.ends[0]]);
  const deadline = timeout ? now() + timeout : Infinity;
  // As in Node, a limit of zero is no limit.
  let [unwritten, room, errno] = [input.byteLength, (maxBuffer ?? USUAL_MAX_BUFFER) || Infinity, undefined];

  function stop(code) {
    errno = errnoOf(code);
    binding("signals").send(child.pid, toSignal(killSignal));
    // The pipes are closed before it is waited for, since it may be stuck on them and its own children may hold them.
    reading.clear();
    writing.clear();
  }

  function feed(fd) {
    if (unwritten > 0) unwritten = writeNow(fd, input, input.byteLength - unwritten);
    if (unwritten > 0) return;
    if (unwritten < 0) errno = errnoOf("EPIPE");
    new Handle(fd).shutDown();
    writing.delete(fd);
  }

  function drain(fd) {
    const chunk = fd === child.ended ? null : readNow(fd);
    if (chunk === undefined) return;
    if (chunk === null || typeof chunk === "number") return void reading.delete(fd);
    chunks.get(fd).push(chunk);
    if ((room -= chunk.length) < 0) stop("ENOBUFS");
  }

  writing.forEach(feed);
  while (reading.size + writing.size > 0) {
    for (const fd of check(waitUntilReady([...reading], [...writing], deadline), "poll")) {
      if (writing.has(fd)) feed(fd);
      else if (reading.has(fd)) drain(fd);
    }
    if (reading.size + writing.size > 0 && now() >= deadline) stop("ETIMEDOUT");
  }
  return [child.ends.map((fd) => (chunks.has(fd) ? Buffer.concat(chunks.get(fd)) : null)), errno];
}

function runToEnd(options) {
  const [slots, input] = [toSlots(options.stdio), toInput(options)];
  if (slots.includes("ipc")) throw codedError(Error, "ERR_IPC_SYNC_FORK", "IPC cannot be used with synchronous forks");
  if (options.input) slots[0] = "pipe";
  // What the child prints must come after what this process has printed.
  if (slots.includes(1) || slots.includes(2)) require("internal/process/output").flushAll();
  lendSockets(options.stdio);
  const child = launch(options, slots);
  const [bytes, errno] = child.errno ? [null, child.errno] : converse(child, input, options);
  closeEnds(child);
  const [status, signal] = child.errno ? [null, null] : reap(child);
  const output = options.encoding && options.encoding !== "buffer" ? (bytes?.map((part) => part?.toString(options.encoding) ?? null) ?? null) : bytes;
  const result = { status, signal, output, pid: child.pid ?? 0, stdout: output?.[1], stderr: output?.[2] };
  return errno ? { error: launchError(errno, "spawnSync", options), ...result } : result;
}

/** What `process.binding("spawn_sync")` gives. Tools such as `nyc` wrap its `spawn` to change every child's `envPairs`. */
const patchable = { spawn: runToEnd };

function spawnSync(...args) {
  const options = normalize(...args);
  checkMaxBuffer(options);
  return patchable.spawn(options);
}

module.exports = { USUAL_MAX_BUFFER, patchable, spawnSync };
