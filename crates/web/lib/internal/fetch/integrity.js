// <https://w3c.github.io/webappsec-subresource-integrity/>

const { decode } = require("internal/buffer/bytes");
const { BASE64URL } = require("internal/buffer/encodings");

/** Only the strongest hash that the metadata names counts. Metadata that names none allows anything. */
async function matchesIntegrity(bytes, metadata) {
  const claims = Array.from(metadata.matchAll(/(?:^|\s)sha(256|384|512)-([^\s?=]*)/gi), ([, bits, digest]) => ({ bits: Number(bits), digest }));
  if (claims.length === 0) return true;
  const strongest = claims.reduce((most, { bits }) => Math.max(most, bits), 0);
  const actual = decode(await require("internal/webcrypto/crypto").crypto.subtle.digest(`SHA-${strongest}`, bytes), BASE64URL);
  return claims.some(({ bits, digest }) => bits === strongest && digest.replaceAll("+", "-").replaceAll("/", "_") === actual);
}

module.exports = { matchesIntegrity };
