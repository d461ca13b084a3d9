// `X509Certificate`.

const native = binding("certificates");
const { Buffer } = require("buffer");
const { defineCloning } = require("internal/clone/clone");
const text = require("internal/crypto/certificate-text");
const { materialOf, toKeyObject } = require("internal/crypto/key-object");
const { codedError, invalidType, invalidValue, validate } = require("internal/errors");
const { canonicalAddress } = require("internal/tls/identity");
const { INSPECT, showAs } = require("internal/webidl");

const SHOWN = `subject subjectAltName issuer infoAccess validFrom validTo validFromDate validToDate fingerprint fingerprint256
  fingerprint512 keyUsage serialNumber signatureAlgorithm signatureAlgorithmOid`.split(/\s+/);
const USUAL_CHECKS = { wildcards: true, partialWildcards: true, multiLabelWildcards: false, singleLabelSubdomains: false };
const DER_SEQUENCE = 0x30;

function read(given) {
  if (typeof given !== "string" && !ArrayBuffer.isView(given)) throw invalidType("buffer", "of type string or an instance of Buffer, TypedArray, or DataView", given);
  const bytes = typeof given === "string" ? Buffer.from(given) : Buffer.from(given.buffer, given.byteOffset, given.byteLength);
  // The length of a certificate in DER takes more than one byte, and so starts with one that is not ASCII.
  const der = bytes[0] === DER_SEQUENCE && bytes[1] > 0x7f ? bytes : native.inPem(bytes)[0];
  if (der === undefined) throw codedError(Error, "ERR_OSSL_PEM_NO_START_LINE", "no start line: the data holds no certificate in PEM or DER");
  return native.describe(der);
}

function readChecks(name, role, options = {}) {
  if (validate.string(name, role).includes("\0")) throw invalidValue(role, name);
  const { subject = "default" } = validate.object(options, "options");
  const checks = { subject: validate.oneOf(validate.string(subject, "options.subject"), "options.subject", ["default", "always", "never"]) };
  for (const [key, usual] of Object.entries(USUAL_CHECKS)) checks[key] = options[key] === undefined ? usual : validate.boolean(options[key], `options.${key}`);
  return checks;
}

const lower = (name) => name.replace(/[A-Z]/g, (letter) => letter.toLowerCase());

/** By OpenSSL's rules, which are not quite those of `tls.checkServerIdentity`. Both names are in lower case. */
function matchesHost(host, pattern, checks) {
  if (host === pattern) return true;
  if (host.length > 1 && host[0] === ".") return pattern.endsWith(host) && !(checks.singleLabelSubdomains && pattern.slice(0, -host.length).includes("."));
  const [, prefix, suffix, domain] = /^([a-z\d-]*)\*([a-z\d-]*)((?:\.[a-z\d-]+){2,})$/.exec(pattern) ?? [];
  const isPartial = prefix !== "" || suffix !== "";
  if (domain === undefined || !checks.wildcards || (prefix && suffix)) return false;
  if (isPartial && (!checks.partialWildcards || prefix.startsWith("xn--") || host.startsWith("xn--"))) return false;
  const middle = isPartial ? "[a-z\\d-]*" : checks.multiLabelWildcards ? "[a-z\\d.-]+" : "[a-z\\d-]+";
  return new RegExp(`^${prefix}${middle}${RegExp.escape(suffix + domain)}$`).test(host);
}

function keyOfType(key, name, type) {
  if (materialOf(key) === undefined) throw invalidType(name, "an instance of KeyObject", key);
  if (key.type !== type) throw invalidValue(name, key);
  return materialOf(key);
}

let fromChain;

class X509Certificate {
  #fields;
  #issuerCertificate;
  #publicKey;

  constructor(given) {
    this.#fields = read(given);
  }

  static {
    /** Each is in DER, and issued the one before. Gives the first, or `undefined`. */
    fromChain = (chain) => chain.reduceRight((issuer, der) => {
      const certificate = new X509Certificate(new Uint8Array(der));
      certificate.#issuerCertificate = issuer;
      return certificate;
    }, undefined);
  }

  get subject() { return text.nameText(this.#fields.subject); }
  get subjectAltName() { return text.alternativeNamesText(this.#fields); }
  get issuer() { return text.nameText(this.#fields.issuer); }
  get issuerCertificate() { return this.#issuerCertificate; }
  get infoAccess() { return text.accessText(this.#fields); }
  get validFrom() { return text.timeText(this.#fields.validity[0]); }
  get validTo() { return text.timeText(this.#fields.validity[1]); }
  get validFromDate() { return new Date(1000 * this.#fields.validity[0]); }
  get validToDate() { return new Date(1000 * this.#fields.validity[1]); }
  get fingerprint() { return text.fingerprint(this.#fields.der, "sha1"); }
  get fingerprint256() { return text.fingerprint(this.#fields.der, "sha256"); }
  get fingerprint512() { return text.fingerprint(this.#fields.der, "sha512"); }
  get keyUsage() { return this.#fields.extendedKeyUsage?.slice(); }
  get serialNumber() { return text.serialText(this.#fields); }
  get signatureAlgorithm() { return this.#fields.signatureAlgorithm[1]; }
  get signatureAlgorithmOid() { return this.#fields.signatureAlgorithm[0]; }
  get raw() { return Buffer.from(this.#fields.der.slice(0)); }
  get publicKey() { return (this.#publicKey ??= toKeyObject(native.publicKey(this.#fields.der))); }
  get ca() { return this.#fields.isAuthority; }

  toString() {
    return native.toPem(this.#fields.der);
  }

  toJSON() {
    return this.toString();
  }

  toLegacyObject() {
    return Object.setPrototypeOf(text.toLegacyObject(this.#fields.der), null);
  }

  #alternativeNames(wanted) {
    return (this.#fields.alternativeNames ?? []).filter(([kind]) => kind === wanted).map(([, value]) => value);
  }

  /** Unless the options say otherwise, the subject's attribute counts only if there is no alternative name of that kind. */
  #namesOf(kind, attribute, { subject }) {
    const alternatives = this.#alternativeNames(kind);
    const usesSubject = subject === "always" || (subject === "default" && alternatives.length === 0);
    return [...alternatives, ...this.#fields.subject.filter(([name]) => usesSubject && name === attribute).map(([, value]) => value)];
  }

  checkHost(name, options) {
    const checks = readChecks(name, "name", options);
    return this.#namesOf("DNS", "CN", checks).find((pattern) => matchesHost(lower(name), lower(pattern), checks));
  }

  checkEmail(email, options) {
    const simplify = (address) => address.replace(/@[^@]*$/, lower);
    return this.#namesOf("email", "emailAddress", readChecks(email, "email", options)).some((known) => simplify(known) === simplify(email)) ? email : undefined;
  }

  checkIP(ip, options) {
    readChecks(ip, "ip", options);
    if (canonicalAddress(ip) === undefined) throw invalidValue("ip", ip);
    return this.#alternativeNames("IP Address").some((bytes) => canonicalAddress(text.addressText(bytes)) === canonicalAddress(ip)) ? ip : undefined;
  }

  checkIssued(otherCert) {
    if (Object(otherCert) !== otherCert || !(#fields in otherCert)) throw invalidType("otherCert", "an instance of X509Certificate", otherCert);
    return native.namesAsIssuer(this.#fields.der, otherCert.#fields.der);
  }

  checkPrivateKey(key) {
    return native.hasKey(this.#fields.der, keyOfType(key, "pkey", "private"));
  }

  verify(key) {
    return native.isSignedBy(this.#fields.der, keyOfType(key, "pkey", "public"));
  }

  [INSPECT](depth, options, inspect) {
    return showAs(this, Object.fromEntries(SHOWN.map((name) => [name, this[name]])), depth, options, inspect);
  }
}

defineCloning(X509Certificate, { file: "internal/crypto/x509", describe: (certificate) => certificate.toString(), revive: (pem) => new X509Certificate(pem) });

module.exports = { X509Certificate, fromChain };
