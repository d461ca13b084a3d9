// Template tags that run SQL, with a cache of their statements. A template's values are always parameters, and never text.

const { invalidState, wrongType, wrongValue } = require("internal/sqlite/checks");
const { countParameters } = require("internal/sqlite/statement");

/** Before the values, so that an object among them is not taken for named parameters. */
const NO_NAMES = Object.freeze({});

class SQLTagStore {
  #database;
  #capacity;
  /** By their text, the least recently used first. */
  #statements = new Map();

  constructor(database, capacity) {
    [this.#database, this.#capacity] = [database, capacity];
  }

  #statementFor(texts, values) {
    if (!this.#database.isOpen) throw invalidState("database is not open");
    if (!Array.isArray(texts) || !texts.every((text) => typeof text === "string")) {
      throw wrongType("First argument must be an array of strings (template literal).");
    }
    const sql = texts.join("?");
    const known = this.#statements.get(sql);
    const statement = known !== undefined && countParameters(known) !== undefined ? known : this.#database.prepare(sql, { persistent: true });
    if (countParameters(statement) !== values.length) throw wrongValue("SQLite parameters must be bound using template literal placeholders.");
    this.#statements.delete(sql);
    this.#statements.set(sql, statement);
    if (this.#statements.size > this.#capacity) this.#statements.delete(this.#statements.keys().next().value);
    return statement;
  }

  get(texts, ...values) {
    return this.#statementFor(texts, values).get(NO_NAMES, ...values);
  }

  all(texts, ...values) {
    return this.#statementFor(texts, values).all(NO_NAMES, ...values);
  }

  iterate(texts, ...values) {
    return this.#statementFor(texts, values).iterate(NO_NAMES, ...values);
  }

  run(texts, ...values) {
    return this.#statementFor(texts, values).run(NO_NAMES, ...values);
  }

  clear() {
    this.#statements.clear();
  }

  get capacity() {
    return this.#capacity;
  }

  get db() {
    return this.#database;
  }

  get size() {
    return this.#statements.size;
  }
}

module.exports = { SQLTagStore };
