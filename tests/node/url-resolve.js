// Where `url.resolve` departs from RFC 3986.

const assert = require("node:assert/strict");
const { resolve } = require("node:url");

for (const [base, relative, expected] of [
  ["http://a/b/c", "//g/a/../b", "http://g/a/../b"],
  ["http://a/b/c", "https://x/a/../b", "https://x/a/../b"],
  ["http://a/b/c", "http://x/a/../b", "http://x/b"],
  ["http://a/b/c", "https:g/h", "https://g/h"],
  ["http://a/b/c", "file:g", "file:///g"],
  ["http://u:p@a/b", "http://a/z", "http://u:p@a/z"],
  ["http://u:p@a/b", "http://x/z", "http://x/z"],
  ["webpack:///./src/a.js", "", "webpack:///./src/a.js"],
  ["webpack:///./src/a.js", "../../g", "webpack:///g"],
  ["s3://bucket/key", "/g", "s3:///g"],
  ["s3://bucket/key", "g", "s3://bucket/g"],
  ["mailto:local@domain?x", "other@place", "mailto:other@place"],
  ["foo:a/b", "../g", "foo:g"],
  ["a/b/c", "../../../g", "../g"],
  ["a", "..", ".."],
]) assert.equal(resolve(base, relative), expected);
