// Node does not document this module, but `nock` and `msw` read the messages that they intercept with its parser.

const { Buffer } = require("buffer");
const { METHODS } = require("internal/http/constants");
const { isValidHeaderName } = require("internal/http/fields");
const { NOT_FIELD_TEXT, parseError } = require("internal/http/head");
const { MessageParser } = require("internal/http/parser");
const { parserSettings } = require("internal/http/settings");

/** A program puts its callbacks on the parser, under these keys. */
const CALLBACKS = { kOnMessageBegin: 0, kOnHeaders: 1, kOnHeadersComplete: 2, kOnBody: 3, kOnMessageComplete: 4, kOnExecute: 5, kOnTimeout: 6 };
const [REQUEST, RESPONSE] = [1, 2];
/** What the callback for a head may give. */
const [HAS_NO_BODY, IS_UPGRADE] = [1, 2];

const canHaveBody = (status) => status >= 200 && status !== 204 && status !== 304;

class HTTPParser {
  #parser = null;
  #isForRequests = false;
  /** What follows the present message is another protocol's. */
  #isUpgrade = false;
  #error = undefined;

  initialize(type, resource, maxHeaderSize) {
    this.#isForRequests = type === REQUEST;
    this.#isUpgrade = false;
    this.#error = undefined;
    this.#parser = new MessageParser(this.#isForRequests, parserSettings({ maxHeaderSize }), {
      onHead: (head) => this.#onHead(head),
      onBody: (bytes) => this[CALLBACKS.kOnBody]?.(bytes),
      onEnd: (trailers) => this.#onEnd(trailers),
      onError: (error) => void (this.#error = error),
    });
    this.#parser.expectMessage();
  }

  #onHead({ major, minor, fields, line, wantsUpgrade, keepsAlive, framing }) {
    const [method, url] = this.#isForRequests ? [METHODS.indexOf(line[0]), line[1]] : [];
    const [status, statusText] = this.#isForRequests ? [] : line;
    const hasBody = this.#isForRequests || canHaveBody(status);
    const isUpgrade = this.#isForRequests ? wantsUpgrade || line[0] === "CONNECT" : wantsUpgrade && status === 101;
    this[CALLBACKS.kOnMessageBegin]?.();
    const isKept = keepsAlive && !(hasBody && framing === Infinity);
    const verdict = this[CALLBACKS.kOnHeadersComplete]?.(major, minor, fields, method, url, status, statusText, isUpgrade, isKept);
    this.#isUpgrade = isUpgrade || verdict === IS_UPGRADE;
    return hasBody && verdict !== HAS_NO_BODY && verdict !== IS_UPGRADE ? undefined : "none";
  }

  #onEnd(trailers) {
    const parser = this.#parser;
    if (trailers.length > 0) this[CALLBACKS.kOnHeaders]?.(trailers, "");
    this[CALLBACKS.kOnMessageComplete]?.();
    if (!this.#isUpgrade) parser?.expectMessage();
  }

  /** Gives how many bytes were HTTP's, or an error. */
  execute(view, start = 0, length = view.byteLength - start) {
    const parser = this.#parser;
    if (parser === null || this.#error !== undefined) return this.#error ?? 0;
    parser.feed(Buffer.from(new Uint8Array(view.buffer, view.byteOffset + start, length)));
    return this.#error ?? (this.#isUpgrade && !parser.isInMessage ? length - parser.takePending().length : length);
  }

  /** Gives an error if the bytes have ended within a message. */
  finish() {
    this.#parser?.finish();
    return this.#parser?.isInMessage ? parseError("HPE_INVALID_EOF_STATE", "Invalid EOF state") : undefined;
  }

  close() {
    this.#parser?.stop();
    this.#parser = null;
  }

  /** In Node these two end its bookkeeping, and leave the parser usable. Here nothing is kept. */
  free() {}

  remove() {}
}
Object.assign(HTTPParser, { REQUEST, RESPONSE }, CALLBACKS);

module.exports = {
  HTTPParser,
  _checkInvalidHeaderChar: (value) => NOT_FIELD_TEXT.strict.test(value),
  _checkIsHttpToken: isValidHeaderName,
  methods: METHODS,
};
