// Hands the requests of `fetch` to the embedder's function: see `src/embedder/fetch.rs`.

const native = binding("fetch");
const { encodeUtf8 } = require("internal/buffer/bytes");
const { readAllBytes } = require("internal/fetch/body");

/** @type {import("internal/fetch/fetch").Send} */
function send({ method, url, headers, content }, receiver) {
  let step, body;
  let isAborted = false;
  let isPaused = false;

  function follow([promise, started], proceed) {
    step = started;
    promise.then((result) => isAborted || proceed(result), fail);
  }

  const fail = (error) => isAborted || receiver.onError(error);

  function readOn() {
    isPaused = false;
    follow(native.read(body), (result) => {
      if (result === undefined) return receiver.onEnd();
      body = result[1];
      isPaused = !receiver.onData(new Uint8Array(result[0]));
      if (isAborted) native.discard(body);
      else if (!isPaused) readOn();
    });
  }

  async function begin() {
    const bytes = typeof content === "string" ? encodeUtf8(content) : content === null || ArrayBuffer.isView(content) ? content : await readAllBytes(content);
    if (isAborted) return;
    follow(native.send(method, url.href.split("#", 1)[0], headers, bytes ?? undefined), ([status, statusText, pairs, rest]) => {
      body = rest;
      receiver.onHead(status, statusText, pairs.flat());
      if (isAborted) native.discard(body);
      else readOn();
    });
  }

  begin().catch(fail);
  return {
    resume: () => void (isPaused && !isAborted && readOn()),
    abort() {
      isAborted = true;
      if (step !== undefined) native.abort(step);
      if (body !== undefined) native.discard(body);
    },
  };
}

module.exports = { send };
