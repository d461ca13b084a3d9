// From frames to bytes. They gather in one buffer, so that many go in one write.

const { Buffer } = require("buffer");
const { BASE_FRAME_SIZE, FRAME_HEAD_SIZE, Flag, Frame, Padding } = require("internal/http2/protocol");
const { beforeSaving } = require("internal/snapshot/state");

const SMALLEST_BUFFER = 2048;
const LARGEST_SPARE = 1024 * 1024;
/** It includes the byte that gives the padding's length. */
const MAX_PADDING = 256;
const PADDED_ALIGNMENT = 8;
const NO_BYTES = new Uint8Array(0);

/** All connections share one buffer that has been used before. So a busy one allocates nothing, and an idle one keeps nothing. */
let spare = NO_BYTES;
beforeSaving(() => void (spare = NO_BYTES));

/** For bytes from `take` that nothing refers to any more. */
function recycle({ buffer }) {
  if (buffer.byteLength > spare.length && buffer.byteLength <= LARGEST_SPARE) spare = Buffer.from(buffer);
}

class FrameWriter {
  #bytes = NO_BYTES;
  #strategy;
  size = 0;
  frameCount = 0;

  constructor(paddingStrategy) {
    this.#strategy = paddingStrategy;
  }

  #makeRoom(count) {
    const [old, needed] = [this.#bytes, this.size + count];
    if (needed <= old.length) return;
    if (needed <= spare.length) [this.#bytes, spare] = [spare, NO_BYTES];
    else this.#bytes = Buffer.allocUnsafeSlow(Math.max(SMALLEST_BUFFER, 2 * needed));
    if (this.size > 0) this.#bytes.set(old.subarray(0, this.size));
  }

  #head(type, flags, streamId, length) {
    this.#makeRoom(FRAME_HEAD_SIZE + length);
    this.#uint32(length * 256 + type);
    this.#bytes[this.size++] = flags;
    this.#uint32(streamId);
    this.frameCount++;
  }

  #uint32(value) {
    const bytes = this.#bytes;
    bytes[this.size] = value >>> 24;
    bytes[this.size + 1] = value >>> 16;
    bytes[this.size + 2] = value >>> 8;
    bytes[this.size + 3] = value;
    this.size += 4;
  }

  raw(bytes) {
    this.#makeRoom(bytes.length);
    this.#bytes.set(bytes, this.size);
    this.size += bytes.length;
  }

  /** Its payload is some 32-bit numbers, and then some bytes. */
  frame(type, flags, streamId, numbers, bytes = NO_BYTES) {
    this.#head(type, flags, streamId, 4 * numbers.length + bytes.length);
    for (const number of numbers) this.#uint32(number);
    this.raw(bytes);
  }

  /** Pads the payload as the strategy says, to no more than `limit` bytes. Gives the length that it then has. */
  padded(type, flags, streamId, bytes, limit) {
    const wanted = this.#strategy === Padding.ALIGNED ? -(FRAME_HEAD_SIZE + bytes.length) & (PADDED_ALIGNMENT - 1) : MAX_PADDING;
    const padding = this.#strategy === Padding.NONE ? 0 : Math.max(0, Math.min(wanted, limit - bytes.length));
    this.#head(type, padding > 0 ? flags | Flag.PADDED : flags, streamId, bytes.length + padding);
    if (padding > 0) this.#bytes[this.size++] = padding - 1;
    this.raw(bytes);
    if (padding > 1) this.#bytes.fill(0, this.size, (this.size += padding - 1));
    return bytes.length + padding;
  }

  headerBlock(type, flags, streamId, block) {
    if (block.length <= BASE_FRAME_SIZE) return void this.padded(type, flags | Flag.END_HEADERS, streamId, block, BASE_FRAME_SIZE);
    this.frame(type, flags, streamId, [], block.subarray(0, BASE_FRAME_SIZE));
    for (let start = BASE_FRAME_SIZE; start < block.length; start += BASE_FRAME_SIZE) {
      const end = start + BASE_FRAME_SIZE;
      this.frame(Frame.CONTINUATION, end < block.length ? Flag.NONE : Flag.END_HEADERS, streamId, [], block.subarray(start, end));
    }
  }

  take() {
    const bytes = this.#bytes.subarray(0, this.size);
    this.#bytes = NO_BYTES;
    this.size = 0;
    return bytes;
  }
}

module.exports = { FrameWriter, recycle };
