// All reading and writing of sockets, pipes and terminals. The streams above it see only chunks, the end, and failures.
//
// A descriptor is either the process's own, and non-blocking, or *shared* with other processes, as the standard ones are.
// A shared one is never made non-blocking, since that would change it for them too, and is watched only while needed.
//
// The loop tells of readiness only when it changes, so a handle remembers whether there may be more to read. Each
// chunk has a callback of its own. After a few, the rest waits for the loop, so that a fast peer cannot starve timers.

const native = binding("handle");
const { asyncContext, setAsyncContext } = binding("engine");
const { Buffer, copyOfStart } = require("internal/buffer/buffer");
const { errnoOf } = require("internal/errno");
const loop = require("internal/loop");
const { oncePerProcess } = require("internal/snapshot/state");
const { nextTick } = require("internal/ticks");

const CHUNK_SIZE = 64 * 1024;
/** This many chunks are more than a pipe holds, so all of a child's output comes before the news of its exit. */
const CHUNKS_IN_A_ROW = 16;
const readSpace = oncePerProcess(() => Buffer.allocUnsafeSlow(CHUNK_SIZE));

/** From the result of a read into `readSpace` to a chunk, `null` at the end, `undefined` if it would wait, or an error number. */
function toChunk(count, isLent = false) {
  if (count > 0) return isLent ? readSpace().subarray(0, count) : copyOfStart(readSpace(), count);
  if (count === 0) return null;
  return count === errnoOf("EAGAIN") || count === errnoOf("EINTR") ? undefined : count;
}

/** Node's name for a stream of this kind. */
function resourceName(fd) {
  if (binding("process").isTerminal(fd)) return "TTYWrap";
  return Array.isArray(binding("net").localAddress(fd)) ? "TCPSocketWrap" : "PipeWrap";
}

class Handle {
  #isShared;
  /** Whether it is known to be one. */
  #isSocket = false;
  #isWatched = false;
  #hold = new loop.Hold(false, () => ({ name: resourceName(this.fd), owner: this.owner }));
  #isReferenced = true;
  #context = asyncContext();
  /** While it is reading, the function that gets what is read. */
  #onRead = null;
  #mayHaveData;
  #peerHasClosed = false;
  #isReadScheduled = false;
  #chunksInRow = 0;
  #onConnectable = null;
  /** The writes that wait for room: `{ bytes, left, callback, context, passed }`. */
  #backlog = [];

  /** The program's stream that it is for, if any. */
  owner;
  /** The most bytes in a chunk. */
  readLimit = CHUNK_SIZE;
  /** If this is set, a chunk is good only until the next read of any handle. That saves a copy. */
  lendsChunks = false;
  /** If this is set to a list, it collects the descriptors that the peer passes. */
  received = null;
  /** How many bytes wait for room. */
  backlogSize = 0;

  constructor(fd, isShared = false) {
    this.fd = fd;
    this.#isShared = this.#mayHaveData = isShared;
  }

  /** For the process's own socket, which has quicker system calls than other descriptors. */
  static ofSocket(fd) {
    const handle = new Handle(fd);
    handle.#isSocket = true;
    return handle;
  }

  /** Whether reading keeps the process alive. Connecting and writing always do, so that nothing written is lost. */
  set referenced(isReferenced) {
    this.#isReferenced = isReferenced;
    this.#review();
  }

  /** Whether the descriptor can be written to directly, without waiting or overtaking. */
  get isFree() {
    return !this.#isShared && this.#backlog.length === 0 && this.fd >= 0;
  }

  #review() {
    const isBusy = this.#onConnectable !== null || this.#backlog.length > 0;
    this.#hold.active = isBusy || (this.#onRead !== null && this.#isReferenced);
    if (this.#isShared && !isBusy && this.#onRead === null) this.#unwatch();
  }

  /** Gives a negated error number if it fails. */
  #watch() {
    if (this.#isWatched) return undefined;
    const failure = loop.watch(this.fd, (isReadable, isWritable, hasClosed) => this.#onReady(isReadable, isWritable, hasClosed), this.#hold);
    this.#isWatched = failure === undefined;
    return failure;
  }

  #unwatch() {
    if (this.#isWatched) loop.unwatch(this.fd);
    this.#isWatched = false;
    this.#mayHaveData = this.#isShared;
  }

  #onReady(isReadable, isWritable, hasClosed) {
    this.#mayHaveData ||= isReadable;
    this.#peerHasClosed ||= hasClosed;
    const onConnectable = this.#onConnectable;
    if (!isWritable || (onConnectable === null && this.#backlog.length === 0)) return this.#isReadScheduled || this.#read();
    // A callback may throw, so the read must not depend on its return.
    this.#scheduleRead();
    if (onConnectable === null) return this.flush();
    this.#onConnectable = null;
    this.#review();
    return onConnectable();
  }

  /** Calls back when a socket has connected or failed to, or with an error number if that cannot be awaited. */
  awaitConnection(callback) {
    const failure = this.#watch();
    if (failure !== undefined) return loop.defer(callback, failure);
    this.#onConnectable = callback;
    return this.#review();
  }

  /** `onRead` gets each chunk, and at last `null` or a negated error number. It is never called from here. */
  startReading(onRead) {
    if (this.#onRead !== null) return;
    this.#onRead = onRead;
    this.#review();
    // If watching fails, the read that follows finds that out again and reports it.
    if (!this.#isShared && this.#watch() !== undefined) this.#mayHaveData = true;
    this.#scheduleRead();
  }

  stopReading() {
    this.#onRead = null;
    this.#review();
  }

  #scheduleRead() {
    if (this.#isReadScheduled || !this.#mayHaveData || this.#onRead === null) return;
    this.#isReadScheduled = true;
    // An unreferenced handle must not keep the process alive by having more to read.
    (this.#isReferenced ? loop.defer : loop.deferIfAlive)(Handle.#readAsScheduled, this);
  }

  static #readAsScheduled(handle) {
    handle.#isReadScheduled = false;
    handle.#read();
  }

  #readOn() {
    this.#isReadScheduled = ++this.#chunksInRow < CHUNKS_IN_A_ROW;
    if (this.#isReadScheduled) return loop.followUp(Handle.#readAsScheduled, this);
    this.#chunksInRow = 0;
    return this.#scheduleRead();
  }

  #readOnce() {
    const space = this.readLimit < CHUNK_SIZE ? readSpace().subarray(0, this.readLimit) : readSpace();
    if (this.received === null) return this.#isShared ? native.readIfReady(this.fd, space) : native.read(this.fd, space, this.#isSocket);
    const outcome = native.receive(this.fd, space);
    if (typeof outcome === "number") return outcome;
    this.received.push(...outcome[1]);
    return outcome[0];
  }

  #read() {
    const onRead = this.#onRead;
    if (onRead === null || !this.#mayHaveData) return;
    let chunk = toChunk(this.#readOnce(), this.lendsChunks);
    if (chunk === undefined) {
      this.#mayHaveData = false;
      this.#chunksInRow = 0;
      chunk = this.#watch();
      if (chunk === undefined) return;
    }
    if (chunk === null || typeof chunk === "number") this.stopReading();
    else if (this.#hasDrained(chunk)) this.#mayHaveData = false;
    else this.#readOn();
    if (!this.#isReadScheduled) this.#chunksInRow = 0;
    setAsyncContext(this.#context);
    onRead(chunk);
  }

  /** A short read has taken all that there was, unless the end follows it or a passed descriptor has cut it short. */
  #hasDrained(chunk) {
    return chunk.length < Math.min(this.readLimit, CHUNK_SIZE) && this.#isWatched && !(this.#peerHasClosed || this.#isShared || this.received);
  }

  /** Gives how many bytes are left, or a negated error number. */
  #writeOnce(data, start, passed) {
    if (passed !== undefined && start === 0) return native.send(this.fd, data, passed);
    return this.#isShared ? native.writeIfReady(this.fd, data, start) : native.write(this.fd, data, start, this.#isSocket);
  }

  /**
   * Writes bytes, or a string as UTF-8, perhaps with a descriptor for the peer. `callback` gets `undefined` or a negated
   * error number, at once if the write need not wait. Until then the bytes must not change, unless the handle is shared:
   * programs take the standard output to be synchronous, and use their buffers again at once.
   */
  write(data, callback, passed = undefined) {
    let left = this.#backlog.length === 0 ? this.#writeOnce(data, 0, passed) : undefined;
    if (left <= 0) return callback(left === 0 ? undefined : left);
    const failure = this.#watch();
    if (failure !== undefined && !this.#isShared) return callback(failure);
    const bytes = typeof data === "string" || this.#isShared ? Buffer.from(data) : data;
    left ??= bytes.length;
    this.#backlog.push({ bytes, left, callback, context: asyncContext(), passed });
    this.backlogSize += left;
    // Output must not be lost only because there is no descriptor left to watch with.
    return failure === undefined ? this.#review() : this.flush(Infinity);
  }

  /** Sends as much of the backlog as there is room for, waiting up to `patience` milliseconds for more room. */
  flush(patience = 0) {
    const deadline = patience > 0 ? binding("process").now() + patience : 0;
    for (let write; (write = this.#backlog[0]) !== undefined; ) {
      const left = write.left === 0 ? 0 : this.#writeOnce(write.bytes, write.bytes.length - write.left, write.passed);
      this.backlogSize -= write.left - Math.max(left, 0);
      write.left = left;
      if (left <= 0) this.#complete(this.#backlog.shift(), left === 0 ? undefined : left);
      else if (patience > 0 && binding("process").now() < deadline) waitUntilReady([], [this.fd], deadline);
      else break;
    }
    this.#review();
  }

  /** The callback has a tick of its own, so that it can neither throw into a flush nor write in the middle of one. */
  #complete({ callback, context }, failure) {
    const outer = asyncContext();
    setAsyncContext(context);
    nextTick(callback, failure);
    setAsyncContext(outer);
  }

  /** Tells a socket's peer that nothing more will come. A pipe has no such thing. */
  shutDown(callback = undefined) {
    native.shutDown(this.fd);
    callback?.();
  }

  /** For a descriptor that a child process is about to get, and expects to block. */
  share() {
    if (this.#isShared) return;
    native.setNonBlocking(this.fd, false);
    this.#isShared = this.#mayHaveData = true;
    this.#review();
  }

  /** Stops all work, and leaves the descriptor open. Writes that were waiting fail with `ECANCELED`. */
  release() {
    this.#onRead = this.#onConnectable = null;
    for (const write of this.#backlog.splice(0)) this.#complete(write, errnoOf("ECANCELED"));
    this.backlogSize = 0;
    this.#review();
    this.#unwatch();
  }

  close() {
    this.release();
    // The standard streams' numbers must not be given to other files.
    if (this.fd > 2) native.close(this.fd);
    this.fd = -1;
  }
}

/** Takes over a descriptor that came from elsewhere. */
function adopt(fd) {
  if (fd > 2) native.setNonBlocking(fd, true);
  return new Handle(fd, fd <= 2);
}

// For the synchronous calls, which wait by themselves and let nothing else run.

/** Gives the descriptors that are ready, of which there are none once the monotonic clock has reached `deadline`. */
function waitUntilReady(reading, writing, deadline = Infinity) {
  const wait = deadline === Infinity ? undefined : Math.min(2 ** 31 - 1, Math.max(0, Math.ceil(deadline - binding("process").now())));
  return native.poll(reading, writing, wait);
}

const readNow = (fd) => toChunk(native.readIfReady(fd, readSpace()));

/** Gives how many bytes are left, or a negated error number. */
const writeNow = (fd, bytes, start) => native.writeIfReady(fd, bytes, start);

module.exports = { Handle, adopt, readNow, waitUntilReady, writeNow };
