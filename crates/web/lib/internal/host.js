// What this library asks of its host. These are the answers for an embedder; the Node layer has a file of the same name in its place.

const native = binding("host");

const STANDARD_ERROR = 2;
const USUAL_MAX_LISTENERS = 10;
const origin = native.now();
const nothing = () => {};

module.exports = {
  /** @type {() => number} Milliseconds, on a clock that never goes back. */
  now: native.now,
  /** @type {() => number} The same, since the program started. */
  sinceStart: () => native.now() - origin,
  /** @type {(callback: () => void, delay: number) => void} A timer that need not keep the program going. */
  setBackgroundTimeout: (callback, delay) => void require("internal/embedded/timers").setTimeout(callback, delay),
  /** @type {(callback: () => void) => void} Calls back soon, but after the timers that are due. */
  defer: (callback) => void require("internal/embedded/timers").setTimeout(callback, 0),
  /** @type {(error: unknown) => void} Reports an exception that nothing can catch. */
  raiseLater: (error) => void Promise.reject(error),
  /** @type {(warning: string | Error) => void} */
  warn: (warning) => native.print(true, `${typeof warning === "string" ? "Warning: " : ""}${warning}\n`),
  /** @type {() => number} A target that gets more listeners than this for one type is warned of. */
  defaultMaxListeners: () => USUAL_MAX_LISTENERS,

  // For `console`. A descriptor is 1 or 2, and a stream is one of Node's.

  /** @type {(fd: number, line: string) => void} */
  print: (fd, line) => native.print(fd === STANDARD_ERROR, line),
  /** @type {(fd: number) => object | undefined} */
  streamFor: nothing,
  /** @type {(stream: object | undefined, fd: number) => boolean} */
  showsColors: () => false,
  /** @type {(stream: object | undefined) => void} */
  clearScreen: nothing,
  /** While it is in use, `reportConsoleCall(kind, values)` hears of all that is printed. */
  inspector: { isInUse: false },
  startProfile: nothing,
  endProfile: nothing,
  /** @type {(value: unknown) => bigint | undefined} The pointer that a native addon has wrapped. */
  externalAddress: nothing,

  /** @type {(value: unknown) => boolean} Whether it is a `MessagePort`. */
  isPort: () => false,
  /** @type {() => object | undefined} What carries a transferred stream: see `internal/web_streams/transfer.js`. */
  streamCarrier: nothing,
  /** @type {(array: ArrayBufferView) => ArrayBufferView} */
  fillRandom: (array) => require("internal/embedded/crypto").fillRandom(array),
  /** Hears of each draw of random bytes that the program gets. */
  noteRandom: nothing,
  /** @type {(start: (isTask: boolean) => unknown) => Promise<unknown>} `start` calls one of the slow bindings of cryptography. */
  runSlowly: (start) => require("internal/embedded/crypto").runSlowly(start),
  /** @type {(...step: unknown[]) => Promise<unknown[]> | undefined} Runs a step of a `Codec` on another thread, if it can. */
  compressInTask: nothing,

  /** @type {import("internal/fetch/fetch").Send} */
  send: (request, receiver) => require("internal/embedded/network").send(request, receiver),
};
