// Splitting a readable stream in two. It is read as fast as the faster branch wants.

const { viewOf } = require("internal/buffer/bytes");
const { ByteSource } = require("internal/web_streams/byte_source");
const { RESOLVED } = require("internal/web_streams/common");
const { streamFor } = require("internal/web_streams/readable");
const { ValueSource } = require("internal/web_streams/value_source");

class Tee {
  source;
  lock;
  branches;
  isReading = false;
  /** By branch. */
  wantsMore = [false, false];
  isCancelled = [false, false];
  #reasons = [undefined, undefined];
  #cancellation = Promise.withResolvers();

  constructor(source, Branch, highWaterMark) {
    this.source = source;
    this.acquire(false);
    this.branches = [0, 1].map((index) => {
      return new Branch({ pull: () => this.pull(index), cancel: (reason) => this.#cancel(index, reason) }, highWaterMark).start();
    });
  }

  acquire(bringsBuffers) {
    if (this.lock?.bringsBuffers === bringsBuffers) return;
    this.lock?.release();
    const lock = (this.lock = this.source.acquire(bringsBuffers));
    lock.closed.promise.catch((error) => lock === this.lock && this.fail(error));
  }

  pull(index) {
    if (this.isReading) return void (this.wantsMore[index] = true);
    this.isReading = true;
    this.read(index);
  }

  /** A chunk waits for one job, so that an error which the source has meanwhile reaches the branches first. */
  deliverLater(deliver) {
    RESOLVED.then(() => {
      this.wantsMore.fill(false);
      try {
        deliver();
      } catch (error) {
        for (const branch of this.branches) branch.fail(error);
        return this.#cancellation.resolve(this.source.cancel(error));
      }
      this.isReading = false;
      return this.wantsMore.includes(true) && this.pull(this.wantsMore.indexOf(true));
    });
  }

  #cancel(index, reason) {
    this.isCancelled[index] = true;
    this.#reasons[index] = reason;
    if (this.isCancelled[1 - index]) this.#cancellation.resolve(this.source.cancel(this.#reasons));
    return this.#cancellation.promise;
  }

  fail(error) {
    for (const branch of this.branches) branch.fail(error);
    this.onEnded();
  }

  onEnded() {
    this.isReading = false;
    if (this.isCancelled.includes(false)) this.#cancellation.resolve();
  }

  onError() {
    this.isReading = false;
  }
}

/** A branch that has been cancelled ignores its chunks. */
class ValueTee extends Tee {
  #copy;

  constructor(source, copy) {
    super(source, ValueSource, 1);
    this.#copy = copy;
  }

  read() {
    this.source.read(this);
  }

  onChunk(chunk) {
    this.deliverLater(() => {
      const second = this.isCancelled[1] ? chunk : this.#copy(chunk);
      this.branches[0].enqueue(chunk);
      this.branches[1].enqueue(second);
    });
  }

  onClose() {
    for (const branch of this.branches) branch.requestClose();
    this.onEnded();
  }
}

/** If the branch that asks has a reader's buffer to fill, the source gets that buffer, and the other branch a copy. */
class ByteTee extends Tee {
  /** The branch whose buffer the source has. */
  #lender;

  constructor(source) {
    super(source, ByteSource, 0);
  }

  read(index) {
    const view = this.branches[index].offer?.view;
    this.#lender = view && this.branches[index];
    this.acquire(view !== undefined);
    if (view === undefined) this.source.read(this);
    else this.source.readInto(view, 1, this);
  }

  onChunk(chunk) {
    this.deliverLater(() => {
      const [first, second] = this.#lender === this.branches[1] ? this.branches.toReversed() : this.branches;
      const copy = second.isOpen ? viewOf(chunk).slice() : undefined;
      if (first !== this.#lender) first.enqueue(chunk);
      else if (first.isOpen) first.respondWithNewView(chunk);
      if (copy !== undefined) second.enqueueOwn(copy);
    });
  }

  onClose(view) {
    const lender = this.#lender;
    if (lender?.isOpen) {
      try {
        lender.requestClose();
        if (view !== undefined && lender.state === "closed") lender.respondWithNewView(view);
      } catch {
        // The branch has failed for lack of a whole element, and its reader has heard so.
      }
    }
    for (const branch of this.branches) if (branch.isOpen) branch.finish();
    this.onEnded();
  }
}

/** With `copies`, the second branch gets a structured clone of each chunk, as it always does of bytes. */
function tee(source, copies) {
  const copy = copies ? require("internal/clone/clone").structuredClone : (chunk) => chunk;
  return (source instanceof ByteSource ? new ByteTee(source) : new ValueTee(source, copy)).branches.map(streamFor);
}

module.exports = { tee };
