// The `toLocale…` methods. The expected strings are Node's.

test("numbers", () => {
  const usd = { style: "currency", currency: "USD" };
  for (const [number, options, expected] of [
    [1234567.8915, undefined, "1,234,567.892"],
    [1234567.5, { useGrouping: false }, "1234567.5"],
    [1234, { useGrouping: "min2" }, "1234"],
    [999.995, { maximumFractionDigits: 2 }, "1,000"],
    [5, { minimumIntegerDigits: 2, minimumFractionDigits: 1 }, "05.0"],
    [0.2565, { style: "percent" }, "26%"],
    [0.2565, { style: "percent", maximumFractionDigits: 1 }, "25.7%"],
    [-1234.5, usd, "-$1,234.50"],
    [1234.5, { ...usd, maximumFractionDigits: 0 }, "$1,235"],
    [1234.5, { style: "currency", currency: "jpy" }, "¥1,235"],
    [123456, { maximumSignificantDigits: 2 }, "120,000"],
    [0.000999, { minimumSignificantDigits: 2, maximumSignificantDigits: 2 }, "0.0010"],
    [0, { minimumSignificantDigits: 3 }, "0.00"],
    [-Infinity, { style: "percent" }, "-∞%"],
    [-12345n, usd, "-$12,345.00"],
    [[1000, 0.5], { style: "percent" }, "100,000%,50%"],
  ]) {
    same(number.toLocaleString("en-US", options), expected);
  }
});

const date = new Date("2021-07-09T00:05:03.045Z");

test("dates", () => {
  const inUtc = (method, options) => date[method]("en-US", { timeZone: "UTC", ...options });
  for (const [options, expected] of [
    [{}, "7/9/2021, 12:05:03 AM"],
    [{ hour12: false }, "7/9/2021, 00:05:03"],
    [{ timeZone: "+05:30", timeZoneName: "short" }, "7/9/2021, 5:35:03 AM GMT+5:30"],
    [{ year: "numeric", month: "2-digit", day: "2-digit" }, "07/09/2021"],
    [{ year: "numeric", month: "long" }, "July 2021"],
    [{ weekday: "short", month: "short", day: "numeric", hour: "numeric" }, "Fri, Jul 9, 12 AM"],
    [{ weekday: "long" }, "Friday"],
    [{ minute: "2-digit", second: "2-digit", fractionalSecondDigits: 2 }, "05:03.04"],
    [{ dateStyle: "full", timeStyle: "full" }, "Friday, July 9, 2021 at 12:05:03 AM Coordinated Universal Time"],
    [{ dateStyle: "short", timeStyle: "short" }, "7/9/21, 12:05 AM"],
  ]) {
    same(inUtc("toLocaleString", options), expected);
  }
  same(inUtc("toLocaleDateString", { hour: "numeric" }), "7/9/2021, 12 AM");
  same(inUtc("toLocaleTimeString", { hour: "2-digit", minute: "2-digit", timeZone: "+01:00" }), "01:05 AM");
  throws(() => inUtc("toLocaleDateString", { timeStyle: "short" }), TypeError);
});

test("bad options are refused", () => {
  throws(() => (1).toLocaleString("en-US", { style: "unit" }), TypeError);
  throws(() => (1).toLocaleString("en-US", { maximumFractionDigits: 101 }), RangeError);
  throws(() => date.toLocaleString("en-US", { timeZone: "Nowhere" }), RangeError, "Invalid time zone specified: Nowhere");
  for (const locales of ["", "en_US", ["en", "?"]]) throws(() => date.toLocaleString(locales), RangeError);
});

test("what there is no data for is refused by name", () => {
  const message = "There is no locale data for the long name of the unit petabyte in de";
  throws(() => (1).toLocaleString("de", { style: "unit", unit: "petabyte", unitDisplay: "long" }), RangeError, message);
  throws(() => new Intl.DisplayNames("de", { type: "calendar" }), RangeError);
  throws(() => (10n ** 40_000n).toLocaleString("en"), RangeError);
  same(new Intl.NumberFormat(["tlh", "de"]).resolvedOptions().locale, "de");
});

test("other locales", () => {
  const inTokyo = (locale, options) => date.toLocaleString(locale, { timeZone: "Asia/Tokyo", ...options });
  for (const [actual, expected] of [
    [inTokyo("de-DE"), "9.7.2021, 09:05:03"],
    [inTokyo("en-GB"), "09/07/2021, 09:05:03"],
    [inTokyo("ja-JP"), "2021/7/9 9:05:03"],
    [inTokyo("en-u-hc-h23", { timeStyle: "short" }), "09:05"],
    [inTokyo("ru", { day: "numeric", month: "long" }), "9 июля"],
    [inTokyo("ru", { month: "long" }), "июль"],
    [inTokyo("fr", { dateStyle: "full", timeStyle: "short" }), "vendredi 9 juillet 2021 à 09:05"],
    [inTokyo("en", { hour: "numeric", dayPeriod: "long" }), "9 in the morning"],
    [inTokyo("en", { year: "numeric", era: "long" }), "2021 Anno Domini"],
    [inTokyo("en-u-ca-hebrew", { dateStyle: "long" }), "29 Tamuz 5781"],
    [inTokyo("th", { dateStyle: "medium" }), "9 ก.ค. 2564"],
    [inTokyo("de", { timeStyle: "full" }), "09:05:03 Japanische Normalzeit"],
    [(1234567.891).toLocaleString("de-DE"), "1.234.567,891"],
    [(1234567.891).toLocaleString("en-IN"), "12,34,567.891"],
    [(1234).toLocaleString("es"), "1234"],
    [(12).toLocaleString("ar-EG"), "١٢"],
    [(-5).toLocaleString("de", { style: "currency", currency: "EUR" }), "-5,00\u00a0€"],
    [(5).toLocaleString("it", { style: "currency", currency: "USD" }), "5,00\u00a0USD"],
    [(5).toLocaleString("en", { style: "currency", currency: "CHF" }), "CHF\u00a05.00"],
    [(-5).toLocaleString("en", { style: "currency", currency: "USD", currencySign: "accounting" }), "($5.00)"],
    [(999_999).toLocaleString("en", { notation: "compact" }), "1M"],
    [(5).toLocaleString("ru", { style: "unit", unit: "meter", unitDisplay: "long" }), "5 метров"],
    [(5).toLocaleString("fr", { style: "unit", unit: "megabyte" }), "5\u202fMo"],
    [(-1234567n).toLocaleString("en-US"), "-1,234,567"],
    ["i".toLocaleUpperCase("tr"), "İ"],
  ]) {
    same(actual, expected);
  }
});

test("a list of locales chooses the collation", () => {
  same(["ä".localeCompare("z", ["sv"]), "ä".localeCompare("z", [])], [1, -1]);
});

test("collation", () => {
  same(
    ["b", "Z", "é", "a", "A", "_", "10", "9"].sort((a, b) => a.localeCompare(b)),
    ["_", "10", "9", "a", "A", "b", "é", "Z"],
  );
  same("v10".localeCompare("v9", "en", { numeric: true }), 1);
  same("É".localeCompare("e", undefined, { sensitivity: "base" }), 0);
  same(["ä".localeCompare("z", "de"), "ä".localeCompare("z", "sv")], [-1, 1]);
});

test("a word that is no known language gives the default locale", () => {
  same(new Date(0).toLocaleString("default", { month: "long", timeZone: "UTC" }), new Date(0).toLocaleString(undefined, { month: "long", timeZone: "UTC" }));
  same(new Intl.Collator(["generic", "de"]).resolvedOptions().locale, "de");
  same(Intl.NumberFormat.supportedLocalesOf(["default", "fr"]), ["fr"]);
  throws(() => new Intl.Collator("generic-"), RangeError);
});

test("an hour is not padded beside minutes that are", () => {
  same(new Date(3.3e7).toLocaleTimeString("de", { hour: "numeric", minute: "2-digit", timeZone: "UTC" }), "9:10");
  same(new Date(3.3e7).toLocaleTimeString("de", { hour: "numeric", minute: "numeric", timeZone: "UTC" }), "09:10");
});
