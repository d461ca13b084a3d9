// Sessions, which record changes, and applying what they have recorded.

const native = binding("sqlite");
const { Code, PRIVATE, checkCode, checkConstruction, expect, invalidState, readOptions } = require("internal/sqlite/checks");
const { SQLITE_CHANGESET_ABORT } = require("internal/sqlite/constants");

/** SQLite refuses it as the answer to a conflict. */
const NO_RESOLUTION = -1;

class Session {
  #connection;
  #handle;

  constructor(key = undefined, connection = undefined, handle = undefined) {
    checkConstruction(key);
    [this.#connection, this.#handle] = [connection, handle];
  }

  #use() {
    this.#connection.use();
    if (this.#handle === null) throw invalidState("session is not open");
    return this.#handle;
  }

  changeset() {
    return new Uint8Array(checkCode(native.changeset(this.#use(), this.#connection.slots, false)));
  }

  patchset() {
    return new Uint8Array(checkCode(native.changeset(this.#use(), this.#connection.slots, true)));
  }

  close() {
    native.end(this.#use());
    this.#handle = null;
  }

  [Symbol.dispose]() {
    if (this.#handle !== null && this.#connection.handle !== null) this.close();
  }
}

function createSession(connection, options) {
  const { db, table } = readOptions(options, { db: "main" }, { table: "string" });
  return new Session(PRIVATE, connection, checkCode(native.createSession(connection.use(), db, table)));
}

/** Gives `false` if a conflict made it give up, and nothing has then changed. */
function applyChangeset(connection, changeset, options) {
  expect.bytes(changeset, "changeset");
  const { filter, onConflict } = readOptions(options, { filter: () => true, onConflict: () => SQLITE_CHANGESET_ABORT });
  const handle = connection.use();
  const slot = connection.addSlot({
    filter: (table) => Boolean(connection.callProgram(filter, [table])),
    onConflict(kind) {
      const resolution = connection.callProgram(onConflict, [kind]);
      return typeof resolution === "number" && resolution === (resolution | 0) ? resolution : NO_RESOLUTION;
    },
  });
  try {
    const failure = native.applyChangeset(handle, connection.slots, slot, changeset);
    if (failure !== -Code.ABORT) checkCode(failure);
    return failure === undefined;
  } finally {
    if (slot === connection.slots.length - 1) connection.slots.pop();
  }
}

module.exports = { Session, applyChangeset, createSession };
