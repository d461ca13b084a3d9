// <https://nodejs.org/api/dns.html>: `lookup`, through the system's resolver.

const native = binding("net");
const { check, unsupported, validate } = require("internal/errors");
const { defineLazily } = require("internal/lazy");
const { whenFinished } = require("internal/loop");

const ORDERS = ["verbatim", "ipv4first", "ipv6first"];
const FAMILIES = new Map([[undefined, 0], [0, 0], [4, 4], [6, 6], ["IPv4", 4], ["IPv6", 6]]);
const NOT_FOUND = -3008;
let defaultOrder = "verbatim";

function lookup(hostname, options, callback) {
  if (typeof options === "function") [options, callback] = [{}, options];
  options = typeof options === "number" ? { family: options } : validate.object(options ?? {}, "options");
  validate.string(hostname, "hostname");
  validate.function(callback, "callback");
  const family = FAMILIES.get(validate.oneOf(options.family ?? undefined, "options.family", [...FAMILIES.keys()]));
  const order = validate.oneOf(options.order ?? (options.verbatim === false ? "ipv4first" : defaultOrder), "options.order", ORDERS);

  function answer(addresses) {
    let found = addresses.map((address) => ({ address, family: native.ipVersion(address) }));
    if (family !== 0 && native.ipVersion(hostname) === 0) found = found.filter((entry) => entry.family === family);
    if (order !== "verbatim") found.sort((left, right) => (left.family - right.family) * (order === "ipv4first" ? 1 : -1));
    if (found.length === 0) {
      const details = { errno: NOT_FOUND, code: "ENOTFOUND", syscall: "getaddrinfo", hostname };
      return callback(Object.assign(new Error(`getaddrinfo ENOTFOUND ${hostname}`), details));
    }
    return options.all ? callback(null, found) : callback(null, found[0].address, found[0].family);
  }

  if (native.ipVersion(hostname) !== 0) process.nextTick(answer, [hostname]);
  else whenFinished(check(native.lookUp(hostname), "getaddrinfo"), answer);
  return {};
}
Object.defineProperty(lookup, Symbol.for("nodejs.util.promisify.custom"), { get: () => require("dns/promises").lookup });

module.exports = {
  lookup,
  getDefaultResultOrder: () => defaultOrder,
  setDefaultResultOrder(order) {
    defaultOrder = validate.oneOf(order, "dnsOrder", ORDERS);
  },
  ADDRCONFIG: 32,
  ALL: 16,
  V4MAPPED: 8,
  NOTFOUND: "ENOTFOUND",
  NODATA: "ENODATA",
};
const RECORDS = ["", "4", "6", "Any", "Caa", "Cname", "Mx", "Naptr", "Ns", "Ptr", "Soa", "Srv", "Txt"];
for (const name of ["Resolver", "lookupService", "reverse", "getServers", "setServers", ...RECORDS.map((record) => `resolve${record}`)]) {
  module.exports[name] = function absent() {
    throw unsupported(`dns.${name}`);
  };
}
defineLazily(module.exports, "promises", () => require("dns/promises"));
