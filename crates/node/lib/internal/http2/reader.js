// From bytes to frames. It strips padding, and joins a header block with its CONTINUATION frames.

const { Buffer } = require("buffer");
const errors = require("internal/http2/errors");
const { BASE_FRAME_SIZE, Code, FRAME_HEAD_SIZE, Flag, Frame, MAX_STREAM_ID, PREFACE, PRIORITY_SIZE, Violation } = require("internal/http2/protocol");

/** As in Node, a block may fill its first frame and eight more, unless the settings allow a longer list. */
const USUAL_MAX_BLOCK_SIZE = 9 * BASE_FRAME_SIZE;
/** The frames of a block may average this little of its limit. That bounds a flood of empty ones. */
const SMALLEST_MEAN_FRAGMENT = 1024;
const NO_BYTES = new Uint8Array(0);

const hasBlock = (type) => type === Frame.HEADERS || type === Frame.PUSH_PROMISE;

class FrameReader {
  #chunks = [];
  /** How much of the first chunk has been taken, and how much is left in all. */
  #offset = 0;
  #available = 0;
  #prefaceLeft;
  #awaitsPayload = false;
  /** The start of a header block whose end has yet to come: `{ type, flags, streamId, fragments, size }`. */
  #unfinished = null;

  maxFrameSize = BASE_FRAME_SIZE;
  maxBlockSize = USUAL_MAX_BLOCK_SIZE;
  frameCount = 0;

  // The frame that `next` has found. Its payload is `bytes` from `start` to `end`, and `length` counts its padding too.
  type = 0;
  flags = 0;
  streamId = 0;
  length = 0;
  bytes = NO_BYTES;
  start = 0;
  end = 0;

  constructor(expectsPreface) {
    this.#prefaceLeft = expectsPreface ? PREFACE : "";
  }

  get size() {
    return this.end - this.start;
  }

  payload(skipped = 0) {
    return this.bytes.subarray(this.start + skipped, this.end);
  }

  uint32(at) {
    return this.bytes.readUInt32BE(this.start + at);
  }

  /** Stream ids and window sizes leave out their first bit. */
  uint31(at) {
    return this.uint32(at) & MAX_STREAM_ID;
  }

  add(chunk) {
    if (chunk.length === 0) return;
    this.#chunks.push(chunk);
    this.#available += chunk.length;
  }

  /** Points `bytes`, `start` and `end` at the next bytes. Only those that span chunks are copied. */
  #take(count) {
    const first = this.#chunks[0];
    this.#available -= count;
    if (first !== undefined && this.#offset + count <= first.length) {
      this.bytes = first;
      this.start = this.#offset;
      this.#advance(count);
    } else {
      this.bytes = Buffer.allocUnsafe(count);
      this.start = 0;
      for (let filled = 0; filled < count; ) {
        const copied = this.#chunks[0].copy(this.bytes, filled, this.#offset);
        this.#advance(copied);
        filled += copied;
      }
    }
    this.end = this.start + count;
  }

  #advance(count) {
    this.#offset += count;
    if (this.#offset < this.#chunks[0].length) return;
    this.#chunks.shift();
    this.#offset = 0;
  }

  #readPreface() {
    const count = Math.min(this.#available, this.#prefaceLeft.length);
    this.#take(count);
    if (!this.#prefaceLeft.startsWith(this.bytes.toString("latin1", this.start, this.end))) {
      throw new Violation(Code.PROTOCOL_ERROR, "not HTTP/2", errors.badPreface());
    }
    this.#prefaceLeft = this.#prefaceLeft.slice(count);
  }

  #readHead() {
    this.#take(FRAME_HEAD_SIZE);
    const { bytes, start } = this;
    this.length = (bytes[start] << 16) | (bytes[start + 1] << 8) | bytes[start + 2];
    this.type = bytes[start + 3];
    this.flags = bytes[start + 4];
    this.streamId = this.uint31(5);
    if (this.frameCount++ === 0 && (this.type !== Frame.SETTINGS || this.flags & Flag.ACK)) throw new Violation(Code.PROTOCOL_ERROR, "the first frame is not SETTINGS");
    if (this.length > this.maxFrameSize) throw new Violation(Code.FRAME_SIZE_ERROR, "a frame is too long");
    this.#awaitsPayload = true;
  }

  #trim() {
    if (this.flags & Flag.PADDED) this.end -= this.size > 0 ? this.bytes[this.start++] : 1;
    if (this.type === Frame.HEADERS && this.flags & Flag.PRIORITY) this.start += PRIORITY_SIZE;
    if (this.size < 0) throw new Violation(Code.PROTOCOL_ERROR, "a frame is shorter than its padding");
  }

  /** Gives whether the block is now whole. It then looks like one frame. */
  #gather() {
    const { type, flags, streamId } = this;
    if (this.#unfinished === null ? type === Frame.CONTINUATION : type !== Frame.CONTINUATION || streamId !== this.#unfinished.streamId) {
      throw new Violation(Code.PROTOCOL_ERROR, "the frames of a header block are not together");
    }
    const block = (this.#unfinished ??= { type, flags, streamId, fragments: [], size: 0 });
    block.size += this.size;
    if (block.size > this.maxBlockSize || block.fragments.push(Buffer.from(this.payload())) > this.maxBlockSize / SMALLEST_MEAN_FRAGMENT) {
      throw new Violation(Code.ENHANCE_YOUR_CALM, "a header block is too long");
    }
    if (!(flags & Flag.END_HEADERS)) return false;
    this.#unfinished = null;
    this.type = block.type;
    this.flags = block.flags | Flag.END_HEADERS;
    this.bytes = Buffer.concat(block.fragments);
    this.start = 0;
    this.end = block.size;
    return true;
  }

  /** Moves to the next frame, if all of it has come. It throws a `Violation` for bytes that are not frames. */
  next() {
    if (this.#prefaceLeft !== "") this.#readPreface();
    for (;;) {
      if (!this.#awaitsPayload && this.#available >= FRAME_HEAD_SIZE) this.#readHead();
      if (!this.#awaitsPayload || this.#available < this.length) break;
      this.#awaitsPayload = false;
      this.#take(this.length);
      if (this.type === Frame.DATA || hasBlock(this.type)) this.#trim();
      const isFragment = this.#unfinished !== null || this.type === Frame.CONTINUATION || (hasBlock(this.type) && !(this.flags & Flag.END_HEADERS));
      if (!isFragment || this.#gather()) return true;
    }
    // An idle connection should not keep its last chunk.
    this.bytes = NO_BYTES;
    return false;
  }
}

module.exports = { FrameReader, USUAL_MAX_BLOCK_SIZE };
