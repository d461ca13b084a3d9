// The thread on which the hooks of `module.register` run. See `register.js`.

const { codedError } = require("internal/errors");
const esm = require("internal/modules/esm");
const { CHECKS, DEFAULTS_FOR_IMPORT } = require("internal/modules/hooks");
const { importConditions } = require("internal/modules/resolve");
const { atExit } = require("internal/process/exit");
const { packError } = require("internal/worker/errors");

/** As in Node, for a hook whose promise can never settle. */
const UNSETTLED_STATUS = 13;

/** Each chain is a function of a subject and a context. */
const chains = {
  resolve: async (specifier, context) => DEFAULTS_FOR_IMPORT.resolve(specifier, context),
  load: async (url, context) => {
    const result = DEFAULTS_FOR_IMPORT.load(url, context);
    // As in Node, a CommonJS file is left for `require` to read.
    return result.format === "commonjs" ? { ...result, source: null } : result;
  },
};

function addLink(kind, hook, url) {
  const next = chains[kind];
  chains[kind] = async (subject, context) => {
    let hasPassedOn = false;
    const result = await hook(subject, context, (other, changes) => {
      hasPassedOn = true;
      return next(other, { ...context, ...changes });
    });
    if (Object(result) !== result) throw codedError(TypeError, "ERR_INVALID_RETURN_VALUE", `Expected an object to be returned from the "${url} '${kind}'" hook`);
    if (!hasPassedOn && result.shortCircuit !== true) {
      const advice = "If this is intentional, include `shortCircuit: true` in the hook's return.";
      throw codedError(Error, "ERR_LOADER_CHAIN_INCOMPLETE", `"${url} '${kind}'" did not call the next hook in its chain and did not explicitly signal a short circuit. ${advice}`);
    }
    if (!(result.format === "commonjs" && result.source == null)) CHECKS[kind](result, subject);
    if (kind === "resolve" && !require("url").URL.canParse(result.url)) {
      throw codedError(TypeError, "ERR_INVALID_RETURN_PROPERTY_VALUE", `The "resolve" hook of ${url} must give a whole URL, and gave "${result.url}"`);
    }
    return result;
  };
}

/** The hooks so far may be what lets the next module be found, or compile it. They do not apply to what it imports. */
async function register(specifier, parentURL, data) {
  const context = { conditions: [...importConditions()], importAttributes: {} };
  const { url, format } = await chains.resolve(specifier, { ...context, parentURL });
  const loaded = await chains.load(url, { ...context, format });
  const source = loaded.format === "module" ? `${require("buffer").Buffer.from(loaded.source)}` : undefined;
  const [evaluation, hooks] = esm.importNow(url, source);
  await evaluation;
  for (const kind in chains) if (hooks[kind]) addLink(kind, hooks[kind], url);
  await hooks.initialize?.(data);
}

/** What hooks' own modules have asked to register. */
const later = [];

const METHODS = {
  async register(...args) {
    for (let next = args; next !== undefined; next = later.shift()) await register(...next);
  },
  async resolve(...args) {
    const { format, importAttributes, url } = await chains.resolve(...args);
    return { format, importAttributes, url };
  },
  async load(...args) {
    const { format, responseURL, source } = await chains.load(...args);
    // A view of a larger buffer would take all of that buffer with it.
    return { format, responseURL, source: ArrayBuffer.isView(source) ? new Uint8Array(require("internal/buffer/buffer").asBuffer(source)) : source };
  },
};

function run({ port, answerCount }) {
  function answer(message) {
    port.postMessage(message);
    port.ref();
    Atomics.add(answerCount, 0, 1);
    Atomics.notify(answerCount, 0);
  }
  require("internal/worker/thread").reportError = (error) => process._rawDebug(error);
  process.on("beforeExit", () => (process.exitCode = UNSETTLED_STATUS));
  atExit(() => answer({ status: process.exitCode ?? 0 }));
  port.on("message", ([method, args]) => {
    // With nothing else to wait for, the hook's promise can never settle.
    port.unref();
    METHODS[method](...args).then((value) => answer({ value })).catch((error) => answer({ error: packError(error) }));
  });
}

module.exports = { registerLater: (...args) => later.push(args), run };
