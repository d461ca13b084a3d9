// <https://nodejs.org/api/module.html#class-modulesourcemap>, for the format of <https://tc39.es/ecma426/>.

const { validate } = require("internal/errors");

const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
/** Each digit has five bits of a number, and a sixth that says whether more follow. */
const MORE_FOLLOW = 32;

/** The numbers of one segment. The lowest bit of each is its sign. */
function decodeSegment(segment) {
  const numbers = [];
  let [value, weight] = [0, 1];
  for (const character of segment) {
    const digit = DIGITS.indexOf(character);
    if (digit < 0) return [];
    value += (digit % MORE_FOLLOW) * weight;
    weight *= MORE_FOLLOW;
    if (digit >= MORE_FOLLOW) continue;
    numbers.push(value % 2 === 0 ? value / 2 : (1 - value) / 2);
    [value, weight] = [0, 1];
  }
  return numbers;
}

/** Adds a map's entries to a list. A map may be made of sections, each with a map and the place where it starts. */
function decode({ sections, mappings = "", sources = [], names = [] }, entries, start = { line: 0, column: 0 }) {
  for (const { map, offset } of sections ?? []) decode(map, entries, offset);
  // Each number is the difference from the same one in the segment before.
  let [source, originalLine, originalColumn, name] = [0, 0, 0, 0];
  mappings.split(";").forEach((segments, line) => {
    let generatedColumn = line === 0 ? start.column : 0;
    for (const steps of segments.split(",").map(decodeSegment).filter((steps) => steps.length > 0)) {
      generatedColumn += steps[0];
      const entry = { generatedLine: start.line + line, generatedColumn, originalSource: undefined, originalLine: undefined, originalColumn: undefined, name: undefined };
      if (steps.length > 3) Object.assign(entry, { originalSource: sources[(source += steps[1])], originalLine: (originalLine += steps[2]), originalColumn: (originalColumn += steps[3]) });
      if (steps.length > 4) entry.name = names[(name += steps[4])];
      entries.push(entry);
    }
  });
  return entries;
}

const compareTo = (entry, line, column) => entry.generatedLine - line || entry.generatedColumn - column;

/** In the order of the generated code. */
const entriesOf = (payload) => decode(payload, []).sort((left, right) => compareTo(left, right.generatedLine, right.generatedColumn));

class SourceMap {
  #payload;
  #lineLengths;
  #entries;

  constructor(payload, { lineLengths } = {}) {
    this.#payload = JSON.stringify(validate.object(payload, "payload"));
    this.#lineLengths = lineLengths && [...lineLengths];
  }

  get payload() {
    return JSON.parse(this.#payload);
  }

  get lineLengths() {
    return this.#lineLengths && [...this.#lineLengths];
  }

  /** The last entry at or before a place that counts from zero. */
  findEntry(lineOffset, columnOffset) {
    this.#entries ??= entriesOf(this.payload);
    let [low, high] = [0, this.#entries.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (compareTo(this.#entries[middle], lineOffset, columnOffset) <= 0) low = middle + 1;
      else high = middle;
    }
    return { ...this.#entries[low - 1] };
  }

  /** The original of a place that counts from one, as in a stack. */
  findOrigin(lineNumber, columnNumber) {
    const { generatedLine, generatedColumn, originalSource, originalLine, originalColumn, name } = this.findEntry(lineNumber - 1, columnNumber - 1);
    if (originalSource === undefined) return {};
    return { name, fileName: originalSource, lineNumber: originalLine + lineNumber - generatedLine, columnNumber: originalColumn + columnNumber - generatedColumn };
  }
}

module.exports = { SourceMap, entriesOf };
