// <https://nodejs.org/api/worker_threads.html>. These are the main thread's values: see `internal/worker/inside.js` for a worker's.

const { isMarkedAsUntransferable, markAsUncloneable, markAsUntransferable } = require("internal/clone/clone");
const { defineLazily } = require("internal/lazy");
const { MessageChannel, MessagePort, receiveMessageOnPort } = require("internal/worker/port");
const { Worker, environmentData } = require("internal/worker/worker");

module.exports = {
  BroadcastChannel: require("internal/worker/broadcast").BroadcastChannel,
  MessageChannel,
  MessagePort,
  SHARE_ENV: require("internal/worker/options").SHARE_ENV,
  Worker,
  isInternalThread: false,
  isMainThread: true,
  parentPort: null,
  resourceLimits: {},
  threadId: 0,
  threadName: "",
  workerData: null,
  getEnvironmentData: (key) => environmentData.get(key),
  setEnvironmentData: (key, value) => void (value === undefined ? environmentData.delete(key) : environmentData.set(key, value)),
  isMarkedAsUntransferable,
  markAsUncloneable,
  markAsUntransferable,
  moveMessagePortToContext: require("internal/worker/moved_port").moveMessagePortToContext,
  postMessageToThread: require("internal/worker/messaging").postMessageToThread,
  receiveMessageOnPort,
};
defineLazily(module.exports, "locks", () => require("internal/worker/locks").locks);
