// The difference between two lists, by Myers's algorithm.

const [ONLY_ACTUAL, BOTH, ONLY_EXPECTED] = [1, 0, -1];
/** The search keeps memory that grows with the square of this. Past it, the rest counts as all different. */
const MAX_EDITS = 2000;

/** @returns {[side: number, item: string][]} */
function diff(actual, expected, isSame = (left, right) => left === right) {
  // For each number of edits and each diagonal `x - y`, how far into `actual` a path gets.
  const rounds = [];
  const reach = (edits, diagonal) => rounds[edits][(diagonal + edits) / 2];
  const comesFromAbove = (edits, diagonal) =>
    diagonal === -edits || (diagonal !== edits && reach(edits - 1, diagonal - 1) < reach(edits - 1, diagonal + 1));

  function pathTo(edits, diagonal) {
    const steps = [];
    for (let x = actual.length; edits >= 0; edits--) {
      const isInsertion = edits > 0 && comesFromAbove(edits, diagonal);
      const start = edits === 0 ? 0 : isInsertion ? reach(edits - 1, diagonal + 1) : reach(edits - 1, diagonal - 1) + 1;
      for (; x > start; x--) steps.push([BOTH, actual[x - 1], expected[x - 1 - diagonal]]);
      if (edits > 0) steps.push(isInsertion ? [ONLY_EXPECTED, expected[x - diagonal - 1]] : [ONLY_ACTUAL, actual[--x]]);
      diagonal += isInsertion ? 1 : -1;
    }
    return steps.reverse().map(([side, item, other]) => [side, other?.length > item.length ? other : item]);
  }

  for (let edits = 0; edits <= MAX_EDITS; edits++) {
    rounds.push([]);
    for (let diagonal = -edits; diagonal <= edits; diagonal += 2) {
      let x = edits === 0 ? 0 : comesFromAbove(edits, diagonal) ? reach(edits - 1, diagonal + 1) : reach(edits - 1, diagonal - 1) + 1;
      while (x < actual.length && x - diagonal < expected.length && isSame(actual[x], expected[x - diagonal])) x++;
      rounds[edits].push(x);
      if (x === actual.length && x - diagonal === expected.length) return pathTo(edits, diagonal);
    }
  }
  return [...Array.from(actual, (item) => [ONLY_ACTUAL, item]), ...Array.from(expected, (item) => [ONLY_EXPECTED, item])];
}

module.exports = { BOTH, ONLY_ACTUAL, diff };
