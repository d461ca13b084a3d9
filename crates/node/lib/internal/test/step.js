// One call of the program's code: the body of a test or a suite, or a hook.

const { AsyncLocalStorage } = require("async_hooks");
const { asTestFailure, testFailure } = require("internal/test/failure");
const { clearTimeout, setTimeout } = require("timers");

/** It follows all that a step starts, so an uncaught error or a new test finds the step that it came from. */
const running = new AsyncLocalStorage();

class Step {
  isOver = false;
  #outcome = Promise.withResolvers();
  #cleanUps = [];

  /** @param {string} [hookKind] Such as "beforeEach", if it is a hook. */
  constructor(test, hookKind, location = test.location) {
    Object.assign(this, { test, hookKind, location });
  }

  static current() {
    return running.getStore();
  }

  /** Only the first call counts. The program's code may go on, but nothing waits for it any more. */
  end(failure) {
    this.isOver = true;
    for (const cleanUp of this.#cleanUps.splice(0)) cleanUp();
    this.#outcome.resolve(failure);
  }

  /** @returns {Promise<Error | undefined>} The failure, if there is one. */
  run(work, { timeout = Infinity, signal } = {}) {
    if (signal !== undefined) {
      const abort = () => this.end(testFailure(signal.reason, "testAborted"));
      if (signal.aborted) abort();
      signal.addEventListener("abort", abort);
      this.#cleanUps.push(() => signal.removeEventListener("abort", abort));
    }
    if (this.isOver) return this.#outcome.promise;
    if (timeout !== Infinity) {
      const timer = setTimeout(() => this.end(testFailure(`test timed out after ${timeout}ms`, "testTimeoutFailure")), timeout);
      this.#cleanUps.push(() => clearTimeout(timer));
    }
    running.run(this, async () => {
      try {
        await work();
        this.end();
      } catch (error) {
        this.end(asTestFailure(error));
      }
    });
    return this.#outcome.promise;
  }
}

/** A function with a second parameter says that it is done by calling that. */
function callWithContext(body, context) {
  if (body.length !== 2) return Reflect.apply(body, context, [context]);
  const { promise, resolve, reject } = Promise.withResolvers();
  let calls = 0;
  const done = (error) => {
    if (++calls === 2) throw testFailure("callback invoked multiple times", "multipleCallbackInvocations");
    // A later turn lets a second call, or a promise that is returned, be seen first.
    if (calls === 1) Promise.resolve().then(() => (error ? reject(error) : resolve()));
  };
  const result = Reflect.apply(body, context, [context, done]);
  if (require("util/types").isPromise(result)) reject(testFailure("passed a callback but also returned a Promise", "callbackAndPromisePresent"));
  return promise;
}

module.exports = { Step, callWithContext };
