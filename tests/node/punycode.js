const assert = require("node:assert/strict");
const { domainToASCII } = require("node:url");

process.noDeprecation = true;
const { decode, encode, toASCII, toUnicode, ucs2 } = require("node:punycode");

// The first two are samples of RFC 3492.
const PAIRS = { 他们为什么不说中文: "ihqwcrb4cv8a8dqg056pqjye", "3年B組金八先生": "3B-ww4c5e180e575a65lsy2b", plain: "plain-", "": "", "💩": "ls8h" };
for (const [text, encoded] of Object.entries(PAIRS)) assert.deepEqual([encode(text), decode(encoded)], [encoded, text]);

for (const name of ["mañana.example", "пример.испытание", "例え.テスト"]) assert.deepEqual([toASCII(name), toUnicode(toASCII(name))], [domainToASCII(name), name]);
assert.equal(toASCII("josé@bücher。example"), "josé@xn--bcher-kva.example");
assert.equal(ucs2.encode(ucs2.decode("a𝌆\ud800")), "a𝌆\ud800");
for (const bad of [" ", "é-a", "z", "9".repeat(20)]) assert.throws(() => decode(bad), RangeError, bad);
