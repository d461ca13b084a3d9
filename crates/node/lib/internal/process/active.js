// What keeps the process alive, for `process.getActiveResourcesInfo` and the two older lists that monitors read.

const { describeHolds } = require("internal/loop");

// A request has no object while it runs. Monitors count them by the names of Node's classes.
class FSReqCallback {}
class GetAddrInfoReqWrap {}
class GetNameInfoReqWrap {}

function activeRequests() {
  const { addresses, names } = require("internal/dns/lookup").pendingCounts;
  const counts = [[FSReqCallback, require("internal/fs/forms").pendingCount()], [GetAddrInfoReqWrap, addresses], [GetNameInfoReqWrap, names]];
  return counts.flatMap(([Request, length]) => Array.from({ length }, () => new Request()));
}

const activeHandles = () => describeHolds().flatMap(({ owner }) => (owner === undefined ? [] : [owner]));

function activeNames() {
  const requests = activeRequests().map((request) => request.constructor.name);
  return [...requests, ...describeHolds().map(({ name }) => name), ...require("internal/schedule").activeTimerNames()];
}

module.exports = { activeHandles, activeNames, activeRequests };
