// Settings: as programs give them, as *entries* of an id and a number, and as the payload of a frame.

const { Buffer } = require("buffer");
const { invalidType, validate } = require("internal/errors");
const errors = require("internal/http2/errors");
const { BASE_FRAME_SIZE, Code, INITIAL_WINDOW, MAX_FRAME_SIZE, MAX_UINT32, MAX_WINDOW } = require("internal/http2/protocol");
const { isTypedArray } = require("internal/util/types");

const ENTRY_SIZE = 6;
const MAX_ID = 2 ** 16 - 1;
const MAX_CUSTOM_SETTINGS = 10;
/** What `getDefaultSettings` suggests. Until an end says otherwise, the protocol has no limit. */
const SUGGESTED_HEADER_LIST_SIZE = 2 ** 16 - 1;

const KNOWN = [
  { id: 1, name: "headerTableSize", initial: 4096, min: 0, max: MAX_UINT32 },
  { id: 2, name: "enablePush", initial: true, min: 0, max: 1 },
  { id: 3, name: "maxConcurrentStreams", initial: MAX_UINT32, min: 0, max: MAX_UINT32 },
  { id: 4, name: "initialWindowSize", initial: INITIAL_WINDOW, min: 0, max: MAX_WINDOW },
  { id: 5, name: "maxFrameSize", initial: BASE_FRAME_SIZE, min: BASE_FRAME_SIZE, max: MAX_FRAME_SIZE },
  { id: 6, name: "maxHeaderListSize", alias: "maxHeaderSize", initial: MAX_UINT32, min: 0, max: MAX_UINT32 },
  { id: 8, name: "enableConnectProtocol", initial: false, min: 0, max: 1 },
];
const Id = Object.fromEntries(KNOWN.map(({ name, id }) => [name, id]));

const describe = (id) => KNOWN.find((known) => known.id === id);
const isCustom = ([id]) => describe(id) === undefined;
const isSwitch = (known) => typeof known.initial === "boolean";

/** `wantedCustomIds` limits which unknown settings are kept. */
function applyEntry(settings, [id, value], wantedCustomIds = undefined) {
  const known = describe(id);
  if (known === undefined) {
    if (wantedCustomIds?.includes(id) ?? true) settings.customSettings = { ...settings.customSettings, [id]: value };
    return;
  }
  settings[known.name] = isSwitch(known) ? value !== 0 : value;
  if (known.alias) settings[known.alias] = value;
}

function initialSettings() {
  const settings = {};
  for (const { id, initial } of KNOWN) applyEntry(settings, [id, Number(initial)]);
  return settings;
}

/** The code to end a connection with, if the peer may not send this entry. */
function faultIn([id, value]) {
  const known = describe(id);
  if (known === undefined || (value >= known.min && value <= known.max)) return undefined;
  return id === Id.initialWindowSize ? Code.FLOW_CONTROL_ERROR : Code.PROTOCOL_ERROR;
}

function checkNumber(name, value, min, max) {
  if (typeof value !== "number" || !(value >= min && value <= max)) throw errors.invalidSetting(RangeError, name, value);
  return Math.floor(value);
}

function checkKnown(known, name, value) {
  if (value === undefined) return undefined;
  if (!isSwitch(known)) return checkNumber(name, value, known.min, known.max);
  if (typeof value !== "boolean") throw errors.invalidSetting(TypeError, name, value);
  return Number(value);
}

function checkCustomIds(ids) {
  if (ids.length > MAX_CUSTOM_SETTINGS) throw errors.tooManyCustomSettings();
  return ids.map((id) => checkNumber("customSettings:id", id, 0, MAX_ID));
}

/** Checks what a program gives. */
function toEntries(settings = {}) {
  validate.object(settings, "settings");
  const entries = KNOWN.map((known) => {
    const value = checkKnown(known, known.name, settings[known.name]);
    return [known.id, (known.alias && checkKnown(known, known.alias, settings[known.alias])) ?? value];
  });
  const custom = validate.object(settings.customSettings ?? {}, "customSettings");
  for (const id of checkCustomIds(Object.keys(custom).map(Number))) {
    const { min = 0, max = MAX_UINT32 } = describe(id) ?? {};
    entries.push([id, checkNumber("customSettings:value", custom[id], min, max)]);
  }
  return entries.filter(([, value]) => value !== undefined);
}

function pack(entries) {
  const bytes = Buffer.alloc(ENTRY_SIZE * entries.length);
  entries.forEach(([id, value], index) => bytes.writeUInt32BE(value, bytes.writeUInt16BE(id, ENTRY_SIZE * index)));
  return bytes;
}

function unpack(bytes) {
  return Array.from({ length: bytes.length / ENTRY_SIZE }, (_, index) => [bytes.readUInt16BE(ENTRY_SIZE * index), bytes.readUInt32BE(ENTRY_SIZE * index + 2)]);
}

function getDefaultSettings() {
  return { __proto__: null, ...initialSettings(), maxHeaderListSize: SUGGESTED_HEADER_LIST_SIZE, maxHeaderSize: SUGGESTED_HEADER_LIST_SIZE };
}

const getPackedSettings = (settings) => pack(toEntries(settings));

function getUnpackedSettings(packed, options = undefined) {
  if (!isTypedArray(packed)) throw invalidType("buf", "an instance of Buffer or TypedArray", packed);
  if (packed.length % ENTRY_SIZE !== 0) throw errors.packedSettingsLength();
  const settings = {};
  for (const entry of unpack(Buffer.from(packed))) applyEntry(settings, entry);
  if (options?.validate) toEntries(settings);
  return settings;
}

module.exports = {
  ENTRY_SIZE, Id, applyEntry, checkCustomIds, faultIn, getDefaultSettings, getPackedSettings, getUnpackedSettings, initialSettings, isCustom,
  pack, toEntries, unpack,
};
