// Prints the nanoseconds that each operation takes, in the order of `OPERATIONS` in `xtask/src/bench/intl.rs`.

const TURNS = 20_000;
const HOUR = 3_600_000;

/** @param {(turn: number) => unknown} operation */
function each(operation) {
  return once(TURNS, () => {
    for (let turn = 0; turn < TURNS; turn++) operation(turn);
  });
}

/** @param {number} items @param {() => unknown} work */
function once(items, work) {
  const start = performance.now();
  work();
  return ((performance.now() - start) * 1e6) / items;
}

const dates = new Intl.DateTimeFormat("de-DE", { dateStyle: "long", timeStyle: "short", timeZone: "Europe/Berlin" });
const prices = new Intl.NumberFormat("en-US", { style: "currency", currency: "USD" });
const plurals = new Intl.PluralRules("ru");
const lists = new Intl.ListFormat("en");
const words = Array.from({ length: TURNS }, (_, index) => (Math.imul(index, 2654435761) >>> 0).toString(36));
const text = "aé👍🏽한 ".repeat(TURNS);
const date = Temporal.PlainDate.from("2021-03-04");
const zoned = date.toZonedDateTime("America/New_York");

const figures = [
  each((turn) => dates.format(turn * HOUR)),
  each((turn) => new Date(turn * HOUR).toLocaleDateString("en-GB", { month: "long", day: "numeric" })),
  each((turn) => prices.format(turn * 1.37)),
  each((turn) => (turn * 1001).toLocaleString()),
  each(() => new Intl.NumberFormat("fr-FR", { maximumFractionDigits: 1 })),
  each((turn) => plurals.select(turn)),
  each((turn) => lists.format(["one", "two", words[turn]])),
  once(TURNS, () => words.toSorted((left, right) => left.localeCompare(right))),
  once(5 * TURNS, () => {
    for (const segment of new Intl.Segmenter().segment(text)) void segment;
  }),
  each((turn) => date.add({ days: turn })),
  each((turn) => zoned.add({ days: turn })),
  each(() => Temporal.ZonedDateTime.from("2021-03-04T05:06:07-05:00[America/New_York]").toString()),
];
console.log(figures.join(" "));
