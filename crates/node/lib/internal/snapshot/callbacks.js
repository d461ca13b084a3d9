// <https://nodejs.org/api/v8.html#startup-snapshot-api>

const { codedError, validate } = require("internal/errors");
const { state } = require("internal/snapshot/state");

/** Each is a function with its one argument. */
const callbacks = { serialize: [], deserialize: [], main: undefined };

function entryFor(callback, data) {
  if (!state.isBuilding) throw codedError(Error, "ERR_NOT_BUILDING_SNAPSHOT", "Operation cannot be invoked when not building startup snapshot");
  return [validate.function(callback, "callback"), data];
}

const startupSnapshot = {
  isBuildingSnapshot: () => state.isBuilding,
  addSerializeCallback: (callback, data) => void callbacks.serialize.push(entryFor(callback, data)),
  addDeserializeCallback: (callback, data) => void callbacks.deserialize.push(entryFor(callback, data)),
  setDeserializeMainFunction(callback, data) {
    const entry = entryFor(callback, data);
    if (callbacks.main) throw codedError(Error, "ERR_DUPLICATE_STARTUP_SNAPSHOT_MAIN_FUNCTION", "Deserialize main function is already configured.");
    callbacks.main = entry;
  },
};

module.exports = { callbacks, startupSnapshot };
