// The values that go to SQLite and come from it.

const { codedError } = require("internal/errors");
const { Code, sqliteError, wrongType, wrongValue } = require("internal/sqlite/checks");
const { isAnyArrayBuffer, isPromise } = require("internal/util/types");

const isBlob = (value) => ArrayBuffer.isView(value) || isAnyArrayBuffer(value);
const isPlain = (value) => value == null || typeof value === "number" || typeof value === "string";
const fitsInteger = (bigint) => BigInt.asIntN(64, bigint) === bigint;

/** The binding gives a blob as an `ArrayBuffer`, and an integer that no number can hold as a `BigInt`. */
function fromSql(value, hasBigInts) {
  if (typeof value === "object") return value && new Uint8Array(value);
  if (typeof value !== "bigint" || hasBigInts) return value;
  throw codedError(RangeError, "ERR_OUT_OF_RANGE", `Value is too large to be represented as a JavaScript number: ${value}`);
}

function checkParameter(value, index) {
  if (isPlain(value) || typeof value === "boolean" || isBlob(value)) return value;
  if (typeof value !== "bigint") throw wrongType(`Provided value cannot be bound to SQLite parameter ${index}.`);
  if (!fitsInteger(value)) throw wrongValue("BigInt value is too large to bind.");
  return value;
}

/** For what the program's functions and tables give. */
function checkResult(value) {
  if (isPlain(value) || isBlob(value) || (typeof value === "bigint" && fitsInteger(value))) return value;
  if (typeof value === "bigint") throw sqliteError(Code.ERROR, "BigInt value is too large for SQLite");
  if (isPromise(value)) throw sqliteError(Code.ERROR, "Asynchronous user-defined functions are not supported");
  throw sqliteError(Code.ERROR, "Returned JavaScript value cannot be converted to a SQLite value");
}

module.exports = { checkParameter, checkResult, fromSql, isBlob };
