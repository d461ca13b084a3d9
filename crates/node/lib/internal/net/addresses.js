// `net.SocketAddress` and `net.BlockList`.

const { parseIp } = binding("net");
const { defineCloning } = require("internal/clone/clone");
const { codedError, invalidType, invalidValue, validate } = require("internal/errors");
const { OwnRules, SharedRules } = require("internal/net/block_rules");
const { isIP, toPort } = require("internal/net/options");

const INSPECT = Symbol.for("nodejs.util.inspect.custom");
const file = "internal/net/addresses";

class SocketAddress {
  #parts;

  constructor(options = {}) {
    const { family: given = "ipv4", port = 0, flowlabel = 0 } = validate.object(options, "options");
    const family = typeof given === "string" ? given.toLowerCase() : given;
    if (family !== "ipv4" && family !== "ipv6") throw invalidValue("options.family", given);
    const { address = family === "ipv4" ? "127.0.0.1" : "::" } = options;
    validate.string(address, "options.address");
    this.#parts = { address, port: toPort(port, "options.port"), family, flowlabel: validate.integer(flowlabel, "options.flowlabel", 0, 2 ** 32 - 1) };
    if (`ipv${isIP(address)}` !== family) throw codedError(Error, "ERR_INVALID_ADDRESS", "Invalid socket address");
    this.#parts.address = parseIp(address)[0];
  }

  get address() {
    return this.#parts.address;
  }

  get port() {
    return this.#parts.port;
  }

  get family() {
    return this.#parts.family;
  }

  get flowlabel() {
    return this.#parts.flowlabel;
  }

  toJSON() {
    return { ...this.#parts };
  }

  [INSPECT](_depth, options, inspect) {
    return `SocketAddress ${inspect(this.toJSON(), options)}`;
  }

  static isSocketAddress(value) {
    return Object(value) === value && #parts in value;
  }

  static parse(text) {
    // Port 80 is the default of "http:", so a URL would drop it.
    const port = /:(\d+)$/.exec(validate.string(text, "input"))?.[1] ?? 0;
    const address = require("url").URL.parse(`http://${text}`)?.hostname.replace(/^\[|\]$/g, "");
    return isIP(address) === 0 ? undefined : new SocketAddress({ address, port, family: `ipv${isIP(address)}` });
  }
}

function toSocketAddress(value, family, name) {
  if (SocketAddress.isSocketAddress(value)) return value;
  return new SocketAddress({ address: validate.string(value, name), family: validate.string(family, "family") });
}

/** An IPv4 address has the number of its IPv6 form, so that a rule in either form covers both. */
const toNumber = (address) => BigInt(`0x${parseIp(address)[1]}`);
const familyName = ({ family }) => (family === "ipv4" ? "IPv4" : "IPv6");

// Each kind of rule is its text, with the first and the last number that it covers.

function addressRule(value, family = "ipv4") {
  const only = toSocketAddress(value, family, "address");
  return [`Address: ${familyName(only)} ${only.address}`, [toNumber(only.address), toNumber(only.address)]];
}

function rangeRule(start, end, family = "ipv4") {
  const [first, last] = [toSocketAddress(start, family, "start"), toSocketAddress(end, family, "end")];
  if (toNumber(first.address) > toNumber(last.address)) throw invalidValue("start", first, "must come before end");
  return [`Range: ${familyName(first)} ${first.address}-${last.address}`, [toNumber(first.address), toNumber(last.address)]];
}

function subnetRule(value, prefix, family = "ipv4") {
  const network = toSocketAddress(value, family, "network");
  const width = network.family === "ipv4" ? 32 : 128;
  const hostBits = (1n << BigInt(width - validate.integer(prefix, "prefix", 0, width))) - 1n;
  const number = toNumber(network.address);
  return [`Subnet: ${familyName(network)} ${network.address}/${prefix}`, [number & ~hostBits, number | hostBits]];
}

function cidrRule(cidr) {
  const [, network, prefix] = /^(.*)\/(\d+)$/.exec(validate.string(cidr, "cidr")) ?? [];
  if (network === undefined) throw invalidValue("cidr", cidr, 'must contain a prefix length (e.g. "10.0.0.0/8")');
  return subnetRule(network, Number(prefix), network.includes(":") ? "ipv6" : "ipv4");
}

/** Gives `undefined` for text that is no rule. */
function parseRule(text) {
  const [, kind, family, first, second] = /^(Address|Range|Subnet): (IPv[46]) ([\da-f:.]+)(?:[-/]([\da-f:.]+))?$/i.exec(text) ?? [];
  if (kind === "Address") return addressRule(first, family);
  if (kind === "Range") return rangeRule(first, second, family);
  return kind === "Subnet" ? subnetRule(first, Number(second), family) : undefined;
}

class BlockList {
  /** @type {OwnRules | SharedRules} */
  #rules = new OwnRules();

  static {
    defineCloning(BlockList, {
      file,
      describe: (list, parcel) => parcel.attach((list.#rules = list.#rules.share()).handle),
      revive(index, attachments) {
        const list = new BlockList();
        list.#rules = new SharedRules(attachments[index]);
        return list;
      },
    });
  }

  static PRIVATE_RANGES = Object.freeze([
    "10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "127.0.0.0/8", "::1/128", "169.254.0.0/16", "fe80::/10", "fc00::/7",
  ]);

  static isBlockList(value) {
    return Object(value) === value && #rules in value;
  }

  #add(rules) {
    for (const [text, bounds] of rules) this.#rules.set(text, bounds);
  }

  addAddress(address, family) {
    this.#add([addressRule(address, family)]);
  }

  addAddresses(addresses, family) {
    this.#add(validate.array(addresses, "addresses").map((address) => addressRule(address, family)));
  }

  addRange(start, end, family) {
    this.#add([rangeRule(start, end, family)]);
  }

  addSubnet(network, prefix, family) {
    this.#add([subnetRule(network, prefix, family)]);
  }

  addCIDR(cidr) {
    this.#add([cidrRule(cidr)]);
  }

  addCIDRs(cidrs) {
    this.#add(validate.array(cidrs, "cidrs").map(cidrRule));
  }

  removeAddress(address, family) {
    this.#rules.delete(addressRule(address, family)[0]);
  }

  removeRange(start, end, family) {
    this.#rules.delete(rangeRule(start, end, family)[0]);
  }

  removeSubnet(network, prefix, family) {
    this.#rules.delete(subnetRule(network, prefix, family)[0]);
  }

  removeCIDR(cidr) {
    this.#rules.delete(cidrRule(cidr)[0]);
  }

  clear() {
    this.#rules.clear();
  }

  check(value, family = "ipv4") {
    const isParsed = SocketAddress.isSocketAddress(value);
    if (!isParsed && `ipv${isIP(validate.string(value, "address"))}` !== validate.string(family, "family").toLowerCase()) return false;
    return this.#rules.covers(toNumber(isParsed ? value.address : value));
  }

  get rules() {
    return this.#rules.texts().reverse();
  }

  get size() {
    return this.#rules.size;
  }

  toJSON() {
    return this.rules;
  }

  fromJSON(data) {
    const texts = typeof data === "string" ? JSON.parse(data) : data;
    if (!Array.isArray(texts) || texts.some((text) => typeof text !== "string")) throw invalidType("data", "of type string or string[]", data);
    this.#add(texts.map(parseRule).filter(Boolean));
  }

  [INSPECT](depth, options, inspect) {
    return depth < 0 ? "[BlockList]" : `BlockList ${inspect({ rules: this.rules }, options)}`;
  }
}

defineCloning(SocketAddress, { file, describe: (address) => address.toJSON(), revive: (parts) => new SocketAddress(parts) });

module.exports = { BlockList, SocketAddress };
