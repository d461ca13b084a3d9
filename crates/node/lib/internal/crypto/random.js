// Random values from the system. None is drawn ahead, since a snapshot would repeat it.

const native = binding("crypto");
const { Buffer } = require("buffer");
const { invalidType, outOfRange, validate } = require("internal/errors");
const loop = require("internal/loop");
const { beforeSaving, state } = require("internal/snapshot/state");
const { isAnyArrayBuffer } = require("internal/util/types");

const MAX_RANGE = 2 ** 48 - 1;

/** Libraries draw random bytes ahead, into pools. These are the buffers that a build has filled, with each range's bytes. */
const pools = new WeakMap();
const poolReferences = [];

function notePool(bytes) {
  if (!pools.has(bytes.buffer)) poolReferences.push(new WeakRef(bytes.buffer));
  pools.set(bytes.buffer, (pools.get(bytes.buffer) ?? new Map()).set(bytes.byteOffset, bytes.slice()));
}

beforeSaving(() => () => {
  for (const buffer of poolReferences.map((reference) => reference.deref()).filter(Boolean)) {
    for (const [offset, drawn] of pools.get(buffer)) {
      const bytes = offset + drawn.length <= buffer.byteLength && !buffer.detached && new Uint8Array(buffer, offset, drawn.length);
      if (bytes && Buffer.compare(bytes, drawn) === 0) fill(bytes);
    }
  }
});

const fill = native.fillRandom;

/** The offset and size count elements. */
function randomFillSync(target, offset = 0, size = undefined) {
  if (!ArrayBuffer.isView(target) && !isAnyArrayBuffer(target)) {
    throw invalidType("buf", "an instance of ArrayBuffer or ArrayBufferView", target);
  }
  const unit = target.BYTES_PER_ELEMENT ?? 1;
  const most = target.byteLength / unit - validate.integer(offset, "offset", 0, target.byteLength / unit);
  const length = validate.integer(size ?? most, "size", 0, most) * unit;
  const bytes = new Uint8Array(target.buffer ?? target, (target.byteOffset ?? 0) + offset * unit, length);
  fill(bytes);
  if (state.isBuilding) notePool(bytes);
  return target;
}

function randomFill(...args) {
  const callback = validate.function(args.pop(), "callback");
  loop.defer(callback, null, randomFillSync(...args));
}

const answer = (value, callback) => (callback === undefined ? value : loop.defer(validate.function(callback, "callback"), null, value));

function randomBytes(size, callback) {
  const bytes = Buffer.alloc(validate.integer(Math.trunc(validate.number(size, "size")), "size", 0, 2 ** 31 - 1));
  fill(bytes);
  return answer(bytes, callback);
}

function randomInt(min, max, callback) {
  if (max === undefined || typeof max === "function") [min, max, callback] = [0, min, max];
  for (const [name, value] of Object.entries({ min, max })) if (!Number.isSafeInteger(value)) throw invalidType(name, "a safe integer", value);
  if (max <= min) throw outOfRange("max", `greater than the value of "min" (${min})`, max);
  const range = max - min;
  if (range > MAX_RANGE) throw outOfRange("max - min", `<= ${MAX_RANGE}`, range);
  // Draws past the last whole multiple of the range would favour small results.
  let drawn;
  do drawn = randomBytes(6).readUIntBE(0, 6);
  while (drawn >= MAX_RANGE - (MAX_RANGE % range));
  return answer(min + (drawn % range), callback);
}

function randomUUID() {
  const bytes = randomBytes(16);
  bytes[6] = (bytes[6] & 0x0f) | 0x40;
  bytes[8] = (bytes[8] & 0x3f) | 0x80;
  return bytes.toString("hex").replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}

module.exports = { randomBytes, randomFill, randomFillSync, randomInt, randomUUID };
