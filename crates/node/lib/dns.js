// <https://nodejs.org/api/dns.html>

const { CODES } = require("internal/dns/errors");
const { HINTS, getDefaultResultOrder, lookup, lookupService, setDefaultResultOrder } = require("internal/dns/lookup");
const { Resolver, defaultMethods } = require("internal/dns/resolver");
const { defineLazily } = require("internal/lazy");

for (const callbackForm of [lookup, lookupService]) {
  Object.defineProperty(callbackForm, Symbol.for("nodejs.util.promisify.custom"), { get: () => require("dns/promises")[callbackForm.name] });
}

module.exports = { lookup, lookupService, Resolver, getDefaultResultOrder, setDefaultResultOrder, ...HINTS, ...CODES, ...defaultMethods(Resolver) };
defineLazily(module.exports, "promises", () => require("dns/promises"));
