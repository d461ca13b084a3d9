// `spawnSync`. It waits on the child's descriptors alone, so nothing else of the program runs meanwhile.

const native = binding("child");
const net = binding("net");
const { now } = binding("process");
const { Buffer } = require("buffer");
const { launch, launchError, normalize, reap, toSignal, toSlots } = require("internal/child/launch");
const { errnoOf } = require("internal/errno");
const { check, codedError, invalidType, outOfRange } = require("internal/errors");

function toInput({ input = "", encoding }) {
  if (ArrayBuffer.isView(input)) return input;
  if (input !== null && typeof input !== "string") {
    throw invalidType("options.stdio[0]", "of type string or an instance of Buffer, TypedArray, or DataView", input);
  }
  return Buffer.from(input ?? "", encoding && encoding !== "buffer" ? encoding : "utf8");
}

/** Feeds and drains the pipes until they close and the child ends. Gives what each had, and why any child was stopped. */
function converse(child, input, { timeout, killSignal, maxBuffer }) {
  const chunks = new Map(child.ends.slice(1).filter((fd) => fd !== undefined).map((fd) => [fd, []]));
  const reading = new Set([child.ended, ...chunks.keys()]);
  const writing = new Set(child.ends[0] === undefined ? [] : [child.ends[0]]);
  const space = Buffer.allocUnsafeSlow(64 * 1024);
  let [deadline, written, total, errno] = [timeout ? now() + timeout : undefined, 0, 0, undefined];

  function stop(code) {
    [errno, deadline] = [errnoOf(code), undefined];
    binding("signals").send(child.pid, toSignal(killSignal));
    // The pipes are closed before it is waited for, since it may be stuck on them and its own children may hold them.
    for (const fd of child.ends) (reading.delete(fd), writing.delete(fd));
    reading.delete(child.ended);
  }

  function feed(fd) {
    const count = written < input.byteLength ? net.write(fd, input, written) : 0;
    if (count === errnoOf("EAGAIN") || (count >= 0 && (written += count) < input.byteLength)) return;
    net.shutdown(fd);
    writing.delete(fd);
  }

  function drain(fd) {
    const count = fd === child.ended ? 0 : net.read(fd, space);
    if (count <= 0) return void (count === errnoOf("EAGAIN") || reading.delete(fd));
    chunks.get(fd).push(Buffer.from(space.subarray(0, count)));
    if ((total += count) > maxBuffer) stop("ENOBUFS");
  }

  for (const fd of writing) net.setNonBlocking(fd);
  while (reading.size > 0) {
    const wait = deadline === undefined ? undefined : Math.min(2 ** 31 - 1, Math.max(0, Math.ceil(deadline - now())));
    for (const fd of check(native.poll([...reading], [...writing], wait), "poll")) {
      if (writing.has(fd)) feed(fd);
      else if (reading.has(fd)) drain(fd);
    }
    if (reading.size > 0 && now() >= deadline) stop("ETIMEDOUT");
  }
  return [child.ends.map((fd) => (chunks.has(fd) ? Buffer.concat(chunks.get(fd)) : null)), errno];
}

function spawnSync(...args) {
  const options = normalize(...args);
  options.maxBuffer ??= 1024 * 1024;
  if (!(options.maxBuffer >= 0)) throw outOfRange("options.maxBuffer", "a positive number", options.maxBuffer);
  const [slots, input] = [toSlots(options.stdio), toInput(options)];
  if (slots.includes("ipc")) throw codedError(Error, "ERR_IPC_SYNC_FORK", "IPC cannot be used with synchronous forks");
  if (options.input) slots[0] = "pipe";
  const child = launch(options, slots);
  const [bytes, errno] = child.errno ? [null, child.errno] : converse(child, input, options);
  for (const fd of child.ends) if (fd !== undefined) net.close(fd);
  const [status, signal] = child.errno ? [null, null] : reap(child);
  const output = options.encoding && options.encoding !== "buffer" ? (bytes?.map((part) => part?.toString(options.encoding) ?? null) ?? null) : bytes;
  const result = { status, signal, output, pid: child.pid ?? 0, stdout: output?.[1], stderr: output?.[2] };
  return errno ? { error: launchError(errno, "spawnSync", options), ...result } : result;
}

module.exports = { spawnSync };
