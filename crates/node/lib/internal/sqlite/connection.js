// What a database shares with its statements and sessions, from one `open` to the next `close`. `crates/sqlite/src/lib.rs` says how
// SQLite calls back.

const native = binding("sqlite");
const { channel } = require("diagnostics_channel");
const { codedError } = require("internal/errors");
const resources = require("internal/snapshot/resources");
const { checkCode, invalidState, sqliteError, wrongType } = require("internal/sqlite/checks");
const { SQLITE_DENY, SQLITE_IGNORE, SQLITE_OK } = require("internal/sqlite/constants");

const queryChannel = channel("sqlite.db.query");

class Connection {
  /** The binding's object, or `null` once it is closed. */
  handle;
  /** The objects that SQLite calls back. The first is this one. */
  slots = [this];
  /** The slot of each SQL function. A function that replaces another takes its slot, so that the old one can be freed. */
  functionSlots = new Map();
  /** Counts the times that all statements were ended at once. */
  generation = 0;
  #database;
  #authorizer = null;
  #isAuthorizing = false;
  #isTracing = false;
  #callbackDepth = 0;

  constructor(database, location, isReadOnly) {
    this.#database = database;
    this.handle = checkCode(native.open(location, isReadOnly));
    resources.opened(this, "file", "a SQLite database");
  }

  /** Gives the handle, for a call that may run SQL. */
  use() {
    if (this.handle === null) throw invalidState("database is not open");
    if (this.#isAuthorizing) throw invalidState("database cannot be accessed from an authorizer callback");
    if (queryChannel.hasSubscribers !== this.#isTracing) native.setTracing(this.handle, (this.#isTracing = !this.#isTracing));
    return this.handle;
  }

  /** Gives a binding's result, or throws for its failure. */
  check(result) {
    if (typeof result === "number" && result < 0) throw sqliteError(...native.lastError(this.handle));
    return result;
  }

  /** `verb` completes "database cannot be". */
  refuseInCallback(verb) {
    if (this.#callbackDepth > 0) throw invalidState(`database cannot be ${verb} while in a callback`);
  }

  /** All of the program's code that runs inside SQLite is called through this. */
  callProgram(callback, args = []) {
    this.#callbackDepth++;
    try {
      return Reflect.apply(callback, undefined, args);
    } finally {
      this.#callbackDepth--;
    }
  }

  addSlot(object) {
    return this.slots.push(object) - 1;
  }

  close() {
    this.refuseInCallback("closed");
    this.check(native.close(this.use()));
    this.handle = null;
    this.generation++;
    this.slots.length = 0;
    resources.closed(this);
  }

  setAuthorizer(callback) {
    this.check(native.setAuthorizer(this.use(), callback !== null));
    this.#authorizer = callback;
  }

  authorize(action, texts) {
    let verdict;
    this.#isAuthorizing = true;
    try {
      verdict = this.callProgram(this.#authorizer, [action, ...texts.map((text) => text ?? null)]);
    } finally {
      this.#isAuthorizing = false;
    }
    if (!Number.isInteger(verdict)) throw wrongType("Authorizer callback must return an integer authorization code");
    if ([SQLITE_OK, SQLITE_DENY, SQLITE_IGNORE].includes(verdict)) return verdict;
    throw codedError(RangeError, "ERR_OUT_OF_RANGE", "Authorizer callback returned a invalid authorization code");
  }

  trace(sql, duration) {
    this.callProgram(() => queryChannel.publish({ __proto__: null, sql, database: this.#database, duration }));
  }
}

module.exports = { Connection };
