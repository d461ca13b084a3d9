// Running the cryptography bindings' slow work on the pool. `start` is a function of whether to make a task, as those bindings are.

const { isFailure, systemError } = require("internal/errors");
const loop = require("internal/loop");

/** Calls back in a later turn, with an error or with the result. A failure to start is thrown. */
function inTask(start, callback) {
  const settle = (result) => {
    if (isFailure(result)) callback(systemError(result, "crypto"));
    else if (Error.isError(result)) callback(result);
    else callback(null, result);
  };
  const task = binding("event_loop").spawnWork(start(true));
  if (isFailure(task)) loop.defer(settle, task);
  else loop.whenFinished(task, settle);
}

/** Gives the result, or with a callback, has a task make it. Either way it is passed through `convert`. */
function nowOrLater(start, convert, callback) {
  if (callback === undefined) return convert(start(false));
  return void inTask(start, (error, result) => {
    let converted;
    try {
      converted = error ? undefined : convert(result);
    } catch (failure) {
      return callback(failure);
    }
    return error ? callback(error) : callback(null, converted);
  });
}

const promised = (start) => new Promise((resolve, reject) => inTask(start, (error, result) => (error ? reject(error) : resolve(result))));

module.exports = { nowOrLater, promised };
