// The objects of `Intl` and `Temporal`. They are made first, so that the tests also meet them after a snapshot.

const untouched = Temporal;
const dates = new Intl.DateTimeFormat("de-DE", { dateStyle: "long", timeZone: "Asia/Tokyo" });
const { format: price } = new Intl.NumberFormat("en-US", { style: "currency", currency: "USD" });
const { compare } = new Intl.Collator("sv");
const plurals = new Intl.PluralRules("pl");
const lists = new Intl.ListFormat("es");
const relative = new Intl.RelativeTimeFormat("fr", { numeric: "auto" });
const regions = new Intl.DisplayNames("de", { type: "region" });
const durations = new Intl.DurationFormat("en", { style: "digital" });
const locale = new Intl.Locale("zh-TW", { hourCycle: "h23" });
const words = new Intl.Segmenter("en", { granularity: "word" }).segment("one two")[Symbol.iterator]();
words.next();

test("a namespace is filled by whatever first looks at it", () => {
  same(Object.prototype.toString.call(untouched), "[object Temporal]");
  same(typeof Object.create(untouched).Instant, "function");
});

const zoned = Temporal.ZonedDateTime.from("2021-03-14T01:30:00.000000001-05:00[America/New_York][u-ca=hebrew]");
const duration = Temporal.Duration.from({ hours: 1, seconds: 5 });

test("formatters", () => {
  same([dates.format(0), dates.resolvedOptions().timeZone, price(1234.5)], ["1. Januar 1970", "Asia/Tokyo", "$1,234.50"]);
  same([["ä", "z"].sort(compare), plurals.select(5), lists.format(["a", "i"])], [["z", "ä"], "many", "a e i"]);
  same([relative.format(-1, "day"), regions.of("FR"), durations.format(duration)], ["hier", "Frankreich", "1:00:05"]);
  same([`${locale.maximize()}`, Array.from(words, (word) => word.segment)], ["zh-Hant-TW-u-hc-h23", [" ", "two"]]);
});

test("ranges and parts", () => {
  const days = new Intl.DateTimeFormat("en", { dateStyle: "medium", timeZone: "UTC" });
  same(days.formatRange(0, 2 * 86_400_000), "Jan 1\u2009–\u20093, 1970");
  const sources = days.formatRangeToParts(0, 2 * 86_400_000).filter((part) => part.type !== "literal");
  same(sources.map((part) => part.source), ["shared", "startRange", "endRange", "shared"]);
  const parts = new Intl.NumberFormat("de", { style: "percent" }).formatToParts(-0.5);
  same(parts.map((part) => part.type), ["minusSign", "integer", "literal", "percentSign"]);
});

test("a string is exact within the range of doubles, and zero or infinite beyond it", () => {
  const { format } = new Intl.NumberFormat("en", { notation: "scientific" });
  same(["3e-324", "1e-400", "-1e-400", "1e400"].map(format), ["3E-324", "0E0", "-0E0", "∞"]);
});

test("values of Temporal", () => {
  same(`${zoned.add(duration)}`, "2021-03-14T03:30:05.000000001-04:00[America/New_York][u-ca=hebrew]");
  same([zoned.year, zoned.monthCode, zoned.hoursInDay, `${zoned.toPlainTime()}`], [5781, "M07", 23, "01:30:00.000000001"]);
  same(dates.format(zoned.toInstant()), "14. März 2021");
});

test("Date and Temporal agree on the system's zone", () => {
  for (const time of [0, 1e12, 1.6e12, 8e15]) {
    const { offsetNanoseconds } = new Date(time).toTemporalInstant().toZonedDateTimeISO(Temporal.Now.timeZoneId());
    same(offsetNanoseconds / 60e9 + new Date(time).getTimezoneOffset(), 0);
  }
});

test("a zone keeps its yearly rule to the end of time", () => {
  const winter = Temporal.ZonedDateTime.from("+200000-01-01T00:00[Europe/Berlin]");
  const spring = winter.getTimeZoneTransition("next");
  same([winter.offset, spring.offset, spring.year, spring.month, spring.dayOfWeek], ["+01:00", "+02:00", 200000, 3, 7]);
  same(winter.withTimeZone("Asia/Tokyo").getTimeZoneTransition("previous").year, 1951);
});

test("formatters outlast the cache", () => {
  for (let digits = 0; digits < 600; digits++) {
    new Intl.NumberFormat("en", { maximumFractionDigits: digits % 100, minimumIntegerDigits: 1 + Math.floor(digits / 100) });
  }
  same(price(1), "$1.00");
});
