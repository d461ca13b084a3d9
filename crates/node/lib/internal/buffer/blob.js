// Blob and File.

const { Buffer, asBuffer } = require("internal/buffer/buffer");
const { defineCloning } = require("internal/clone/clone");
const { codedError, invalidType, unsupported, validate } = require("internal/errors");
const { isAnyArrayBuffer } = require("internal/util/types");

const toMediaType = (type) => (/^[ -~]*$/.test(type) ? `${type}`.toLowerCase() : "");

/** Web IDL rounds to the nearest, and a half to the even neighbour. */
function toIndex(value) {
  if (value === undefined) return undefined;
  const nearest = Math.round(value);
  return nearest - value === 0.5 && nearest % 2 !== 0 ? nearest - 1 : nearest;
}

let bytesOf;

class Blob {
  #bytes;
  #type;

  static {
    bytesOf = (blob) => blob.#bytes;
  }

  constructor(sources = [], options = undefined) {
    if (typeof sources !== "object" || !sources?.[Symbol.iterator]) throw invalidType("sources", "a sequence", sources);
    if (options != null && Object(options) !== options) throw invalidType("options", "a dictionary", options);
    const { type = "", endings = "transparent" } = options ?? {};
    validate.oneOf(endings, "options.endings", ["transparent", "native"]);
    const parts = Array.from(sources, (source) => {
      if (Object(source) === source && #bytes in source) return source.#bytes;
      if (ArrayBuffer.isView(source)) return asBuffer(source);
      if (isAnyArrayBuffer(source)) return Buffer.from(source);
      return Buffer.from(endings === "native" ? `${source}`.replace(/\r\n?/g, "\n") : `${source}`);
    });
    this.#bytes = Buffer.concat(parts);
    this.#type = toMediaType(type);
  }

  get size() {
    return this.#bytes.length;
  }

  get type() {
    return this.#type;
  }

  slice(start, end, type = "") {
    return new Blob([this.#bytes.subarray(toIndex(start), toIndex(end))], { type });
  }

  async bytes() {
    return new Uint8Array(this.#bytes);
  }

  async arrayBuffer() {
    return new Uint8Array(this.#bytes).buffer;
  }

  async text() {
    return this.#bytes.toString().replace(/^\ufeff/, "");
  }

  stream() {
    throw unsupported("web streams");
  }

  textStream() {
    throw unsupported("web streams");
  }

  [Symbol.for("nodejs.util.inspect.custom")](_depth, options, inspect) {
    const fields = { size: this.size, type: this.type, ...(this instanceof File && { name: this.name, lastModified: this.lastModified }) };
    return `${this[Symbol.toStringTag]} ${inspect(fields, options)}`;
  }
}

class File extends Blob {
  #name;
  #lastModified;

  constructor(sources, name, options = undefined) {
    if (arguments.length < 2) throw codedError(TypeError, "ERR_MISSING_ARGS", 'The "fileBits" and "fileName" arguments must be specified');
    super(sources, options);
    this.#name = `${name}`.toWellFormed();
    this.#lastModified = options?.lastModified === undefined ? Date.now() : +options.lastModified || 0;
  }

  get name() {
    return this.#name;
  }

  get lastModified() {
    return this.#lastModified;
  }
}

for (const type of [Blob, File]) Object.defineProperty(type.prototype, Symbol.toStringTag, { value: type.name, configurable: true });

defineCloning(Blob, {
  file: "internal/buffer/blob",
  describe: (blob) => [new Uint8Array(bytesOf(blob)), blob.type, ...(blob instanceof File ? [blob.name, blob.lastModified] : [])],
  revive: ([bytes, type, name, lastModified]) => (name === undefined ? new Blob([bytes], { type }) : new File([bytes], name, { type, lastModified })),
});

module.exports = { Blob, File };
