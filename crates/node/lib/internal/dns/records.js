// The types of record, and the shapes that programs get them in.

const { ipVersion, parseIp } = binding("net");

const first = ([value]) => value;
const address = ([value], ttl) => ({ address: value, ttl });
const valued = ([value]) => ({ value });

/**
 * By name: the type's `number`, the `suffix` of its method, and `describe`, which makes an object of its fields. `resolveAny` gives
 * that object with its type. The type's own method gives that too, unless it has a `simplify`.
 */
const TYPES = {
  __proto__: null,
  A: { number: 1, suffix: "4", describe: address, simplify: first },
  AAAA: { number: 28, suffix: "6", describe: address, simplify: first },
  ANY: { number: 255 },
  CAA: { number: 257, describe: ([critical, tag, value]) => ({ critical, [tag]: value }) },
  CNAME: { number: 5, describe: valued, simplify: first },
  MX: { number: 15, describe: ([priority, exchange]) => ({ exchange, priority }) },
  NAPTR: { number: 35, describe: ([order, preference, [flags, service, regexp], replacement]) => ({ flags, service, regexp, replacement, order, preference }) },
  NS: { number: 2, describe: valued, simplify: first },
  PTR: { number: 12, describe: valued, simplify: first },
  SOA: { number: 6, describe: describeAuthority, simplify: describeAuthority },
  SRV: { number: 33, describe: ([priority, weight, port, name]) => ({ name, port, priority, weight }) },
  TLSA: { number: 52, describe: ([certUsage, selector, match, data]) => ({ certUsage, selector, match, data }) },
  TXT: { number: 16, describe: (entries) => ({ entries }), simplify: (entries) => entries },
};
const NAMES = new Map(Object.entries(TYPES).map(([name, { number }]) => [number, name]));

function describeAuthority([nsname, hostmaster, serial, [refresh, retry, expire], minttl]) {
  return { nsname, hostmaster, serial, refresh, retry, expire, minttl };
}

/** From the binding's answers to what a query of this type gives, which is `undefined` if none is of that type. */
function present(type, answers, wantsTtl) {
  const wanted = answers.filter(([number, , fields]) => fields !== undefined && (type === "ANY" || number === TYPES[type].number));
  const results = wanted.map(([number, ttl, fields]) => {
    const { describe, simplify } = TYPES[NAMES.get(number)];
    if (type === "ANY" || simplify === undefined) return { ...describe(fields, ttl), type: NAMES.get(number) };
    return wantsTtl && describe === address ? describe(fields, ttl) : simplify(fields);
  });
  return type === "SOA" || results.length === 0 ? results[0] : results;
}

/** The name whose PTR records are those of an address. */
function reverseName(ip) {
  const [text, digits] = parseIp(ip);
  return ipVersion(ip) === 4 ? `${text.split(".").reverse().join(".")}.in-addr.arpa` : `${[...digits.padStart(32, "0")].reverse().join(".")}.ip6.arpa`;
}

module.exports = { TYPES, present, reverseName };
