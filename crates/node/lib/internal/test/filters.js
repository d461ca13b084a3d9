// Choosing tests by name and by tag.

const { codedError, invalidType, invalidValue, validate } = require("internal/errors");

const OPERATOR_WORDS = { __proto__: null, and: "&&", or: "||", not: "!" };

/** Takes a regular expression, its source, or its literal as text, such as "/sum/i". */
function toPattern(given, name) {
  if (require("util/types").isRegExp(given)) return given;
  if (typeof given !== "string") throw invalidType(name, "of type string or an instance of RegExp", given);
  const [, source = given, flags] = /^\/(.*)\/([a-z]*)$/.exec(given) ?? [];
  try {
    return new RegExp(source, flags);
  } catch (error) {
    throw invalidValue(name, given, `is an invalid regular expression. ${error.message}`);
  }
}

/** Whether a pattern fits the test's name, its name after those of its ancestors, or an ancestor. */
function isNamedBy(test, patterns) {
  if (test.parent === undefined) return false;
  const names = [test.name, test.names().join(" ")];
  return patterns.some((pattern) => names.some((name) => name.search(pattern) >= 0)) || isNamedBy(test.parent, patterns);
}

function checkTags(tags) {
  return validate.array(tags, "options.tags").map((given, index) => {
    const name = `options.tags[${index}]`;
    const tag = validate.string(given, name).toLowerCase();
    if (tag === "") throw invalidValue(name, given, "must not be empty");
    if (/[\s&|!()*]/.test(tag) || tag in OPERATOR_WORDS) throw invalidValue(name, given, "contains a forbidden character or is one of the words 'and', 'or' and 'not'");
    return tag;
  });
}

/**
 * Compiles an expression such as "db and not (slow* || flaky)".
 * @returns {(tags: string[]) => boolean}
 */
function toTagFilter(expression, name) {
  const words = validate.string(expression, name).toLowerCase().match(/&&|\|\||[&|!()]|[^\s&|!()]+/g) ?? [];
  const tokens = words.map((word) => OPERATOR_WORDS[word] ?? word);
  const malformed = () => codedError(TypeError, "ERR_INVALID_ARG_VALUE", `The argument '${name}' is a malformed tag filter. Received '${expression}'`);
  const take = (token) => tokens[0] === token && tokens.shift();
  const listOf = (operator, operand) => {
    const operands = [operand()];
    while (take(operator)) operands.push(operand());
    return operands;
  };
  function either() {
    const choices = listOf("||", () => listOf("&&", term));
    return (tags) => choices.some((terms) => terms.every((holds) => holds(tags)));
  }
  function term() {
    if (take("!")) {
      const holds = term();
      return (tags) => !holds(tags);
    }
    if (take("(")) {
      const holds = either();
      if (!take(")")) throw malformed();
      return holds;
    }
    const word = tokens.shift();
    if (word === undefined || /[&|)]/.test(word)) throw malformed();
    const pattern = new RegExp(`^${word.split("*").map(RegExp.escape).join(".*")}$`);
    return (tags) => tags.some((tag) => pattern.test(tag));
  }
  const filter = either();
  if (tokens.length > 0) throw malformed();
  return filter;
}

/** Whether the patterns and tag filters of a run let the test through. */
function passesFilters(test, { namePatterns, skipPatterns, tagFilters }) {
  if (namePatterns.length > 0 && !isNamedBy(test, namePatterns)) return false;
  if (skipPatterns.length > 0 && isNamedBy(test, skipPatterns)) return false;
  return tagFilters.every((holds) => holds(test.tags));
}

module.exports = { checkTags, passesFilters, toPattern, toTagFilter };
