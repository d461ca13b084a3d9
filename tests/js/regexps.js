// Regular expressions: their cache and machine code, the legacy statics, and leaving the fast paths.

test("patterns outlive the cache, and machine code dies with its pattern", () => {
  const kept = Array.from({ length: 20 }, (_, index) => new RegExp(`k${index}(\\d)`));
  const text = "-".repeat(2000);
  for (let index = 0; index < 2600; index++) {
    same(new RegExp(`p${index}$`).test(`${index % 8 ? "" : text}p${index}`), true);
    if (index % 500 === 0) gc();
    if (index % 50 === 0) kept.forEach((regexp, number) => same(regexp.exec(`${text}k${number}7`)[1], "7"));
  }
});

test("one source with different flags", () => {
  same(
    [/a/i, /a/, new RegExp("a", "y"), new RegExp("a", "gi")].map((regexp) => "bAa".replace(regexp, "-")),
    ["b-a", "bA-", "bAa", "b--"],
  );
});

test("the legacy statics show the last match", () => {
  /(\d)(x)?(\w)/.test("ab1cde");
  /never/.test("a failure changes nothing");
  same([RegExp.$1, RegExp.$2, RegExp.$9, RegExp.lastParen, RegExp["$&"]], ["1", "", "", "c", "1c"]);
  same([RegExp.leftContext, RegExp.rightContext, RegExp.input], ["ab", "de", "ab1cde"]);
  RegExp.input = "other";
  same([RegExp.$_, RegExp.$1], ["other", "1"]);
  same(
    "ab".replace(/(.)/g, () => RegExp.$1),
    "bb",
  );
  "a,b;c".split(/([,;])/);
  same(RegExp.$1, ";");
});

test("long ends of the subject are kept", () => {
  const [head, tail] = ["h".repeat(300), "世".repeat(300)];
  for (const regexp of [/(\d)/g, new (class extends RegExp {})("(\\d)", "g")]) {
    same(`${head}1-2${tail}`.replace(regexp, "<$1>"), `${head}<1>-<2>${tail}`);
    same(
      `1${head}2`.replace(regexp, () => ""),
      head,
    );
  }
  same(
    head.replace(/^|$/g, () => ""),
    head,
  );
  same(`${head}1${tail}`.replaceAll("1", "$'$`"), head + tail + head + tail);
});

test("groups that share a name", () => {
  const regexp = /(?<n>a)|(?<n>b)/g;
  same(
    [..."ab".matchAll(regexp)].map((match) => match.groups.n),
    ["a", "b"],
  );
  same("ab".replace(regexp, "<$<n>>"), "<a><b>");
});

test("source and errors", () => {
  same(
    [new RegExp("/[/]\n").source, new RegExp("").source, RegExp.escape("1.a-b ")],
    ["\\/[/]\\n", "(?:)", "\\x31\\.a\\x2db\\x20"],
  );
  throws(() => new RegExp("(", "g"), SyntaxError, "Invalid regular expression: /(/g: Unterminated group");
  throws(() => new RegExp("a", "gg"), SyntaxError, "Invalid flags supplied to RegExp constructor 'gg'");
});

test("lastIndex is observed", () => {
  throws(() => "a".replace(Object.freeze(/a/g), ""), TypeError);
  const regexp = /a/y;
  regexp.lastIndex = { valueOf: () => (regexp.compile("b", "y"), 1) };
  same("ab".replace(regexp, "-"), "a-");
});

test("an override is noticed however late it comes", () => {
  const run = () => ["aXb".replace(/x/gi, "-"), "aXb".split(/x/i), /x/i.test("X"), "aXb".search(/x/i)];
  for (let round = 0; round < 200; round++) same(run(), ["a-b", ["a", "b"], true, 1]);
  const { exec } = RegExp.prototype;
  RegExp.prototype.exec = () => null;
  same(run(), ["aXb", ["aXb"], false, -1]);
  RegExp.prototype.exec = exec;
  same(run(), ["a-b", ["a", "b"], true, 1]);
});

test("a pattern that is anchored at its end finds the same first match in a long text", () => {
  const start = "a.js😀".repeat(50);
  const found = (pattern, end) => pattern.exec(start + end)?.index - start.length;
  for (let round = 0; round < 50; round++) {
    same([found(/\.[cm]?js$/, "b.mjs"), found(/\.js$/, ".json"), found(/(?:x{1,3}$|yy$)/, "xxxx"), found(/(?<=b)c?$/, "b")], [1, NaN, 1, 1]);
    same([found(/.{2}$/u, "😀😁"), found(/\ude01$/u, "😁"), found(/\ude01$/, "😁"), found(/(x+)\1$/, "xxxx"), found(/x$|\n/, "\nzzx")], [0, NaN, 1, 0, 0]);
    same([found(/x$/m, "x\nx"), found(/x$/y, "x"), found(/[\q{xyz|z}]$/v, "xyz"), found(/x(?:$)?/, "xzzz")], [0, NaN, 0, 0]);
  }
});
