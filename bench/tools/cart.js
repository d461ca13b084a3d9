// The small project that the tools work on.
"use strict";

/** @returns {number} In cents. */
function total(/** @type {{ price: number, count?: number }[]} */ items, /** @type {number} */ discount = 0) {
  if (discount < 0) throw new RangeError(`A discount of ${discount} is negative`);
  let sum = 0;
  for (const { price, count = 1 } of items) sum += price * count;
  return Math.max(sum - discount, 0);
}

module.exports = { total };
