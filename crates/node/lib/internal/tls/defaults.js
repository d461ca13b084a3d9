// The `DEFAULT_…` members of `node:tls`: what a program has set, or else what the command's options say.

const { defaultCoreCipherList } = require("internal/crypto/constants");
const options = require("internal/options");

/** As in Node, the most permissive option wins. */
const firstGiven = (bound, versions) => versions.find((version) => options.has(`tls-${bound}-v${version}`));

const USUAL = {
  DEFAULT_CIPHERS: () => options.valueOf("tls-cipher-list") ?? defaultCoreCipherList,
  DEFAULT_ECDH_CURVE: () => "auto",
  DEFAULT_MIN_VERSION: () => `TLSv${firstGiven("min", ["1.0", "1.1", "1.2", "1.3"]) ?? "1.2"}`.replace(".0", ""),
  DEFAULT_MAX_VERSION: () => `TLSv${firstGiven("max", ["1.3", "1.2"]) ?? "1.3"}`,
};

for (const [name, usual] of Object.entries(USUAL)) {
  let chosen;
  const set = (value) => void (chosen = value);
  Object.defineProperty(exports, name, { get: () => chosen ?? usual(), set, enumerable: true, configurable: true });
}
