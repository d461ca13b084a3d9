// From a URL to a socket that speaks WebSocket: RFC 6455, section 4.1.

const { HeaderList } = require("internal/fetch/header_list");
const { hasBadPort } = require("internal/fetch/outgoing");
const errors = require("internal/fetch_client/errors");
const { open, routeTo } = require("internal/fetch_client/route");
const { targetOf } = require("internal/fetch_client/send");
const { MessageParser } = require("internal/http/parser");
const { defaultMaxHeaderSize } = require("internal/http/settings");

const KEY_SIZE = 16;
const ACCEPT_SUFFIX = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";
/** In milliseconds. */
const HEAD_TIMEOUT = 300_000;

function headersFor(key, protocols, given) {
  const list = given?.copy() ?? new HeaderList();
  for (const name of ["host", "connection", "upgrade", "content-length", "transfer-encoding", "sec-websocket-protocol"]) list.delete(name);
  list.set("sec-websocket-key", key);
  list.set("sec-websocket-version", "13");
  list.set("sec-websocket-extensions", "permessage-deflate; client_max_window_bits");
  if (protocols.length > 0) list.set("sec-websocket-protocol", protocols.join(", "));
  if (!list.has("user-agent")) list.set("user-agent", "node");
  return list.toPairs();
}

/** Gives what the server has chosen, or throws. */
function checkAnswer(list, key, protocols) {
  const [protocol, extensions] = [list.get("sec-websocket-protocol") ?? "", list.get("sec-websocket-extensions") ?? ""];
  if (list.get("upgrade")?.toLowerCase() !== "websocket") throw new Error('Server did not set Upgrade header to "websocket".');
  if (list.get("sec-websocket-accept") !== require("crypto").hash("sha1", key + ACCEPT_SUFFIX, "base64")) throw new Error("Incorrect hash received in Sec-WebSocket-Accept header.");
  if (protocols.length > 0 ? !protocols.includes(protocol) : protocol !== "") throw new Error("The server did not choose one of the requested protocols.");
  if (!/^(?:permessage-deflate\s*(?:;[^,]*)?)?$/.test(extensions)) throw new Error("The server chose an extension that was not offered.");
  return { protocol, extensions };
}

const notUpgraded = (status) => new Error(`Received the status ${status} in the place of 101.`);

/** Each way to upgrade calls `onUpgrade(socket, headerList)` or `onError`, and gives a function that gives up. */
function upgradeDirectly(url, headers, onUpgrade, onError) {
  let opened;
  const cancel = open(routeTo(url), (socket) => {
    const onData = (chunk) => {
      parser.feed(chunk);
      if (answer === undefined) return;
      socket.off("data", onData).off("close", onClose).setTimeout(0).pause().unshift(parser.takePending());
      onUpgrade(socket, HeaderList.fromFields(answer.fields));
    };
    const onClose = () => onError(errors.socket());
    let answer;
    const onHead = (head) => {
      if (head.line[0] === 101 && head.wantsUpgrade) answer = head;
      else onError(notUpgraded(head.line[0]));
      return "stop";
    };
    const parser = new MessageParser(false, { maxHeaderSize: defaultMaxHeaderSize(), validation: "strict" }, { onHead, onError });
    parser.expectMessage();
    opened = socket.on("data", onData).on("error", onError).on("close", onClose).setTimeout(HEAD_TIMEOUT, () => onError(errors.headersTimeout()));
    const lines = [["host", url.host], ["connection", "upgrade"], ["upgrade", "websocket"], ...headers].map(([name, value]) => `${name}: ${value}\r\n`);
    socket.write(`GET ${targetOf(url)} HTTP/1.1\r\n${lines.join("")}\r\n`, "latin1");
  }, onError);
  return () => (opened === undefined ? cancel() : opened.destroy());
}

/** Through an agent of the `undici` package. */
function upgradeThrough(dispatcher, url, headers, onUpgrade, onError) {
  const aborter = new (require("internal/events/abort").AbortController)();
  const options = { origin: url.origin.replace("ws", "http"), path: targetOf(url), headers: Object.fromEntries(headers), protocol: "websocket", signal: aborter.signal };
  dispatcher.upgrade(options).then((answer) => onUpgrade(answer.socket.on("error", onError), HeaderList.fromFields(Object.entries(answer.headers).flat().map(String))), onError);
  return () => aborter.abort();
}

/** Calls `onOpen(socket, { protocol, extensions })` or `onError`, later. It gives a function that gives up. */
function shakeHands(url, { protocols, headerList, dispatcher }, onOpen, onError) {
  const key = require("crypto").randomBytes(KEY_SIZE).toString("base64");
  function onUpgrade(socket, list) {
    let choices;
    try {
      choices = checkAnswer(list, key, protocols);
    } catch (error) {
      socket.destroy();
      return onError(error);
    }
    return onOpen(socket, choices);
  }
  try {
    if (hasBadPort(url)) throw new Error("bad port");
    const args = [url, headersFor(key, protocols, headerList), onUpgrade, onError];
    return dispatcher === undefined ? upgradeDirectly(...args) : upgradeThrough(dispatcher, ...args);
  } catch (error) {
    process.nextTick(onError, error);
    return () => {};
  }
}

module.exports = { shakeHands };
