// Random values from the system. None is kept in the heap, where a snapshot could repeat it.

const native = binding("crypto");
const { Buffer } = require("buffer");
const { check, invalidType, outOfRange, validate } = require("internal/errors");
const loop = require("internal/loop");
const { isAnyArrayBuffer } = require("internal/util/types");

const MAX_RANGE = 2 ** 48 - 1;

/** The offset and size count elements. */
function randomFillSync(target, offset = 0, size = undefined) {
  if (!ArrayBuffer.isView(target) && !isAnyArrayBuffer(target)) {
    throw invalidType("buf", "an instance of ArrayBuffer or ArrayBufferView", target);
  }
  const unit = target.BYTES_PER_ELEMENT ?? 1;
  const most = target.byteLength / unit - validate.integer(offset, "offset", 0, target.byteLength / unit);
  const length = validate.integer(size ?? most, "size", 0, most) * unit;
  check(native.fillRandom(new Uint8Array(target.buffer ?? target, (target.byteOffset ?? 0) + offset * unit, length)), "getrandom");
  return target;
}

function randomFill(...args) {
  const callback = validate.function(args.pop(), "callback");
  loop.defer(callback, null, randomFillSync(...args));
}

const answer = (value, callback) => (callback === undefined ? value : loop.defer(validate.function(callback, "callback"), null, value));

function randomBytes(size, callback) {
  return answer(randomFillSync(Buffer.alloc(validate.integer(Math.trunc(validate.number(size, "size")), "size", 0, 2 ** 31 - 1))), callback);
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
