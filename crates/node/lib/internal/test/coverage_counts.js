// One file's lines, branches and functions, from V8's nested ranges. A line has the count of the innermost range that holds all of it.

const DIRECTIVE = /\/\* node:coverage (?:(disable|enable)|ignore next(?: (\d+))?) \*\//;

const tally = (kind, covered, total) => ({ [`total${kind}Count`]: total, [`covered${kind}Count`]: covered, [`covered${kind}Percent`]: total === 0 ? 100 : (covered / total) * 100 });

function linesOf(source) {
  let [start, isDisabled, ignoredAhead] = [0, false, 0];
  return source.split(/(?<=\n)/).map((text, index) => {
    const [directive, state, count = 1] = DIRECTIVE.exec(text) ?? [];
    const line = { line: index + 1, start, end: start + text.replace(/\r?\n$/, "").length, count: 0, isIgnored: isDisabled || ignoredAhead-- > 0 };
    if (state !== undefined) [isDisabled, ignoredAhead] = [state === "disable", 0];
    else if (directive !== undefined) ignoredAhead = Number(count);
    start += text.length;
    return line;
  });
}

const keyOf = ({ startOffset, endOffset }) => `${startOffset}-${endOffset}`;

class FileCoverage {
  /** By the function's range: its name, and its ranges in each process. */
  #functions = new Map();

  constructor(path, source) {
    Object.assign(this, { path, lines: linesOf(source) });
  }

  /** The lines that a range touches. */
  #linesIn({ startOffset, endOffset }) {
    const countBefore = (offset) => {
      let [low, high] = [0, this.lines.length];
      while (low < high) {
        const middle = (low + high) >>> 1;
        if (this.lines[middle].start <= offset) low = middle + 1;
        else high = middle;
      }
      return low;
    };
    return this.lines.slice(countBefore(startOffset) - 1, countBefore(endOffset));
  }

  /** Adds the counts of one process. Outer functions and ranges come before inner ones. */
  add(functions) {
    const counts = new Map();
    for (const [index, { functionName, ranges, isBlockCoverage }] of functions.entries()) {
      const isTopLevel = index === 0;
      const key = `${keyOf(ranges[0])} ${isTopLevel}`;
      if (!this.#functions.has(key)) this.#functions.set(key, { name: functionName, isTopLevel, hasBlocks: false, runs: [] });
      const record = this.#functions.get(key);
      record.runs.push(ranges);
      record.hasBlocks ||= isBlockCoverage;
      for (const range of ranges) {
        for (const line of this.#linesIn(range)) if (range.startOffset <= line.start && line.end <= range.endOffset) counts.set(line, range.count);
      }
    }
    for (const [line, count] of counts) line.count += count;
  }

  addUnloaded() {
    this.add([{ functionName: "", ranges: [{ startOffset: 0, endOffset: this.lines.at(-1).end, count: 0 }], isBlockCoverage: false }]);
  }

  /** A process leaves out a range whose count is that of the one around it. One that it has only for not running is no branch if another ran it. */
  #merged(runs) {
    const ranges = new Map(runs.flat().map((range) => [keyOf(range), range]));
    const listedAsRun = new Set(runs.flat().filter((range) => range.count > 0).map(keyOf));
    const countIn = (run, range) => run.findLast((other) => other.startOffset <= range.startOffset && range.endOffset <= other.endOffset)?.count ?? 0;
    return [...ranges].flatMap(([key, range]) => {
      const [lines, count] = [this.#linesIn(range), runs.reduce((sum, run) => sum + countIn(run, range), 0)];
      return count > 0 && !listedAsRun.has(key) ? [] : { line: lines[0].line, count, isIgnored: lines.every((line) => line.isIgnored) };
    });
  }

  summary() {
    const [functions, branches] = [[], []];
    for (const { name, isTopLevel, hasBlocks, runs } of this.#functions.values()) {
      const ranges = this.#merged(runs);
      if (!isTopLevel) functions.push({ name, ...ranges[0] });
      if (hasBlocks) branches.push(...ranges);
    }
    const tallyOf = (kind, items) => tally(kind, items.filter((item) => item.count > 0 || item.isIgnored).length, items.length);
    return {
      path: this.path,
      ...tallyOf("Line", this.lines),
      ...tallyOf("Branch", branches),
      ...tallyOf("Function", functions),
      functions: functions.map(({ name, count, line }) => ({ name, count, line })),
      branches: branches.map(({ line, count }) => ({ line, count })),
      lines: this.lines.filter((line) => !line.isIgnored).map(({ line, count }) => ({ line, count })),
    };
  }
}

module.exports = { FileCoverage, tally };
