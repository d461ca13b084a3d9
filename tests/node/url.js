const assert = require("node:assert/strict");
const querystring = require("node:querystring");
const url = require("node:url");

const address = new URL("../b c?x=1&y=%C3%A9+z#top", "https://me:pw@Bücher.example:443/a/d/e");
assert.equal(address.href, "https://me:pw@xn--bcher-kva.example/a/b%20c?x=1&y=%C3%A9+z#top");
assert.deepEqual([...address.searchParams], [["x", "1"], ["y", "é z"]]);
address.searchParams.set("x", "a&b~");
address.port = "8080";
assert.equal(url.format(address, { auth: false, fragment: false, unicode: true }), "https://bücher.example:8080/a/b%20c?x=a%26b%7E&y=%C3%A9+z");
address.search = "z=%ff%";
assert.equal(address.searchParams.get("z"), "\ufffd%");
assert.deepEqual([url.urlToHttpOptions(address).auth, url.urlToHttpOptions(address).port], ["me:pw", 8080]);
assert.throws(() => new URL("nowhere"), { code: "ERR_INVALID_URL", input: "nowhere" });
assert.deepEqual([URL.canParse("/a"), URL.parse("/a"), URL.parse("/a", "ws://h").origin], [false, null, "ws://h"]);
assert.equal(String(new URLSearchParams({ b: 1, a: [2, 3] })), "b=1&a=2%2C3");

const odd = "/tmp/é #?%\\\n~[x]/";
assert.equal(url.pathToFileURL(odd).href, "file:///tmp/%C3%A9%20%23%3F%25%5C%0A%7E%5Bx%5D/");
assert.equal(url.fileURLToPath(url.pathToFileURL(odd)), odd);
assert.throws(() => url.fileURLToPath("file:///a%2Fb"), { code: "ERR_INVALID_FILE_URL_PATH" });

process.noDeprecation = true;
assert.deepEqual({ ...url.parse("HTTP://a%20b:c@Host.com:81/p a?q=1#h") }, {
  protocol: "http:", slashes: true, auth: "a b:c", host: "host.com:81", port: "81", hostname: "host.com", hash: "#h", search: "?q=1",
  query: "q=1", pathname: "/p%20a", path: "/p%20a?q=1", href: "http://a%20b:c@host.com:81/p%20a?q=1#h",
});
assert.deepEqual([url.parse("//a/b").pathname, url.parse("/?a=1&a=2", true).query.a, url.parse("http://[::1]:2").hostname], ["//a/b", ["1", "2"], "::1"]);
assert.equal(url.format({ protocol: "https", hostname: "h", pathname: "p", query: { a: "b c" } }), "https://h/p?a=b%20c");
for (const [base, relative, resolved] of [
  ["/one/two/three", "four", "/one/two/four"], ["http://a/b/c?q", "../../../g", "http://a/g"], ["http://a/b?q#f", "", "http://a/b?q"],
  ["https://a/b", "//c", "https://c/"], ["a/b", "../../c", "../c"], ["http://a/b/c", "?y", "http://a/b/c?y"], ["file:///a/b", ".", "file:///a/"],
]) assert.equal(url.resolve(base, relative), resolved);

assert.deepEqual({ ...querystring.parse("a=1&a=2&b&c=%zz+%41&__proto__=x") }, { a: ["1", "2"], b: "", c: "%zz A", ["__proto__"]: "x" });
assert.equal(querystring.stringify({ a: [1, true], b: null, "c d": "é" }, ";", ":"), "a:1;a:true;b:;c%20d:%C3%A9");
