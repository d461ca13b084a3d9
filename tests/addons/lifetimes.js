const assert = require("assert");
const { setImmediate: nextTurn } = require("timers/promises");
const { STATUSES, addon, fails, fileOf, finishes, inChild, same } = require("./support");

const [WRAP, EXTERNAL, ADDED, BUFFER, POSTED] = [0, 1, 2, 3, 4];
const MANY = 100;
const times = (make) => Array.from({ length: MANY }, make);

/** A stale word on the stack may keep a few values alive. */
const isMost = (count) => count > MANY * 0.9 && count <= MANY;

function collectAndReuse() {
  gc();
  times((_, index) => `other text ${index}`);
}

// Together the arrays would take 40 MB.
gc();
const before = process.memoryUsage().heapUsed;
same(addon.churn(5000, () => {
  gc();
  assert.ok(process.memoryUsage().heapUsed < before + 4e6);
}), undefined);
for (const isNested of [0, 1]) {
  same(addon.escape(collectAndReuse, isNested), ["kept by the call", "has escaped", STATUSES.indexOf("escape_called_twice"), STATUSES.indexOf("handle_scope_mismatch")]);
}

const primitive = addon.create_reference("text", 1);
same([addon.reference_value(primitive), addon.reference_unref(primitive), addon.reference_value(primitive), addon.reference_ref(primitive)], ["text", 0, "gone", 0]);
fails(addon.reference_unref(primitive), "generic_failure");
fails(require(fileOf("old")).create_reference("text", 1), "invalid_arg");
same(addon.adjust_external_memory(1000) - addon.adjust_external_memory(-400), 400);

const farewell = (addon) => {
  addon.set_instance_data("replaced data");
  addon.set_instance_data("instance data");
  addon.say_when_finalized(globalThis, "older finalizer");
  addon.say_when_finalized(globalThis, "newer finalizer");
  addon.add_hooks();
  process.on("exit", () => console.log("exit event"));
};
const finalizers = (status) => ["newer finalizer", "older finalizer", "instance data"].map((name) => `${name}, where a script gives ${STATUSES.indexOf(status)}`);
for (const [name, status] of [["addon", "cannot_run_js"], ["old", "pending_exception"]]) {
  const lines = inChild(farewell, { name }).stdout.trim().split("\n");
  same(lines.filter((line) => line !== "async hook ends"), ["exit event", "second hook", "first hook", "async hook starts", ...finalizers(status), "exit handler"]);
  assert.ok(lines.includes("async hook ends"));
}
const exited = inChild((addon) => process.exit(addon.add_hooks() ?? 3));
same([exited.stdout, exited.status], ["exit handler\n", 3]);

finishes(async () => {
  const strong = [];
  const weak = times(() => addon.create_reference({}, 1));
  const kept = [{}, addon.create_external(1n), addon.create_external_buffer()];
  times((_, index) => {
    const target = { index };
    strong.push(addon.create_reference(target, 0));
    same([addon.reference_ref(strong[index]), addon.reference_value(strong[index])], [1, target]);
  });
  weak.forEach((reference) => same(addon.reference_unref(reference), 0));
  addon.wrap(kept[0], 1n);
  times(() => {
    const removed = {};
    addon.wrap({}, 1n);
    addon.wrap(removed, 1n);
    addon.remove_wrap(removed);
    addon.create_external(1n);
    addon.add_finalizer({});
    addon.delete_reference(addon.add_finalizer(removed));
    addon.create_external_buffer();
  });
  for (let round = 0; round < 4; round++) {
    gc();
    await nextTurn();
  }
  strong.forEach((reference, index) => same(addon.reference_value(reference), { index }));
  assert.ok(isMost(weak.filter((reference) => addon.reference_value(reference) === "gone").length));
  for (const kind of [WRAP, EXTERNAL, ADDED, BUFFER, POSTED]) assert.ok(isMost(addon.finalized(kind)), `kind ${kind}: ${addon.finalized(kind)}`);
  same([addon.unwrap(kept[0]), `${kept[2]}`], [1n, "external"]);
  [...strong, ...weak].forEach(addon.delete_reference);
});
