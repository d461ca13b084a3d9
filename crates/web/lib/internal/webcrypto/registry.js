// The algorithms by name, and the standard's step "normalize an algorithm".
//
// An algorithm is an object with a member for each operation that it has. That member is
// `{ parameters?, vet?, run }`: a converter for the dictionary, a check of what needs no key, and the operation itself.

const idl = require("internal/webcrypto/idl");
const { notSupported } = require("internal/webcrypto/operations");

/** Only ASCII letters have a case here. */
const toKey = (name) => name.replace(/[a-z]+/g, (letters) => letters.toUpperCase());
const nameOnly = idl.dictionary("Algorithm", { name: idl.string });

/** Each is there under its own spelling too, which is nearly always the one asked for. */
const algorithms = new Map();

function register(name, operations) {
  for (const key of [name, toKey(name)]) algorithms.set(key, { __proto__: null, ...operations, name });
}

const operationOf = (name, operation) => algorithms.get(name)[operation];

/** Gives the converted parameters, with the name in its standard spelling. */
function normalize(given, operation) {
  const name = typeof given === "string" ? given : nameOnly(given, "Algorithm").name;
  const algorithm = algorithms.get(name) ?? algorithms.get(toKey(name));
  if (algorithm?.[operation] === undefined) throw notSupported("Unrecognized algorithm name");
  const parameters = algorithm[operation].parameters?.(typeof given === "string" ? undefined : given, "Algorithm") ?? { __proto__: null };
  parameters.name = algorithm.name;
  if (parameters.hash !== undefined) parameters.hash = { name: normalize(parameters.hash, "hash").name };
  return parameters;
}

module.exports = { normalize, operationOf, register };
