// Whether a certificate is for a host (RFC 6125), by Node's rules.

const { codedError } = require("internal/errors");
const { isIP } = require("internal/net/options");

const labelsOf = (name) => name.replace(/\.$/, "").replace(/[A-Z]/g, (letter) => letter.toLowerCase()).split(".");

/**
 * The name that is looked up, or "" if it is not valid. Some other characters stand for a dot there, and a wildcard must not
 * take those for part of a label.
 */
const toAscii = (host) => (/[^ -$&-~]/.test(host) ? binding("url").domainToASCII(host) : host);

/** Each form of an address gives the same text. Anything else gives `undefined`. */
function canonicalAddress(text) {
  if (isIP(text) === 0) return undefined;
  return isIP(text) === 4 ? text : new (require("internal/net/addresses").SocketAddress)({ address: text.replace(/%.*/, ""), family: "ipv6" }).address;
}

/** A wildcard may be only in the first of three labels or more, and stands for no dot. */
function matches(host, pattern) {
  if (!pattern || /[^\x21-\x7f]/.test(pattern)) return false;
  const [[first, ...rest], [wanted, ...wantedRest]] = [labelsOf(host), labelsOf(pattern)];
  if (wanted === "" || wantedRest.includes("") || rest.length !== wantedRest.length || rest.some((label, index) => label !== wantedRest[index])) return false;
  const parts = wanted.split("*");
  if (parts.length === 1 || wanted.includes("xn--")) return first === wanted;
  const [prefix, suffix] = parts;
  return parts.length === 2 && rest.length >= 2 && first.length >= prefix.length + suffix.length && first.startsWith(prefix) && first.endsWith(suffix);
}

/** From the text of `subjectaltname` to `[kind, value]`. A value with awkward characters is quoted as in JSON. */
function splitAlternativeNames(text) {
  const entries = text.match(/(?:"(?:[^"\\]|\\.)*"?|,(?! )|[^",])+/g) ?? [];
  return entries.map((entry) => {
    const [, kind, value] = /^ ?([^:]*):?(.*)/s.exec(entry);
    try {
      return [kind, value.startsWith('"') ? JSON.parse(value) : value];
    } catch {
      throw codedError(SyntaxError, "ERR_TLS_CERT_ALTNAME_FORMAT", "Invalid subject alternative name string");
    }
  });
}

/** Gives `undefined` if the certificate is for the host. */
function reasonAgainst(host, { subject, subjectaltname }) {
  const names = splitAlternativeNames(subjectaltname ?? "");
  const ofKind = (wanted) => names.filter(([kind]) => kind === wanted).map(([, value]) => value);
  if (isIP(host) !== 0) {
    const addresses = ofKind("IP Address").map(canonicalAddress);
    return addresses.includes(canonicalAddress(host)) ? undefined : `IP: ${host} is not in the cert's list: ${addresses.join(", ")}`;
  }
  const asciiHost = toAscii(host);
  const isAmong = (patterns) => asciiHost !== "" && patterns.some((pattern) => matches(asciiHost, pattern));
  if (ofKind("DNS").length > 0) return isAmong(ofKind("DNS")) ? undefined : `Host: ${host}. is not in the cert's altnames: ${subjectaltname}`;
  if (!subject?.CN) return "Cert does not contain a DNS name";
  return isAmong([subject.CN].flat()) ? undefined : `Host: ${host}. is not cert's CN: ${subject.CN}`;
}

function checkServerIdentity(hostname, cert) {
  const host = `${hostname}`.replace(/\.$/, "");
  const reason = reasonAgainst(host, cert);
  return reason && codedError(Error, "ERR_TLS_CERT_ALTNAME_INVALID", `Hostname/IP does not match certificate's altnames: ${reason}`, { reason, host, cert });
}

module.exports = { canonicalAddress, checkServerIdentity, reasonAgainst };
