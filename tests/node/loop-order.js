const log = console.log;
process.on("exit", (code) => log("exit", code));
process.once("beforeExit", () => setImmediate(() => log("after beforeExit")));
process.on("uncaughtException", (error, origin) => log(origin, error.message));
process.on("unhandledRejection", (reason, promise) => (log("unhandled", reason), setImmediate(() => promise.catch(() => {}))));
process.once("rejectionHandled", () => (log("handled late"), signals()));

setTimeout(() => log("never"), 1e6).unref();
clearTimeout(+setTimeout(() => log("cleared"), 1));
setTimeout(() => {
  log("timeout");
  setTimeout(intervals, 20);
  setImmediate((word) => log(word), "immediate from timeout");
  Promise.resolve().then(() => log("job from timeout"));
  process.nextTick(() => log("tick from timeout"));
});
queueMicrotask(() => (log("job"), process.nextTick(log, "tick from job")));
process.nextTick(() => process.nextTick(log, "tick from tick"));
log("main");

function intervals() {
  let count = 0;
  const interval = setInterval(() => {
    log("interval", ++count);
    if (count === 1) throw new Error("from an interval");
    if (count < 3) return;
    clearInterval(interval);
    Promise.reject("a reason");
  }, 2);
}

function signals() {
  const keepAlive = setTimeout(() => {}, 1e6);
  process.once("SIGUSR2", (name) => (log(name), clearTimeout(keepAlive)));
  process.kill(process.pid, "SIGUSR2");
}
