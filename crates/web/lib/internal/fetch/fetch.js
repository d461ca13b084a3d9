// `fetch`: <https://fetch.spec.whatwg.org/#fetching>, without what only a browser has, such as CORS, cookies and a cache.
//
//   program <-- Response <-- Incoming <-- any Decoders <-- Hop <-- the host's `send`
//
// Chunks go left by `onData`, which answers whether more are wanted. `resume` and `abort` go right. A `Fetch` makes one `Hop`
// for its request, and one more for each redirect.

const { enqueueJob } = binding("jobs");
const { concat } = require("internal/buffer/bytes");
const { Body } = require("internal/fetch/body");
const { fieldOf } = require("internal/fetch/header_list");
const { Incoming } = require("internal/fetch/incoming");
const { hasBadPort, headersToSend } = require("internal/fetch/outgoing");
const { toRequestState } = require("internal/fetch/request");
const { BODILESS_STATUSES, REDIRECT_STATUSES, ResponseState, responseFor } = require("internal/fetch/response");
const host = require("internal/host");
const { parseAddress } = require("internal/url/url");

/**
 * @callback Send Starts one exchange. It may throw, but calls the receiver only later, and no more after `abort`.
 * @param {{ method: string, url: import("internal/url/url").Address, headers: [string, string][], content: string | Uint8Array | ReadableStream | null, dispatcher?: object }} request
 * @param {Receiver} receiver
 * @returns {Flow}
 *
 * @typedef {object} Receiver
 * @property {(status: number, statusText: string, fields: string[]) => void} onHead `fields` has each name, and then its value.
 * @property {(chunk: Uint8Array) => boolean} onData It keeps the chunk. After `false`, the sender should pause until `resume`.
 * @property {() => void} onEnd
 * @property {(error: unknown) => void} onError
 *
 * @typedef {{ resume: () => void, abort: (reason?: unknown) => void }} Flow
 */

const MAX_REDIRECTS = 20;
const CREDENTIAL_HEADERS = ["authorization", "proxy-authorization", "cookie"];
const BODY_HEADERS = ["content-encoding", "content-language", "content-location", "content-type", "content-length"];

/** A response that nobody reads would hold its connection for ever. */
const abandoned = new FinalizationRegistry((incoming) => incoming.hasReader || incoming.cancel());

const isHttp = ({ protocol }) => protocol === "http:" || protocol === "https:";

/** One request and its response. It is the network's receiver, and the flow of what it passes the body to. */
class Hop {
  #owner;
  #flow;
  #isOver = false;
  /** It stays `undefined` if the body is not wanted. */
  next = undefined;

  constructor(owner, request) {
    this.#owner = owner;
    this.#flow = host.send(request, this);
  }

  onHead(status, statusText, fields) {
    this.#owner.onHead(status, statusText, fields);
    // By then a short body has ended, and has left its connection free for another request.
    if (this.next === undefined) enqueueJob(() => this.abort());
  }

  onData(chunk) {
    return chunk.length === 0 || (this.next?.onData(chunk) ?? true);
  }

  onEnd() {
    this.#isOver = true;
    this.#owner.onHopOver(this);
    this.next?.onEnd();
  }

  onError(error) {
    this.#isOver = true;
    this.#owner.onHopFailed(this, error);
  }

  resume() {
    if (!this.#isOver) this.#flow.resume();
  }

  abort(reason) {
    if (!this.#isOver) this.#flow.abort(reason);
    this.#isOver = true;
    this.#owner.onHopOver(this);
  }
}

class Fetch {
  #request;
  #content;
  /** The promise's resolvers, until it is settled. Keeping them longer would keep the response alive. */
  #outcome = Promise.withResolvers();
  #hop = undefined;
  #incoming = undefined;
  #subscription = undefined;
  #redirectCount = 0;
  #hasLeftOrigin = false;

  constructor(request) {
    this.#request = request;
    this.#content = request.body?.take() ?? null;
  }

  start() {
    const [{ signal }, { promise }] = [this.#request, this.#outcome];
    if (signal?.aborted) {
      this.#stop(signal.reason);
      return promise;
    }
    if (signal !== null) this.#subscription = require("internal/events/target").onAbort(signal, () => this.#stop(signal.reason));
    this.#send();
    return promise;
  }

  #stop(error) {
    this.#hop?.abort(error);
    this.#incoming?.cancel(error);
    this.#outcome?.reject(error);
    this.#outcome = undefined;
    this.#subscription?.[Symbol.dispose]();
    // This does nothing once the network has begun to read the stream.
    this.#content?.cancel?.(error).catch(() => {});
  }

  #fail(cause) {
    this.#stop(new TypeError(this.#outcome === undefined ? "terminated" : "fetch failed", { cause }));
  }

  #send() {
    const request = this.#request;
    const { method, url, dispatcher } = request;
    if (this.#outcome === undefined) return;
    try {
      if (!isHttp(url)) return this.#answerLocally();
      if (hasBadPort(url)) throw new Error("bad port");
      if (request.cache === "only-if-cached") throw new Error("only-if-cached, and there is no cache");
      this.#hop = new Hop(this, { method, url, headers: headersToSend(request), content: this.#content, dispatcher });
    } catch (error) {
      this.#fail(error);
    }
  }

  #answerLocally() {
    const { status, statusText, fields, bytes } = require("internal/fetch/local").answerLocally(this.#request);
    this.#subscription?.[Symbol.dispose]();
    this.#respond(new ResponseState(status, statusText, fields), this.#request.method === "HEAD" ? null : bytes);
  }

  onHead(status, statusText, fields) {
    const { method, redirect, signal } = this.#request;
    try {
      const isRedirect = redirect !== "manual" && REDIRECT_STATUSES.includes(status);
      if (isRedirect && redirect === "error") throw new Error("unexpected redirect");
      const location = isRedirect ? fieldOf(fields, "location") : undefined;
      if (location !== undefined) return this.#redirect(status, location);
      const hasBody = method !== "HEAD" && !BODILESS_STATUSES.includes(status);
      if (hasBody) this.#receiveBody(fieldOf(fields, "content-encoding"), new Incoming(signal));
      return this.#respond(new ResponseState(status, statusText, fields), this.#incoming ?? null);
    } catch (error) {
      return this.#fail(error);
    }
  }

  #receiveBody(encoding, incoming) {
    const first = encoding === undefined ? incoming : require("internal/fetch/decoding").decodersFor(encoding, incoming, (error) => this.#fail(error));
    first.flow = this.#hop;
    this.#hop.next = first;
    this.#incoming = incoming;
  }

  #respond(state, content) {
    state.type = this.#hasLeftOrigin ? "cors" : "basic";
    state.url = this.#request.url.href;
    state.isRedirected = this.#redirectCount > 0;
    if (this.#request.integrity !== "") return void this.#verify(state, content).catch((error) => this.#fail(error));
    return this.#resolve(state, content);
  }

  #resolve(state, content) {
    state.body = content && new Body(content);
    this.#outcome?.resolve(responseFor(state));
    this.#outcome = undefined;
    // Most bodies have ended by the next job.
    if (content instanceof Incoming) enqueueJob(() => content.hasEnded || content.hasReader || abandoned.register(state.body, content));
  }

  /** The program sees nothing of the response until all of it is known to be right. */
  async #verify(state, content) {
    const bytes = content instanceof Incoming ? concat(await content.collect()) : content;
    if (bytes === null || !(await require("internal/fetch/integrity").matchesIntegrity(bytes, this.#request.integrity))) throw new Error("integrity mismatch");
    this.#resolve(state, bytes);
  }

  #redirect(status, location) {
    const request = this.#request;
    // Servers send UTF-8 here, and each character of a field stands for a byte.
    const url = parseAddress(location.replace(/[\x80-\xff]/g, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`), request.url.href);
    if (!isHttp(url)) throw new Error("URL scheme must be a HTTP(S) scheme");
    if (this.#redirectCount++ === MAX_REDIRECTS) throw new Error("redirect count exceeded");
    if (url.hasCredentials) throw new Error("URL cannot contain credentials");
    if (status !== 303 && request.body?.isFixed === false && this.#content !== null) throw new Error("a body that is a stream cannot follow a redirect");
    if (status === 303 ? request.method !== "HEAD" : status < 303 && request.method === "POST") {
      request.method = "GET";
      this.#content = null;
      for (const name of BODY_HEADERS) request.headerList.delete(name);
    }
    if (url.origin !== request.url.origin) {
      if (request.mode === "same-origin") throw new Error('request mode cannot be "same-origin"');
      this.#hasLeftOrigin = true;
      for (const name of CREDENTIAL_HEADERS) request.headerList.delete(name);
    }
    request.url = url;
    this.#hop = undefined;
    enqueueJob(() => this.#send());
  }

  onHopOver(hop) {
    if (hop === this.#hop) this.#subscription?.[Symbol.dispose]();
  }

  onHopFailed(hop, error) {
    if (hop === this.#hop) this.#fail(error);
  }
}

function fetch(input, init) {
  try {
    return new Fetch(toRequestState(input, init)).start();
  } catch (error) {
    return Promise.reject(error);
  }
}

module.exports = { fetch };
