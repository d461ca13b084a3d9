// <https://nodejs.org/api/stream.html#streams-promises-api>

const { validate } = require("internal/errors");
const { isStream } = require("internal/stream/finished");
const { isIterable, runPipeline } = require("internal/stream/pipeline");
const { isWebPair, isWebStream } = require("internal/stream/web_kinds");
const Stream = require("stream");

function pipeline(...stages) {
  const last = stages.at(-1);
  const options = typeof last === "object" && last !== null && !isStream(last) && !isIterable(last) && !isWebStream(last) && !isWebPair(last) ? stages.pop() : undefined;
  return new Promise((resolve, reject) => runPipeline(stages, (error, value) => (error ? reject(error) : resolve(value)), options));
}

function finished(stream, options) {
  if (options?.cleanup) validate.boolean(options.cleanup, "cleanup");
  return new Promise((resolve, reject) => {
    const stop = Stream.finished(stream, options, (error) => {
      if (options?.cleanup) stop();
      if (error) reject(error);
      else resolve();
    });
  });
}

module.exports = { finished, pipeline };
