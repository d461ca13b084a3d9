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

test("what is not supported is refused", () => {
  const message = "Value compact of option notation is not supported in formatting for a locale";
  throws(() => (1).toLocaleString("en-US", { notation: "compact" }), RangeError, message);
  for (const options of [{ style: "unit" }, { style: "currency", currency: "CHF" }, { maximumFractionDigits: 101 }]) {
    throws(() => (1).toLocaleString("en-US", options), RangeError);
  }
  for (const options of [{ timeZone: "Nowhere" }, { era: "long" }, { year: "numeric", day: "numeric" }]) {
    throws(() => date.toLocaleString("en-US", options), RangeError);
  }
  for (const locales of ["en_US", ["en", "?"], "en-u-hc-h23"]) throws(() => date.toLocaleString(locales), RangeError);
});

test("a list of locales chooses the collation", () => {
  same(["ä".localeCompare("z", ["sv"]), "ä".localeCompare("z", [])], [1, -1]);
});
