// Carries a transferred web stream's chunks over a pair of ports: <https://streams.spec.whatwg.org/#transferrable-streams>.
//
// The side that has the original pipes it to or from its port. A reading end sends "pull" for each chunk that it wants.

const loop = require("internal/loop");
const { ignore } = require("internal/web_streams/common");
const { pipe } = require("internal/web_streams/pipe");
const readables = require("internal/web_streams/readable");
const { Sink } = require("internal/web_streams/sink");
const { ValueSource } = require("internal/web_streams/value_source");
const writables = require("internal/web_streams/writable");
const { MessageChannel } = require("internal/worker/port");

/** By the port that is sent, the one that stays. */
const keptPorts = new WeakMap();

/** If the value cannot be cloned, the other end hears of that instead, and this throws. */
function post(port, type, value) {
  // The other end may be in this thread, and must get the message even if nothing else keeps the loop going.
  // One deferral may still run in this turn, before the ports are next polled.
  loop.defer(loop.defer, ignore);
  try {
    port.postMessage({ type, value });
  } catch (error) {
    port.postMessage({ type: "error", value: error });
    port.close();
    throw error;
  }
}

function postLast(port, type, value) {
  post(port, type, value);
  port.close();
}

/** With `holdsProcess`, a port keeps the process alive while the program waits on its stream. A pipe's end never does, as in Node. */
function listen(port, onMessage, fail) {
  port.on("message", onMessage).on("messageerror", (error) => {
    fail(error);
    postLast(port, "error", error);
  });
  port.on("close", () => fail(new Error("The other end of the transferred stream has gone")));
  port.unref();
}

function sourceOver(port, holdsProcess) {
  const pull = () => (holdsProcess && port.ref(), post(port, "pull"));
  const source = new ValueSource({ pull, cancel: (reason) => postLast(port, "error", reason) }, 0);
  listen(port, ({ type, value }) => {
    port.unref();
    if (type === "chunk") return source.enqueue(value);
    if (type === "close") source.requestClose();
    else source.fail(value);
    return port.close();
  }, (error) => source.isOpen && source.fail(error));
  return source.start();
}

function sinkOver(port, holdsProcess) {
  let wanted = Promise.withResolvers();
  const sink = new Sink({
    async write(chunk) {
      if (holdsProcess) port.ref();
      await wanted.promise;
      port.unref();
      wanted = Promise.withResolvers();
      post(port, "chunk", chunk);
    },
    close: () => postLast(port, "close"),
    abort: (reason) => postLast(port, "error", reason),
  }, 1);
  const fail = (error) => (sink.fail(error), wanted.resolve());
  listen(port, ({ type, value }) => (type === "pull" ? wanted.resolve() : fail(value)), fail);
  return sink.start();
}

function describe(stream, parcel) {
  const { port1, port2 } = new MessageChannel();
  keptPorts.set(port2, port1);
  parcel.move(port2);
  return { isReadable: readables.sourceOf(stream) !== undefined, port: port2 };
}

function commit(stream, { isReadable, port }) {
  const kept = keptPorts.get(port);
  (isReadable ? pipe(readables.sourceOf(stream), sinkOver(kept, false)) : pipe(sourceOver(kept, false), writables.sinkOf(stream))).catch(ignore);
}

const revive = ({ isReadable, port }) => (isReadable ? readables.streamFor(sourceOver(port, true)) : writables.streamFor(sinkOver(port, true)));

module.exports = { commit, describe, revive };
