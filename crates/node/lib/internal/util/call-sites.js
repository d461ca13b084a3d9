// The stack, as data.

/** The engine's call sites, starting with the caller of `below`. There are none while a stack is being prepared. */
function callSitesBelow(below, count) {
  const { prepareStackTrace, stackTraceLimit } = Error;
  const holder = {};
  const configure = (prepare, limit) => Reflect.set(Error, "prepareStackTrace", prepare) && Reflect.set(Error, "stackTraceLimit", limit);
  try {
    configure((_error, sites) => sites, count);
    Error.captureStackTrace(holder, below);
    return Array.isArray(holder.stack) ? holder.stack : [];
  } finally {
    configure(prepareStackTrace, stackTraceLimit);
  }
}

module.exports = { callSitesBelow };
