// Feeds seeded inputs to the parsers and formatters, and compares a hash of the results with the one that Node 26 gives.
// To find a difference, print each `text` below in both engines.

let seed;
const below = (limit) => ((seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) >>> 8) % limit;
const pick = (choices) => choices[below(choices.length)];
const some = (most, make) => Array.from({ length: below(most + 1) }, make).join("");

function digest(count, run) {
  let hash = (seed = 1);
  for (let round = 0; round < count; round++) {
    let text;
    try {
      text = JSON.stringify(run());
    } catch (error) {
      text = `${error.name}: ${error.message.toWellFormed()}`;
    }
    for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  }
  return hash >>> 0;
}

const subject = (most = 12) =>
  some(most, () => pick(["a", "a", "b", "b", "c", "A", "1", " ", "\n", "é", "_", below(9) ? "ab" : "世"]));

function pattern(depth) {
  const atom = () => {
    if (depth > 0 && below(3) === 0)
      return `${pick(["(", "(", "(?:", "(?i:", `(?<n${below(1000)}>`])}${pattern(depth - 1)})`;
    return pick(["a", "b", "c", ".", "\\w", "\\d", "\\s", "\\W", "[ab]", "[^a]", "[a-c1]", "É", "世", "ab", "\\1"]);
  };
  const term = () => {
    if (below(8) === 0)
      return depth > 0 && below(2)
        ? `${pick(["(?=", "(?!", "(?<=", "(?<!"])}${pattern(depth - 1)})`
        : pick(["^", "$", "\\b", "\\B"]);
    return atom() + (below(3) ? "" : pick(["*", "+", "?", "{2}", "{1,2}", "{0,3}", "*?", "+?", "??"]));
  };
  return term() + some(2, term) + (below(4) ? "" : "|" + some(2, term));
}

test("regular expressions", () => {
  const run = () => {
    const regexp = new RegExp(pattern(2), pick(["", "g", "gi", "m", "gs", "y", "gy", "gu", "d"]));
    const [text, template] = [
      subject(),
      some(3, () => pick(["$1", "$2", "$&", "$`", "$'", "$$", "$01", "$10", "$<n>", "$", "-"])),
    ];
    const match = regexp.exec(text);
    const results = [
      match,
      match?.index,
      match?.groups,
      match?.indices,
      regexp.lastIndex,
      text.replace(regexp, template),
    ];
    results.push(
      text.replace(regexp, (...parts) => parts.length),
      text.match(regexp),
      text.search(regexp),
      text.split(regexp, 5),
    );
    return [String(regexp), text, results, regexp.lastIndex];
  };
  same(digest(3000, run), 1497237344);
});

test("searching strings", () => {
  const run = () => {
    const [text, sought, position] = [
      subject(pick([8, 150])),
      subject(2),
      pick([undefined, NaN, -1, 0, 1, 5, 2.5, 70, Infinity]),
    ];
    const methods = ["indexOf", "lastIndexOf", "includes", "startsWith", "endsWith"];
    const found = methods.map((method) => text[method](sought, position));
    return [
      found,
      text.split(sought, 4),
      text.replaceAll(sought, "[$&]"),
      sought.padStart(below(30), text),
      text.substr(position, below(9)),
    ];
  };
  same(digest(2000, run), 3277845649);
});

test("numbers as text", () => {
  const hasIntl = "Intl" in globalThis;
  const run = () => {
    const scale = pick([1, 8, 10, 1000, 1024, 1e7, 1e-7, 1e-20, 2 ** -70, 3e300]);
    const number = ((below(1 << 20) - (1 << 18)) >> below(20)) / scale;
    const places = below(pick([4, 25]));
    const fixed = [
      number.toFixed(places),
      number.toPrecision(places + 1),
      number.toExponential(places),
      number.toExponential(),
    ];
    const texts = [number, fixed, number.toString(2 + below(35))];
    return hasIntl ? [...texts, number.toLocaleString("en-US", { maximumFractionDigits: places })] : texts;
  };
  same(digest(3000, run), hasIntl ? 4041348644 : 2270689969);
});

test("text as numbers", () => {
  const run = () => {
    const text = some(6, () =>
      pick(["0", "1", "9", "12345", "00", ".", "e", "E", "-", "+", " ", "x", "0x", "f", "Infinity", "_"]),
    );
    return [text, [Number(text), parseFloat(text), parseInt(text), parseInt(text, pick([2, 8, 10, 16]))].map(String)];
  };
  same(digest(3000, run), 1876310343);
});

test("JSON with mistakes", () => {
  const value = (depth) => {
    const members = () => Array.from({ length: below(4) }, () => value(depth - 1));
    if (depth === 0 || below(4) === 0)
      return pick([null, true, 0, -12, 1.5e-7, 1234567890123, "", "text", 'é"\n世\u0001']);
    return below(2)
      ? members()
      : Object.fromEntries(members().map((member) => [pick(["a", "b", "long key", "1", "__proto__"]), member]));
  };
  const run = () => {
    const text = JSON.stringify(value(3), null, pick([0, 1, "\t"]));
    const at = below(text.length + 1);
    const changed =
      text.slice(0, at) +
      pick(["", "", '"', ",", "}", "]", "0", "-", ".", "e", "\\", "\\u", "x", "\r\n"]) +
      text.slice(at + pick([0, 0, 1, 999]));
    return JSON.parse(changed, below(2) ? undefined : (key, member, { source }) => source ?? member);
  };
  same(digest(3000, run), 2667474276);
});

test("date strings", () => {
  const parts = [
    "2021",
    "99",
    "07",
    "7",
    "12",
    "31",
    "00",
    "24",
    "0530",
    "123456",
    "-",
    "-",
    "/",
    ":",
    ":",
    " ",
    " ",
    " ",
    ",",
    ".",
    "+",
  ];
  const words = [
    "T",
    "Z",
    "Jul",
    "december",
    "Fri",
    "pm",
    "AM",
    "GMT",
    "utc",
    "PDT",
    "(note)",
    ")",
    "08:05",
    "08:05:03",
    "2021-07-09",
    "9 Jul 2021 ",
  ];
  const run = () => {
    const text =
      pick(["", "2021-07-09", "2021-07-09T08:05", "Jul 9 2021 ", "7/9/21 8:05"]) +
      some(5, () => pick(below(3) ? parts : words));
    // A zone at the end keeps the result from depending on the machine's.
    const zoned = text + pick(["Z", " GMT", " UTC+0130", " EST"]);
    return [zoned, Date.parse(zoned), Number.isNaN(Date.parse(text))];
  };
  same(digest(6000, run), 1627940413);
});
