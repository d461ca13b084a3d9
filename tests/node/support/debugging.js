// Debugs small scripts through a session in this process, whose listeners run while the script is paused.

const { Session } = require("node:inspector");
const vm = require("node:vm");

const session = new Session();
session.connect();

/** A session in the same thread answers at once. */
function post(method, parameters) {
  let outcome;
  session.post(method, parameters, (error, result) => (outcome = { error, result }));
  if (outcome.error) throw outcome.error;
  return outcome.result;
}

let onPause = () => {};
let failure;
session.on("Debugger.paused", ({ params }) => {
  try {
    const next = onPause(params, params.callFrames[0]);
    if (typeof next === "string") post(`Debugger.${next}`);
  } catch (error) {
    failure ??= error;
  }
});

/** `listener` gets each pause during `work` with its innermost frame, and may give the command to go on with. */
async function debug(listener, work) {
  onPause = listener;
  const result = await work();
  onPause = () => {};
  if (failure) throw failure;
  return result;
}

let scriptCount = 0;

/** The lines are a function's body. Its `url` is for breakpoints. */
function compile(lines, parameters = []) {
  const url = `script-${++scriptCount}.js`;
  return Object.assign(vm.compileFunction(lines.join("\n"), parameters, { filename: url }), { url });
}

const breakAt = ({ url }, lineNumber, options) => post("Debugger.setBreakpointByUrl", { url, lineNumber, ...options });
const properties = ({ objectId }, options) => post("Runtime.getProperties", { objectId, ownProperties: true, ...options });
const valueOf = (remote) => (remote === undefined ? "unavailable" : "value" in remote ? remote.value : (remote.description ?? remote.type));
const variables = (scope) => Object.fromEntries(properties(scope.object).result.map(({ name, value }) => [name, valueOf(value)]));
const evaluate = ({ callFrameId }, expression, options) => valueOf(post("Debugger.evaluateOnCallFrame", { callFrameId, expression, ...options }).result);

module.exports = { breakAt, compile, debug, evaluate, post, properties, session, valueOf, variables };
