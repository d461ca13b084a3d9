// What the rest of the runtime knows of the thread that it is on. A worker fills it in as it starts.

module.exports = {
  id: 0,
  /** @type {[name: string, value: string][] | undefined} What `process.env` starts as, if not as the process's own. */
  variables: undefined,
  /** @type {((fd: number) => object) | undefined} Gives what takes the place of a standard output's handle. */
  outputFor: undefined,
  /** @type {(() => object) | undefined} Makes `process.stdin`. */
  createInput: undefined,
  /** @type {((error: unknown) => void) | undefined} Takes an uncaught error, in the place of printing it. */
  reportError: undefined,
  /** @type {(() => never) | undefined} Ends a worker that has no room for a message, as a full heap does. */
  endOutOfMemory: undefined,
  /** Whether the files that `fs.open` has opened are closed when the worker ends. */
  closesFiles: true,
};
