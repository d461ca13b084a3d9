// <https://nodejs.org/api/http2.html>. `internal/http2/connection.js` has the design.

const { connect } = require("internal/http2/client");
const constants = require("internal/http2/constants");
const { sensitiveHeaders } = require("internal/http2/headers");
const { Http2ServerRequest } = require("internal/http2/request");
const { Http2ServerResponse } = require("internal/http2/response");
const { createSecureServer, createServer, performServerHandshake } = require("internal/http2/server");
const { getDefaultSettings, getPackedSettings, getUnpackedSettings } = require("internal/http2/settings");

module.exports = {
  Http2ServerRequest,
  Http2ServerResponse,
  connect,
  constants,
  createSecureServer,
  createServer,
  getDefaultSettings,
  getPackedSettings,
  getUnpackedSettings,
  performServerHandshake,
  sensitiveHeaders,
};
