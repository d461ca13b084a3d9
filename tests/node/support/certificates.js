// Makes X.509 certificates and revocation lists, so that none has to be kept in the repository.

const { X509Certificate, generateKeyPairSync, sign } = require("node:crypto");

const DAY = 24 * 60 * 60 * 1000;

function element(tag, ...parts) {
  const content = Buffer.concat(parts.map((part) => Buffer.from(part)));
  const { length } = content;
  return Buffer.concat([Buffer.from([tag, ...(length < 128 ? [length] : length < 256 ? [0x81, length] : [0x82, length >> 8, length & 255])]), content]);
}

const sequence = (...parts) => element(0x30, ...parts);
const oid = (hex) => element(6, Buffer.from(hex, "hex"));
const integer = (number) => element(2, [number]);
const TRUE = element(1, [255]);
const name = (commonName) => sequence(element(0x31, sequence(oid("550403"), element(12, commonName))));
/** From a count of days from now, or from the text of a time with a year of four digits. */
const time = (days) => (typeof days === "string" ? element(24, days) : element(23, new Date(Date.now() + days * DAY).toISOString().replace(/^..|[-:T]|\.\d+/g, "")));
const extension = (id, value, isCritical) => sequence(oid(id), isCritical ? TRUE : [], element(4, value));

function generalName(host) {
  if (host.startsWith("CN=")) return element(0xa4, name(host.slice(3)));
  return /^[\d.]+$/.test(host) ? element(0x87, host.split(".").map(Number)) : element(0x82, host);
}

const subtrees = (tag, hosts) => (hosts ? element(tag, ...hosts.map((host) => sequence(generalName(host)))) : []);

const SIGNATURES = { ec: sequence(oid("2a8648ce3d040302")), rsa: sequence(oid("2a864886f70d01010b"), element(5)), ed25519: sequence(oid("2b6570")) };
const PURPOSES = { server: "2b06010505070301", client: "2b06010505070302" };
const NETSCAPE_TYPES = { server: [6, 0x40], client: [7, 0x80] };
const KEY_USAGES = { signatures: [7, 0x80], certificates: [2, 0x04], "certificates and lists": [1, 0x06] };

function signed(body, privateKey) {
  const type = privateKey.asymmetricKeyType;
  return sequence(body, SIGNATURES[type], element(3, [0], sign(type === "ed25519" ? null : "sha256", body, privateKey)));
}

let lastSerial = 0;

/** With no `issuer`, it signs itself. `days` are when it starts and ends, from now. Gives `key` and `cert` in PEM, and more. */
function certify(subject, options = {}) {
  const { issuer, hosts, isAuthority, pathLength, purpose, netscapeType, keyUsage, permitted, excluded, unknownCritical, days = [-1, 1], version = 3 } = options;
  const { publicKey, privateKey } = options.keys ?? generateKeyPairSync("ec", { namedCurve: "P-256" });
  const [signer, serial] = [issuer ?? { subject, privateKey }, ++lastSerial];
  const extensions = [
    extension("551d13", isAuthority ? sequence(TRUE, pathLength === undefined ? [] : integer(pathLength)) : sequence(), true),
    hosts && extension("551d11", sequence(...hosts.map(generalName))),
    purpose && extension("551d25", sequence(oid(PURPOSES[purpose]))),
    netscapeType && extension("6086480186f8420101", element(3, NETSCAPE_TYPES[netscapeType]), true),
    keyUsage && extension("551d0f", element(3, KEY_USAGES[keyUsage]), true),
    (permitted || excluded) && extension("551d1e", sequence(subtrees(0xa0, permitted), subtrees(0xa1, excluded)), true),
    unknownCritical && extension("2a0304", sequence(), true),
  ].filter(Boolean);
  const fields = [integer(serial), SIGNATURES[signer.privateKey.asymmetricKeyType], name(signer.subject), sequence(...days.map(time)), name(subject), publicKey.export({ type: "spki", format: "der" })];
  const body = version === 1 ? sequence(...fields) : sequence(element(0xa0, integer(2)), ...fields, element(0xa3, sequence(...extensions)));
  const cert = new X509Certificate(signed(body, signer.privateKey)).toString();
  return { subject, serial, privateKey, key: privateKey.export({ type: "pkcs8", format: "pem" }), cert };
}

function revoke(issuer, ...certificates) {
  const entries = certificates.map(({ serial }) => sequence(integer(serial), time(-1)));
  const body = sequence(SIGNATURES[issuer.privateKey.asymmetricKeyType], name(issuer.subject), time(-1), time(1), entries.length > 0 ? sequence(...entries) : []);
  return `-----BEGIN X509 CRL-----\n${signed(body, issuer.privateKey).toString("base64").replace(/.{1,64}/g, "$&\n")}-----END X509 CRL-----\n`;
}

module.exports = { certify, revoke };
