// Hands the requests of `fetch` to the embedder's function: see `src/embedder/fetch.rs`.

const native = binding("fetch");
const { encodeUtf8 } = require("internal/buffer/bytes");
const { readAllBytes } = require("internal/fetch/body");

/** @type {import("internal/fetch/fetch").Send} */
function send({ method, url, headers, content }, receiver) {
  // These two are the host's objects. Each is dropped once it is spent, since no snapshot could hold it.
  let step, body;
  let isAborted = false;
  let isPaused = false;

  function follow([promise, started], proceed) {
    step = started;
    promise.then((result) => {
      step = undefined;
      if (!isAborted) proceed(result);
    }, fail);
  }

  function fail(error) {
    step = undefined;
    if (!isAborted) receiver.onError(error);
  }

  function takeBody() {
    const taken = body;
    body = undefined;
    return taken;
  }

  function readOn() {
    isPaused = false;
    follow(native.read(takeBody()), (result) => {
      if (result === undefined) return receiver.onEnd();
      body = result[1];
      isPaused = !receiver.onData(new Uint8Array(result[0]));
      if (!isAborted && !isPaused) readOn();
    });
  }

  async function begin() {
    const bytes = typeof content === "string" ? encodeUtf8(content) : content === null || ArrayBuffer.isView(content) ? content : await readAllBytes(content);
    if (isAborted) return;
    follow(native.send(method, url.href.split("#", 1)[0], headers, bytes ?? undefined), ([status, statusText, pairs, rest]) => {
      body = rest;
      receiver.onHead(status, statusText, pairs.flat());
      if (!isAborted) readOn();
    });
  }

  begin().catch(fail);
  return {
    resume: () => void (isPaused && !isAborted && readOn()),
    abort() {
      isAborted = true;
      if (step !== undefined) native.abort(step);
      if (body !== undefined) native.discard(takeBody());
    },
  };
}

module.exports = { send };
