// All that this folder takes from the runtime around it, but for the cryptography bindings and `internal/webidl.js`.

const { defineCloning } = require("internal/clone/clone");
const { randomFillSync } = require("internal/crypto/random");
const { promised } = require("internal/crypto/slowly");
const { codedError } = require("internal/coded_errors");
const { DOMException, QuotaExceededError } = require("internal/events/exception");
const { kindOf } = require("internal/util/kinds");

module.exports = {
  DOMException,
  QuotaExceededError,
  defineCloning,
  /** Fills a typed array. */
  fillRandom: randomFillSync,
  isArrayBuffer: (value) => kindOf(value) === "ArrayBuffer",
  /** Takes a function of whether to make a task, as the slow bindings are, and gives a promise of the result. */
  slowly: promised,
  typeError: (code, message) => codedError(TypeError, code, message),
};
