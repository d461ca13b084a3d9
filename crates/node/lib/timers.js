// <https://nodejs.org/api/timers.html>

const { validate } = require("internal/errors");
const { defineLazily } = require("internal/lazy");
const { Immediate, Timeout, cancelImmediate, timeoutWithId } = require("internal/schedule");

function setTimeout(callback, delay, ...args) {
  return new Timeout(validate.function(callback, "callback"), delay, args, false);
}

function setInterval(callback, delay, ...args) {
  return new Timeout(validate.function(callback, "callback"), delay, args, true);
}

function setImmediate(callback, ...args) {
  return new Immediate(validate.function(callback, "callback"), args);
}

function clearTimeout(timeout) {
  if (timeout instanceof Timeout) timeout.close();
  else if (typeof timeout === "number" || typeof timeout === "string") timeoutWithId(timeout)?.close();
}

function clearInterval(timeout) {
  clearTimeout(timeout);
}

function clearImmediate(immediate) {
  if (immediate instanceof Immediate) cancelImmediate(immediate);
}

module.exports = { setTimeout, clearTimeout, setImmediate, clearImmediate, setInterval, clearInterval };
defineLazily(module.exports, "promises", () => require("timers/promises"));
for (const schedule of [setTimeout, setImmediate]) {
  const get = () => require("timers/promises")[schedule.name];
  Object.defineProperty(schedule, Symbol.for("nodejs.util.promisify.custom"), { get, enumerable: true });
}
