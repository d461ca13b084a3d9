// The calls that move a file's bytes, and the choice of the thread that makes each. They are operations as in `forms.js`.
//
// A small call on a file is made at once, which is quicker than handing it over. A large one, a flush to the disk, and any
// call on a pipe or a terminal become tasks. While a file has tasks, later asynchronous calls on its descriptor line up
// behind them, so that they take effect in the order in which they were made.

const native = binding("fs");
const tasks = binding("fs_tasks");
const { isFailure } = require("internal/errors");
const { checked, toDescriptor, toModeBits, toPath } = require("internal/fs/arguments");
const { COPYFILE_EXCL, COPYFILE_FICLONE_FORCE } = require("internal/fs/constants");
const { operations: immediate, toLength } = require("internal/fs/entries");

/** From this many bytes up, a read, a write or a copy is a task. Less takes under a millisecond from the system's cache. */
const LARGE_TRANSFER = 1024 * 1024;

/**
 * The files that have tasks, by descriptor. The tasks use a duplicate, so that they reach the right file even if the program
 * closes its descriptor and the number is used again.
 * @type {Map<number, { duplicate: number, taskCount: number }>}
 */
const lines = new Map();

/**
 * Makes a call in the descriptor's line, and gives its result.
 * @param {(fd: number) => number} spawn Starts the task.
 * @param {() => unknown} callNow For when there is no thread or descriptor for a task. Then a stall is better than a failure.
 * @param {(fd: number) => unknown} [then] Gives the result in the task's place.
 */
function* inLine(fd, spawn, callNow, then) {
  const line = lines.get(fd) ?? { duplicate: tasks.duplicate(fd), taskCount: 0 };
  if (isFailure(line.duplicate)) return callNow();
  lines.set(fd, line);
  line.taskCount++;
  try {
    const task = spawn(line.duplicate);
    if (isFailure(task)) return line.taskCount === 1 ? callNow() : task;
    const result = yield task;
    return then ? then(line.duplicate) : result;
  } finally {
    if (--line.taskCount === 0) {
      native.close(line.duplicate);
      if (lines.get(fd) === line) lines.delete(fd);
    }
  }
}

const needsTask = (fd, length) => length >= LARGE_TRANSFER || lines.has(fd);

/** Reads a file in a task, and gives the bytes in an `ArrayBuffer` of their own. */
function* readInTask(fd, length, position) {
  function readNow() {
    const space = new ArrayBuffer(length);
    return space.transfer(checked(native.read(fd, space, 0, length, position), "read"));
  }
  return checked(yield* inLine(fd, (file) => tasks.read(file, length, position), readNow), "read");
}

/** @type {(isAsync: boolean, fd: number, buffer: ArrayBufferView, start: number, length: number, position?: number | bigint) => Generator} */
function* readInto(isAsync, fd, buffer, start, length, position) {
  if (isAsync && position === undefined && native.mayWait(fd)) {
    const bytes = new Uint8Array(checked(yield checked(tasks.readPipe(fd, length), "read"), "read"));
    new Uint8Array(buffer.buffer, buffer.byteOffset + start, bytes.length).set(bytes);
    return bytes.length;
  }
  if (!(isAsync && needsTask(fd, length))) return checked(native.read(fd, buffer, start, length, position), "read");
  const readNow = () => native.read(fd, buffer, start, length, position);
  return checked(yield* inLine(fd, (file) => tasks.readInto(file, buffer, start, length, position), readNow), "read");
}

/** Takes the same arguments as `readInto`. */
function* writeFrom(isAsync, fd, buffer, start, length, position) {
  if (isAsync && position === undefined && native.mayWait(fd)) return checked(yield checked(tasks.writePipe(fd, buffer, start, length), "write"), "write");
  if (!(isAsync && needsTask(fd, length))) return checked(native.write(fd, buffer, start, length, position), "write");
  const writeNow = () => native.write(fd, buffer, start, length, position);
  return checked(yield* inLine(fd, (file) => tasks.write(file, buffer, start, length, position), writeNow), "write");
}

/** Lets a missing callback be reported after a bad argument, as for the operation's plain form. */
const like = (name, operation) => Object.assign(operation, { checkArguments: immediate[name].checkArguments });

const flushing = (name) => like(name, function* (isAsync, fd) {
  if (!isAsync) return immediate[name](fd);
  checked(yield* inLine(toDescriptor(fd), (file) => tasks[name](file), () => native[name](fd)), name);
});

/** A quick operation whose outcome depends on the writes before it. */
const afterTasks = (name) => like(name, function* (isAsync, fd, ...rest) {
  const call = (file) => immediate[name](file, ...rest);
  if (!isAsync || !lines.has(fd)) return call(fd);
  immediate[name].checkArguments?.(fd, ...rest);
  return checked(yield* inLine(fd, tasks.catchUp, () => call(fd), call), name);
});

function* ftruncate(isAsync, fd, given) {
  if (!isAsync || !lines.has(fd)) return immediate.ftruncate(fd, given);
  const length = toLength(given);
  checked(yield* inLine(fd, (file) => tasks.ftruncate(file, length), () => native.ftruncate(fd, length)), "ftruncate");
}

/** The descriptor closes at once, but the program hears of it only after the file's tasks. */
function* close(isAsync, fd) {
  const line = lines.get(fd);
  lines.delete(fd);
  immediate.close(fd);
  const task = isAsync && line ? tasks.catchUp(line.duplicate) : undefined;
  if (task !== undefined && !isFailure(task)) yield task;
}

function* copyFile(isAsync, source, target, given) {
  const [from, to, mode] = [toPath(source, "src"), toPath(target, "dest"), toModeBits(given)];
  const args = [from, to, (mode & COPYFILE_EXCL) !== 0, (mode & COPYFILE_FICLONE_FORCE) !== 0];
  const mayWait = isAsync && (native.openingMayWait(from) || native.openingMayWait(to));
  const task = mayWait || (isAsync && native.sizeAt(from) >= LARGE_TRANSFER) ? tasks.copyFile(...args, mayWait) : undefined;
  checked(task === undefined || isFailure(task) ? native.copyFile(...args) : yield task, "copyfile", from, to);
}

module.exports = {
  LARGE_TRANSFER, readInTask, readInto, writeFrom,
  operations: {
    close, copyFile, fdatasync: flushing("fdatasync"), fstat: afterTasks("fstat"), fsync: flushing("fsync"),
    ftruncate: like("ftruncate", ftruncate), futimes: afterTasks("futimes"),
  },
};
