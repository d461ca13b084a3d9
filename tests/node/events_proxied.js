// Signals, targets and events work behind a proxy, as reactive frameworks and mocks hold them.

const assert = require("node:assert/strict");
const { getEventListeners } = require("node:events");
const { setTimeout } = require("node:timers/promises");

const wrap = (object) => new Proxy(new Proxy(object, {}), {});

const controller = new AbortController();
const signal = wrap(controller.signal);
const heard = [];
const removed = () => heard.push("removed");
signal.onabort = () => heard.push("handler");
signal.addEventListener("abort", () => heard.push("listener"));
signal.addEventListener("abort", removed);
signal.removeEventListener("abort", removed);
assert.deepEqual([signal.aborted, signal.throwIfAborted(), getEventListeners(signal, "abort").length], [false, undefined, 2]);
assert.rejects(setTimeout(2 ** 30, null, { signal }), { name: "AbortError", cause: "why" });
controller.abort("why");
assert.deepEqual([signal.aborted, signal.reason, heard], [true, "why", ["handler", "listener"]]);
assert.throws(() => signal.throwIfAborted(), /why/);
assert.throws(() => Reflect.get(AbortSignal.prototype, "aborted", wrap({})), { code: "ERR_INVALID_THIS" });

const target = wrap(new EventTarget());
target.addEventListener("ping", (event) => event.detail === 1 && event.preventDefault());
assert.equal(target.dispatchEvent(wrap(new CustomEvent("ping", { cancelable: true, detail: 1 }))), false);
