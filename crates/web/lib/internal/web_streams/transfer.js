// Streams in a structured clone. They cannot be copied, and can be transferred only if the host has ports to carry their chunks.

const { cloneError, defineCloning } = require("internal/clone/clone");
const host = require("internal/host");

const CARRIED = {
  describe: (stream, parcel) => host.streamCarrier().describe(stream, parcel),
  commit: (stream, description) => host.streamCarrier().commit(stream, description),
  revive: (description) => host.streamCarrier().revive(description),
};

/** `steps` are those of `defineCloning`. */
function defineTransfer(Class, file, isLocked, steps = CARRIED) {
  function check(stream) {
    if (host.streamCarrier() === undefined) throw cloneError(`This host cannot transfer a ${Class.name}`);
    if (isLocked(stream)) throw cloneError(`Cannot transfer a locked ${Class.name}`);
  }
  defineCloning(Class, { file, check, ...steps });
}

module.exports = { defineTransfer };
