// The part of `Intl` that command-line tools rely on, for English. Dates, numbers and collation are those of the
// `toLocale…` methods and `localeCompare`, which refuse the options that they lack.

const { unsupported } = require("internal/errors");
const { LOCALE, choice, defineService, getCanonicalLocales } = require("internal/intl/service");

const { toLocaleDateString, toLocaleString } = Date.prototype;
const { localeCompare } = String.prototype;

const absent = (name) => function lacking() {
  throw unsupported(`Intl.${name}`);
};

function localZoneName() {
  const zone = process.env.TZ ?? binding("modules").realPath("/etc/localtime");
  const name = typeof zone === "string" ? zone.replace(/^:|^.*zoneinfo\//, "") : "";
  return name === "" || name === "Etc/UTC" || name.startsWith("/") ? "UTC" : name;
}

const TIME_FIELDS = ["hour", "minute", "second", "dayPeriod", "fractionalSecondDigits", "timeStyle"];
/** The local zone has no name that is sure to be understood, so it is not passed on. */
const usesLocalZone = Symbol("usesLocalZone");

function formatDate(settings, date = Date.now()) {
  const time = new Date(Number(date));
  if (Number.isNaN(time.getTime())) throw new RangeError("Invalid time value");
  const options = settings[usesLocalZone] ? { ...settings, timeZone: undefined } : settings;
  return (TIME_FIELDS.some((field) => settings[field] !== undefined) ? toLocaleString : toLocaleDateString).call(time, LOCALE, options);
}

const DateTimeFormat = defineService("DateTimeFormat", {
  chains: true,
  bound: "format",
  resolve(options) {
    const isLocal = options.timeZone === undefined;
    const settings = { calendar: "gregory", numberingSystem: "latn", ...options, timeZone: options.timeZone ?? localZoneName(), [usesLocalZone]: isLocal };
    // An unknown zone is refused at once; other options only when they are needed.
    if (!isLocal) toLocaleDateString.call(new Date(0), LOCALE, { timeZone: options.timeZone });
    return settings;
  },
  methods: {
    format: formatDate,
    resolvedOptions: (settings) => Object.fromEntries(Object.entries(settings)),
    formatToParts: absent("DateTimeFormat's formatToParts"),
    formatRange: absent("DateTimeFormat's formatRange"),
  },
});

const NumberFormat = defineService("NumberFormat", {
  chains: true,
  bound: "format",
  resolve: (options) => ({ numberingSystem: "latn", style: "decimal", ...options }),
  methods: {
    format: (settings, value) => (typeof value === "bigint" ? value : Number(value)).toLocaleString(LOCALE, settings),
    formatToParts: absent("NumberFormat's formatToParts"),
    formatRange: absent("NumberFormat's formatRange"),
  },
});

const Collator = defineService("Collator", {
  bound: "compare",
  resolve: (options, [locale = LOCALE]) => ({ locale, usage: "sort", sensitivity: "variant", numeric: false, ...options }),
  methods: { compare: (settings, left, right) => localeCompare.call(`${left}`, `${right}`, settings.locale, settings) },
});

const ORDINALS = { 1: "one", 2: "two", 3: "few" };

const PluralRules = defineService("PluralRules", {
  needsNew: true,
  resolve: (options) => ({ type: choice(options, "type", ["cardinal", "ordinal"]), minimumFractionDigits: options.minimumFractionDigits ?? 0 }),
  methods: {
    select({ type, minimumFractionDigits }, value) {
      const number = Math.round(Math.abs(value) * 1000) / 1000;
      if (type === "cardinal") return number === 1 && minimumFractionDigits === 0 ? "one" : "other";
      return (Math.floor(number / 10) % 10 !== 1 && ORDINALS[number % 10]) || "other";
    },
  },
});

/** By type and style: what comes between the items, between just two, and before the last of more. */
const JOINTS = {
  conjunction: { long: [", ", " and ", ", and "], short: [", ", " & ", ", & "], narrow: [", ", ", ", ", "] },
  disjunction: { long: [", ", " or ", ", or "], short: [", ", " or ", ", or "], narrow: [", ", " or ", ", or "] },
  unit: { long: [", ", ", ", ", "], short: [", ", ", ", ", "], narrow: [" ", " ", " "] },
};

function listParts({ type, style }, list = []) {
  const [items, [between, pair, last]] = [[...list], JOINTS[type][style]];
  return items.flatMap((value, index) => {
    if (typeof value !== "string") throw new TypeError(`Iterable yielded ${String(value)} which is not a string`);
    const joint = index < items.length - 1 ? between : index === 1 ? pair : last;
    return [...(index > 0 ? [{ type: "literal", value: joint }] : []), { type: "element", value }];
  });
}

const ListFormat = defineService("ListFormat", {
  needsNew: true,
  resolve: (options) => ({ type: choice(options, "type", Object.keys(JOINTS)), style: choice(options, "style", ["long", "short", "narrow"]) }),
  methods: { format: (settings, list) => listParts(settings, list).map((part) => part.value).join(""), formatToParts: listParts },
});

class Segments {
  #input;
  #granularity;

  constructor(input, granularity) {
    [this.#input, this.#granularity] = [input, granularity];
  }

  *[Symbol.iterator]() {
    let index = 0;
    for (const length of binding("segments").lengths(this.#input, this.#granularity)) {
      const found = { segment: this.#input.slice(index, index + length), index, input: this.#input };
      if (this.#granularity === "word") found.isWordLike = /[\p{L}\p{N}]/u.test(found.segment);
      yield found;
      index += length;
    }
  }

  containing(position = 0) {
    return this[Symbol.iterator]().find(({ segment, index }) => index <= position && position < index + segment.length);
  }
}

const Segmenter = defineService("Segmenter", {
  needsNew: true,
  resolve: (options) => ({ granularity: choice(options, "granularity", ["grapheme", "word", "sentence"]) }),
  methods: { segment: ({ granularity }, text) => new Segments(`${text}`, granularity) },
});

const Intl = Object.defineProperty({}, Symbol.toStringTag, { value: "Intl", configurable: true });
for (const [name, value] of Object.entries({ getCanonicalLocales, Collator, DateTimeFormat, ListFormat, NumberFormat, PluralRules, Segmenter })) {
  Object.defineProperty(Intl, name, { value, writable: true, configurable: true });
}

module.exports = { Intl };
