// Secure contexts: this side's certificates, whom it trusts, and the algorithms.
//
// A context is plain data, so that a snapshot can hold it. Each process makes the native objects that it needs.

const native = binding("tls");
const certificates = binding("certificates");
const keys = binding("keys");
const { Buffer } = require("buffer");
const { SSL_OP_CIPHER_SERVER_PREFERENCE, SSL_OP_NO_TICKET } = require("internal/crypto/constants");
const { codedError, invalidType, invalidValue, validate } = require("internal/errors");
const { oncePerProcess } = require("internal/snapshot/state");
const { algorithmsFrom } = require("internal/tls/algorithms");
const defaults = require("internal/tls/defaults");
const { defaultTrust } = require("internal/tls/trust");

const TICKET_KEYS_LENGTH = 48;
const USUAL_SESSION_SECONDS = 7200;
const MAX_SESSION_SECONDS = 2 ** 31 - 1;

const nativeObjects = oncePerProcess(() => new WeakMap());

function madeOnceFor(owner, make, cache = nativeObjects()) {
  if (!cache.has(owner)) cache.set(owner, make());
  return cache.get(owner);
}

const listOf = (value) => (Array.isArray(value) ? value : value ? [value] : []);

function checkText(value, name) {
  if (typeof value === "string" || ArrayBuffer.isView(value)) return value;
  throw invalidType(`options.${name}`, "of type string or an instance of Buffer, TypedArray, or DataView", value);
}

const checkPassphrase = (passphrase) => (passphrase == null ? undefined : validate.string(passphrase, "options.passphrase"));
const opensslError = (code, reason, detail) => Object.assign(new Error(`${reason}: ${detail}`), { code, reason });

/** Text with nothing in it is most often a file's name, given in the place of its contents. */
function requireSome(found, name) {
  if (found.length > 0) return found;
  throw opensslError("ERR_OSSL_PEM_NO_START_LINE", "no start line", `options.${name} holds nothing of its kind in PEM`);
}

function readKey(given, sharedPassphrase) {
  const [text, passphrase] = given?.pem === undefined ? [given, sharedPassphrase] : [given.pem, given.passphrase ?? sharedPassphrase];
  const checked = [checkText(text, "key"), checkPassphrase(passphrase)];
  try {
    return keys.fromPem(...checked, true);
  } catch (error) {
    // Node tries an empty passphrase, so its error for none is that for a wrong one.
    if (error.code === "ERR_MISSING_PASSPHRASE") return keys.fromPem(text, "", true);
    throw error;
  }
}

/** As with OpenSSL, a lone certificate is sent with its issuers from among the trusted ones. */
const withIssuers = (chain, others) => (chain.length > 1 || others.length === 0 ? chain : native.completeChain(chain[0], others));

function refuseEngines(options) {
  const given = ["clientCertEngine", "privateKeyEngine", "privateKeyIdentifier"].filter((name) => options[name] != null);
  for (const name of given) {
    if (typeof options[name] !== "string") throw invalidType(`options.${name}`, "of type string or one of null or undefined", options[name]);
  }
  if (given.length > 0) throw codedError(Error, "ERR_CRYPTO_CUSTOM_ENGINE_NOT_SUPPORTED", "Custom engines not supported by this OpenSSL");
}

class Context {
  /** Each is a chain and its key. */
  identities = [];
  /** This list is replaced and never changed, since a native store is made for each. */
  authorities = [];
  trustsDefault = true;
  revocationLists = [];

  constructor(options) {
    this.algorithms = algorithmsFrom(options, defaults);
    refuseEngines(options);
    if (options.dhparam && options.dhparam !== "auto") process.emitWarning("Glowplug has no DHE cipher suites, so options.dhparam has no effect");
    this.#readSessionOptions(options);
    this.allowsPartialChain = Boolean(options.allowPartialTrustChain);
    this.prefersOwnOrder = Boolean(options.honorCipherOrder || options.secureOptions & SSL_OP_CIPHER_SERVER_PREFERENCE);
    this.trustsDefault = !options.ca;
    this.authorities = listOf(options.ca).flatMap((text) => certificates.inPem(checkText(text, "ca")));
    for (const text of listOf(options.crl)) this.addCRL(text);
    this.#readIdentities(options);
    for (const archive of listOf(options.pfx)) this.#readArchive(archive.buf ?? archive, archive.passphrase ?? options.passphrase);
    // This finds the keys that cannot be used.
    if (this.identities.length > 0) this.toNative();
  }

  #readSessionOptions({ secureOptions, sessionIdContext, sessionTimeout, ticketKeys }) {
    this.issuesTickets = !(secureOptions & SSL_OP_NO_TICKET);
    this.sessionScope = validate.string(sessionIdContext ?? "", "options.sessionIdContext");
    this.sessionSeconds = validate.integer(sessionTimeout ?? 0, "options.sessionTimeout", 0, MAX_SESSION_SECONDS) || USUAL_SESSION_SECONDS;
    this.givenTicketKeys = undefined;
    if (ticketKeys != null) this.setTicketKeys(ticketKeys, "options.ticketKeys");
  }

  #readIdentities({ cert, key, passphrase }) {
    const texts = listOf(cert).map((text) => checkText(text, "cert"));
    const privateKeys = listOf(Array.isArray(key) ? key : key && checkText(key, "key")).map((given) => readKey(given, passphrase));
    const chains = texts.map((text) => requireSome(certificates.inPem(text), "cert"));
    for (const privateKey of chains.length > 0 ? privateKeys : []) {
      const chain = chains.find(([own]) => certificates.hasKey(own, privateKey));
      if (chain === undefined) throw opensslError("ERR_OSSL_X509_KEY_VALUES_MISMATCH", "key values mismatch", "options.key is not the key of options.cert");
      this.identities.push([withIssuers(chain, this.authorities), privateKey]);
    }
  }

  #readArchive(bytes, passphrase) {
    const [key, all] = certificates.readPfx(checkText(bytes, "pfx"), checkPassphrase(passphrase) ?? "");
    const own = key && all.find((certificate) => certificates.hasKey(certificate, key));
    if (!own) throw codedError(Error, "ERR_CRYPTO_OPERATION_FAILED", `Unable to load ${key ? "certificate" : "private key"} from PFX data`);
    // As in Node, the archive's other certificates are trusted too.
    const others = all.filter((certificate) => certificate !== own);
    this.authorities = [...this.authorities, ...others];
    this.identities.push([withIssuers([own, ...others], this.authorities), key]);
  }

  /** Undocumented, but it is how programs trust one more authority without losing the usual ones. */
  addCACert(text) {
    this.authorities = [...this.authorities, ...certificates.inPem(checkText(text, "ca"))];
  }

  addCRL(text) {
    const lists = certificates.revocationListsInPem(checkText(text, "crl"));
    if (lists.length === 0) throw codedError(Error, "ERR_CRYPTO_OPERATION_FAILED", "Failed to parse CRL");
    this.revocationLists.push(...lists);
  }

  setTicketKeys(bytes, name) {
    if (!ArrayBuffer.isView(bytes)) throw invalidType(name, "an instance of Buffer, TypedArray, or DataView", bytes);
    if (bytes.byteLength !== TICKET_KEYS_LENGTH) throw invalidValue(name, bytes.byteLength, `must be exactly ${TICKET_KEYS_LENGTH} bytes`);
    this.givenTicketKeys = new Uint8Array(bytes.buffer, bytes.byteOffset, TICKET_KEYS_LENGTH).slice();
  }

  /** Random ones belong to the process, so that those which start from one snapshot do not share them. */
  getTicketKeys() {
    const draw = () => require("internal/crypto/random").randomBytes(TICKET_KEYS_LENGTH);
    return Buffer.from(this.givenTicketKeys ?? madeOnceFor(this, draw));
  }

  /** A server keeps its own versions and algorithms, whichever context gives it a certificate. */
  toNative({ algorithms } = this) {
    const make = () => native.context({ ...algorithms, identities: this.identities });
    return madeOnceFor(algorithms, make, madeOnceFor(this.identities, () => new WeakMap()));
  }

  /** What the native `verifyPeer` takes. */
  policy(isForServer) {
    const { trustsBundled, others } = this.trustsDefault ? defaultTrust() : { trustsBundled: false, others: [] };
    const stores = [this.authorities, others].filter((list) => list.length > 0).map((list) => madeOnceFor(list, () => native.store(list)));
    const { revocationLists, allowsPartialChain, algorithms: { securityLevel } } = this;
    return { trustsBundled, stores, revocationLists, allowsPartialChain, securityLevel, isForServer };
  }
}

function SecureContext(options) {
  if (!(this instanceof SecureContext)) return new SecureContext(options);
  this.context = new Context(options ?? {});
}

/** Programs give either a secure context or its `context`. Anything else gives `undefined`. */
const contextOf = (given) => [given, given?.context].find((candidate) => candidate instanceof Context);

const createSecureContext = (options) => new SecureContext(options);

module.exports = { SecureContext, contextOf, createSecureContext };
