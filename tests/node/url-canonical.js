// A URL that is already in its final form skips the parser. A space before it, which parsing drops, forces the long way.

const assert = require("node:assert/strict");

const PARTS = ["href", "origin", "protocol", "username", "password", "host", "hostname", "port", "pathname", "search", "hash"];
const partsOf = (url) => url && PARTS.map((part) => url[part]);
const check = (text, base) => assert.deepEqual(partsOf(URL.parse(text, base)), partsOf(URL.parse(` ${text}`, base)), `${text} in ${base}`);

const HOSTS = ["a", "a.b-c", "a.", "", ".a", "a.1", "1.a", "a.0x", "1.2.3.4", "01.2.3.4", "1.2.3", "xn--a", "xn--bcher-kva.a", "A", "u@a", "u:p@a", "[::1]"];
const PORTS = ["", ":", ":0", ":80", ":443", ":080", ":8080", ":65535", ":65536", ":+1", ":1a", ":1?", ":1@b"];
const ENDS = ["", "/", "//", "/.", "/..", "/a/./b", "/a/%2E%2e/b", "/.a/%2f", "/a\\b", "/?", "/#", "/?#", "/a?b/../c#d?e#f", "?a/b", "#a/b", "/a ", "/?a ", "/#a "];

for (const scheme of ["http://", "https://", "ws://", "ftp://", "file://", "a://", "http:/", "http:///", "HTTP://", "://"]) {
  for (const host of HOSTS) check(`${scheme}${host}/`);
  for (const port of PORTS) check(`${scheme}a${port}/`);
  for (const end of ENDS) check(`${scheme}a${end}`);
}
for (let code = 0; code <= 0x100; code++) {
  for (const start of ["http://a", "http://a/", "http://a/12345678", "http://a/?", "http://a/#"]) check(`${start}${String.fromCharCode(code)}b/`);
}

const BASES = ["http://a", "http://a/b/c/d?e/f#g/h", "http://a//b//", "http://u@a:1/b/", "http://a/€/", "file:///C:/b/", "a://b/c/d", "a:b/c", "a:/.//b/c", "http://[::1]/b"];
const REFERENCES = [...ENDS, "x", "x/", ".", "..", "./", "../", "..//x", ".//x", "./../../../../x", "../x/../y", "x:y", "http:x", "./x:y", "/\\x", "\\x", "../?x", "%2e/x", "é"];
for (const base of BASES) for (const reference of REFERENCES) check(reference, base);

// The latest base is kept, and must not stand in for another.
for (const [base, href] of [["http://a/b/", "http://a/b/c"], ["http://a/d/", "http://a/d/c"], ["none"], ["none"], ["http://a/d/", "http://a/d/c"]]) {
  assert.equal(URL.parse("c", base)?.href, href);
}
