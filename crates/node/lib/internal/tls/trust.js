// The authorities that are trusted where a context names none.

const native = binding("tls");
const certificates = binding("certificates");
const { codedError, invalidType, invalidValue, validate } = require("internal/errors");
const { once } = require("internal/lazy");
const options = require("internal/options");
const { oncePerProcess } = require("internal/snapshot/state");

/** From `setDefaultCACertificates`. */
let replacement;

const system = oncePerProcess(native.systemRoots);

const extra = oncePerProcess(() => {
  const file = process.env.NODE_EXTRA_CA_CERTS;
  try {
    return file ? certificates.inPem(require("fs").readFileSync(file)) : [];
  } catch (error) {
    const cause = error.code === "ENOENT" ? "No such file or directory" : error.message;
    process.stderr.write(`Warning: Ignoring extra certs from \`${file}\`, load failed: ${cause}\n`);
    return [];
  }
});

const usesSystem = () => options.has("use-openssl-ca") || options.isOn("use-system-ca", "NODE_USE_SYSTEM_CA");

/** The bundled ones stay in the executable, so they are only a flag here. */
const usual = oncePerProcess(() => ({ trustsBundled: !options.has("use-openssl-ca"), others: [...(usesSystem() ? system() : []), ...extra()] }));

const defaultTrust = () => replacement ?? usual();

/** Equal certificates count once. */
const toTexts = (list) => Object.freeze([...new Set(list.map((der) => certificates.toPem(der)))]);
const bundledTexts = once(() => Object.freeze(native.bundledRoots().map((der) => certificates.toPem(der).trimEnd())));
const textsByList = new WeakMap();

function textsOf(key, make) {
  if (!textsByList.has(key)) textsByList.set(key, make());
  return textsByList.get(key);
}

function getCACertificates(type = "default") {
  if (validate.string(type, "type") === "bundled") return bundledTexts();
  if (type === "system" || type === "extra") {
    const list = type === "system" ? system() : extra();
    return textsOf(list, () => toTexts(list));
  }
  if (type !== "default") throw invalidValue("type", type);
  const trust = defaultTrust();
  return textsOf(trust, () => Object.freeze([...(trust.trustsBundled ? bundledTexts() : []), ...toTexts(trust.others)]));
}

function setDefaultCACertificates(texts) {
  validate.array(texts, "certs").forEach((text, index) => {
    if (typeof text !== "string" && !ArrayBuffer.isView(text)) throw invalidType(`certs[${index}]`, "of type string or an instance of ArrayBufferView", text);
  });
  const others = texts.flatMap((text) => certificates.inPem(text));
  if (others.length === 0 && texts.length > 0) throw codedError(Error, "ERR_CRYPTO_OPERATION_FAILED", "No valid certificates found in the provided array");
  replacement = { trustsBundled: false, others };
}

module.exports = { bundledTexts, defaultTrust, extraAuthorities: extra, getCACertificates, setDefaultCACertificates };
