// Figures of the event loop.

const { sinceStart } = require("internal/process/clock");
const { beforeSaving } = require("internal/snapshot/state");

let loopStart;
let loopExit;
beforeSaving(() => void (loopStart = loopExit = undefined));

/** `times` has the milliseconds since a loop started and those that were idle, unless it has not started. */
function utilizationOf(times, later, earlier) {
  if (times === undefined) return { idle: 0, active: 0, utilization: 0 };
  const now = { idle: times[1], active: times[0] - times[1] };
  const [end, start] = earlier ? [later, earlier] : [now, later || { idle: 0, active: 0 }];
  const [idle, active] = [end.idle - start.idle, end.active - start.active];
  return { idle, active, utilization: active / (idle + active) };
}

const eventLoopUtilization = (later, earlier) => utilizationOf(binding("event_loop").times(), later, earlier);

/** The clock starts when the runtime is ready, so each step of the start is at zero. */
const nodeTiming = {
  name: "node", entryType: "node", startTime: 0, nodeStart: 0, v8Start: 0, environment: 0, bootstrapComplete: 0,
  get duration() {
    return sinceStart();
  },
  get loopStart() {
    const times = binding("event_loop").times();
    return times === undefined ? -1 : (loopStart ??= sinceStart() - times[0]);
  },
  get loopExit() {
    return process._exiting ? (loopExit ??= sinceStart()) : -1;
  },
  /** The loop takes every event that is ready in each turn, so none is ever left waiting. */
  get uvMetricsInfo() {
    const { eventCount, turnCount } = require("internal/loop");
    return { loopCount: turnCount(), events: eventCount(), eventsWaiting: 0 };
  },
  get idleTime() {
    return binding("event_loop").times()?.[1] ?? 0;
  },
};

module.exports = { eventLoopUtilization, nodeTiming, utilizationOf };
