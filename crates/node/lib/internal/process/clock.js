// Time since the program started. Its workers count from the same moment.

const { now } = binding("process");
const { beforeSaving } = require("internal/snapshot/state");

let origin = 0;
/** The same moment by the calendar. It is worked out once, so that all threads agree on it. */
let timeOrigin;
beforeSaving(() => void (timeOrigin = undefined));

/** In milliseconds. */
const sinceStart = () => now() - origin;
const startTime = () => (timeOrigin ??= Date.now() - sinceStart());

module.exports = {
  start(givenOrigin = now(), givenTimeOrigin = undefined) {
    origin = givenOrigin;
    timeOrigin = givenTimeOrigin;
  },
  reset: () => (origin = 0),
  sinceStart,
  startTime,
  state: () => ({ origin, timeOrigin: startTime() }),
};
