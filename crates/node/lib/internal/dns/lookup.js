// `lookup` and `lookupService`, which ask the system's resolver as any other program would.

const native = binding("dns");
const { ipVersion } = binding("net");
const { dnsError } = require("internal/dns/errors");
const { OTHER_ERRORS } = require("internal/errno");
const { check, codedError, invalidType, invalidValue, validate } = require("internal/errors");
const { whenFinished } = require("internal/loop");
const { toPort } = require("internal/net/options");
const { startMeasuring } = require("internal/performance/observers");
const { nextTick } = require("internal/ticks");

const HINTS = { ADDRCONFIG: 32, ALL: 16, V4MAPPED: 8 };
const ALL_HINTS = HINTS.ADDRCONFIG | HINTS.ALL | HINTS.V4MAPPED;
const ORDERS = ["verbatim", "ipv4first", "ipv6first"];
const FAMILY_NAMES = new Map([["IPv4", 4], ["IPv6", 6]]);
let defaultOrder = "verbatim";

/** `name` is that of one of `getaddrinfo`'s errors. */
function systemFailure(name, syscall, hostname) {
  const [errno] = OTHER_ERRORS.entries().find(([, [known]]) => known === name);
  return dnsError(name === "EAI_NONAME" || name === "EAI_NODATA" ? "ENOTFOUND" : name, syscall, hostname, errno);
}

/** A name in another script, as DNS spells it. */
const toAscii = (name) => (/^[\0-\x7f]*$/.test(name) ? name : require("url").domainToASCII(name) || name);

/** Checks the arguments of `lookup`, but for an empty name. */
function readLookUp(hostname, given) {
  if (hostname && validate.string(hostname, "hostname").includes("\0")) throw invalidValue("hostname", hostname, "must be a string without null bytes");
  if (given != null && typeof given !== "number" && typeof given !== "object") throw invalidType("options", "of type object or integer", given);
  const options = typeof given === "number" ? { family: given } : (given ?? {});
  const hints = validate.number(options.hints ?? 0, "options.hints") >>> 0;
  if ((hints & ~ALL_HINTS) !== 0) throw invalidValue("hints", hints);
  const family = FAMILY_NAMES.get(options.family) ?? validate.oneOf(options.family ?? 0, typeof given === "number" ? "family" : "options.family", [0, 4, 6]);
  const implied = options.verbatim == null ? defaultOrder : validate.boolean(options.verbatim, "options.verbatim") ? "verbatim" : "ipv4first";
  const order = validate.oneOf(options.order ?? implied, "options.order", ORDERS);
  return { hostname, family, hints, order, all: validate.boolean(options.all ?? false, "options.all") };
}

/** How many look-ups of each kind are running. */
const pendingCounts = { addresses: 0, names: 0 };

function whenLookedUp(kind, task, callback) {
  pendingCounts[kind]++;
  whenFinished(task, (outcome) => {
    pendingCounts[kind]--;
    callback(outcome);
  });
}

/** Calls back with an error, or with at least one address and its family. */
function findAddresses({ hostname, family, hints, order }, callback) {
  if (!hostname) throw invalidValue("hostname", hostname, "must be a non-empty string");
  const describe = (address) => ({ address, family: ipVersion(address) });
  if (ipVersion(hostname) !== 0) return nextTick(callback, null, [describe(hostname)]);
  const finish = startMeasuring("dns", "lookup");
  return whenLookedUp("addresses", check(native.lookUp(toAscii(hostname), family, hints), "getaddrinfo"), ([failure, addresses = []]) => {
    if (addresses.length === 0) return callback(systemFailure(failure ?? "EAI_NODATA", "getaddrinfo", hostname));
    const found = addresses.map(describe);
    if (order !== "verbatim") found.sort((left, right) => (left.family - right.family) * (order === "ipv4first" ? 1 : -1));
    finish?.({ hostname, family, hints, verbatim: order === "verbatim", order, addresses: found.map(({ address }) => address) });
    return callback(null, found);
  });
}

function lookup(hostname, options, callback) {
  if (typeof options === "function") [options, callback] = [undefined, options];
  if (hostname) validate.string(hostname, "hostname");
  validate.function(callback, "callback");
  const settings = readLookUp(hostname, options);
  findAddresses(settings, (error, found) => {
    if (error) return callback(error);
    return settings.all ? callback(null, found) : callback(null, found[0].address, found[0].family);
  });
  return {};
}

function lookupService(...args) {
  if (args.length < 3) throw codedError(TypeError, "ERR_MISSING_ARGS", 'The "address", "port", and "callback" arguments must be specified');
  const [address, port, callback] = [args[0], args[1], args[2]];
  if (typeof address !== "string" || ipVersion(address) === 0) throw invalidValue("address", address);
  const portNumber = toPort(port, "Port");
  validate.function(callback, "callback");
  const finish = startMeasuring("dns", "lookupService");
  whenLookedUp("names", check(native.lookUpService(address.split("%")[0], portNumber), "getnameinfo"), ([failure, names]) => {
    if (failure) return callback(systemFailure(failure, "getnameinfo", address));
    finish?.({ host: address, port: portNumber, hostname: names[0], service: names[1] });
    return callback(null, ...names);
  });
  return {};
}

function setDefaultResultOrder(order) {
  defaultOrder = validate.oneOf(order, "dnsOrder", ORDERS);
}

const getDefaultResultOrder = () => defaultOrder;

module.exports = { HINTS, findAddresses, getDefaultResultOrder, lookup, lookupService, pendingCounts, readLookUp, setDefaultResultOrder, toAscii };
