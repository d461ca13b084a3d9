// Sends a request of `fetch` through an agent of the `undici` package, as Node does. Programs choose proxies, certificates and
// mocks that way. See <https://undici.nodejs.org/#/docs/api/Dispatcher>.

const { Buffer } = require("buffer");
const { isStream, targetOf } = require("internal/fetch_client/send");

const toText = (field) => (typeof field === "string" ? field : Buffer.from(field).toString("latin1"));
const flatten = (headers) => Object.entries(headers ?? {}).flatMap(([name, values]) => [values].flat().flatMap((value) => [name, `${value}`]));

/** Whether it takes the handlers of the package's version 7 and later, the last of which take no others. */
const isModern = (dispatcher) => dispatcher === globalThis[Symbol.for("undici.globalDispatcher.2")];

/** @type {(dispatcher: object, ...send: Parameters<import("internal/fetch/fetch").Send>) => import("internal/fetch/fetch").Flow} */
function dispatch(dispatcher, { method, url, headers, content }, receiver) {
  const controls = { abort: undefined, resume: undefined };
  let abortion;
  // A mock may answer at once, and the receiver must hear only later.
  let early = [];
  const tell = (event, ...args) => (early ? early.push([event, args]) > 0 : abortion === undefined && receiver[event](...args));

  function onStart(abort) {
    controls.abort = abort;
    if (abortion !== undefined) abort(abortion.reason);
  }

  function onHead(status, fields, resume, statusText = "") {
    controls.resume = resume;
    if (status >= 200) tell("onHead", status, statusText, fields.map(toText));
    return true;
  }

  // The package's chunks may be views of a buffer that it uses again.
  const onData = (chunk) => tell("onData", new Uint8Array(chunk));
  const handler = {
    onRequestStart: (controller) => onStart((reason) => controller.abort(reason)),
    onResponseStart: (controller, status, parsed, statusText) => onHead(status, flatten(parsed), () => controller.resume(), statusText),
    onResponseData: (controller, chunk) => void (onData(chunk) || controller.pause()),
    onResponseEnd: () => void tell("onEnd"),
    onResponseError: (_controller, error) => void tell("onError", error),
    ...(!isModern(dispatcher) && { onConnect: onStart, onHeaders: onHead, onData, onComplete: () => void tell("onEnd"), onError: (error) => void tell("onError", error) }),
  };
  const body = isStream(content) ? require("stream").Readable.fromWeb(content) : content;
  dispatcher.dispatch({ origin: url.origin, path: targetOf(url), method, headers: Object.fromEntries(headers), body, maxRedirections: 0 }, handler);
  Promise.resolve().then(() => {
    const events = early;
    early = undefined;
    for (const [event, args] of events) tell(event, ...args);
  });
  return {
    resume: () => controls.resume?.(),
    abort(reason = new Error("The request was cancelled")) {
      abortion = { reason };
      controls.abort?.(reason);
    },
  };
}

module.exports = { dispatch };
