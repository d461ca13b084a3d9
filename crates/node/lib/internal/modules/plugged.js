// What has been plugged into the loaders. Each is `undefined` until then, so that plain loading pays for a test alone.

module.exports = {
  /** @type {object | undefined} The exports of `hooks.js`, while any hook is registered. */
  hooks: undefined,
  /** @type {((file: string) => string | undefined) | undefined} Reads through `fs.readFileSync` if that is patched. */
  readIfPatched: undefined,
  /** @type {((file: string) => void) | undefined} For `--watch`. */
  onRead: undefined,
  /** @type {((name: string, source: string) => void) | undefined} For source maps. */
  onCompile: undefined,
  /** @type {object | undefined} The tracing channel "module.require". */
  requireTracer: undefined,
};
