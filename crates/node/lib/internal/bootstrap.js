// What `src/lib.rs` calls. The boot snapshot holds this library already loaded: see `internal/loader.js`.

/** These are for embedders, or seldom used. A file takes several times its size in the snapshot, and a few milliseconds at most to load. */
const LOADED_ON_DEMAND = /^(?:internal\/)?(?:cluster|dgram|domain|embedded|executable|http2|punycode|repl|sqlite|wasi)(?:\/|$)/;
/** The same, for parts of other modules. */
const PARTS_ON_DEMAND = /^internal\/(?:command\/(?:run_script|watch)|dns\/(?:client|transport)|test\/(?:mock\/(?:modules|timers)|reporters\/(?:dot|junit|lcov)|reruns|watch))$/;

module.exports = {
  loadForStart() {
    require("internal/modules/esm");
    require("internal/main").rehearse();
  },
  loadEverything() {
    for (const id of binding("library").ids()) if (!LOADED_ON_DEMAND.test(id) && !PARTS_ON_DEMAND.test(id)) require(id);
    // A function gets feedback on its second call.
    for (let round = 0; round < 2; round++) require("internal/ticks").invoke(require("internal/fetch_client/rehearsal").rehearseFetch);
    // Every run would see the variables of the build, and not its own.
    if (require("internal/process/environment").hasBeenRead()) throw new Error("A file of the library has read process.env while it was loaded");
  },
  run: (invocation) => require("internal/main").run(invocation),
  /** `run`, for a rehearsal within the build's own process, which it must neither change nor end. */
  runHarmlessly(invocation) {
    const nothing = () => false;
    Object.assign(binding("process"), { exit: nothing, hasVariable: nothing, keepDescriptorsFromChildren: nothing, prepare: nothing });
    binding("child").hasChannel = nothing;
    require("internal/main").run(invocation);
  },
  runWorker: (controlEnd, id) => require("internal/main").runWorker(controlEnd, id),
  interruptWorker: () => require("internal/worker/inside").interrupt(),
  explainFrozen: (remains) => require("internal/snapshot/frozen").explainFrozen(remains),
  leaveBuild: (invocation) => require("internal/main").leaveBuild(invocation),
};
require("internal/globals");
