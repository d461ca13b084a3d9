// `postMessageToThread`. A message goes straight to the control port of the thread that it is for, with a port for the outcome.

const native = binding("ports");
const { Parcel } = require("internal/clone/clone");
const { codedError, validate } = require("internal/errors");
const { once } = require("internal/lazy");
const { Link } = require("internal/worker/link");
const { MessageChannel, transferListOf } = require("internal/worker/port");
const thread = require("internal/worker/thread");

const FAILURES = {
  ERR_WORKER_MESSAGING_ERRORED: "The destination thread threw an error while processing the message",
  ERR_WORKER_MESSAGING_FAILED: "Cannot find the destination thread or listener",
  ERR_WORKER_MESSAGING_SAME_THREAD: "Cannot sent a message to the same thread",
  ERR_WORKER_MESSAGING_TIMEOUT: "Sending a message to another thread timed out",
};
const failure = (code) => codedError(Error, code, FAILURES[code]);

function onThreadMessage(source, value, replyPort) {
  let code = "ERR_WORKER_MESSAGING_ERRORED";
  try {
    code = process.emit("workerMessage", value, source) ? undefined : "ERR_WORKER_MESSAGING_FAILED";
  } catch {
    // The sender hears of it.
  }
  replyPort.postMessage(code);
  replyPort.close();
}

/** The main thread has no control port, so it gets one with its first worker. */
const listenOnMainThread = once(() => {
  if (thread.id !== 0) return true;
  const link = new Link(native.createReceiver(), { onMessage: ([, ...args]) => onThreadMessage(...args) });
  native.takeThreadMessages(link.end);
  link.start();
  return true;
});

async function postMessageToThread(threadId, value, transferList = undefined, timeout = undefined) {
  if (typeof transferList === "number" && timeout === undefined) [transferList, timeout] = [undefined, transferList];
  if (timeout !== undefined) validate.integer(timeout, "timeout", 0);
  if (threadId === thread.id) throw failure("ERR_WORKER_MESSAGING_SAME_THREAD");
  const { port1, port2 } = new MessageChannel();
  let timer;
  try {
    const parcel = new Parcel([port2, ...(transferListOf(transferList) ?? [])]);
    const message = ["threadMessage", thread.id, value, port2];
    const isSent = threadId === threadId >>> 0 && native.postToThread(threadId, message, parcel.writing, parcel.attachments, parcel.seal);
    const code = await new Promise((resolve) => {
      if (!isSent) resolve("ERR_WORKER_MESSAGING_FAILED");
      port1.on("message", resolve).on("close", () => resolve("ERR_WORKER_MESSAGING_FAILED"));
      if (timeout !== undefined) timer = require("timers").setTimeout(resolve, timeout, "ERR_WORKER_MESSAGING_TIMEOUT");
    });
    if (code !== undefined) throw failure(code);
  } finally {
    require("timers").clearTimeout(timer);
    port1.close();
  }
}

module.exports = { listenOnMainThread, onThreadMessage, postMessageToThread };
