// The entries of the types "http" and "net". They are made from the diagnostics channels, so the modules pay nothing for them.

const { channel } = require("diagnostics_channel");
const { isObserved, startMeasuring } = require("internal/performance/observers");

/** By request, the function that ends its measurement. */
const underWay = new WeakMap();

const describeResponse = ({ statusCode, statusMessage }, headers) => ({ statusCode, statusMessage, headers });

/** By type of entry, a subscriber for each channel. */
const SUBSCRIBERS = {
  http: {
    "http.server.request.start": ({ request }) => underWay.set(request, startMeasuring("http", "HttpRequest")),
    "http.server.response.finish"({ request, response }) {
      const { method, url, headers } = request;
      underWay.get(request)?.({ req: { method, url, headers }, res: describeResponse(response, response.getHeaders()) });
    },
    "http.client.request.created": ({ request }) => underWay.set(request, startMeasuring("http", "HttpClient")),
    "http.client.response.finish"({ request, response }) {
      const url = `${request.protocol}//${request.getHeader("host") ?? request.host}${request.path}`;
      underWay.get(request)?.({ req: { method: request.method, url, headers: request.getHeaders() }, res: describeResponse(response, response.headers) });
    },
  },
  net: {
    "net.client.socket"({ socket }) {
      const finish = startMeasuring("net", "connect");
      // As in Node, only TCP has entries.
      socket.prependOnceListener("connect", () => socket.remotePort !== undefined && finish({ host: socket.remoteAddress, port: socket.remotePort }));
    },
  },
};

const followed = new Set();

/** Subscribes for the types that have an observer, and for no others. */
function followObservers() {
  for (const [type, subscribers] of Object.entries(SUBSCRIBERS)) {
    const isWanted = isObserved(type);
    if (isWanted === followed.has(type)) continue;
    followed[isWanted ? "add" : "delete"](type);
    for (const [name, subscriber] of Object.entries(subscribers)) channel(name)[isWanted ? "subscribe" : "unsubscribe"](subscriber);
  }
}

module.exports = { followObservers };
