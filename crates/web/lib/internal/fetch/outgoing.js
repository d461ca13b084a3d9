// What a request says on the network beyond what the program wrote, and where it may not go.

const { CLIENT } = require("internal/fetch/request");
const { URL } = require("internal/url/url");

/** <https://fetch.spec.whatwg.org/#port-blocking>: those of protocols whose servers might take a request for their own commands. */
const BAD_PORTS = new Set(`0 1 7 9 11 13 15 17 19 20 21 22 23 25 37 42 43 53 69 77 79 87 95 101 102 103 104 109 110 111 113 115 117 119 123 135
  137 139 143 161 179 389 427 465 512 513 514 515 526 530 531 532 540 548 554 556 563 587 601 636 989 990 993 995 1719 1720 1723 2049 3659
  4045 4190 5060 5061 6000 6566 6665 6666 6667 6668 6669 6679 6697 10080`.split(/\s+/));
const CONDITIONS = ["if-modified-since", "if-none-match", "if-unmodified-since", "if-match", "if-range"];
const MAX_REFERRER_LENGTH = 4096;

const isTrustworthy = ({ protocol, hostname }) => protocol === "https:" || /^(?:127(?:\.\d+){3}|\[::1\]|(?:.*\.)?localhost)$/.test(hostname);

/** <https://w3c.github.io/webappsec-referrer-policy/#determine-requests-referrer> */
function referrerOf({ referrer, referrerPolicy, url }) {
  const source = Object.assign(new URL(referrer), { username: "", password: "", hash: "" });
  if (source.origin === "null") return undefined;
  const origin = `${source.origin}/`;
  const whole = source.href.length > MAX_REFERRER_LENGTH ? origin : source.href;
  const [isSameOrigin, isDowngrade] = [source.origin === url.origin, isTrustworthy(source) && !isTrustworthy(url)];
  switch (referrerPolicy) {
    case "no-referrer": return undefined;
    case "unsafe-url": return whole;
    case "origin": return origin;
    case "same-origin": return isSameOrigin ? whole : undefined;
    case "origin-when-cross-origin": return isSameOrigin ? whole : origin;
    case "strict-origin": return isDowngrade ? undefined : origin;
    case "no-referrer-when-downgrade": return isDowngrade ? undefined : whole;
    default: return isSameOrigin ? whole : isDowngrade ? undefined : origin;
  }
}

/** @returns {[string, string][]} The additions are Node's, so that servers answer as they do to Node. */
function headersToSend(request) {
  const { headerList, url } = request;
  const isEmpty = headerList.size === 0;
  const pairs = isEmpty ? [] : headerList.toPairs().filter(([name]) => !/^(?:host|sec-fetch-mode)$/i.test(name));
  const add = (name, value) => void (value !== undefined && (isEmpty || !headerList.has(name)) && pairs.push([name, value]));
  add("accept", "*/*");
  add("accept-language", "*");
  if (request.referrer !== CLIENT && request.referrer !== "") add("referer", referrerOf(request));
  pairs.push(["sec-fetch-mode", request.mode]);
  add("user-agent", "node");
  const cache = request.cache === "default" && !isEmpty && CONDITIONS.some((name) => headerList.has(name)) ? "no-store" : request.cache;
  if (cache === "no-cache") add("cache-control", "max-age=0");
  if (cache === "no-store" || cache === "reload") {
    add("pragma", "no-cache");
    add("cache-control", "no-cache");
  }
  // A range of compressed bytes could not be decoded.
  add("accept-encoding", headerList.has("range") ? "identity" : url.protocol === "https:" ? "br, gzip, deflate, zstd" : "gzip, deflate");
  return pairs;
}

module.exports = { hasBadPort: (url) => BAD_PORTS.has(url.port), headersToSend };
