// `module.register`: <https://nodejs.org/api/module.html#asynchronous-customization-hooks>
//
// These hooks are asynchronous, and loading is not. So they run on a thread of their own (`hooks_thread.js`), while the thread that
// asks is blocked. They stand at the far end of the chains in `hooks.js`.

const { unpackError } = require("internal/worker/errors");
const { once } = require("internal/lazy");
const { EMPTY, CLOSED, deliverWhileBlocked } = require("internal/worker/link");
const { MessageChannel, linkOf } = require("internal/worker/port");
const { INTERNAL, Worker } = require("internal/worker/worker");

/** A hook may be waiting for an answer from a port of this thread, so those are served after each this many milliseconds. */
const PATIENCE = 20;
const DEPRECATION = "`module.register()` is deprecated. Use `module.registerHooks()` instead.";

const hooksThread = once(() => {
  const [{ port1, port2 }, answerCount] = [new MessageChannel(), new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT))];
  const workerData = { port: port2, answerCount };
  const worker = new Worker("internal/modules/hooks_thread", { [INTERNAL]: true, eval: true, name: "hooks", workerData, transferList: [port2] });
  // A hook that ends its thread ends the program.
  worker.on("exit", (status) => process.exit(status)).unref();
  return { link: linkOf(port1), answerCount };
});

function ask(method, args, transfer = undefined) {
  const { link, answerCount } = hooksThread();
  link.post([method, args], transfer);
  for (;;) {
    const seen = Atomics.load(answerCount, 0);
    const answer = link.receive();
    if (answer === CLOSED) process.exit(1);
    if (answer === EMPTY) {
      if (Atomics.wait(answerCount, 0, seen, PATIENCE) === "timed-out") deliverWhileBlocked();
    } else if ("status" in answer) process.exit(answer.status);
    else if ("error" in answer) throw unpackError(answer.error);
    else return answer.value;
  }
}

const OFF_THREAD = {
  resolve: (specifier, context) => ask("resolve", [`${specifier}`, { ...context, parentURL: context.parentURL && `${context.parentURL}` }]),
  load(url, context) {
    const result = ask("load", [`${url}`, context]);
    const isLeftToRead = result.format === "commonjs" && result.source == null;
    return isLeftToRead ? require("internal/modules/hooks").DEFAULTS_FOR_IMPORT.load(result.responseURL ?? url, { format: "commonjs" }) : result;
  },
};

/** Adds the hooks that a module exports. */
function addHooks(specifier, parentUrl, data = undefined, transferList = undefined) {
  const args = [`${specifier}`, `${parentUrl ?? "data:"}`, data];
  if (require("worker_threads").isInternalThread) return void require("internal/modules/hooks_thread").registerLater(...args);
  ask("register", args, transferList);
  return require("internal/modules/hooks").useOffThread(OFF_THREAD);
}

const warn = once(() => (process.emitWarning(DEPRECATION, "DeprecationWarning", "DEP0205"), true));

function register(specifier, parentUrl = undefined, options = undefined) {
  warn();
  if (typeof parentUrl === "object" && parentUrl !== null && parentUrl.href === undefined) [options, parentUrl] = [parentUrl, parentUrl.parentURL];
  addHooks(specifier, parentUrl, options?.data, options?.transferList);
}

module.exports = { addHooks, register };
