// The two `Resolver` classes, with callbacks and with promises, and the resolver that the modules' own functions use.

const { ipVersion } = binding("net");
const { CODES, dnsError } = require("internal/dns/errors");
const { TYPES, present, reverseName } = require("internal/dns/records");
const { formatServer, hostsFileNames, parseServer } = require("internal/dns/servers");
const { errnoOf } = require("internal/errno");
const { codedError, invalidValue, validate } = require("internal/errors");
const loop = require("internal/loop");
const { startMeasuring } = require("internal/performance/observers");

const CLIENT = Symbol("client");
const MAX_INT32 = 2 ** 31 - 1;

const capitalized = (type) => type[0] + type.slice(1).toLowerCase();

function parseServers(list) {
  const servers = [];
  validate.array(list, "servers").forEach((text, index) => servers.push(parseServer(text, `servers[${index}]`)));
  return servers;
}

class ResolverBase {
  constructor(options = undefined) {
    const { timeout = -1, tries = 4, maxTimeout = 0 } = options ?? {};
    validate.integer(timeout, "options.timeout", -1, MAX_INT32);
    validate.integer(tries, "options.tries", 1, MAX_INT32);
    validate.integer(maxTimeout, "options.maxTimeout", 0, 2 ** 32 - 1);
    this[CLIENT] = new (require("internal/dns/client").Client)(timeout, tries, maxTimeout);
  }

  cancel() {
    this[CLIENT].cancel();
  }

  getServers() {
    return this[CLIENT].servers.map(formatServer);
  }

  setServers(list) {
    const servers = parseServers(list);
    if (this[CLIENT].isBusy) throw codedError(Error, "ERR_DNS_SET_SERVERS_FAILED", `Failed to set servers: "There are pending queries." [${list}]`);
    this[CLIENT].servers = servers;
  }

  /** It takes an address of each family, in either order. */
  setLocalAddress(ipv4, ipv6 = undefined) {
    const addresses = {};
    for (const [name, address] of Object.entries(ipv6 === undefined ? { ipv4 } : { ipv4, ipv6 })) {
      const family = ipVersion(validate.string(address, name));
      if (family === 0 || family in addresses) throw invalidValue(name, address, family === 0 ? "must be an IP address" : "must be of the other family");
      addresses[family] = address;
    }
    this[CLIENT].localAddresses = addresses;
  }
}

/** `shown` has the `syscall` and the `hostname` for an error. */
function ask(resolver, type, name, wantsTtl, shown, callback) {
  const finish = startMeasuring("dns", shown.syscall);
  resolver[CLIENT].query(name, TYPES[type].number, (code, answers) => {
    const result = code === undefined ? present(type, answers, wantsTtl) : undefined;
    if (result === undefined) return callback(dnsError(code ?? CODES.NODATA, shown.syscall, shown.hostname));
    finish?.({ host: shown.hostname, ttl: wantsTtl, result });
    return callback(null, result);
  });
}

function resolveType(resolver, type, name, options, callback) {
  if (validate.string(name, "name").includes("\0")) throw invalidValue("name", name, "must be a string without null bytes");
  ask(resolver, type, name, Boolean(options?.ttl), { syscall: `query${capitalized(type)}`, hostname: name }, validate.function(callback, "callback"));
}

function checkType(type = "A") {
  if (!(validate.string(type, "rrtype") in TYPES)) throw invalidValue("rrtype", type);
  return type;
}

const notAnAddress = (text) => dnsError("EINVAL", "getHostByAddr", text, errnoOf("EINVAL"));

function reverse(resolver, ip, callback) {
  validate.string(ip, "name");
  validate.function(callback, "callback");
  if (ipVersion(ip) === 0) throw notAnAddress(ip);
  const names = hostsFileNames(ip);
  if (names.length > 0) loop.defer(callback, null, names);
  else ask(resolver, "PTR", reverseName(ip), false, { syscall: "getHostByAddr", hostname: ip }, callback);
}

/** A wrong argument is thrown, and not a rejection. */
function promised(start) {
  const { promise, resolve, reject } = Promise.withResolvers();
  start((error, result) => (error ? reject(error) : resolve(result)));
  return promise;
}

class Resolver extends ResolverBase {
  resolve(name, type, callback) {
    if (typeof type === "function") [type, callback] = [undefined, type];
    resolveType(this, checkType(type), name, undefined, callback);
  }

  reverse(ip, callback) {
    reverse(this, ip, callback);
  }
}

class PromisesResolver extends ResolverBase {
  resolve(name, type) {
    return promised((callback) => resolveType(this, checkType(type), name, undefined, callback));
  }

  reverse(ip) {
    if (ipVersion(validate.string(ip, "name")) === 0) return Promise.reject(notAnAddress(ip));
    return promised((callback) => reverse(this, ip, callback));
  }
}
Object.defineProperty(PromisesResolver, "name", { value: "Resolver" });

for (const [type, { suffix = capitalized(type) }] of Object.entries(TYPES)) {
  const key = `resolve${suffix}`;
  Object.assign(Resolver.prototype, {
    [key](name, options, callback) {
      if (callback === undefined) resolveType(this, type, name, undefined, options);
      else resolveType(this, type, name, options, callback);
    },
  });
  Object.assign(PromisesResolver.prototype, {
    [key](name, options) {
      return promised((callback) => resolveType(this, type, name, options, callback));
    },
  });
}

let defaultResolver;

/** Queries that are under way keep their servers. */
function setServers(list) {
  const replacement = new ResolverBase();
  replacement.setServers(list);
  defaultResolver = replacement;
}

/** The methods of a class, as functions that use the default resolver. */
function defaultMethods({ prototype }) {
  const names = ["getServers", ...Object.getOwnPropertyNames(prototype).filter((name) => name !== "constructor")];
  const bound = (name) => ({ [name]: (...args) => prototype[name].apply((defaultResolver ??= new ResolverBase()), args) });
  return Object.assign({ setServers }, ...names.map(bound));
}

module.exports = { PromisesResolver, Resolver, defaultMethods };
