// <https://nodejs.org/api/tracing.html>. No category is ever enabled.

const { absent } = require("internal/absent");

module.exports = { ...absent("trace events", "createTracing"), getEnabledCategories: () => undefined };
