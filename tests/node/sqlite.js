// `node:sqlite`.

const assert = require("node:assert/strict");
const { DatabaseSync, backup, constants } = require("node:sqlite");
const { runCases } = require("./support/cases");

function open(sql = "", path = ":memory:") {
  const database = new DatabaseSync(path);
  database.exec(sql);
  return database;
}

const rowsOf = (database, sql, ...values) => database.prepare(sql, { returnArrays: true }).all(...values);
const NUMBERS = "create table t(n integer primary key); insert into t values (1), (2), (3)";

runCases({
  "values of each type come back as they went"() {
    const database = open();
    const values = [null, 1.5, "a\0é😀", "", new Uint8Array([1, 2]), new Uint8Array(0)];
    assert.deepEqual(rowsOf(database, "select ?, ?, ?, ?, ?, ?", ...values), [values]);
    const large = database.prepare("select ? as __proto__");
    assert.throws(() => large.get(2n ** 53n), { code: "ERR_OUT_OF_RANGE" });
    assert.throws(() => large.get(2n ** 63n), { code: "ERR_INVALID_ARG_VALUE" });
    large.setReadBigInts(true);
    assert.deepEqual(Object.entries(large.get(-(2n ** 63n))), [["__proto__", -(2n ** 63n)]]);
  },

  "parameters are bound by name and by place"() {
    const database = open();
    assert.deepEqual(rowsOf(database, "select :a, ?, $b, ?", { a: 1, $b: 3 }, 2, 4), [[1, 2, 3, 4]]);
    assert.throws(() => rowsOf(database, "select :a", { b: 1 }), { code: "ERR_INVALID_STATE" });
    const sql = database.createTagStore(1);
    assert.equal(sql.get`select ${"'; drop table t; --"} as text`.text, "'; drop table t; --");
    assert.deepEqual([sql.all`select 1`.length, sql.size], [1, 1]);
  },

  "a failure has SQLite's code, and holds no lock"() {
    const [one, other] = [open(NUMBERS, "locks.db"), open("", "locks.db")];
    assert.throws(() => one.prepare("insert into t values (1)").run(), { code: "ERR_SQLITE_ERROR", errcode: 1555, message: /UNIQUE/ });
    for (const row of one.prepare("select n from t").iterate()) if (row.n === 1) break;
    assert.deepEqual({ ...other.prepare("insert into t values (9) returning n").run() }, { changes: 1, lastInsertRowid: 9 });
    assert.deepEqual(rowsOf(one, "select count(*) from t"), [[4]]);
  },

  "a statement follows the schema, and ends with its database"() {
    const database = open(NUMBERS);
    const statement = database.prepare("select * from t");
    const iterator = statement.iterate();
    assert.deepEqual({ ...statement.get() }, { n: 1 });
    assert.throws(() => iterator.next(), /invalidated/);
    database.exec("alter table t rename n to m");
    assert.deepEqual({ ...statement.get() }, { m: 1 });
    database.close();
    database.open();
    assert.throws(() => statement.get(), /finalized/);
  },

  "functions, aggregates and windows call the program"() {
    const database = open(NUMBERS);
    const failure = new Error("mine");
    database.function("twice", (n) => n * 2);
    database.function("fail", () => assert.fail(failure));
    database.aggregate("joined", { start: () => [], step: (list, n) => [...list, n], inverse: (list) => list.slice(1), result: (list) => list.join("") });
    assert.deepEqual(rowsOf(database, "select joined(twice(n)) from t"), [["246"]]);
    assert.deepEqual(rowsOf(database, "select joined(n) over (order by n rows 1 preceding) from t"), [["1"], ["12"], ["23"]]);
    assert.throws(() => database.exec("select joined(fail()) from t"), (error) => error === failure);
  },

  "a callback cannot take away what is running"() {
    const database = open(NUMBERS);
    let act;
    database.function("act", () => act());
    const statement = database.prepare("select act()");
    for (act of [() => database.close(), () => statement.get(), () => statement.close(), () => database.deserialize(database.serialize())]) {
      assert.throws(() => statement.get(), { code: "ERR_INVALID_STATE" });
    }
    act = () => rowsOf(database, "select max(n) from t")[0][0];
    assert.deepEqual(Object.values(statement.get()), [3]);
  },

  "a virtual table takes parameters, also from a join"() {
    const database = open(NUMBERS);
    database.createModule("upto", {
      columns: [{ name: "last", type: "INTEGER", hidden: true }, { name: "value", type: "INTEGER" }],
      *rows(last) {
        for (let value = 1; value <= last; value++) yield [value];
      },
    });
    assert.deepEqual(rowsOf(database, "select n, sum(value) from t, upto(n) group by n"), [[1, 1], [2, 3], [3, 6]]);
  },

  "an authorizer hides columns and refuses statements"() {
    const database = open("create table t(open, secret); insert into t values (1, 2)");
    database.setAuthorizer((action, table, column) => {
      if (action === constants.SQLITE_DELETE) return constants.SQLITE_DENY;
      return column === "secret" ? constants.SQLITE_IGNORE : constants.SQLITE_OK;
    });
    assert.deepEqual(rowsOf(database, "select * from t"), [[1, null]]);
    assert.throws(() => database.exec("delete from t"), /not authorized/);
  },

  "a changeset applies wholly or not at all"() {
    const [source, target] = [open(NUMBERS), open(`${NUMBERS}, (5)`)];
    const session = source.createSession();
    source.exec("insert into t values (4), (5)");
    assert.equal(target.applyChangeset(session.changeset()), false);
    assert.deepEqual(rowsOf(target, "select count(*) from t"), [[4]]);
    assert.equal(target.applyChangeset(session.changeset(), { onConflict: () => constants.SQLITE_CHANGESET_OMIT }), true);
    assert.deepEqual(rowsOf(target, "select count(*) from t"), [[5]]);
  },

  async "a database is copied to a file and to bytes"() {
    const database = open(`${NUMBERS}; create table padding as select zeroblob(20000)`);
    const remaining = [];
    const total = await backup(database, "copy.db", { rate: 2, progress: ({ remainingPages }) => remaining.push(remainingPages) });
    assert.equal(remaining[0], total - 2);
    const restored = open();
    restored.deserialize(open("", "copy.db").serialize());
    assert.deepEqual(rowsOf(restored, "select sum(n) from t"), [[6]]);
  },

  "the extensions that Node has are there"() {
    const database = open("create virtual table notes using fts5(text); insert into notes values ('tea and jam'); create virtual table shapes using geopoly()");
    assert.deepEqual(rowsOf(database, "select sqrt(count(*) * 4), '[7]' ->> 0 from notes('jam')"), [[2, 7]]);
  },

  "a function that has been replaced is freed"() {
    class Marker {}
    const database = open();
    for (let count = 0; count < 1000; count++) database.function(count % 2 === 0 ? "latest" : "LATEST", Number.bind(new Marker(), count));
    // The stack is scanned conservatively, so a few may stay.
    assert(require("node:v8").queryObjects(Marker) < 100);
    assert.deepEqual(rowsOf(database, "select latest()"), [[999]]);
  },

  "a run binds afresh, and one that fails leaves the statement usable"() {
    const database = open("create table t(a unique, b, c)");
    database.function("fail", () => assert.fail("thrown"));
    const insert = database.prepare("insert into t values (?, :b, ?) returning a");
    assert.deepEqual({ ...insert.run({ b: "named" }, 1, 2) }, { changes: 1, lastInsertRowid: 1 });
    assert.throws(() => insert.run(1), { code: "ERR_SQLITE_ERROR", message: "UNIQUE constraint failed: t.a" });
    assert.throws(() => insert.run(1, 2, 3), { message: "column index out of range" });
    assert.throws(() => insert.run(1, {}), { message: "Provided value cannot be bound to SQLite parameter 3." });
    assert.throws(() => database.prepare("insert into t values (fail(), 0, 0)").run(), { message: "thrown" });
    assert.deepEqual({ ...insert.run(3) }, { changes: 1, lastInsertRowid: 2 });
    assert.deepEqual(rowsOf(database, "select * from t"), [[1, "named", 2], [3, null, null]]);
  },
});
