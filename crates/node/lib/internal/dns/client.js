// A resolver's queries: which server is asked, for how long, and how often.
//
// A query goes to each server in turn until one answers, and makes up to `tries` such rounds, each with twice the patience of the
// last. A server that answers with a failure of its own is not asked again. A truncated answer is asked for again over TCP.

const native = binding("dns");
const { asyncContext, setAsyncContext } = binding("engine");
const { CODES } = require("internal/dns/errors");
const { toAscii } = require("internal/dns/lookup");
const { systemServers } = require("internal/dns/servers");
const { askOverTcp, askOverUdp } = require("internal/dns/transport");
const loop = require("internal/loop");
const { Timeout } = require("internal/schedule");

const DEFAULT_TIMEOUT = 2000;
const DEFAULT_MAX_TIMEOUT = 5000;
/** Each takes a descriptor, so more than these wait for their turn. */
const MAX_RUNNING = 256;
const ID_COUNT = 2 ** 16;
const LAST_ASCII = 0x7f;
/** By response code. The first is success. */
const RESPONSE_ERRORS = [undefined, CODES.FORMERR, CODES.SERVFAIL, CODES.NOTFOUND, CODES.NOTIMP, CODES.REFUSED];

/**
 * A backslash keeps the character after it, such as a dot, in its label. Before three digits, it gives a character by its decimal
 * code. Labels are text, so a code past ASCII gives `undefined`.
 */
function toLabels(name) {
  const labels = [""];
  for (const [piece, code] of toAscii(name).matchAll(/\\(\d{3})|\\.|./gs)) {
    if (code > LAST_ASCII) return undefined;
    if (piece === ".") labels.push("");
    else labels[labels.length - 1] += code === undefined ? piece.at(-1) : String.fromCharCode(code);
  }
  if (labels.at(-1) === "") labels.pop();
  return name === "." ? [] : labels;
}

class Query {
  #client;
  #labels;
  #type;
  #onEnd;
  /** Those that are still worth asking. */
  #servers;
  #position = 0;
  #round = 0;
  #lastFailure = CODES.CONNREFUSED;
  #stopExchange;

  /** `onEnd` gets an error's code, or `undefined` and the answers. */
  constructor(client, name, type, onEnd) {
    [this.#client, this.#labels, this.#type, this.#onEnd] = [client, toLabels(name), type, onEnd];
    this.#servers = [...client.servers];
  }

  start() {
    if (this.#labels === undefined) this.end(CODES.BADNAME);
    // These names are Tor's, and RFC 7686 forbids showing them to a name server.
    else if (this.#labels.at(-1)?.toLowerCase() === "onion") this.end(CODES.NOTFOUND);
    else if (this.#servers.length === 0) this.end("ENOSERVER");
    else this.#ask(askOverUdp);
  }

  end(code, answers = undefined) {
    this.#stopExchange?.();
    this.#onEnd(code, answers);
  }

  #ask(transport) {
    const query = native.encodeQuery(require("internal/crypto/random").randomInt(ID_COUNT), this.#labels, this.#type);
    if (query === undefined) return this.end(CODES.BADNAME);
    const server = this.#servers[this.#position];
    const timer = new Timeout(() => this.#moveOn(CODES.TIMEOUT), this.#client.patience(this.#round), [], false);
    const close = transport(new Uint8Array(query), server, this.#client.localAddresses[server.family], (response) => {
      if (this.#stopExchange === stop) this.#onResponse(response, transport);
    });
    const stop = () => {
      this.#stopExchange = undefined;
      timer.close();
      close();
    };
    this.#stopExchange = stop;
    return undefined;
  }

  #onResponse(response, transport) {
    this.#stopExchange();
    if (response === undefined) return this.#moveOn(CODES.CONNREFUSED);
    const [responseCode, isTruncated, answers] = response;
    if (isTruncated && transport === askOverUdp) return this.#ask(askOverTcp);
    const failure = responseCode === 0 && answers !== undefined ? undefined : (RESPONSE_ERRORS[responseCode] ?? CODES.BADRESP);
    if (failure === undefined || failure === CODES.NOTFOUND) return this.end(failure, answers);
    this.#servers.splice(this.#position--, 1);
    return this.#moveOn(failure);
  }

  #moveOn(failure) {
    this.#stopExchange?.();
    // That one server was out of reach says less than what another did.
    if (failure !== CODES.CONNREFUSED) this.#lastFailure = failure;
    if (++this.#position >= this.#servers.length) [this.#position, this.#round] = [0, this.#round + 1];
    if (this.#servers.length === 0 || this.#round >= this.#client.tries) this.end(this.#lastFailure);
    else this.#ask(askOverUdp);
  }
}

class Client {
  /** By family. */
  localAddresses = {};
  #servers;
  #timeout;
  #maxTimeout;
  #running = new Set();
  #waiting = new Set();

  /** The times are in milliseconds. -1 and 0 ask for the usual ones. */
  constructor(timeout, tries, maxTimeout) {
    this.tries = tries;
    this.#timeout = timeout < 0 ? DEFAULT_TIMEOUT : Math.max(timeout, 1);
    this.#maxTimeout = Math.min(maxTimeout || Math.max(DEFAULT_MAX_TIMEOUT, timeout), 2 ** 31 - 1);
  }

  get servers() {
    return this.#servers ?? systemServers();
  }

  set servers(servers) {
    this.#servers = servers;
  }

  get isBusy() {
    return this.#running.size + this.#waiting.size > 0;
  }

  patience(round) {
    return Math.min(this.#timeout * 2 ** round, this.#maxTimeout);
  }

  /** Calls back in a later turn with an error's code, or with `undefined` and the answers. */
  query(name, type, callback) {
    const context = asyncContext();
    const query = new Query(this, name, type, (code, answers) => {
      this.#running.delete(query);
      this.#waiting.delete(query);
      loop.defer(() => {
        this.#startWaiting();
        setAsyncContext(context);
        callback(code, answers);
      });
    });
    this.#waiting.add(query);
    this.#startWaiting();
  }

  #startWaiting() {
    for (const query of this.#waiting) {
      if (this.#running.size >= MAX_RUNNING) return;
      this.#waiting.delete(query);
      this.#running.add(query);
      query.start();
    }
  }

  cancel() {
    for (const query of [...this.#running, ...this.#waiting]) query.end(CODES.CANCELLED);
  }
}

module.exports = { Client };
