// The stack, as data.

/** The engine's call sites, starting with the caller of `below`. */
function callSitesBelow(below, count) {
  const { prepareStackTrace, stackTraceLimit } = Error;
  const holder = {};
  try {
    Object.assign(Error, { prepareStackTrace: (_error, sites) => sites, stackTraceLimit: count });
    Error.captureStackTrace(holder, below);
    return holder.stack;
  } finally {
    Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  }
}

module.exports = { callSitesBelow };
