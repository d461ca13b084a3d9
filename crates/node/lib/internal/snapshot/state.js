// What the rest of the runtime knows of snapshots: whether one is being built, and how to leave the process behind.

const state = { isBuilding: false, isRestored: false };

const savers = [];
let restorers = [];
let processValues = new Map();

/** `save` drops what belongs to the building process. It may give a function that takes up the next process. */
const beforeSaving = (save) => savers.push(save);

/** A function that gives the result of one call to `make` in each process. */
function oncePerProcess(make) {
  return () => {
    const known = processValues.get(make);
    if (known !== undefined) return known;
    if (!processValues.has(make)) processValues.set(make, make());
    return processValues.get(make);
  };
}

function leaveProcess() {
  // A file's hooks may use the files that it requires, so those leave later and come back sooner.
  restorers = savers.toReversed().map((save) => save()).filter((restore) => typeof restore === "function");
  processValues = new Map();
  Object.assign(state, { isBuilding: false, isRestored: true });
}

function enterProcess() {
  for (let index = restorers.length - 1; index >= 0; index--) restorers[index]();
}

module.exports = { beforeSaving, enterProcess, leaveProcess, oncePerProcess, state };
