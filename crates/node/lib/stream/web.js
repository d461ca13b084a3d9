// <https://nodejs.org/api/webstreams.html>

const { STREAM_CLASSES } = require("internal/web_globals");

for (const [id, names] of Object.entries(STREAM_CLASSES)) for (const name of names) exports[name] = require(id)[name];

exports.ReadableStreamTee = function ReadableStreamTee(stream, cloneForBranch2 = false) {
  const source = require("internal/web_streams/readable").sourceOf(stream);
  if (source === undefined) throw require("internal/errors").invalidType("stream", "an instance of ReadableStream", stream);
  return require("internal/web_streams/tee").tee(source, cloneForBranch2);
};
