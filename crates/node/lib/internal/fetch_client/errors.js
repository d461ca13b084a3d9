// The causes of a failed `fetch`. Programs test for the names and codes that Node's have.

const kind = (name, code, usualMessage) => (message = usualMessage) => Object.assign(new Error(message), { name, code });

module.exports = {
  bodyTimeout: kind("BodyTimeoutError", "UND_ERR_BODY_TIMEOUT", "Body Timeout Error"),
  connectTimeout: kind("ConnectTimeoutError", "UND_ERR_CONNECT_TIMEOUT"),
  headersOverflow: kind("HeadersOverflowError", "UND_ERR_HEADERS_OVERFLOW", "Headers Overflow Error"),
  headersTimeout: kind("HeadersTimeoutError", "UND_ERR_HEADERS_TIMEOUT", "Headers Timeout Error"),
  invalidArgument: kind("InvalidArgumentError", "UND_ERR_INVALID_ARG"),
  lengthMismatch: kind("RequestContentLengthMismatchError", "UND_ERR_REQ_CONTENT_LENGTH_MISMATCH", "Request body length does not match content-length header"),
  notSupported: kind("NotSupportedError", "UND_ERR_NOT_SUPPORTED"),
  socket: kind("SocketError", "UND_ERR_SOCKET", "other side closed"),
};
