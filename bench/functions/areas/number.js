"use strict";
const { calls, fill } = require("../inputs.js");

const DATE_FIELDS = "FullYear Month Date Hours Minutes Seconds Milliseconds".split(" ");
const accessors = (verb) => DATE_FIELDS.map((field) => `${verb}${field} ${verb}UTC${field}`).join(" ");

exports.fixed = () => {
  const date = new Date(2020, 1, 2, 3, 4, 5);
  return {
    Math: {
      ...calls("abs acos asin asinh atan atanh cbrt ceil clz32 cos cosh exp expm1 f16round floor fround", "Math.NAME((i & 255) / 256)"),
      ...calls("acosh log log10 log1p log2 random round sign sin sinh sqrt tan tanh trunc", "Math.NAME((i & 255) / 64 + 1)"),
      ...calls("atan2 hypot imul max min pow", "Math.NAME(i & 255, 2.5)"),
      sumPrecise: (i) => Math.sumPrecise([i, 0.1, 0.2]),
    },
    Number: {
      ...calls("isFinite isInteger isNaN isSafeInteger", "Number.NAME(i / 2)"),
      ...calls("parseFloat parseInt", "Number.NAME(i & 1 ? '1234.5' : '98765')"),
    },
    "Number.prototype": {
      ...calls("toExponential toFixed toPrecision", "(i + 0.37).NAME(4)"),
      ...calls("toString toLocaleString valueOf", "(i + 0.37).NAME()"),
      constructor: (i) => Number(i & 1 ? "1234.5" : "98765"),
      "toString of an integer": (i) => i.toString(),
      "toString in hexadecimal": (i) => i.toString(16),
      "toString in base 36": (i) => (i + 0.37).toString(36),
    },
    globalThis: calls("isFinite isNaN", "NAME(i)"),
    BigInt: calls("asIntN asUintN", "BigInt.NAME(64, BigInt(i))"),
    Date: { now: () => Date.now(), UTC: (i) => Date.UTC(2020, 1, i & 15), parse: () => Date.parse("2020-02-03T04:05:06.789Z"),
      "parse an HTTP date": () => Date.parse("Mon, 03 Feb 2020 04:05:06 GMT") },
    "Date.prototype": {
      constructor: (i) => new Date(2020, 1, i & 15),
      ...calls(`${accessors("get")} getDay getUTCDay getTime getTimezoneOffset getYear valueOf`, "date.NAME()", { date }),
      ...calls("toString toDateString toTimeString toISOString toUTCString toJSON", "date.NAME()", { date }),
      ...calls("toLocaleString toLocaleDateString toLocaleTimeString", "date.NAME()", { date }),
      ...calls(`${accessors("set")} setTime setYear`, "new Date(1.6e12).NAME(i & 1 ? 2020 : 2021)"),
    },
  };
};

exports.sized = (n) => {
  const digits = fill("1234567", n);
  const big = BigInt(digits);
  return {
    "BigInt.prototype": {
      constructor: () => BigInt(digits),
      ...calls("toString toLocaleString valueOf", "big.NAME()", { big }),
      "toString in hexadecimal": () => big.toString(16),
    },
  };
};
