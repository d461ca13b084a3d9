// Moves V8's ranges from generated code to the original files, through a source map.

const { entriesOf } = require("internal/source_maps/map");
const { asPath } = require("internal/test/location");

/** @param {(file: string, source?: string) => import("./coverage_counts").FileCoverage | undefined} coverageOf */
function addThroughMap(functions, { data, lineLengths }, coverageOf) {
  let next = 0;
  const lineStarts = lineLengths.map((length) => (next += length + 1) - length - 1);
  const contents = new Map(data.sources?.map((source, index) => [source, data.sourcesContent?.[index] ?? undefined]));
  const points = entriesOf(data).flatMap(({ generatedLine, generatedColumn, originalSource, originalLine, originalColumn }) => {
    const file = originalSource?.startsWith("file:") ? coverageOf(asPath(originalSource), contents.get(originalSource)) : undefined;
    const line = file?.lines[originalLine];
    return line === undefined ? [] : [{ generated: lineStarts[generatedLine] + generatedColumn, file, line, original: line.start + originalColumn }];
  });
  const countBefore = (offset) => {
    let [low, high] = [0, points.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (points[middle].generated < offset) low = middle + 1;
      else high = middle;
    }
    return low;
  };
  /** A range that starts in one file and ends in another is the bundler's own. */
  const toOriginal = ({ startOffset, endOffset, count }) => {
    const [from, to] = [countBefore(startOffset), countBefore(endOffset)];
    const [first, last] = [points[from], points[to - 1]];
    if (from >= to || first.file !== last.file || first.original > last.original) return [];
    const end = points[to]?.line === last.line && points[to].original > last.original ? points[to].original : last.line.end;
    return [{ file: first.file, startOffset: first.original, endOffset: end, count }];
  };
  const wholeOf = (file) => ({ functionName: "", isBlockCoverage: true, ranges: [{ startOffset: 0, endOffset: file.lines.at(-1).end, count: functions[0].ranges[0].count }] });
  const byFile = new Map([...new Set(points.map((point) => point.file))].map((file) => [file, [wholeOf(file)]]));
  for (const [index, { ranges, ...rest }] of functions.entries()) {
    const [whole] = index === 0 ? [] : toOriginal(ranges[0]);
    const inner = ranges.slice(1).flatMap(toOriginal);
    if (whole === undefined) for (const range of inner) byFile.get(range.file)[0].ranges.push(range);
    else byFile.get(whole.file).push({ ...rest, ranges: [whole, ...inner.filter((range) => range.file === whole.file)] });
  }
  for (const [file, mapped] of byFile) file.add(mapped);
}

module.exports = { addThroughMap };
