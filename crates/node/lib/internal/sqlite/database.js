// `sqlite.Database`.

const native = binding("sqlite");
const { codedError } = require("internal/errors");
const { Code, checkCode, expect, invalidState, readOptions, sqliteError, toLocation, wrongType, wrongValue } = require("internal/sqlite/checks");
const { Connection } = require("internal/sqlite/connection");
const { addAggregate, addFunction, addModule } = require("internal/sqlite/functions");
const { exposeLimits, readLimits } = require("internal/sqlite/limits");
const { applyChangeset, createSession } = require("internal/sqlite/session");
const { prepare } = require("internal/sqlite/statement");
const { SQLTagStore } = require("internal/sqlite/tag_store");

/** A database's options that its statements inherit. */
const STATEMENT_DEFAULTS = { readBigInts: false, returnArrays: false, allowBareNamedParameters: true, allowUnknownNamedParameters: false };
const DEFAULTS = {
  open: true, readOnly: false, enableForeignKeyConstraints: true, enableDoubleQuotedStringLiterals: false, allowExtension: false, timeout: 0, defensive: true,
};
const DEFAULT_TAG_CAPACITY = 1000;

/** Gives a database's connection, which is open, or `undefined` for any other object. */
let connectionOf;

class Database {
  #location;
  #settings;
  #statementDefaults;
  #applyLimits;
  #limits;
  #loadsExtensions;
  #connection = null;

  static {
    connectionOf = (object) => (#connection in object ? object.#use() : undefined);
  }

  constructor(path, options = undefined) {
    this.#location = toLocation(path);
    this.#settings = readOptions(options, DEFAULTS, { limits: "object" });
    this.#statementDefaults = { ...readOptions(options, STATEMENT_DEFAULTS), persistent: false };
    this.#applyLimits = readLimits(this.#settings.limits);
    // Packages tell this class from those of other drivers by this.
    this[Symbol.for("sqlite-type")] = "node:sqlite";
    if (this.#settings.open) this.#open();
  }

  #use() {
    if (this.#connection === null) throw invalidState("database is not open");
    return this.#connection;
  }

  #configure(name, isOn) {
    checkCode(native.configure(this.#use().use(), name, isOn));
  }

  #open() {
    const { readOnly, enableForeignKeyConstraints, enableDoubleQuotedStringLiterals, allowExtension, timeout, defensive } = this.#settings;
    const { handle } = (this.#connection = new Connection(this, this.#location, readOnly));
    this.#configure("foreign keys", enableForeignKeyConstraints);
    this.#configure("double quotes in definitions", enableDoubleQuotedStringLiterals);
    this.#configure("double quotes in queries", enableDoubleQuotedStringLiterals);
    this.#configure("defensive", defensive);
    this.#configure("extensions", (this.#loadsExtensions = allowExtension));
    native.setTimeout(handle, timeout);
    this.#applyLimits(handle);
  }

  open() {
    if (this.#connection !== null) throw invalidState("database is already open");
    this.#open();
  }

  close() {
    this.#use().close();
    this.#connection = null;
  }

  [Symbol.dispose]() {
    if (this.#connection !== null) this.close();
  }

  get isOpen() {
    return this.#connection !== null;
  }

  get isTransaction() {
    return native.isTransaction(this.#use().handle);
  }

  get limits() {
    return (this.#limits ??= exposeLimits(() => this.#use().handle));
  }

  location(dbName = "main") {
    return native.location(this.#use().handle, expect.string(dbName, "dbName")) || null;
  }

  exec(sql) {
    const connection = this.#use();
    connection.check(native.exec(connection.use(), connection.slots, expect.string(sql, "sql")));
  }

  prepare(sql, options = undefined) {
    return prepare(this.#use(), expect.string(sql, "sql"), options === undefined ? { ...this.#statementDefaults } : readOptions(options, this.#statementDefaults));
  }

  createTagStore(maxSize = DEFAULT_TAG_CAPACITY) {
    this.#use();
    if (expect.integer(maxSize, "maxSize") <= 0) throw codedError(RangeError, "ERR_OUT_OF_RANGE", 'The "maxSize" argument must be a positive integer.');
    return new SQLTagStore(this, maxSize);
  }

  function(name, ...rest) {
    addFunction(this.#use(), name, ...(rest.length < 2 ? [undefined, rest[0]] : rest));
  }

  aggregate(name, options) {
    addAggregate(this.#use(), name, options);
  }

  createModule(name, options) {
    addModule(this.#use(), name, options);
  }

  setAuthorizer(callback) {
    if (callback !== null && typeof callback !== "function") throw wrongType('The "callback" argument must be a function or null.');
    this.#use().setAuthorizer(callback);
  }

  createSession(options = undefined) {
    return createSession(this.#use(), options);
  }

  applyChangeset(changeset, options = undefined) {
    return applyChangeset(this.#use(), changeset, options);
  }

  enableDefensive(active) {
    this.#configure("defensive", expect.boolean(active, "active"));
  }

  enableLoadExtension(allow) {
    if (expect.boolean(allow, "allow") && !this.#settings.allowExtension) {
      throw invalidState("Cannot enable extension loading because it was disabled at database creation.");
    }
    this.#configure("extensions", allow);
    this.#loadsExtensions = allow;
  }

  loadExtension(path, entryPoint = undefined) {
    const connection = this.#use();
    if (!this.#loadsExtensions) throw invalidState("extension loading is not allowed");
    if (entryPoint !== undefined) expect.string(entryPoint, "entryPoint");
    const message = native.loadExtension(connection.use(), connection.slots, expect.string(path, "path"), entryPoint);
    if (message !== undefined) throw codedError(Error, "ERR_LOAD_SQLITE_EXTENSION", message);
  }

  #checkName(name) {
    if (native.location(this.#use().handle, name) === undefined && name !== "temp") throw sqliteError(Code.ERROR, `unknown database ${name}`);
  }

  serialize(dbName = "main") {
    const connection = this.#use();
    this.#checkName(expect.string(dbName, "dbName"));
    return new Uint8Array(connection.check(native.serialize(connection.use(), connection.slots, dbName)));
  }

  deserialize(buffer, options = undefined) {
    const connection = this.#use();
    if (expect.bytes(buffer, "buffer").length === 0) throw wrongValue('The "buffer" argument must not be empty.');
    const { dbName } = readOptions(options, { dbName: "main" });
    connection.refuseInCallback("deserialized");
    this.#checkName(dbName);
    connection.generation++;
    checkCode(native.deserialize(connection.use(), connection.slots, dbName, buffer));
  }
}

/** It gives Node's error for a call without `new`. */
const PublicDatabase = new Proxy(Database, {
  __proto__: null,
  apply() {
    throw codedError(TypeError, "ERR_CONSTRUCT_CALL_REQUIRED", "Cannot call constructor without `new`");
  },
});
Object.defineProperty(Database.prototype, "constructor", { value: PublicDatabase });

module.exports = { Database: PublicDatabase, connectionOf };
