// Time since the program started.

const { now } = binding("process");

let origin = 0;

module.exports = {
  start: () => (origin = now()),
  reset: () => (origin = 0),
  /** In milliseconds. */
  sinceStart: () => now() - origin,
};
