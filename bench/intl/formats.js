// Prints common formats in twenty major locales, a line for each. Compare the output with another engine's.

const LOCALES = "en-US en-GB de-DE fr-FR es-ES es-MX it-IT pt-BR nl-NL sv-SE pl-PL ru-RU tr-TR ar-EG hi-IN ja-JP ko-KR zh-CN id-ID th-TH".split(" ");
const MOMENTS = { "America/New_York": Date.UTC(2021, 2, 4, 15, 6, 7), "UTC": Date.UTC(1999, 11, 25, 0, 30) };
const STYLES = ["full", "long", "medium", "short"];
const [YEAR, DAY] = [{ year: "numeric" }, { day: "numeric" }];

const DATE_OPTIONS = [
  {},
  ...STYLES.flatMap((style) => [{ dateStyle: style }, { timeStyle: style }, { dateStyle: style, timeStyle: style }]),
  { dateStyle: "medium", timeStyle: "short" },
  ...["long", "short"].flatMap((width) => [{ ...YEAR, month: width, ...DAY }, { month: width }, { weekday: width }, { month: width, ...DAY }]),
  { ...YEAR, month: "2-digit", day: "2-digit" },
  { weekday: "long", ...YEAR, month: "long", ...DAY },
  { weekday: "short", month: "short", ...DAY },
  { ...YEAR, month: "long" },
  YEAR,
  { hour: "numeric", minute: "2-digit" },
  { hour: "2-digit", minute: "2-digit" },
  { hour: "2-digit", minute: "2-digit", second: "2-digit", hour12: false },
  { hour: "numeric", hour12: true },
  { hour: "numeric", minute: "numeric", timeZoneName: "short" },
  { ...YEAR, month: "short", ...DAY, hour: "numeric", minute: "numeric" },
];

const money = (currency, rest = {}) => ({ style: "currency", currency, ...rest });
const NUMBER_OPTIONS = [
  {},
  { minimumFractionDigits: 2 },
  { maximumFractionDigits: 0 },
  { style: "percent" },
  { style: "percent", minimumFractionDigits: 1 },
  { notation: "compact" },
  { notation: "compact", compactDisplay: "long" },
  { notation: "scientific" },
  { signDisplay: "always" },
  { style: "unit", unit: "kilometer" },
  { style: "unit", unit: "hour", unitDisplay: "long" },
  { style: "unit", unit: "megabyte" },
  ...["USD", "EUR", "JPY", "GBP"].map((currency) => money(currency)),
  money("USD", { currencyDisplay: "code" }),
  money("EUR", { currencyDisplay: "name" }),
  money("USD", { currencySign: "accounting" }),
  money("USD", { notation: "compact" }),
];

for (const locale of LOCALES) {
  const show = (options, text) => console.log(locale, JSON.stringify(options), text);
  for (const [timeZone, time] of Object.entries(MOMENTS)) {
    for (const options of DATE_OPTIONS) show(options, new Intl.DateTimeFormat(locale, { ...options, timeZone }).format(time));
    for (const method of ["toLocaleString", "toLocaleTimeString"]) show(method, new Date(time)[method](locale, { timeZone }));
  }
  for (const options of NUMBER_OPTIONS) for (const number of [1, -0.256, 1234.5, 9876543.21]) show(options, number.toLocaleString(locale, options));
  for (const type of ["cardinal", "ordinal"]) for (const count of [0, 1, 2, 3, 5, 11, 21, 1.5]) show([type, count], new Intl.PluralRules(locale, { type }).select(count));
  for (const options of ["conjunction", "disjunction", "unit"].flatMap((type) => [{ type }, { type, style: "short" }])) {
    for (const list of ["AB", "ABC"]) show(options, new Intl.ListFormat(locale, options).format([...list]));
  }
  for (const numeric of ["always", "auto"]) {
    for (const span of [[-1, "day"], [3, "week"], [-5, "minute"], [2, "year"]]) show(numeric, new Intl.RelativeTimeFormat(locale, { numeric }).format(...span));
  }
}
