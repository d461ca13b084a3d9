// The program's own SQL functions, aggregates and virtual tables.

const native = binding("sqlite");
const { Code, expect, readOptions, sqliteError, wrongType, wrongValue } = require("internal/sqlite/checks");
const { checkResult, fromSql } = require("internal/sqlite/values");

const FUNCTION_DEFAULTS = { useBigIntArguments: false, varargs: false, deterministic: false, directOnly: false };
const ANY_COUNT = -1;
const COLUMN_TYPES = ["INTEGER", "TEXT", "REAL", "BLOB", "ANY"];

const toArguments = (values, { useBigIntArguments }) => values.map((value) => fromSql(value, useBigIntArguments));

function register(connection, name, settings, kind, count, methods) {
  const argumentCount = settings.varargs ? ANY_COUNT : Math.max(count, 0);
  // SQLite replaces a function that has the same count and, but for the case of ASCII letters, the same name.
  const key = `${argumentCount} ${name.replace(/[A-Z]/g, (letter) => letter.toLowerCase())}`;
  if (!connection.functionSlots.has(key)) connection.functionSlots.set(key, connection.addSlot(undefined));
  const slot = connection.functionSlots.get(key);
  connection.check(native.addFunction(connection.use(), name, { ...settings, kind, argumentCount, slot }));
  connection.slots[slot] = methods;
}

function addFunction(connection, name, options, body) {
  expect.string(name, "name");
  const settings = readOptions(options, FUNCTION_DEFAULTS);
  register(connection, name, settings, "scalar", expect.function(body, "function").length, {
    call: (values) => checkResult(connection.callProgram(body, toArguments(values, settings))),
  });
}

function addAggregate(connection, name, options) {
  expect.string(name, "name");
  const { start, step } = expect.object(options, "options");
  if (start === undefined) throw wrongType('The "options.start" argument must be a function or a primitive value.');
  expect.function(step, "options.step");
  const settings = readOptions(options, FUNCTION_DEFAULTS, { inverse: "function", result: "function" });
  const { inverse, result } = settings;
  const applying = (change) => (group, values) => {
    group.value = connection.callProgram(change, [group.value, ...toArguments(values, settings)]);
  };
  // The first parameter is the value so far.
  register(connection, name, settings, inverse ? "window" : "aggregate", Math.max(step.length, inverse?.length ?? 0) - 1, {
    start: () => ({ value: typeof start === "function" ? connection.callProgram(start) : start, isWindow: false }),
    step: applying(step),
    inverse: applying(inverse),
    result(group, isLast) {
      // SQLite asks a window once more at its end, only so that it can clean up.
      if (isLast && group.isWindow) return null;
      group.isWindow = !isLast;
      return checkResult(result ? connection.callProgram(result, [group.value]) : group.value);
    },
  });
}

function readColumn(column) {
  const { name, type, hidden = false } = expect.object(column, "column");
  if (!COLUMN_TYPES.includes(expect.string(type, "column.type"))) {
    throw wrongValue("The column \"type\" property must be one of 'INTEGER', 'TEXT', 'REAL', 'BLOB', or 'ANY'.");
  }
  const quoted = `"${expect.string(name, "column.name").replaceAll('"', '""')}"`;
  return { isHidden: expect.boolean(hidden, "column.hidden"), declaration: `${quoted} ${type}${hidden ? " HIDDEN" : ""}` };
}

/** One reading of a virtual table. A row has values only for the visible columns: the hidden ones show the parameters. */
function startScan(connection, rows, parameters, { hiddenColumns, visibleColumns }) {
  const iterator = connection.callProgram(function* () {
    yield* rows(...parameters);
  });
  let row;
  return {
    next() {
      const { done, value } = connection.callProgram(() => iterator.next());
      if (!done && !Array.isArray(value)) throw sqliteError(Code.ERROR, "Each row of a virtual table must be an array");
      row = done ? undefined : connection.callProgram(() => visibleColumns.map((_, at) => checkResult(value[at])));
      return !done;
    },
    column: (index) => (hiddenColumns.includes(index) ? parameters[hiddenColumns.indexOf(index)] : row?.[visibleColumns.indexOf(index)]),
    close: () => connection.callProgram(() => iterator.return()),
  };
}

function addModule(connection, name, options) {
  expect.string(name, "name");
  const columns = Array.from(expect.array(expect.object(options, "options").columns, "options.columns"), readColumn);
  if (columns.length === 0) throw wrongValue('The "options.columns" array must not be empty.');
  const rows = expect.function(options.rows, "options.rows");
  const settings = readOptions(options, { directOnly: false, useBigIntArguments: false });
  const indicesWhere = (isHidden) => [...columns.keys()].filter((index) => columns[index].isHidden === isHidden);
  const layout = { hiddenColumns: indicesWhere(true), visibleColumns: indicesWhere(false) };
  const slot = connection.addSlot({
    /** `plan` lists the parameters that the values are for. */
    scan(plan, values) {
      const [given, args] = [plan.split(","), toArguments(values, settings)];
      return startScan(connection, rows, layout.hiddenColumns.map((_, at) => args[given.indexOf(`${at}`)] ?? null), layout);
    },
  });
  const schema = `CREATE TABLE x(${columns.map((column) => column.declaration).join(", ")})`;
  connection.check(native.addModule(connection.use(), name, { ...settings, ...layout, slot, schema }));
}

module.exports = { addAggregate, addFunction, addModule };
