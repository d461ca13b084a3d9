// By name, the diagnostics channels of `console` that a program has asked for. Printing need not load that module.

module.exports = { __proto__: null };
