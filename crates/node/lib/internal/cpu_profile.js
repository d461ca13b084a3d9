// A CPU profile of this thread, for `v8.startCpuProfile` and for a worker's parent.

/** Gives a function that stops it, and gives the profile as JSON. */
function startCpuProfile() {
  const session = new (require("inspector").Session)();
  session.connect();
  for (const method of ["Profiler.enable", "Profiler.start"]) session.post(method);
  return () => {
    let text;
    session.post("Profiler.stop", (_error, result) => (text = JSON.stringify(result?.profile)));
    session.disconnect();
    return text;
  };
}

module.exports = { startCpuProfile };
