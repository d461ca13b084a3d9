// `ClientHttp2Stream`: a request, or a response that the server has pushed.

const errors = require("internal/http2/errors");
const { toObject } = require("internal/http2/headers");
const { Flag } = require("internal/http2/protocol");
const { Http2Stream, StreamState, channelsOf } = require("internal/http2/stream");

const CHANNELS = channelsOf("client", ["created", "start", "error", "finish", "bodyChunkSent", "bodySent", "close"]);
const CONTINUE = 100;
const MISDIRECTED_REQUEST = 421;

class ClientStreamState extends StreamState {
  constructor(stream, owner, exchange) {
    super(stream, owner, exchange, CHANNELS);
  }

  /** Sends the request's headers, now that there is a connection. */
  begin(head) {
    const { stream, connection, exchange } = this;
    if (stream.destroyed) return;
    if (this.owner.isClosed) return void stream.destroy(errors.goneAway());
    if (!connection.addOwn(exchange)) return void stream.destroy(errors.outOfStreams());
    connection.sender.sendHead(exchange, head);
    this.announce("start", this.sentHeaders);
    stream.emit("ready");
  }

  /** `data` is one chunk, or the list of a `_writev`. */
  beforeWrite(data, encoding) {
    if (!CHANNELS.bodyChunkSent.hasSubscribers) return;
    const writev = Array.isArray(data);
    const shown = !writev ? data : data.map(({ chunk, encoding }) => (data.allBuffers ? chunk : { chunk, encoding }));
    CHANNELS.bodyChunkSent.publish({ stream: this.stream, writev, data: shown, encoding });
  }

  onInformation(head, flags) {
    const headers = toObject(head);
    this.touch();
    this.stream.emit("headers", headers, flags, head.fields);
    if (headers[":status"] === CONTINUE) this.stream.emit("continue");
  }

  onResponse(head, flags) {
    const { stream, sentHeaders: request } = this;
    const headers = toObject(head);
    this.timing?.note("timeToFirstHeader");
    this.touch();
    this.endsAfterHeaders = (flags & Flag.END_STREAM) !== 0;
    if (headers[":status"] === MISDIRECTED_REQUEST && request !== undefined) this.owner.origins()?.delete(`${request[":scheme"]}://${request[":authority"]}`);
    if (CHANNELS.finish.hasSubscribers) CHANNELS.finish.publish({ stream, headers, flags });
    stream.emit(request === undefined ? "push" : "response", headers, flags, head.fields);
    if (this.endsAfterHeaders) this.onEnd();
  }
}

class ClientHttp2Stream extends Http2Stream {
  constructor(owner, exchange, options) {
    super(ClientStreamState, owner, exchange, options);
  }
}

module.exports = { ClientHttp2Stream };
