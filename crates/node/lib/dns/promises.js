// <https://nodejs.org/api/dns.html#dns-promises-api>

const { CODES } = require("internal/dns/errors");
const system = require("internal/dns/lookup");
const { PromisesResolver: Resolver, defaultMethods } = require("internal/dns/resolver");
const { codedError } = require("internal/errors");

function lookup(hostname, options) {
  const settings = system.readLookUp(hostname, options);
  return new Promise((resolve, reject) => {
    system.findAddresses(settings, (error, found) => (error ? reject(error) : resolve(settings.all ? found : found[0])));
  });
}

function lookupService(...args) {
  if (args.length < 2) throw codedError(TypeError, "ERR_MISSING_ARGS", 'The "address" and "port" arguments must be specified');
  const { promise, resolve, reject } = Promise.withResolvers();
  system.lookupService(args[0], args[1], (error, hostname, service) => (error ? reject(error) : resolve({ hostname, service })));
  return promise;
}

const { getDefaultResultOrder, setDefaultResultOrder } = system;

module.exports = { lookup, lookupService, Resolver, getDefaultResultOrder, setDefaultResultOrder, ...CODES, ...defaultMethods(Resolver) };
