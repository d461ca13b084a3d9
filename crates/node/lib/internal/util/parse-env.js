// The `.env` format.

const { validate } = require("internal/errors");

const ASSIGNMENT = /^[ \t]*(?:export[ \t]+)?([^\s#=][^\n=]*)=[ \t]*(?:(["'`])([^]*?)\2.*|([^\n#]*).*)/gm;

function parseEnv(content) {
  const text = validate.string(content, "content").replace(/^\ufeff/, "").replaceAll("\r", "");
  const entries = Array.from(text.matchAll(ASSIGNMENT), ([, name, quote, quoted, bare]) => {
    return [name.trim(), quote === '"' ? quoted.replaceAll("\\n", "\n") : (quoted ?? bare.trim())];
  });
  return { __proto__: null, ...Object.fromEntries(entries) };
}

module.exports = { parseEnv };
