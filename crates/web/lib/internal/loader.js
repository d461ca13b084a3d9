// The first file to run. It gets the bindings by name in the place of `binding`, and its export is the others' `require`.
//
// Loading a file must not depend on the process, because a snapshot may hold it already loaded. The environment, the clock,
// the streams and the like are read when a function is called.

const tables = binding;
const { library, loading } = tables;
const tableNamed = (name) => tables[name];
const loaded = new Map([["internal/loader", module]]);

/** @param {string} id A path within `lib/`, without `.js`. */
function load(id) {
  let file = loaded.get(id);
  // An unfinished file is either part of a cycle, or was stopped by an exception or a limit and must run again.
  if (file === undefined || (file.isUnfinished && !loading.isRunning(id))) {
    loaded.set(id, (file = { exports: {}, isUnfinished: true }));
    loading.run(id, library.compile(id), [file, file.exports, load, tableNamed]);
    file.isUnfinished = false;
  }
  return file.exports;
}

module.exports = load;
