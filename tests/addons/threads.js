const assert = require("assert");
const { AsyncLocalStorage } = require("async_hooks");
const { STATUSES, addon, fails, finishes, inChild, same } = require("./support");

const [RELEASE, ABORT] = [0, 1];
const storage = new AsyncLocalStorage();
const store = () => storage.getStore();

const context = storage.run("made", addon.async_init);
storage.run("outer", () => same([addon.make_callback(context, store), addon.in_callback_scope(context, store), store()], ["made", "made", "outer"]));
fails(addon.make_callback(context, () => null.a), "pending_exception", TypeError);
addon.async_destroy(context);

same(addon.try_mutex(), [true, false]);

const throwFromWork = inChild((addon) => addon.queue_work(() => { throw new RangeError("from work"); }));
same([throwFromWork.status, throwFromWork.stderr.includes("RangeError: from work")], [1, true]);
const throwFromChannel = (addon) => {
  const channel = addon.open_channel(() => { throw new RangeError("from a channel"); }, () => {}, 0);
  addon.send(channel, 1);
  addon.release(channel, 0);
};
same([inChild(throwFromChannel).status, inChild(throwFromChannel, { name: "old", flags: ["--force-node-api-uncaught-exceptions-policy"] }).status], [1, 1]);
const excused = inChild(throwFromChannel, { name: "old" });
same([excused.status, excused.stderr.includes("DEP0168")], [0, true]);
same(inChild((addon) => process.on("uncaughtException", console.log) && addon.fatal_exception("handled")).stdout, "handled uncaughtException\n");
const fatal = inChild((addon) => addon.fatal_error());
same([fatal.signal, fatal.stderr.includes("FATAL ERROR: here all\n")], ["SIGABRT", true]);

// A function that is not referenced lets the process end, and its blocked threads are then told that it is closing.
same(inChild((addon) => {
  const channel = addon.open_channel(() => {}, () => {}, 1);
  addon.add_producer(channel, 1e9);
  addon.unref_threadsafe_function(channel);
}).status, 0);

/** Gives the items that were delivered, and how many were handed back. */
function throughChannel(capacity, use) {
  const items = [];
  return new Promise((resolve) => use(addon.open_channel((item) => items.push(item), (returned) => resolve([items, returned]), capacity)));
}

finishes(async () => {
  same(await new Promise((resolve) => storage.run("work", () => addon.queue_work((status) => resolve([status, store()])))), [0, "work"]);

  // The pool has four threads, so the fifth job cannot have started.
  addon.shut_gate(1);
  const works = [];
  const statuses = Array.from({ length: 5 }, () => new Promise((resolve) => works.push(addon.queue_work(resolve))));
  same(addon.cancel_async_work(works[4]), undefined);
  same(STATUSES[await statuses[4]], "cancelled");
  addon.shut_gate(0);
  same(await Promise.all(statuses.slice(0, 4)), [0, 0, 0, 0]);

  for (const capacity of [0, 1, 7]) {
    const [items] = await throughChannel(capacity, (channel) => {
      for (let count = 0; count < 3; count++) addon.add_producer(channel, 300);
      addon.unref_threadsafe_function(channel);
      addon.ref_threadsafe_function(channel);
      addon.release(channel, RELEASE);
    });
    same([items.length, items.reduce((sum, item) => sum + item)], [900, (3 * 300 * 299) / 2]);
  }
  same(await throughChannel(2, (channel) => {
    same([1, 2, 3].map((item) => STATUSES[addon.send(channel, item)]), ["ok", "ok", "queue_full"]);
    same([addon.release(channel, RELEASE), STATUSES[addon.release(channel, RELEASE)]], [0, "invalid_arg"]);
  }), [[1, 2], 0]);
  same(await throughChannel(0, (channel) => {
    same([addon.send(channel, 1), addon.acquire(channel), addon.release(channel, ABORT)], [0, 0, 0]);
    same([addon.acquire(channel), addon.send(channel, 2)].map((status) => STATUSES[status]), ["closing", "closing"]);
  }), [[], 1]);

  const order = [];
  await new Promise((resolve) => {
    const note = (item) => order.push([item, store()]) && process.nextTick(() => order.push("tick"));
    const channel = storage.run("channel", () => addon.open_channel(note, resolve, 0));
    [1, 2].forEach((item) => addon.send(channel, item));
    addon.release(channel, RELEASE);
  });
  same(order, [[1, "channel"], "tick", [2, "channel"], "tick"]);

  assert.equal(await new Promise((resolve) => addon.wake_through_libuv((count) => setImmediate(resolve, count))), 1);
});
