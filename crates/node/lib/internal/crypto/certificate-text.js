// A certificate's fields in the forms that Node shows. A name that could be mistaken for more than one is escaped or quoted.

const native = binding("certificates");
const keys = binding("keys");
const { Buffer } = require("buffer");

const ACCESS_METHODS = { __proto__: null, "1.3.6.1.5.5.7.48.1": "OCSP", "1.3.6.1.5.5.7.48.2": "CA Issuers" };
const OTHER_NAMES = {
  __proto__: null,
  "1.3.6.1.4.1.311.20.2.3": "UPN", "1.3.6.1.5.5.7.8.5": "XmppAddr", "1.3.6.1.5.5.7.8.7": "SRVName",
  "1.3.6.1.5.5.7.8.8": "NAIRealm", "1.3.6.1.5.5.7.8.9": "SmtpUTF8Mailbox",
};
const NIST_CURVES = { __proto__: null, prime256v1: "P-256", secp384r1: "P-384", secp521r1: "P-521" };

const hexOf = (bytes) => Buffer.from(bytes).toString("hex").toUpperCase();
const hexOfCharacter = (character, width) => character.charCodeAt(0).toString(16).padStart(width, "0");
/* eslint-disable no-control-regex -- These are the characters that must not pass. */
/** RFC 2253. */
const escapeValue = (text) => text.replace(/[,+"\\<>;]|^[ #]| $/g, "\\$&");
const escapeControls = (text) => text.replace(/[\x00-\x1f\x7f]/g, (character) => `\\${hexOfCharacter(character, 2).toUpperCase()}`);
const [AWKWARD_IN_ASCII, AWKWARD_IN_UNICODE] = [/[^\x20-\x7e]|[,'"\\]/g, /[\x00-\x1f\x7f,'"\\]/g];
/* eslint-enable no-control-regex */

function quoteIfAwkward(text, awkward) {
  const escape = (character) => (character === "'" ? character : `"\\`.includes(character) ? `\\${character}` : `\\u${hexOfCharacter(character, 4)}`);
  return text.search(awkward) < 0 ? text : `"${text.replace(awkward, escape)}"`;
}

/** Each set of attributes, as a list of "name=value". */
function setsOf(name, escape) {
  const sets = [];
  for (const [key, text, isJoined] of name) (isJoined ? sets.at(-1) : sets[sets.push([]) - 1]).push(`${key}=${escape(text)}`);
  return sets;
}

const nameText = (name) => setsOf(name, (text) => escapeControls(escapeValue(text))).map((set) => set.join(" + ")).join("\n") || undefined;

function nameObject(name) {
  const object = { __proto__: null };
  for (const [key, text] of name) object[key] = key in object ? [object[key], text].flat() : text;
  return object;
}

function addressText(buffer) {
  const bytes = Buffer.from(buffer);
  if (bytes.length === 4) return bytes.join(".");
  return bytes.length === 16 ? hexOf(bytes).match(/.{4}/g).map((group) => group.replace(/^0{1,3}/, "")).join(":") : `<invalid length=${bytes.length}>`;
}

function generalNameText([kind, value]) {
  if (kind === "IP Address") return `${kind}:${addressText(value)}`;
  if (kind === "DirName") return `${kind}:${quoteIfAwkward(setsOf(value, escapeValue).map((set) => set.reverse().join("+")).reverse().join(), AWKWARD_IN_UNICODE)}`;
  if (kind === "othername" && value[0] in OTHER_NAMES) return `${kind}:${quoteIfAwkward(`${OTHER_NAMES[value[0]]}:${value[1]}`, AWKWARD_IN_UNICODE)}`;
  return `${kind}:${typeof value === "string" ? quoteIfAwkward(value, AWKWARD_IN_ASCII) : "<unsupported>"}`;
}

const alternativeNamesText = (fields) => fields.alternativeNames?.map(generalNameText).join(", ");
const accessText = (fields) => fields.authorityAccess?.map(([method, name]) => `${ACCESS_METHODS[method] ?? method} - ${generalNameText(name)}`).join("\n");

function accessObject({ authorityAccess }) {
  const object = { __proto__: null };
  for (const [method, name] of authorityAccess) {
    const text = generalNameText(name).slice(name[0].length + 1);
    (object[`${ACCESS_METHODS[method] ?? method} - ${name[0]}`] ??= []).push(text.startsWith('"') ? JSON.parse(text) : text);
  }
  return object;
}

/** As in "Sep  3 21:40:37 2022 GMT". */
function timeText(seconds) {
  const [, day, month, year, time] = new Date(seconds * 1000).toUTCString().split(" ");
  return `${month} ${day.replace(/^0/, " ")} ${time} ${Number(year)} GMT`;
}

function serialText({ serialNumber }) {
  const number = BigInt.asIntN(8 * serialNumber.byteLength, BigInt(`0x0${hexOf(serialNumber)}`));
  const digits = (number < 0n ? -number : number).toString(16).toUpperCase();
  return (number < 0n ? "-" : "") + (digits.length % 2 === 1 && number !== 0n ? "0" : "") + digits;
}

const fingerprint = (der, hash) => hexOf(binding("crypto").digestOf(hash, undefined, der, 0)).replace(/..\B/g, "$&:");

/** A key of a kind that Glowplug lacks has none. */
function keyFields(der) {
  let key;
  try {
    key = native.publicKey(der);
  } catch {
    return {};
  }
  const { n, e, x, y } = Object.fromEntries(keys.parts(key));
  if (n) return { modulus: hexOf(n), bits: key.bits, exponent: `0x${hexOf(e).replace(/^0/, "")}`, pubkey: Buffer.from(key.bytes) };
  if (key.algorithm !== "ec") return {};
  const pubkey = Buffer.concat([Buffer.of(4), Buffer.from(x), Buffer.from(y)]);
  return { bits: key.bits, pubkey, asn1Curve: key.curve, ...(key.curve in NIST_CURVES && { nistCurve: NIST_CURVES[key.curve] }) };
}

/** As much of `toLegacyObject` as says whom it is for. */
function namesOf(der, fields = native.describe(der)) {
  return { subject: nameObject(fields.subject), subjectaltname: alternativeNamesText(fields) };
}

function toLegacyObject(der) {
  const fields = native.describe(der);
  const { subject, subjectaltname } = namesOf(der, fields);
  return {
    subject,
    issuer: nameObject(fields.issuer),
    ...(subjectaltname !== undefined && { subjectaltname }),
    ...(fields.authorityAccess && { infoAccess: accessObject(fields) }),
    ca: fields.isAuthority,
    ...keyFields(der),
    valid_from: timeText(fields.validity[0]),
    valid_to: timeText(fields.validity[1]),
    fingerprint: fingerprint(der, "sha1"),
    fingerprint256: fingerprint(der, "sha256"),
    fingerprint512: fingerprint(der, "sha512"),
    ...(fields.extendedKeyUsage && { ext_key_usage: fields.extendedKeyUsage }),
    serialNumber: serialText(fields),
    raw: Buffer.from(fields.der),
  };
}

/** Each leads to the next by `issuerCertificate`, and a root to itself. */
function toLegacyChain(path) {
  const objects = path.map((der) => toLegacyObject(der));
  objects.forEach((object, index) => {
    const issuer = objects[index + 1] ?? (native.namesAsIssuer(path[index], path[index]) ? object : undefined);
    if (issuer) object.issuerCertificate = issuer;
  });
  return objects[0] ?? {};
}

module.exports = { accessText, addressText, alternativeNamesText, fingerprint, nameText, namesOf, serialText, timeText, toLegacyChain, toLegacyObject };
