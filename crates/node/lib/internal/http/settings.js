// The options that servers and clients share.

const { invalidValue, validate } = require("internal/errors");
const runtimeOptions = require("internal/options");

const USUAL_MAX_HEADER_SIZE = 16 * 1024;
const GLOBAL_AGENT_OPTIONS = { keepAlive: true, scheduling: "lifo", timeout: 5000 };

const defaultMaxHeaderSize = () => Number(runtimeOptions.valueOf("max-http-header-size") ?? USUAL_MAX_HEADER_SIZE);

function checkSettings({ maxHeaderSize, insecureHTTPParser, httpValidation, joinDuplicateHeaders }) {
  if (maxHeaderSize !== undefined) validate.integer(maxHeaderSize, "maxHeaderSize", 0);
  if (insecureHTTPParser !== undefined) validate.boolean(insecureHTTPParser, "options.insecureHTTPParser");
  if (joinDuplicateHeaders !== undefined) validate.boolean(joinDuplicateHeaders, "options.joinDuplicateHeaders");
  if (httpValidation !== undefined) {
    validate.oneOf(httpValidation, "options.httpValidation", ["strict", "relaxed", "insecure"]);
    if (insecureHTTPParser !== undefined) throw invalidValue("options.httpValidation", httpValidation, "cannot be used together with options.insecureHTTPParser");
  }
  return { maxHeaderSize, insecureHTTPParser, httpValidation, joinDuplicateHeaders };
}

/** What a parser needs, from a server or a request that has the options as properties. */
function parserSettings({ maxHeaderSize, httpValidation, insecureHTTPParser = runtimeOptions.has("insecure-http-parser") }) {
  return { maxHeaderSize: maxHeaderSize || defaultMaxHeaderSize(), validation: httpValidation ?? (insecureHTTPParser ? "insecure" : "strict") };
}

module.exports = { GLOBAL_AGENT_OPTIONS, checkSettings, defaultMaxHeaderSize, parserSettings };
