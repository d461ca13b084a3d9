const assert = require("node:assert/strict");

const segments = (text, granularity) => [...new Intl.Segmenter("en", { granularity }).segment(text)].map((found) => found.segment);
assert.deepEqual(segments("e\u0301👨‍👩‍👧🇫🇷\r\n\ud800"), ["e\u0301", "👨‍👩‍👧", "🇫🇷", "\r\n", "\ud800"]);
assert.deepEqual(segments("Don't stop, 3.5!", "word"), ["Don't", " ", "stop", ",", " ", "3.5", "!"]);
assert.deepEqual(segments("One. Two?", "sentence"), ["One. ", "Two?"]);
assert.equal(new Intl.Segmenter().segment("a👍b").containing(2).index, 1);

assert.deepEqual(["a10", "B1", "a2"].sort(new Intl.Collator("en", { numeric: true }).compare), ["a2", "a10", "B1"]);
assert.deepEqual([1234.5678, 10n ** 6n].map(Intl.NumberFormat("en-US", { maximumFractionDigits: 1 }).format), ["1,234.6", "1,000,000"]);
assert.equal(new Intl.DateTimeFormat("en-US", { timeZone: "UTC" }).format(86_400_000), "1/2/1970");
assert.equal(new Intl.DateTimeFormat("en-US", { timeZone: "UTC", hour: "2-digit", minute: "2-digit", hour12: false }).format(3_660_000), "01:01");
assert.throws(() => new Intl.DateTimeFormat("en-US", { timeZone: "Nowhere/City" }), RangeError);
const chained = Intl.DateTimeFormat.call(Object.create(Intl.DateTimeFormat.prototype), "en-US", { timeZone: "UTC" });
assert.equal(chained.format(0), "1/1/1970");

const ordinal = new Intl.PluralRules("en", { type: "ordinal" });
assert.deepEqual([1, 2, 3, 11, 22, 113].map((number) => ordinal.select(number)), ["one", "two", "few", "other", "two", "other"]);
assert.deepEqual([["a"], ["a", "b"], ["a", "b", "c"]].map((list) => new Intl.ListFormat("en").format(list)), ["a", "a and b", "a, b, and c"]);
assert.deepEqual(Intl.getCanonicalLocales(["ZH-hant-tw", "en-us"]), ["zh-Hant-TW", "en-US"]);

assert.equal(require("node:vm").runInNewContext('(1234.5).toLocaleString("de") + Temporal.PlainDate.from("2021-03-04").dayOfWeek'), "1.234,54");
assert.throws(() => structuredClone(Temporal.Now.instant()), { name: "DataCloneError" });

const stats = require("node:fs").statSync(__filename, { bigint: true });
assert.equal(stats.mtimeInstant.epochNanoseconds, stats.mtimeNs);

// The default locale and zone come from the environment, and a change of zone reaches formatters that are made after it.
const script = `
  const before = new Date(0).toLocaleString();
  process.env.TZ = "America/Lima";
  console.log([navigator.language, before, new Date(0).toLocaleString(), Temporal.Now.timeZoneId(), new Date(0).toTimeString()].join("|"));`;
const env = { LC_ALL: "de_DE.UTF-8", TZ: "Asia/Tokyo" };
assert.equal(
  require("node:child_process").execFileSync(process.execPath, ["-e", script], { env, encoding: "utf8" }),
  "de-DE|1.1.1970, 09:00:00|31.12.1969, 19:00:00|America/Lima|19:00:00 GMT-0500 (Peruanische Normalzeit)\n",
);

// A formatter keeps the zone that it was made in. One that has no name keeps its offset.
const keepsZone = `
  const format = new Intl.DateTimeFormat("en-US", { timeStyle: "long" }), before = format.format(0);
  process.env.TZ = "America/Lima";
  console.log(before === format.format(0), before.replace(/\\s/g, " "));`;
for (const [TZ, text] of [["UTC", "12:00:00 AM UTC"], ["Asia/Tokyo", "9:00:00 AM GMT+9"], ["JST-9", "9:00:00 AM GMT+9"]]) {
  assert.equal(require("node:child_process").execFileSync(process.execPath, ["-e", keepsZone], { env: { TZ }, encoding: "utf8" }), `true ${text}\n`);
}

for (const name of ["icu", "cldr", "unicode"]) assert.match(process.versions[name], /^\d+\.\d+$/);
assert.match(process.versions.tz, /^\d{4}[a-z]$/);
