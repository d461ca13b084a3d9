// libuv's timer, check, idle and poll handles.
const assert = require("assert");
const { execFileSync } = require("child_process");
const fs = require("fs");
const { setTimeout: sleep } = require("timers/promises");
const { addon, finishes, inChild, same } = require("./support");

const [CHECK, IDLE, POLL, TIMER] = [2, 6, 8, 13];
const READABLE = 1;

/** Gives what the first `count` callbacks were told, and closes the handle in the last. */
function collect(count, kind, first = 0, second = 0, onEach = () => {}) {
  return new Promise((resolve) => {
    const details = [];
    const handle = addon.start_watcher(kind, (detail) => {
      onEach();
      if (details.push(detail) < count) return;
      addon.close_watcher(handle);
      resolve(details);
    }, first, second);
  });
}

assert.match(addon.describe_error(-2), /^no such file or directory$/i);
const unreferenced = inChild((addon) => [2, 6, 13].forEach((kind) => addon.unref_watcher(addon.start_watcher(kind, () => {}, 1, 1))));
same([unreferenced.status, unreferenced.stderr], [0, ""]);

finishes(async () => {
  const start = performance.now();
  same(await collect(1, TIMER, 30), [0]);
  assert.ok(performance.now() - start >= 25);
  same(await collect(3, TIMER, 0, 1), [1, 1, 1]);
  addon.stop_timer(addon.start_watcher(TIMER, assert.fail, 1, 0));

  const order = [];
  await Promise.all([collect(2, CHECK, 0, 0, () => order.push("check")), collect(3, IDLE, 0, 0, () => order.push("idle"))]);
  assert.match(order.join(), /^(idle,check,idle,check,idle|check,idle,check,idle,idle)$/);

  // A descriptor is reported for as long as it has bytes, and not while it has none.
  execFileSync("mkfifo", ["pipe"]);
  const [fd, byte] = [fs.openSync("pipe", "r+"), Buffer.alloc(1)];
  let text = "";
  const polled = collect(3, POLL, fd, READABLE, () => (text += byte.toString("latin1", 0, fs.readSync(fd, byte))));
  fs.writeSync(fd, "ab");
  while (text !== "ab") await sleep(1);
  await sleep(20);
  fs.writeSync(fd, "c");
  same([await polled, text], [[READABLE, READABLE, READABLE], "abc"]);
});
