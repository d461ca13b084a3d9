// Prepared statements, and their iterators.

const native = binding("sqlite");
const { PRIVATE, checkConstruction, expect, invalidState, wrongValue } = require("internal/sqlite/checks");
const { checkParameter, fromSql, isBlob } = require("internal/sqlite/values");

/** SQLite's numbers for a statement's counters. */
const COUNTERS = { __proto__: null, fullscanStep: 1, sort: 2, autoindex: 3, vmStep: 4, reprepare: 5, run: 6, filterMiss: 7, filterHit: 8, memused: 99 };

const isNamed = (parameter) => parameter !== undefined && parameter[0] !== "?";

/** Gives a statement's count of parameters, or `undefined` if it can no longer be used. */
let countParameters;

class Statement {
  #connection;
  #generation;
  #handle;
  #settings;
  /** The name of each parameter, if it has one. */
  #parameters;
  #hasNames;
  #bareIndices;
  #columnNames;
  /** How often SQLite had prepared it again when the names were read. A change to the schema may change them. */
  #namesVersion;
  #isRunning = false;
  /** An iterator is good only until the next run starts. */
  #runCount = 0;

  static {
    countParameters = (statement) => (statement.#isLive ? statement.#parameters.length : undefined);
  }

  constructor(key = undefined, connection = undefined, handle = undefined, settings = undefined) {
    checkConstruction(key);
    [this.#connection, this.#generation, this.#handle, this.#settings] = [connection, connection.generation, handle, settings];
    this.#parameters = native.parameterNames(handle);
    this.#hasNames = this.#parameters.some(isNamed);
  }

  get #isLive() {
    return this.#handle !== null && this.#generation === this.#connection.generation;
  }

  #use() {
    if (!this.#isLive) throw invalidState("statement has been finalized");
    if (this.#isRunning) throw invalidState("statement is already being executed");
    this.#connection.use();
    return this.#handle;
  }

  /** For the calls during which SQLite may call the program. */
  #enter(call, first = undefined, second = undefined) {
    const handle = this.#use();
    this.#isRunning = true;
    try {
      return call(handle, this.#connection.slots, first, second);
    } finally {
      this.#isRunning = false;
    }
  }

  #findBareIndices() {
    const indices = new Map();
    this.#parameters.forEach((name, at) => {
      if (name === undefined) return;
      const [bare, other] = [name.slice(1), this.#parameters[indices.get(name.slice(1)) - 1]];
      if (other !== undefined) throw invalidState(`Cannot create bare named parameter '${bare}' because of conflicting names '${other}' and '${name}'.`);
      indices.set(bare, at + 1);
    });
    return indices;
  }

  /** Gives a list with each of an object's values in the place of the parameter that its key names. */
  #arrangeNamed(named) {
    const { allowBareNamedParameters, allowUnknownNamedParameters } = this.#settings;
    const bareIndices = allowBareNamedParameters ? (this.#bareIndices ??= this.#findBareIndices()) : undefined;
    const values = this.#parameters.map(() => null);
    for (const name of Object.keys(named)) {
      const index = this.#parameters.indexOf(name) + 1 || bareIndices?.get(name);
      if (index !== undefined) values[index - 1] = checkParameter(named[name], index);
      else if (!allowUnknownNamedParameters) throw invalidState(`Unknown named parameter '${name}'`);
    }
    return values;
  }

  /** From a call's arguments to the values of the parameters, in order. Where no name is involved, the list is used as it is. */
  #arrange(args) {
    const hasNamed = Object(args[0]) === args[0] && !isBlob(args[0]);
    const values = hasNamed ? this.#arrangeNamed(args[0]) : this.#hasNames ? [] : args;
    for (let at = hasNamed ? 1 : 0, index = 0; at < args.length; at++, index++) {
      while (isNamed(this.#parameters[index])) values[index++] ??= null;
      values[index] = checkParameter(args[at], index + 1);
    }
    return values;
  }

  /** `call` is a binding that ends any earlier run and binds the parameters. */
  #start(call, args) {
    this.#use();
    const values = this.#arrange(args);
    this.#runCount++;
    return this.#connection.check(this.#enter(call, values, values.length));
  }

  /** Ending a run may commit it, which can fail. */
  #finish() {
    this.#connection.check(this.#enter(native.reset));
  }

  /** A failure ends the run, so that it holds no lock. */
  #nextRow() {
    try {
      const values = this.#connection.check(this.#enter(native.step, this.#settings.readBigInts));
      return values && this.#toRow(values);
    } catch (error) {
      this.#enter(native.reset);
      throw error;
    }
  }

  #toRow(values) {
    const { readBigInts, returnArrays } = this.#settings;
    if (returnArrays) return values.map((value) => fromSql(value, readBigInts));
    const version = native.counter(this.#handle, COUNTERS.reprepare, false);
    if (version !== this.#namesVersion) [this.#namesVersion, this.#columnNames] = [version, native.columns(this.#handle).map(([name]) => name)];
    const row = { __proto__: null };
    for (let index = 0; index < values.length; index++) row[this.#columnNames[index]] = fromSql(values[index], readBigInts);
    return row;
  }

  iterate(...values) {
    this.#start(native.start, values);
    const run = this.#runCount;
    return new StatementIterator((isStopping) => {
      this.#use();
      if (run === this.#runCount) return isStopping ? this.#finish() : this.#nextRow();
      if (!isStopping) throw invalidState("iterator was invalidated");
      return undefined;
    });
  }

  all(...values) {
    this.#start(native.start, values);
    const rows = [];
    for (let row; (row = this.#nextRow()) !== undefined; ) rows.push(row);
    return rows;
  }

  get(...values) {
    this.#start(native.start, values);
    const row = this.#nextRow();
    if (row !== undefined) this.#finish();
    return row;
  }

  run(...values) {
    const [changes, id] = this.#start(native.run, values);
    const convert = this.#settings.readBigInts ? BigInt : Number;
    // An id that a number cannot hold stays a `BigInt`. Rounding it would name another row.
    return { changes: convert(changes), lastInsertRowid: typeof id === "bigint" ? id : convert(id) };
  }

  columns() {
    const describe = ([name, column = null, table = null, database = null, type = null]) => ({ __proto__: null, column, database, name, table, type });
    return native.columns(this.#use()).map(describe);
  }

  get sourceSQL() {
    return native.sql(this.#use(), false);
  }

  get expandedSQL() {
    return native.sql(this.#use(), true);
  }

  stat(counter) {
    const handle = this.#use();
    if (!(expect.string(counter, "counter") in COUNTERS)) throw wrongValue('The "counter" argument is not a valid statistic name.');
    return native.counter(handle, COUNTERS[counter], false);
  }

  resetStats() {
    const handle = this.#use();
    for (const counter of Object.values(COUNTERS)) native.counter(handle, counter, true);
    this.#namesVersion = undefined;
  }

  #set(setting, value, name = setting) {
    this.#use();
    this.#settings[setting] = expect.boolean(value, name);
  }

  setAllowBareNamedParameters(enabled) {
    this.#set("allowBareNamedParameters", enabled);
  }

  setAllowUnknownNamedParameters(enabled) {
    this.#set("allowUnknownNamedParameters", enabled, "enabled");
  }

  setReadBigInts(enabled) {
    this.#set("readBigInts", enabled);
  }

  setReturnArrays(enabled) {
    this.#set("returnArrays", enabled);
  }

  close() {
    this.#enter(native.reset);
    native.end(this.#handle);
    this.#handle = null;
  }

  [Symbol.dispose]() {
    if (this.#isLive) this.close();
  }
}

class StatementIterator extends Iterator {
  /** Gives the next row or `undefined`, or stops the run. It is `null` after the end. */
  #advance;

  constructor(advance) {
    super();
    this.#advance = advance;
  }

  #step(isStopping) {
    const advance = this.#advance;
    // After a failure, another step would start the statement again.
    this.#advance = null;
    const value = advance?.(isStopping) ?? null;
    if (value !== null) this.#advance = advance;
    return { __proto__: null, done: value === null, value };
  }

  next() {
    return this.#step(false);
  }

  return() {
    return this.#step(true);
  }
}

/** `settings` becomes the statement's own. */
function prepare(connection, sql, settings) {
  const handle = connection.check(native.prepare(connection.use(), connection.slots, sql, settings.persistent));
  if (handle === undefined) throw wrongValue("The SQL query contains no statements.");
  return new Statement(PRIVATE, connection, handle, settings);
}

module.exports = { Statement, countParameters, prepare };
