// <https://nodejs.org/api/zlib.html>

const native = binding("zlib");
const { Buffer, kMaxLength } = require("buffer");
const { absent } = require("internal/absent");
const { codedError, invalidType, validate } = require("internal/errors");
const { extend } = require("internal/extend");
const loop = require("internal/loop");
const { deprecationForPrograms } = require("internal/util/deprecations");
const { Coder, flushesOf, toBytes, toSetting } = require("internal/zlib/coder");
const { codes, constants } = require("internal/zlib/constants");
const { Transform, finished } = require("stream");

const { Z_NO_FLUSH } = constants;
const STATE = Symbol("zlib");
/** On an empty chunk that stands for a flush, the kind of flush. */
const FLUSH = Symbol("flush");
const toFlush = (kind, name, fallback, { greatest }) => toSetting(kind, name, fallback, Z_NO_FLUSH, greatest);

/** Gives all of the output in one Buffer. It yields only the tasks of `Coder.run`. */
function* gather(output, most = kMaxLength) {
  const chunks = [];
  let total = 0;
  for (let step = output.next(); !step.done; ) {
    if (typeof step.value === "number") {
      step = output.next(yield step.value);
      continue;
    }
    if ((total += step.value.length) > most) {
      throw codedError(RangeError, "ERR_BUFFER_TOO_LARGE", `Cannot create a Buffer larger than ${most} bytes`);
    }
    chunks.push(step.value);
    step = output.next();
  }
  return chunks.length === 1 ? chunks[0] : Buffer.concat(chunks);
}

/** Runs a generator that yields tasks, and calls back in a later turn with what it returns or throws. */
function complete(work, callback, result) {
  let step;
  try {
    step = work.next(result);
  } catch (error) {
    return loop.defer(callback, error);
  }
  if (step.done) loop.defer(callback, null, step.value);
  else loop.whenFinished(step.value, (next) => complete(work, callback, next));
}

/** Checks the options that the streams and the one-call forms share. */
function configure(format, compresses, options) {
  const coder = new Coder(format, compresses, options);
  const flushes = flushesOf(format);
  const flush = toFlush(options.flush, "options.flush", Z_NO_FLUSH, flushes);
  return { coder, flushes, flush, finishFlush: toFlush(options.finishFlush, "options.finishFlush", flushes.finish, flushes) };
}

/** The work of a one-call form. `engine` is a stream to give with the result, if one is wanted. */
function* runToEnd({ coder, finishFlush }, bytes, isAsync, most, engine) {
  try {
    const buffer = yield* gather(coder.run(bytes, finishFlush, isAsync), most);
    return engine ? { buffer, engine } : buffer;
  } finally {
    coder.close();
  }
}

function Zlib(format, compresses, options) {
  const { coder, flushes, flush, finishFlush } = configure(format, compresses, options);
  this._handle = coder;
  /** `resume` is set while output waits for the reader, since a little input may stand for any amount. */
  this[STATE] = { flushes, flush, finishFlush, resume: null, restart: () => new Coder(format, compresses, options) };
  Transform.call(this, { ...options, flush: undefined, encoding: undefined, objectMode: false, writableObjectMode: false });
}

/** `result` is that of the task which the output last waited for. */
function pump(stream, output, callback, result) {
  while (!stream.destroyed) {
    let step;
    try {
      step = output.next(result);
    } catch (error) {
      return callback(error);
    }
    if (step.done) {
      // What follows the compressed data is someone else's, so the output ends without waiting for the input to.
      if (stream._handle?.hasLeftover) stream.push(null);
      return callback();
    }
    if (typeof step.value === "number") return loop.whenFinished(step.value, (next) => pump(stream, output, callback, next));
    if (!stream.push(step.value)) return void (stream[STATE].resume = () => pump(stream, output, callback));
  }
}

extend(Zlib, Transform, {
  _transform(chunk, _encoding, callback) {
    loop.defer(pump, this, this._handle.run(chunk, chunk[FLUSH] ?? this[STATE].flush, true), callback);
  },

  _flush(callback) {
    loop.defer(pump, this, this._handle.run(Buffer.alloc(0), this[STATE].finishFlush, true), callback);
  },

  _read(size) {
    if (this[STATE].resume) loop.defer(this[STATE].resume);
    this[STATE].resume = null;
    Transform.prototype._read.call(this, size);
  },

  _destroy(error, callback) {
    this._handle?.close();
    callback(error);
  },

  /** Undocumented, but the `tar` package depends on it. */
  _processChunk(chunk, flush) {
    return gather(this._handle.run(chunk, flush)).next().value;
  },

  flush(kind, callback) {
    if (typeof kind === "function") return this.flush(undefined, kind);
    const { flushes } = this[STATE];
    if (!this.writableEnded) this.write(Object.assign(Buffer.alloc(0), { [FLUSH]: toFlush(kind, "kind", flushes.full, flushes) }), callback);
    else if (callback && this.writableFinished) process.nextTick(callback);
    else if (callback) this.once("end", callback);
  },

  params(level, strategy, callback) {
    const wanted = [
      toSetting(level, "level", this._handle.level, constants.Z_MIN_LEVEL, constants.Z_MAX_LEVEL),
      toSetting(strategy, "strategy", this._handle.strategy, constants.Z_DEFAULT_STRATEGY, constants.Z_FIXED),
    ];
    if (this._handle.hasBegun || this.writableLength > 0) this._handle.checkTuning(...wanted);
    else this._handle.tune(...wanted);
    // What was written earlier keeps the old settings. This calls back before the next write is compressed.
    this.flush(constants.Z_SYNC_FLUSH, (failure) => {
      try {
        if (!failure) this._handle.tune(...wanted);
      } catch (error) {
        this.destroy(error);
      }
      callback?.();
    });
  },

  reset() {
    const { level, strategy } = this._handle;
    this._handle.close();
    this._handle = this[STATE].restart();
    this._handle.tune(level, strategy);
  },

  close(callback) {
    if (callback) finished(this, callback);
    this.destroy();
  },

  get bytesWritten() {
    return this._handle?.bytesTaken;
  },
});

for (const [name, format, compresses] of [
  ["Deflate", "zlib", true], ["DeflateRaw", "raw", true], ["Gzip", "gzip", true],
  ["Inflate", "zlib", false], ["InflateRaw", "raw", false], ["Gunzip", "gzip", false], ["Unzip", "either", false],
  ["BrotliCompress", "brotli", true], ["BrotliDecompress", "brotli", false], ["ZstdCompress", "zstd", true], ["ZstdDecompress", "zstd", false],
]) {
  const warnOfCallWithoutNew = deprecationForPrograms("DEP0184", `Instantiating ${name} without the 'new' keyword has been deprecated.`);
  const Type = function (options) {
    if (!(this instanceof Type)) {
      warnOfCallWithoutNew(Type);
      return new Type(options);
    }
    Zlib.call(this, format, compresses, options ?? {});
  };
  extend(Object.defineProperty(Type, "name", { value: name }), Zlib, /^(Brotli|Zstd)/.test(name) ? { params: undefined } : {});

  /** Checks the arguments, and gives a generator that does the work. */
  const prepare = (data, options, isAsync) => {
    const bytes = toBytes(data, "buffer");
    // A stream takes longer to make than a small input does to process, and only these options need one.
    const engine = options?.info || options?.signal ? new Type(options) : undefined;
    const job = engine ? { coder: engine._handle, finishFlush: engine[STATE].finishFlush } : configure(format, compresses, options ?? {});
    const most = validate.integer(options?.maxOutputLength ?? kMaxLength, "options.maxOutputLength", 1);
    return runToEnd(job, bytes, isAsync, most, options?.info ? engine : undefined);
  };

  const verb = name[0].toLowerCase() + name.slice(1);
  exports[name] = Type;
  exports[`create${name}`] = (options) => new Type(options);
  exports[`${verb}Sync`] = (data, options) => prepare(data, options, false).next().value;
  exports[verb] = (data, options, callback = options) => {
    validate.function(callback, "callback");
    complete(prepare(data, options === callback ? undefined : options, true), callback);
  };
}

Object.assign(exports, {
  ...Object.fromEntries(Object.entries(constants).filter(([name]) => !name.startsWith("BROTLI"))),
  ...absent("ZIP archives", "ZipBuffer ZipEntry ZipFile createZipArchive createZipArchiveSync getMaxZipContentSize setMaxZipContentSize zipFiles"),
  ...absent("this checksum", "crc32c"),
  crc32(data, value = 0) {
    if (typeof data !== "string" && !ArrayBuffer.isView(data)) throw invalidType("data", "of type string or an instance of Buffer, TypedArray, or DataView", data);
    return native.crc32(typeof data === "string" ? toBytes(data) : data, validate.integer(value, "value", 0, 2 ** 32 - 1));
  },
});
Object.defineProperties(exports, { codes: { value: codes, enumerable: true }, constants: { value: constants, enumerable: true } });
