const assert = require("node:assert/strict");
const { MIMEType } = require("node:util");

const type = new MIMEType(' Text/HTML ; Charset="utf\\"8" junk;charset=other;empty=;bad name=1; q=a b ');
assert.deepEqual([type.essence, [...type.params]], ["text/html", [["charset", 'utf"8'], ["q", "a b"]]]);
type.subtype = "Plain";
type.params.delete("q");
type.params.set("x", "");
assert.equal(JSON.stringify(type), JSON.stringify('text/plain;charset="utf\\"8";x=""'));
for (const misuse of [() => new MIMEType("text"), () => new MIMEType("a b/c"), () => (type.type = ""), () => type.params.set("a", "line\nbreak")]) {
  assert.throws(misuse, { code: "ERR_INVALID_MIME_SYNTAX" });
}
assert.equal(MIMEType.parse("text/"), null);
