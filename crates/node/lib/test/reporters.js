// <https://nodejs.org/api/test.html#test-reporters>. As in Node, two are transform streams and the rest are generators.

const { peekAt } = require("internal/process/stdio");

const END = { type: "end" };

const formatterFor = (name) => require(`internal/test/reporters/${name}`).createFormatter(peekAt(1));

const asGenerator = (name) => async function* (events) {
  const format = formatterFor(name);
  for await (const event of events) {
    const text = format(event);
    if (text) yield text;
  }
  const rest = format(END);
  if (rest) yield rest;
};

/** It may be called with `new` or without. */
const asStream = (name) => function () {
  const format = formatterFor(name);
  return new (require("stream").Transform)({
    writableObjectMode: true,
    transform: (event, _, done) => done(null, format(event) || undefined),
    flush: (done) => done(null, format(END) || undefined),
  });
};

module.exports = { dot: asGenerator("dot"), junit: asGenerator("junit"), spec: asStream("spec"), tap: asGenerator("tap"), lcov: asStream("lcov") };
