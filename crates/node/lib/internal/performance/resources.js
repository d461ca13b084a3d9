// <https://w3c.github.io/resource-timing/>. An HTTP client such as undici gives the times, as the Fetch Standard names them.

const loop = require("internal/loop");
const { PerformanceEntry } = require("internal/performance/entries");
const { publish, timeline } = require("internal/performance/observers");
const { PERMIT, checkPermit, exposeAsInterface } = require("internal/webidl");

const DEFAULT_BUFFER_SIZE = 250;
/** The standard counts this many bytes for the headers, so as not to reveal their real size. */
const HEADERS_SIZE = 300;

/** Each attribute, from the arguments of `markResourceTiming`. */
const ATTRIBUTES = {
  initiatorType: ({ initiatorType }) => initiatorType,
  nextHopProtocol: ({ connection }) => connection?.ALPNNegotiatedProtocol,
  workerStart: ({ timing }) => timing.finalServiceWorkerStartTime,
  redirectStart: ({ timing }) => timing.redirectStartTime,
  redirectEnd: ({ timing }) => timing.redirectEndTime,
  fetchStart: ({ timing }) => timing.postRedirectStartTime,
  domainLookupStart: ({ connection }) => connection?.domainLookupStartTime,
  domainLookupEnd: ({ connection }) => connection?.domainLookupEndTime,
  connectStart: ({ connection }) => connection?.connectionStartTime,
  connectEnd: ({ connection }) => connection?.connectionEndTime,
  secureConnectionStart: ({ connection }) => connection?.secureConnectionStartTime,
  requestStart: ({ timing }) => timing.finalNetworkRequestStartTime,
  responseStart: ({ timing }) => timing.finalNetworkResponseStartTime,
  responseEnd: ({ timing }) => timing.endTime,
  transferSize: ({ timing, cacheMode }) => (cacheMode === "local" ? 0 : HEADERS_SIZE + (cacheMode === "validated" ? 0 : timing.encodedBodySize)),
  encodedBodySize: ({ timing }) => timing.encodedBodySize,
  decodedBodySize: ({ timing }) => timing.decodedBodySize,
  deliveryType: ({ deliveryType }) => deliveryType,
  responseStatus: ({ responseStatus }) => responseStatus,
};

class PerformanceResourceTiming extends PerformanceEntry {
  #given;

  constructor(permit = undefined, url, given) {
    checkPermit(permit);
    super(permit, url, "resource", given.timing.startTime, given.timing.endTime - given.timing.startTime);
    this.#given = given;
  }

  static {
    for (const [name, read] of Object.entries(ATTRIBUTES)) {
      Object.defineProperty(this.prototype, name, { get() { return read(this.#given); }, configurable: true });
    }
  }

  toJSON() {
    return { ...super.toJSON(), ...Object.fromEntries(Object.keys(ATTRIBUTES).map((name) => [name, this[name]])) };
  }
}
exposeAsInterface(PerformanceResourceTiming);

let bufferSize = DEFAULT_BUFFER_SIZE;
/** The entries for which there was no room. They are dropped unless a listener makes some. */
let overflow = [];

const room = () => Math.max(0, bufferSize - timeline.resource.length);

function drainOverflow(announceFull) {
  for (let before = Infinity; overflow.length > 0 && overflow.length < before; ) {
    before = overflow.length;
    if (room() === 0) announceFull();
    for (const entry of overflow.splice(0, room())) timeline.resource.push(entry);
  }
  overflow = [];
}

function addResource(url, given, announceFull) {
  const entry = publish(new PerformanceResourceTiming(PERMIT, url, { ...given, connection: given.timing.finalConnectionTimingInfo }));
  if (overflow.length === 0 && room() > 0) timeline.resource.push(entry);
  else if (overflow.push(entry) === 1) loop.defer(drainOverflow, announceFull);
  return entry;
}

module.exports = { PerformanceResourceTiming, addResource, setBufferSize: (size) => void (bufferSize = size >>> 0) };
