// What Tab offers. It follows a chain such as `a.b["c"].` by reading descriptors, so that none of the program's code runs.

const host = binding("inspect");
const { isLazyGetter } = require("internal/lazy");
const { isVariableGetter } = require("internal/repl/variables");

const NAME = /[\p{ID_Start}$_][\p{ID_Continue}$]*/u;
const WHOLE_NAME = new RegExp(`^${NAME.source}$`, "u");
const CHAIN_AT_END = new RegExp(`(?<![\\p{ID_Continue}$])(?:${NAME.source}\\??\\.)+$`, "u");
const STRING = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`(?:[^`\\$]|\\.|\$(?!\{))*`/u;
const NUMBER = /0[box][\da-f_]+n?|\d[\d_]*(?:n|\.[\d_]*)?(?:e[+-]?\d+)?/u;
/** After an operand, a slash divides. */
const PATTERN = /\/(?<![\p{ID_Continue}$)\]"'`]\s*\/)(?:[^/\\[]|\\.|\[(?:[^\]\\]|\\.)*\])+\/[a-z]*/u;
const LITERAL = new RegExp(`^(?:${STRING.source}|${NUMBER.source}|${PATTERN.source})$`, "iu");
const TOKEN = new RegExp(`${STRING.source}|${NUMBER.source}|${PATTERN.source}|${NAME.source}|\\.{3}|\\?\\.|\\S`, "giu");
/** An expression may follow these words, so a bracket after one is neither a call nor an index. */
const OPERATOR_WORDS = new Set(["await", "case", "delete", "do", "else", "in", "instanceof", "of", "return", "throw", "typeof", "void", "yield"]);
const OPENERS = { __proto__: null, ")": "(", "]": "[", "}": "{" };

const isDot = (token) => token === "." || token === "?.";
const isName = (token = "") => WHOLE_NAME.test(token);
const endsOperand = (token = "") => (isName(token) ? !OPERATOR_WORDS.has(token) : token === ")" || token === "]" || LITERAL.test(token));

/** The value of a name or a literal, in an array. `undefined` if it has none. */
function evaluate(scope, source) {
  try {
    return [scope.compile("completion", `(${source})`)()];
  } catch {
    return undefined;
  }
}

/** A value and its prototypes. A proxy's target stands for it, since its traps are the program's code. */
function* chainOf(value) {
  for (let link = value == null ? null : Object(value); link !== null; ) {
    if (host.kindOf(link) === "Proxy" && link !== process.env) {
      [link] = host.contents(link);
    } else {
      yield link;
      link = Object.getPrototypeOf(link);
    }
  }
}

function findProperty(value, key) {
  for (const link of chainOf(value)) if (Object.hasOwn(link, key)) return Object.getOwnPropertyDescriptor(link, key);
  return undefined;
}

/** Like those of lazily made properties, these are safe to run. */
const OTHER_GETTERS = new Set([
  findProperty(require("fs"), "promises").get,
  ...["stdin", "stdout", "stderr"].map((key) => findProperty(require("process"), key)?.get),
]);

function peek(value, key) {
  const { get, value: member } = findProperty(value, key) ?? {};
  return isLazyGetter(get) || isVariableGetter(get) || (get !== undefined && OTHER_GETTERS.has(get)) ? get.call(value) : member;
}

/** Only evaluating a name finds a `let` or a `const`, which may also hide a global property. */
const variable = (scope, name) => (findProperty(scope.context, name)?.get === undefined ? evaluate(scope, name)?.[0] : peek(scope.context, name));

/** Where the bracket is that the last token closes, or -1. */
function openerIndex(tokens) {
  const closer = tokens.at(-1);
  let depth = 0;
  return tokens.findLastIndex((token) => (depth += Number(token === closer) - Number(token === OPENERS[closer])) === 0);
}

/** The value of the operand that the tokens end with. `undefined` if only running code could tell. */
function lastOperand(scope, tokens) {
  const last = tokens.at(-1) ?? "";
  if (isName(last)) return isDot(tokens.at(-2)) ? peek(lastOperand(scope, tokens.slice(0, -2)), last) : variable(scope, last);
  if (LITERAL.test(last)) return last.startsWith("`") && endsOperand(tokens.at(-2)) ? undefined : evaluate(scope, last)?.[0];
  const start = last in OPENERS ? openerIndex(tokens) : -1;
  if (start < 0) return undefined;
  const [before, inside] = [tokens.slice(0, tokens[start - 1] === "?." ? start - 1 : start), tokens.slice(start + 1, -1)];
  if (last === "}") return {};
  if (!endsOperand(before.at(-1))) return last === "]" ? [] : wholeOperand(scope, inside);
  const key = last === "]" ? wholeOperand(scope, inside) : undefined;
  return ["string", "number", "symbol"].includes(typeof key) ? peek(lastOperand(scope, before), key) : undefined;
}

/** `undefined` unless the tokens are one literal or one chain of names. */
function wholeOperand(scope, tokens) {
  const isChain = tokens.every((token, index) => (index % 2 === 0 ? isName(token) : isDot(token)));
  return tokens.length === 1 || isChain || (tokens.at(-1) in OPENERS && openerIndex(tokens) === 0) ? lastOperand(scope, tokens) : undefined;
}

function memberNames(value) {
  // A long list's indexes would be slow to gather, and are no names.
  const isList = (link) => ArrayBuffer.isView(link) || ["Array", "StringObject"].includes(host.kindOf(link));
  const keysOf = (link) => (isList(link) ? ["length", ...host.namedKeys(link)].filter((key) => key in link) : Object.getOwnPropertyNames(link));
  return [...chainOf(value)].flatMap(keysOf).filter((key) => typeof key === "string");
}

/** Nothing lists the `let`, `const` and `class` variables, so they are sought among the words that have been run. */
function variableNames(scope, prefix, inputs) {
  const words = new Set(inputs.join("\n").match(new RegExp(NAME, "gu")));
  const isDeclared = (word) => word.startsWith(prefix) && findProperty(scope.global, word) === undefined && evaluate(scope, word) !== undefined;
  return [...memberNames(scope.global), ...memberNames(scope.context), ...[...words].filter(isDeclared)];
}

/**
 * @param {import("./scope").Scope} scope
 * @param {string} line What is before the cursor.
 * @param {string[]} inputs All that the session has run.
 * @returns {[choices: string[], prefix: string]}
 */
function complete(scope, line, inputs) {
  const tokens = line.match(TOKEN) ?? [];
  const prefix = isName(tokens.at(-1)) && line.endsWith(tokens.at(-1)) ? tokens.pop() : "";
  // The choices repeat the chain of names that leads to them, as in `fs.readFile`.
  const lead = CHAIN_AT_END.exec(line.slice(0, line.length - prefix.length))?.[0] ?? "";
  // A quote is a token by itself only when its string is still open.
  if (tokens.includes('"') || tokens.includes("'")) return [[], lead + prefix];
  try {
    const names = isDot(tokens.at(-1)) ? memberNames(lastOperand(scope, tokens.slice(0, -1))) : variableNames(scope, prefix, inputs);
    return [[...new Set(names)].filter((name) => name.startsWith(prefix) && isName(name)).sort().map((name) => lead + name), lead + prefix];
  } catch {
    // A module's export, for one, cannot be read before it is initialized.
    return [[], lead + prefix];
  }
}

module.exports = { complete };
