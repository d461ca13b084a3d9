// <https://nodejs.org/api/worker_threads.html>. There is only the main thread.

const { absent } = require("internal/absent");
const { MessageChannel, MessagePort, receiveMessageOnPort } = require("internal/clone/ports");

const environmentData = new Map();

module.exports = {
  ...absent("worker threads", "Worker", require("internal/emitter")),
  ...absent("worker threads", "BroadcastChannel markAsUncloneable markAsUntransferable moveMessagePortToContext postMessageToThread"),
  MessageChannel,
  MessagePort,
  SHARE_ENV: Symbol.for("nodejs.worker_threads.SHARE_ENV"),
  isInternalThread: false,
  isMainThread: true,
  parentPort: null,
  resourceLimits: {},
  threadId: 0,
  threadName: "",
  workerData: null,
  receiveMessageOnPort,
  getEnvironmentData: (key) => environmentData.get(key),
  setEnvironmentData: (key, value) => void (value === undefined ? environmentData.delete(key) : environmentData.set(key, value)),
};
