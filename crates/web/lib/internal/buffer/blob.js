// Blob and File. A blob's bytes never change, so its slices share them.

const { concat, decodeUtf8, encodeUtf8, viewOf } = require("internal/buffer/bytes");
const { defineCloning } = require("internal/clone/clone");
const {
  INSPECT, behindProxy, exposeAsInterface, isObject, requireArguments, showAs, toDictionary, toEnum, toSequence, toUSVString,
} = require("internal/webidl");

/** The most bytes in a chunk of a blob's stream. */
const CHUNK_SIZE = 64 * 1024;

const ENDINGS = ["transparent", "native"];

const toMediaType = (type) => (type !== "" && /^[ -~]*$/.test(type) ? type.toLowerCase() : "");

/** Web IDL rounds to the nearest, and a half to the even neighbour. */
function toIndex(value) {
  if (value === undefined) return undefined;
  const nearest = Math.round(value);
  return nearest - value === 0.5 && nearest % 2 !== 0 ? nearest - 1 : nearest;
}

/** What a blob holds. The constructors take one in the place of their sources. */
class Contents {
  constructor(bytes, type) {
    this.bytes = bytes;
    this.type = toMediaType(type);
  }
}

const toParts = (sources) => toSequence(sources, "sources", (source) => (isObject(source) ? (contentsOf(source)?.bytes ?? viewOf(source) ?? `${source}`) : `${source}`));

function toContents(parts, options) {
  const { endings = "transparent" } = options;
  const isNative = toEnum(endings, "options.endings", ENDINGS) === "native";
  const { type = "" } = options;
  const toBytes = (part) => (typeof part === "string" ? encodeUtf8(isNative ? part.replace(/\r\n?/g, "\n") : part) : part);
  const mediaType = `${type}`;
  // The bytes of a lone string are new, and need no copy.
  if (parts.length === 1 && typeof parts[0] === "string") return new Contents(toBytes(parts[0]), mediaType);
  return new Contents(concat(parts.map(toBytes).filter((bytes) => bytes.length > 0)), mediaType);
}

/** @type {(value: unknown) => Contents | undefined} */
let contentsOf;
let fileOf;
const own = (value) => contentsOf(value) ?? behindProxy(contentsOf, value, "Blob");
const ownFile = (value) => fileOf(value) ?? behindProxy(fileOf, value, "File");

/** A byte stream that gives copies of the bytes. */
function streamOver(bytes, chunkSize = CHUNK_SIZE) {
  let offset = 0;
  return require("internal/web_streams/readable").createByteStream({
    pull(source) {
      const chunk = bytes.slice(offset, (offset += chunkSize));
      if (chunk.length > 0) source.enqueueOwn(chunk);
      if (offset >= bytes.length) source.finish();
    },
  });
}

class Blob {
  #contents;

  static {
    contentsOf = (value) => (isObject(value) && #contents in value ? value.#contents : undefined);
  }

  constructor(sources = [], options = undefined) {
    this.#contents = sources instanceof Contents ? sources : toContents(toParts(sources), toDictionary(options, "options"));
  }

  get size() {
    return own(this).bytes.length;
  }

  get type() {
    return own(this).type;
  }

  slice(start = undefined, end = undefined, type = "") {
    return blobOver(own(this).bytes.subarray(toIndex(start), toIndex(end)), `${type}`);
  }

  async bytes() {
    return own(this).bytes.slice();
  }

  async arrayBuffer() {
    return own(this).bytes.slice().buffer;
  }

  async text() {
    return decodeUtf8(own(this).bytes);
  }

  stream() {
    return streamOver(own(this).bytes);
  }

  textStream() {
    return require("internal/web_streams/text").decodeStream(streamOver(own(this).bytes));
  }

  [INSPECT](...context) {
    const fields = { size: this.size, type: this.type, ...(fileOf(this) && { name: this.name, lastModified: this.lastModified }) };
    return showAs(this, fields, ...context);
  }
}

class File extends Blob {
  #details;

  static {
    fileOf = (value) => (isObject(value) && #details in value ? value.#details : undefined);
  }

  constructor(sources, givenName, givenOptions = undefined) {
    requireArguments(arguments.length, "fileBits", "fileName");
    const parts = sources instanceof Contents ? undefined : toParts(sources);
    const [name, options] = [toUSVString(givenName), toDictionary(givenOptions, "options")];
    super(parts ? toContents(parts, options) : sources);
    const { lastModified = Date.now() } = options;
    this.#details = { name, lastModified: +lastModified || 0 };
  }

  get name() {
    return ownFile(this).name;
  }

  get lastModified() {
    return ownFile(this).lastModified;
  }
}

[Blob, File].forEach(exposeAsInterface);

/** These two take the bytes with no copy, so nothing may change them afterwards. */
const blobOver = (bytes, type) => new Blob(new Contents(bytes, type));
const fileOver = (bytes, type, name, lastModified = undefined) => new File(new Contents(bytes, type), name, { lastModified });

defineCloning(Blob, {
  file: "internal/buffer/blob",
  describe: (blob) => [own(blob).bytes.slice(), own(blob).type, fileOf(blob)],
  revive: ([bytes, type, file]) => (file === undefined ? blobOver(bytes, type) : fileOver(bytes, type, file.name, file.lastModified)),
});

module.exports = { Blob, File, blobOver, contentsOf, fileOf, fileOver, streamOver };
