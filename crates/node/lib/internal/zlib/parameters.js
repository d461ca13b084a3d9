// The options of Brotli and Zstandard.

const { codedError, invalidType, validate } = require("internal/errors");
const { constants } = require("internal/zlib/constants");

const numbersOf = (prefix) => Object.keys(constants).filter((name) => name.startsWith(prefix)).map((name) => constants[name]);

/** By format: its name in messages, and the greatest number of a parameter when decompressing and when compressing. */
const FORMATS = {
  brotli: { title: "Brotli", refusal: "Initialization failed", greatest: [numbersOf("BROTLI_PARAM_"), numbersOf("BROTLI_PARAM_")].map((all) => Math.max(...all)) },
  zstd: { title: "zstd", refusal: "Setting parameter failed", greatest: [numbersOf("ZSTD_d_"), numbersOf("ZSTD_c_")].map((all) => Math.max(...all)) },
};

/** Gives `[number, value]` for each of `options.params`. */
function readParameters(format, compresses, { params }) {
  const [{ title, greatest }, found] = [FORMATS[format], new Map()];
  for (const [key, value] of Object.entries(params ?? {})) {
    if (!(Number.isInteger(+key) && +key >= 0 && +key <= greatest[+compresses]) || found.has(+key)) {
      throw codedError(RangeError, `ERR_${format.toUpperCase()}_INVALID_PARAM`, `${key} is not a valid ${title} parameter`);
    }
    if (typeof value !== "number" && typeof value !== "boolean") throw invalidType("options.params[key]", "of type number", value);
    found.set(+key, value | 0);
  }
  return [...found];
}

const readPledgedSize = ({ pledgedSrcSize: size }) => (size === undefined ? undefined : validate.integer(size, "options.pledgedSrcSize", 0));

const refusalOf = (format) => codedError(Error, "ERR_ZLIB_INITIALIZATION_FAILED", FORMATS[format].refusal);

module.exports = { readParameters, readPledgedSize, refusalOf };
