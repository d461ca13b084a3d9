// Starting a child: what the synchronous and asynchronous forms share.

const native = binding("child");
const { close } = binding("handle");
const { briefSystemError, codedError, invalidValue, isFailure } = require("internal/errors");
const { toFlags } = require("internal/fs/arguments");
const { signalNumbers } = require("internal/process/signals");

const NAMED_SLOTS = ["pipe", "overlapped", "ignore", "inherit"];

function toSlot(slot, index) {
  if (slot === "inherit") return index;
  if (slot === "ipc" || NAMED_SLOTS.includes(slot)) return slot === "overlapped" ? "pipe" : slot;
  if (typeof slot === "string") {
    throw codedError(TypeError, "ERR_INVALID_SYNC_FORK_INPUT", `Asynchronous forks do not support Buffer, TypedArray, DataView or string input: '${slot}'`);
  }
  const fd = typeof slot === "number" ? slot : (slot.fd ?? require("internal/net/server").descriptorOf(slot));
  if (!Number.isInteger(fd) || fd < 0) throw invalidValue("stdio", slot);
  return fd;
}

/** For each of the child's descriptors: "pipe", "ipc", "ignore", or one of this process's. */
function toSlots(stdio) {
  stdio ||= "pipe";
  if (!Array.isArray(stdio) && !NAMED_SLOTS.includes(stdio)) throw invalidValue("stdio", stdio);
  const given = Array.isArray(stdio) ? stdio : [stdio, stdio, stdio];
  if (given.indexOf("ipc") !== given.lastIndexOf("ipc")) throw codedError(Error, "ERR_IPC_ONE_PIPE", "Child process can have only one IPC pipe");
  return Array.from({ length: Math.max(3, given.length) }, (_, index) => toSlot(given[index] ?? (index < 3 ? "pipe" : "ignore"), index));
}

/** Prepares the sockets among `stdio` for a child's use, and gives them. */
function lendSockets(stdio) {
  if (!Array.isArray(stdio) || !stdio.some((slot) => typeof slot === "object" && slot?._readableState)) return [];
  const { Socket, handleOf, yieldReading } = require("internal/net/socket");
  return stdio.filter((socket, index) => {
    if (!(socket instanceof Socket)) return false;
    // Programs expect their standard streams to block.
    if (index < 3) handleOf(socket).share();
    if (index !== 1 && index !== 2) yieldReading(socket);
    return true;
  });
}

/** The system would say only that something is missing, and the error would name the program. */
function refuseArchiveFolder(cwd) {
  if (cwd === undefined || !`${cwd}/`.startsWith(`${binding("executable").archiveRoot()}/`)) return;
  throw require("internal/errors").invalidValue("options.cwd", cwd, "is inside the executable, where no process can have its working folder");
}

/**
 * Gives `ends`, which has this process's end of each pipe. Then either `errno`, or `pid` and a descriptor, `ended`, that
 * becomes readable when `reap` should be called.
 */
function launch({ file, args = [], envPairs = [], cwd, uid, gid, detached }, slots) {
  refuseArchiveFolder(cwd);
  const [ends, lent] = [slots.map(() => undefined), []];
  let outcome;
  const fds = slots.map((slot, index) => {
    if (typeof slot === "number") return slot;
    if (slot === "ignore" && index > 2) return undefined;
    const opened = slot === "ignore" ? binding("fs").open("/dev/null", toFlags("r+"), 0) : native.socketPair();
    if (isFailure(opened)) return void (outcome = opened);
    if (slot !== "ignore") ends[index] = opened[1];
    lent.push(slot === "ignore" ? opened : opened[0]);
    return lent.at(-1);
  });
  outcome ??= native.spawn({ file, args, variables: envPairs, cwd, uid: uid ?? undefined, gid: gid ?? undefined, detached: Boolean(detached), fds });
  for (const fd of lent) close(fd);
  return isFailure(outcome) ? { ends, errno: outcome, pid: undefined } : { ends, errno: undefined, pid: outcome[0], ended: outcome[1] };
}

/** The status and the signal's name, of which one is `null`. */
function reap({ pid, ended }) {
  close(ended);
  const outcome = native.reap(pid);
  if (isFailure(outcome)) throw briefSystemError(outcome, "waitpid");
  const [status = null, signal] = outcome;
  return [status, signal === undefined ? null : (Object.keys(signalNumbers()).find((name) => signalNumbers()[name] === signal) ?? `SIG${signal}`)];
}

function closeEnds({ ends }) {
  for (const fd of ends) if (fd !== undefined) close(fd);
}

const launchError = (errno, call, { file, args = [] }) => briefSystemError(errno, `${call} ${file}`, "", { path: file, spawnargs: args.slice(1) });

module.exports = { closeEnds, launch, launchError, lendSockets, reap, toSlots };
