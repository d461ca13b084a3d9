// For ESLint. The project breaks one rule, so that there is something to print.
module.exports = [{ languageOptions: { sourceType: "commonjs" }, rules: { "no-unused-vars": "error", curly: "warn" } }];
