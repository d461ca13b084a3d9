// <https://webassembly.github.io/spec/web-api/>. A module is compiled once all of its bytes have come.

const { codedError, invalidType } = require("internal/coded_errors");
const { readOwnBytes } = require("internal/fetch/body");
const { stateOf } = require("internal/fetch/response");
const { unwrapped } = require("internal/webidl");

const refusal = (reason) => codedError(TypeError, "ERR_WEBASSEMBLY_RESPONSE", `WebAssembly response ${reason}`);

/** @type {(source: Response | Promise<Response>) => Promise<Uint8Array>} */
async function moduleBytesOf(source) {
  const response = await source;
  const state = stateOf(unwrapped(response));
  if (state === undefined) throw invalidType("source", "an instance of Response or a Promise of one", response);
  const type = state.headerList.get("content-type");
  if (type?.toLowerCase() !== "application/wasm") throw refusal(`has unsupported MIME type '${type}'`);
  if (state.status < 200 || state.status > 299) throw refusal(`has status code ${state.status}`);
  if (state.body?.isUnusable) throw refusal("body has already been used");
  return readOwnBytes(state.body);
}

module.exports = { moduleBytesOf };
