// Runs the parts of a first HTTPS request that need no network, before the boot snapshot is written. Their shapes, patterns and
// feedback are then in the image, side by side, where a process would otherwise make them on pages all over it.
//
// Nothing here may depend on the building process or leave anything of it behind: no environment, clock, descriptor or pool of bytes.

const { Buffer } = require("buffer");
const { fetch } = require("internal/fetch/fetch");
const { MessageParser } = require("internal/http/parser");
const { reasonAgainst } = require("internal/tls/identity");
const { TLSSocket } = require("internal/tls/socket");

const HOST = "example.com";
const RESPONSE = "HTTP/1.1 200 OK\r\nconnection: keep-alive\r\ncontent-length: 2\r\n\r\n{}";

/** An agent that answers from memory. */
const dispatcher = {
  dispatch(_request, handler) {
    const parser = new MessageParser(false, { maxHeaderSize: RESPONSE.length, validation: "strict" }, {
      onHead: ({ line: [status, statusText], fields }) => void handler.onHeaders(status, fields, undefined, statusText),
      onBody: handler.onData,
      onEnd: handler.onComplete,
    });
    parser.expectMessage();
    parser.feed(Buffer.alloc(RESPONSE.length, RESPONSE));
  },
};

/** The promise needs only jobs, and no turn of the event loop. */
function rehearseFetch() {
  const options = { host: HOST, port: 443, servername: HOST, noDelay: true, keepAlive: true, ALPNProtocols: ["http/1.1"] };
  new TLSSocket(undefined, options).once("secure", () => {}).emit("secure");
  reasonAgainst(HOST, { subjectaltname: `DNS:${HOST}` });
  return fetch(`https://${HOST}/`, { dispatcher }).then((response) => response.json());
}

module.exports = { rehearseFetch };
