/* global describe, it */
"use strict";
const assert = require("node:assert/strict");
const { total } = require("./cart.js");

describe("total", () => {
  const items = [{ price: 200, count: 3 }, { price: 400 }];
  it("adds up", () => assert.equal(total(items), 1000));
  it("takes off a discount", () => assert.equal(total(items, 100), 900));
  it("refuses a negative one", () => assert.throws(() => total(items, -1), RangeError));
});
