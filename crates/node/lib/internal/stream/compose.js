// `Duplex.from` and `stream.compose`.

const { invalidType, invalidValue } = require("internal/errors");
const { AbortController } = require("internal/events/abort");
const { Duplex, PassThrough } = require("internal/stream/duplex");
const errors = require("internal/stream/errors");
const { destroyStream, finished, hasReadableSide, hasWritableSide, isStream } = require("internal/stream/finished");
const { invalidResult, isIterable, runPipeline } = require("internal/stream/pipeline");
const { Readable, fromIterable } = require("internal/stream/readable");
const { asNodeStream } = require("internal/stream/web_kinds");
const { nextTick } = require("internal/ticks");

/** A duplex that writes to `input` and reads from `output`. Either may be missing. It finishes after `completion`. */
function join(input, output, completion) {
  let wake;
  const duplex = new Duplex({
    writable: input !== undefined,
    readable: output !== undefined,
    writableObjectMode: input?.writableObjectMode,
    readableObjectMode: output?.readableObjectMode,
    write(chunk, encoding, callback) {
      if (input.write(chunk, encoding) === false) wake = callback;
      else callback();
    },
    final(callback) {
      input.end();
      (completion ?? inputDone.promise).then(() => callback(), callback);
    },
    read: () => output.resume(),
    destroy(error, callback) {
      for (const stream of [input, output]) destroyStream(stream, error);
      callback(error);
    },
  });
  const inputDone = Promise.withResolvers();
  completion?.catch((error) => duplex.destroy(error));
  if (input) {
    finished(input, { readable: false }, (error) => (error && !isSpent(error) ? duplex.destroy(error) : (inputDone.resolve(), onDrain())));
    input.on("drain", onDrain);
  }
  if (output) {
    finished(output, { writable: false }, (error) => (error ? duplex.destroy(error) : duplex.push(null)));
    output.pause().on("data", (chunk) => duplex.push(chunk) || output.pause());
    // The end must come with the last chunk, for a reader that takes that and does not ask again.
    output.once("end", () => duplex.push(null));
    // A source that fails at once says so, though nothing reads yet.
    nextTick(() => duplex.destroyed || output.read?.(0));
  }
  return duplex;

  function onDrain() {
    const callback = wake;
    wake = undefined;
    callback?.();
  }
}

/** A function that stops reading early destroys its input, which is no failure. */
const isSpent = (error) => error.name === "AbortError";

function fromFunction(body, name) {
  const [input, controller] = [new PassThrough({ objectMode: true, highWaterMark: 1 }), new AbortController()];
  const result = body(input[Symbol.asyncIterator](), { signal: controller.signal });
  if (isStream(result)) return toDuplex(result, name);
  let duplex;
  if (isIterable(result)) duplex = join(input, Readable.from(result));
  else if (typeof result?.then === "function") duplex = join(input, undefined, Promise.resolve(result));
  else throw invalidResult("Iterable, AsyncIterable or AsyncFunction", name, result);
  input.on("close", () => input.errored && controller.abort());
  return duplex;
}

/** A rejection is the stream's error even if nothing reads from it. */
function fromPromise(thenable) {
  const duplex = new Duplex({ objectMode: true, writable: false, read() {} });
  Promise.resolve(thenable).then((value) => {
    if (value != null) duplex.push(value);
    duplex.push(null);
  }, (error) => duplex.destroy(error));
  return duplex;
}

function toDuplex(given, name) {
  const source = asNodeStream(given);
  if (isStream(source)) {
    const [reads, writes] = [hasReadableSide(source), hasWritableSide(source)];
    return reads && writes ? source : join(writes ? source : undefined, reads ? source : undefined);
  }
  if (typeof source === "function") return fromFunction(source, name);
  if (typeof source?.bytes === "function") return toDuplex(source.bytes().then(require("buffer").Buffer.from), name);
  if (isIterable(source)) return fromIterable(Duplex, source, { writable: false });
  if (typeof source?.then === "function") return fromPromise(source);
  if (typeof source?.writable === "object" || typeof source?.readable === "object") {
    const [input, output] = [source.writable, source.readable].map((side) =>
      side && !isStream(side) ? toDuplex(side, name) : (side ?? undefined),
    );
    return join(input, output);
  }
  throw invalidType(name, "of type function or an instance of Blob, Stream, Iterable, AsyncIterable, or Promise", source);
}

function compose(...given) {
  if (given.length === 0) throw errors.missingStreams();
  if (given.length === 1) return toDuplex(given[0], "body");
  const stages = given.map((stage, index) => (isStream(stage) ? stage : toDuplex(stage, `streams[${index}]`)));
  stages.forEach((stage, index) => {
    if (index < stages.length - 1 && !hasReadableSide(stage)) throw invalidValue(`streams[${index}]`, given[index], "must be readable");
    if (index > 0 && !hasWritableSide(stage)) throw invalidValue(`streams[${index}]`, given[index], "must be writable");
  });
  const [head, tail] = [stages[0], stages.at(-1)];
  const completion = new Promise((resolve, reject) => runPipeline(stages, (error) => (error ? reject(error) : resolve())));
  const duplex = join(hasWritableSide(head) ? head : undefined, hasReadableSide(tail) ? tail : undefined, completion);
  if (!duplex.readable && !duplex.writable) completion.then(() => duplex.destroy(), () => {});
  return duplex;
}

module.exports = { compose, toDuplex };
