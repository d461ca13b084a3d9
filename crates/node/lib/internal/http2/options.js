// The options of a session, which servers and `connect` share.

const { validate } = require("internal/errors");
const { MAX_UINT32, Padding } = require("internal/http2/protocol");
const { checkCustomIds, toEntries } = require("internal/http2/settings");

/** Each limit's default, and the least that it can be. */
const LIMITS = {
  maxDeflateDynamicTableSize: [4096, 0],
  maxHeaderListPairs: [128, 1],
  maxOriginSetSize: [128, 1],
  maxOutstandingPings: [10, 0],
  maxOutstandingSettings: [10, 1],
  maxReservedRemoteStreams: [200, 0],
  maxSendHeaderBlockLength: [64 * 1024, 0],
  maxSessionInvalidFrames: [1000, 0],
  maxSessionMemory: [10, 1],
  maxSessionRejectedStreams: [100, 0],
  maxSettings: [32, 1],
  peerMaxConcurrentStreams: [100, 1],
  streamResetBurst: [1000, 1],
  streamResetRate: [33, 0],
};
/** A request has four pseudo-headers. */
const FEWEST_REQUEST_FIELDS = 4;

/** Gives what a session needs, checked and with its defaults. */
function toSessionOptions(given, isServer) {
  const options = {
    settings: given.settings === undefined ? {} : { ...validate.object(given.settings, "options.settings") },
    remoteCustomSettings: checkCustomIds(validate.array(given.remoteCustomSettings ?? [], "options.remoteCustomSettings")),
    paddingStrategy: validate.oneOf(given.paddingStrategy ?? Padding.NONE, "options.paddingStrategy", Object.values(Padding)),
    strictFieldWhitespaceValidation: given.strictFieldWhitespaceValidation !== false,
    strictSingleValueFields: validate.boolean(given.strictSingleValueFields ?? true, "options.strictSingleValueFields"),
  };
  toEntries(options.settings);
  for (const [name, [usual, least]] of Object.entries(LIMITS)) {
    // Packages pass `Infinity` and `Number.MAX_SAFE_INTEGER` for no limit.
    const value = Math.min(Math.floor(validate.number(given[name] ?? usual, `options.${name}`)), MAX_UINT32);
    options[name] = Math.max(least, validate.integer(value, `options.${name}`, 0, MAX_UINT32));
  }
  if (isServer) options.maxHeaderListPairs = Math.max(options.maxHeaderListPairs, FEWEST_REQUEST_FIELDS);
  return options;
}

module.exports = { toSessionOptions };
