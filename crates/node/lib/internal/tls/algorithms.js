// From the options that name versions and algorithms in OpenSSL's words to the protocol's numbers.

const { codedError, invalidValue, unsupported, validate } = require("internal/errors");
const constants = require("internal/crypto/constants");

const { TLS1_2_VERSION, TLS1_3_VERSION } = constants;
const VERSIONS = { __proto__: null, TLSv1: constants.TLS1_VERSION, "TLSv1.1": constants.TLS1_1_VERSION, "TLSv1.2": TLS1_2_VERSION, "TLSv1.3": TLS1_3_VERSION };
const USUAL_SECURITY_LEVEL = 2;

const modern = (number, name) => ({ number, name, standardName: name, version: "TLSv1.3", words: [name] });

function older(number, signature, cipher) {
  const isChaCha = cipher === "CHACHA20";
  const hash = cipher === "AES256" ? "SHA384" : "SHA256";
  const name = `ECDHE-${signature}-${cipher}-${isChaCha ? "POLY1305" : `GCM-${hash}`}`;
  const standardName = `TLS_ECDHE_${signature}_WITH_${isChaCha ? "CHACHA20_POLY1305" : `AES_${cipher.slice(3)}_GCM`}_${hash}`;
  const groups = "ALL DEFAULT HIGH TLSv1.2 ECDH ECDHE EECDH kECDHE kEECDH".split(" ");
  const words = [name, standardName, ...groups, cipher, `a${signature}`, ...(signature === "ECDSA" ? [signature] : []), ...(isChaCha ? [] : ["AES", "AESGCM"])];
  return { number, name, standardName, version: "TLSv1.2", words };
}

/** `words` are the terms of a list of ciphers that select it. */
const SUITES = [
  modern(0x1302, "TLS_AES_256_GCM_SHA384"), modern(0x1303, "TLS_CHACHA20_POLY1305_SHA256"), modern(0x1301, "TLS_AES_128_GCM_SHA256"),
  older(0xc02c, "ECDSA", "AES256"), older(0xc030, "RSA", "AES256"),
  older(0xcca9, "ECDSA", "CHACHA20"), older(0xcca8, "RSA", "CHACHA20"),
  older(0xc02b, "ECDSA", "AES128"), older(0xc02f, "RSA", "AES128"),
];
/** The terms that select some cipher in OpenSSL. Those that are not above leave only TLS 1.3. */
const OPENSSL_TERM = /^[A-Z\d-]+-(SHA\d*|CCM8?|POLY1305)$|^(SSLv3|TLSv1(\.0)?|k?RSA|k?DHE?|k?EDH|MEDIUM|SHA\d*|CAMELLIA\d*|ARIA\w*|AESCCM8?)(\+|$)|^TLS_AES_128_CCM/;

const GROUPS = [
  { number: 0x1d, names: ["X25519"], size: 253 },
  { number: 0x17, names: ["prime256v1", "P-256", "secp256r1"], size: 256 },
  { number: 0x18, names: ["secp384r1", "P-384"], size: 384 },
];

const SIGNATURE_SCHEMES = [
  [0x0403, "ecdsa_secp256r1_sha256", "ECDSA+SHA256"], [0x0503, "ecdsa_secp384r1_sha384", "ECDSA+SHA384"],
  [0x0603, "ecdsa_secp521r1_sha512", "ECDSA+SHA512"], [0x0807, "ed25519"],
  [0x0804, "rsa_pss_rsae_sha256", "RSA-PSS+SHA256", "PSS+SHA256"], [0x0805, "rsa_pss_rsae_sha384", "RSA-PSS+SHA384", "PSS+SHA384"],
  [0x0806, "rsa_pss_rsae_sha512", "RSA-PSS+SHA512", "PSS+SHA512"],
  [0x0401, "rsa_pkcs1_sha256", "RSA+SHA256"], [0x0501, "rsa_pkcs1_sha384", "RSA+SHA384"], [0x0601, "rsa_pkcs1_sha512", "RSA+SHA512"],
].map(([number, ...names]) => ({ number, names }));

/** <https://docs.openssl.org/3.0/man1/openssl-ciphers/#cipher-list-format> */
function readCipherList(text) {
  const terms = text.split(/[:, ]|(?=@)/).filter(Boolean);
  const isModern = (term) => /^!?TLS_(AES|CHACHA20)_/.test(term);
  const banned = new Set();
  // The suites of TLS 1.3 all stay unless the list names some.
  let chosen = terms.some((term) => isModern(term) && term[0] !== "!") ? [] : SUITES.filter((suite) => suite.version === "TLSv1.3");
  let [securityLevel, isMeaningful] = [USUAL_SECURITY_LEVEL, false];
  for (const term of terms) {
    const [, operator, name] = /^([-+!]?)(.*)/s.exec(term);
    const matching = SUITES.filter((suite) => name.split("+").every((word) => suite.words.includes(word)));
    const others = chosen.filter((suite) => !matching.includes(suite));
    if (/^@SECLEVEL=[0-5]$/.test(term)) securityLevel = Number(term.at(-1));
    else if (operator === "") chosen = [...new Set([...chosen, ...matching])];
    else if (operator === "+") chosen = [...others, ...chosen.filter((suite) => matching.includes(suite))];
    else chosen = others;
    if (operator === "!") for (const suite of matching) banned.add(suite);
    isMeaningful ||= operator === "" && (matching.length > 0 || OPENSSL_TERM.test(name));
  }
  if (terms.length === 0) throw invalidValue("options.ciphers", text);
  if (!isMeaningful) throw codedError(Error, "ERR_SSL_NO_CIPHER_MATCH", "no cipher match", { library: "SSL routines", reason: "no cipher match" });
  return { cipherSuites: chosen.filter((suite) => !banned.has(suite)).map((suite) => suite.number), securityLevel };
}

/** Nearly every context has the list that the last one had. */
let lastList = { text: constants.defaultCoreCipherList, result: readCipherList(constants.defaultCoreCipherList) };

function ciphersFrom(text) {
  if (text !== lastList.text) lastList = { text, result: readCipherList(text) };
  return lastList.result;
}

/** Names that Glowplug lacks are passed over, so long as one is left. */
function numbersFrom(text, table, describeFailure) {
  const named = (name) => table.find((row) => row.names.some((known) => known.toLowerCase() === name.toLowerCase()));
  const rows = text === undefined ? table : text.split(/[:/]/).map((name) => named(name.replace(/^[?*]+/, ""))).filter(Boolean);
  if (rows.length > 0) return [...new Set(rows)].map((row) => row.number);
  throw codedError(Error, "ERR_CRYPTO_OPERATION_FAILED", `${describeFailure}: Glowplug has ${table.map((row) => row.names[0]).join(", ")}`);
}

function toVersion(name, role) {
  if (typeof name === "string" && name in VERSIONS) return VERSIONS[name];
  throw codedError(TypeError, "ERR_TLS_INVALID_PROTOCOL_VERSION", `${JSON.stringify(name)} is not a valid ${role} TLS protocol version`);
}

/** The least and the greatest version that a `secureProtocol` stands for. */
function rangeOfMethod({ secureProtocol: method, minVersion, maxVersion }, defaults) {
  const conflicting = minVersion ?? maxVersion;
  if (conflicting != null) {
    throw codedError(TypeError, "ERR_TLS_PROTOCOL_VERSION_CONFLICT", `TLS protocol version ${JSON.stringify(conflicting)} conflicts with secureProtocol ${JSON.stringify(method)}`);
  }
  const [, family] = /^(TLS|SSLv23|SSLv[23]|TLSv1|TLSv1_[12])(?:_client|_server)?_method$/.exec(method) ?? [];
  if (family === "TLS") return ["TLSv1", "TLSv1.3"];
  if (family === "SSLv23") return [defaults.DEFAULT_MIN_VERSION, "TLSv1.2"];
  if (family?.startsWith("TLS")) return [family.replace("_", "."), family.replace("_", ".")];
  throw codedError(TypeError, "ERR_TLS_INVALID_PROTOCOL_METHOD", family ? `${family} methods disabled` : `Unknown method: ${method}`);
}

function versionsFrom(options, defaults) {
  const [least, greatest] = options.secureProtocol
    ? rangeOfMethod(options, defaults)
    : [options.minVersion ?? defaults.DEFAULT_MIN_VERSION, options.maxVersion ?? defaults.DEFAULT_MAX_VERSION];
  const [min, max] = [toVersion(least, "minimum"), toVersion(greatest, "maximum")];
  if (max < TLS1_2_VERSION) throw unsupported(`${greatest}: the oldest version that it has is TLSv1.2`);
  const bans = [[TLS1_3_VERSION, constants.SSL_OP_NO_TLSv1_3], [TLS1_2_VERSION, constants.SSL_OP_NO_TLSv1_2]];
  return bans.filter(([version, ban]) => min <= version && version <= max && !(options.secureOptions & ban)).map(([version]) => version);
}

/** `defaults` has the `DEFAULT_…` members of the module. */
function algorithmsFrom(options, defaults) {
  const text = (name, usual) => (options[name] == null ? usual : validate.string(options[name], `options.${name}`));
  const [curves, signatures] = [text("ecdhCurve", defaults.DEFAULT_ECDH_CURVE), text("sigalgs")];
  if (signatures === "") throw invalidValue("options.sigalgs", signatures);
  return {
    versions: versionsFrom(options, defaults),
    ...ciphersFrom(text("ciphers") || defaults.DEFAULT_CIPHERS),
    groups: numbersFrom(curves === "auto" ? undefined : curves, GROUPS, "Failed to set ECDH curve"),
    signatureSchemes: numbersFrom(signatures, SIGNATURE_SCHEMES, "Failed to set signature algorithms"),
  };
}

const versionName = (number) => Object.keys(VERSIONS).find((name) => VERSIONS[name] === number);

module.exports = { GROUPS, SUITES, algorithmsFrom, versionName };
