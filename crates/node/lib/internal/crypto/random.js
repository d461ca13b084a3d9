// Random values from the system. None is drawn ahead into the heap, since a snapshot would repeat it.

const native = binding("crypto");
const { Buffer } = require("buffer");
const { MAX_INT32 } = require("internal/crypto/arguments");
const { invalidType, outOfRange, validate } = require("internal/errors");
const { noteRandom } = require("internal/host");
const loop = require("internal/loop");
const { beforeSaving, state } = require("internal/snapshot/state");
const { isAnyArrayBuffer } = require("internal/util/types");
const { notePool, refillPools } = require("internal/webcrypto/pools");

const MAX_RANGE = 2 ** 48 - 1;

beforeSaving(() => refillPools);

function fill(bytes) {
  noteRandom();
  native.fillRandom(bytes);
}

function toCount(value, name, most) {
  if (!(validate.number(value, name) >= 0 && value <= most)) throw outOfRange(name, `>= 0 && <= ${most}`, value);
  return Math.trunc(value);
}

/** The offset and size count elements. */
function randomFillSync(target, offset = 0, size = undefined) {
  if (!ArrayBuffer.isView(target) && !isAnyArrayBuffer(target)) {
    throw invalidType("buf", "an instance of ArrayBuffer or ArrayBufferView", target);
  }
  const unit = target.BYTES_PER_ELEMENT ?? 1;
  const start = toCount(validate.number(offset, "offset") * unit, "offset", Math.min(target.byteLength, MAX_INT32));
  const length = size === undefined ? target.byteLength - start : toCount(validate.number(size, "size") * unit, "size", MAX_INT32);
  if (start + length > target.byteLength) throw outOfRange("size + offset", `<= ${target.byteLength}`, start + length);
  const bytes = new Uint8Array(target.buffer ?? target, (target.byteOffset ?? 0) + start, length);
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
  const bytes = Buffer.alloc(toCount(size, "size", MAX_INT32));
  fill(bytes);
  return answer(bytes, callback);
}

function randomInt(min, max, callback) {
  const hasNoMin = max === undefined || typeof max === "function";
  if (hasNoMin) [min, max, callback] = [0, min, max];
  if (!Number.isSafeInteger(min)) throw invalidType("min", "a safe integer", min);
  if (!Number.isSafeInteger(max)) throw invalidType("max", "a safe integer", max);
  if (max <= min) throw outOfRange("max", `greater than the value of "min" (${min})`, max);
  const range = max - min;
  if (range > MAX_RANGE) throw outOfRange(hasNoMin ? "max" : "max - min", `<= ${MAX_RANGE}`, range);
  noteRandom();
  return answer(min + native.randomBelow(range), callback);
}

function randomUUID(options) {
  const { disableEntropyCache = false } = options === undefined ? {} : validate.object(options, "options");
  noteRandom();
  return native.randomUuid(validate.boolean(disableEntropyCache, "options.disableEntropyCache") ? randomBytes(16) : undefined);
}

/** RFC 9562: the time in milliseconds takes the place of the first 48 bits. */
function randomUUIDv7(options) {
  const time = Date.now().toString(16).padStart(12, "0");
  return `${time.slice(0, 8)}-${time.slice(8)}-7${randomUUID(options).slice(15)}`;
}

module.exports = { randomBytes, randomFill, randomFillSync, randomInt, randomUUID, randomUUIDv7 };
