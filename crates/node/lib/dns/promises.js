// <https://nodejs.org/api/dns.html#dns-promises-api>

const dns = require("dns");

function lookup(hostname, options) {
  const { promise, resolve, reject } = Promise.withResolvers();
  dns.lookup(hostname, options, (error, address, family) => (error ? reject(error) : resolve(family ? { address, family } : address)));
  return promise;
}

for (const name of Object.keys(dns)) if (name !== "promises") exports[name] = dns[name];
exports.lookup = lookup;
