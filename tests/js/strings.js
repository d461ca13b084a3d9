// String methods where the representation matters: narrow and wide, ropes, and lone surrogates.

test("wide text is not matched across units", () => {
  const text = "\u0100\u0001".repeat(100);
  same([text.indexOf("\u0101"), text.indexOf("\u0101\u0000"), text.lastIndexOf("\u0101\u0000")], [-1, -1, -1]);
  same(
    [(text + "\u0101\u0000").indexOf("\u0101\u0000"), ("\u0101\u0000" + text).lastIndexOf("\u0101\u0000")],
    [200, 0],
  );
  const [misleading, sought] = ["\u0102".repeat(100_000), "\u0201".repeat(5000)];
  const whole = misleading + sought.slice(1) + "-" + sought + misleading;
  same([whole.indexOf(sought), whole.lastIndexOf(sought), misleading.includes(sought)], [105_000, 105_000, false]);
});

test("repeating and padding", () => {
  for (const count of [0, 1, 2, 7, 64, 1000, 4097]) same("ab世".repeat(count), Array(count + 1).join("ab世"));
  same(["5".padStart(8, "abc"), "5".padEnd(3), "5".padEnd(9, "")], ["abcabca5", "5  ", "5"]);
  same("x".repeat(2 ** 28).length, 2 ** 28);
  throws(() => "x".repeat(2 ** 30), RangeError, "Invalid string length");
  throws(() => "x".padEnd(2 ** 53), RangeError, "Invalid string length");
  throws(() => "x".repeat(-1), RangeError, "Invalid count value: -1");
});

test("case", () => {
  same(["straße ÿµ".toUpperCase(), "ΟΔΟΣ ΣΑ".toLowerCase(), "İ".toLowerCase()], ["STRASSE ŸΜ", "οδος σα", "i̇"]);
  same("A\ud800𐐀".toLowerCase(), "a\ud800𐐨");
});

test("normal forms and surrogates", () => {
  same(["e\u0301\udc00".normalize(), "é".normalize("NFD"), "ﬁ".normalize("NFKC")], ["é\udc00", "e\u0301", "fi"]);
  same(
    ["a\ud800".isWellFormed(), "a\ud800😀".toWellFormed(), [..."a😀\udc00"]],
    [false, "a\ufffd😀", ["a", "😀", "\udc00"]],
  );
});

test("equivalent strings compare as equal", () => {
  same(["é".localeCompare("e\u0301"), "a".localeCompare("b"), "b".localeCompare("a")], [0, -1, 1]);
});

test("URIs", () => {
  same(encodeURIComponent("a b/é😀"), "a%20b%2F%C3%A9%F0%9F%98%80");
  same([decodeURI("%2F%c3%a9"), decodeURIComponent("%2F%F0%9F%98%80")], ["%2Fé", "/😀"]);
  for (const bad of ["%", "%C3", "%C0%80", "%ED%A0%80", "%FF"])
    throws(() => decodeURIComponent(bad), URIError, "URI malformed");
  throws(() => encodeURI("\ud800"), URIError);
  same([escape("é世+"), unescape("%E9%u4E16%u12")], ["%E9%u4E16+", "é世%u12"]);
});

test("receivers", () => {
  throws(() => String.prototype.trim.call(null), TypeError, "String.prototype.trim called on null or undefined");
  throws(
    () => String.prototype.valueOf.call(1),
    TypeError,
    "String.prototype.valueOf requires that 'this' be a String",
  );
});

test("normalizing keeps lone surrogates, and what stands between them", () => {
  same("\ud800é\udc00e\u0301😀\ud800".normalize("NFD"), "\ud800e\u0301\udc00e\u0301😀\ud800");
  same(["e\u0301\udc00\u0301".normalize(), "½é".normalize("NFKD")], ["é\udc00\u0301", "1\u20442e\u0301"]);
});
