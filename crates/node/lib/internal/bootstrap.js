// The first file to run. It gets the bindings by name in the place of `binding`, and has no `require` yet.
//
// Loading a file of this library must not depend on the process, because the boot snapshot holds every file already
// loaded. The environment, the clock, the streams and the like are read when a function is called.

const tables = binding;
const { engine } = tables;
const loaded = new Map();

/** @param {string} id A path within `lib/`, without `.js`. */
function load(id) {
  let file = loaded.get(id);
  if (file === undefined) {
    loaded.set(id, (file = { exports: {} }));
    try {
      engine.compileLibrary(id)(file, file.exports, load, (name) => tables[name]);
    } catch (error) {
      loaded.delete(id);
      throw error;
    }
  }
  return file.exports;
}

loaded.set("internal/bootstrap", module);
module.exports = {
  loadForStart() {
    load("internal/modules/esm");
    load("internal/main").rehearse();
  },
  loadEverything: () => engine.libraryIds().forEach((id) => load(id)),
  run: (invocation) => load("internal/main").run(invocation),
  runWorker: (controlEnd, id) => load("internal/main").runWorker(controlEnd, id),
  interruptWorker: () => load("internal/worker/inside").interrupt(),
  leaveBuild: (invocation) => load("internal/main").leaveBuild(invocation),
};
load("internal/globals");
