// A sample of the URL and URLPattern standards. `cargo xtask wpt url urlpattern` has all of their cases.

const assert = require("node:assert/strict");

for (const [input, base, href] of [
  ["HTTP://Üser:p@ss@EXAMPLE.com:80\\a\\..\\b c?d'e#f`", undefined, "http://%C3%9Cser:p%40ss@example.com/b%20c?d%27e#f%60"],
  ["//0x7f.1/%2e%2E/x", "https://a/b", "https://127.0.0.1/x"],
  ["http://[::FFFF:1.2.3.4]:8/", undefined, "http://[::ffff:102:304]:8/"],
  ["http://bücher.example", undefined, "http://xn--bcher-kva.example/"],
  ["http://010.0.0.1/", undefined, "http://8.0.0.1/"],
  ["http://A.ex%61mple.com./", undefined, "http://a.example.com./"],
  ["file:////server/share", undefined, "file:////server/share"],
  ["../../..", "file:///C|/a/b", "file:///C:/"],
  ["data:a ?b", undefined, "data:a%20?b"],
  ["/..//x", "a:/b", "a:/.//x"],
  ["#b", "mailto:a?q", "mailto:a?q#b"],
]) {
  assert.equal(new URL(input, base).href, href);
}
for (const input of ["http://", "http://a b/", "http://1.2.3.256/", "http://a.1/", "http://a.0x/", "http://a^b.example/", "http://a:65536/", "a://b@/", "relative"]) assert.equal(URL.parse(input), null);

const url = new URL("https://a.example:8/p?x=1#h");
const { searchParams } = url;
Object.assign(url, { protocol: "http", host: "b.example:80", pathname: "?", username: "u", port: "none" });
searchParams.append("y", "é ");
assert.deepEqual([url.href, url.origin], ["http://u@b.example/%3F?x=1&y=%C3%A9+#h", "http://b.example"]);
url.search = "z=2";
assert.deepEqual([...searchParams], [["z", "2"]]);

const pattern = new URLPattern("http{s}?://*.example.com/books/:id(\\d+)/:rest*");
assert.deepEqual({ ...pattern.exec("https://a.example.com/books/12/b/c?d").pathname.groups }, { id: "12", rest: "b/c" });
assert.equal(pattern.test("/books/x", "https://a.example.com"), false);
assert.throws(() => new URLPattern({ pathname: "/:a/:a" }), { code: "ERR_INVALID_URL_PATTERN" });
