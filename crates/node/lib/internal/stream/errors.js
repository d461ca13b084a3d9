// The errors that several kinds of stream give.

const { AbortError, codedError, invalidType } = require("internal/errors");

module.exports = {
  aborted: (signal) => new AbortError(undefined, signal && { cause: signal.reason }),
  calledTwice: () => codedError(Error, "ERR_MULTIPLE_CALLBACK", "Callback called multiple times"),
  destroyed: (method) => codedError(Error, "ERR_STREAM_DESTROYED", `Cannot call ${method} after a stream was destroyed`),
  invalidChunk: (chunk) => invalidType("chunk", "of type string or an instance of Buffer, TypedArray, or DataView", chunk),
  missingStreams: () => codedError(TypeError, "ERR_MISSING_ARGS", 'The "streams" argument must be specified'),
  notAStream: (value) => invalidType("stream", "an instance of ReadableStream, WritableStream, or Stream", value),
  notImplemented: (method) => codedError(Error, "ERR_METHOD_NOT_IMPLEMENTED", `The ${method}() method is not implemented`),
  nullChunk: () => codedError(TypeError, "ERR_STREAM_NULL_VALUES", "May not write null values to stream"),
  prematureClose: () => codedError(Error, "ERR_STREAM_PREMATURE_CLOSE", "Premature close"),
  unknownEncoding: (name) => codedError(TypeError, "ERR_UNKNOWN_ENCODING", `Unknown encoding: ${require("util").format("%s", name)}`),
};
