// `util.parseArgs`.

const { codedError, invalidType, invalidValue, validate } = require("internal/errors");

const refusal = (code, message) => codedError(TypeError, `ERR_PARSE_ARGS_${code}`, message);
const looksLikeOption = (text) => text.length > 1 && text.startsWith("-");

function checkOption(name, option) {
  const path = `options.${name}`;
  const { type, short, multiple = false, default: fallback } = validate.object(option, path);
  if (type !== "string" && type !== "boolean") throw invalidType(`${path}.type`, "('string|boolean')", type);
  if (short !== undefined && validate.string(short, `${path}.short`).length !== 1) {
    throw invalidValue(`${path}.short`, short, "must be a single character");
  }
  validate.boolean(multiple, `${path}.multiple`);
  if (fallback === undefined) return;
  if (multiple) validate.array(fallback, `${path}.default`).forEach((item, index) => validate[type](item, `${path}.default[${index}]`));
  else validate[type](fallback, `${path}.default`);
}

function* tokenize(args, options) {
  const longName = (letter) => [...options].find(([, option]) => option.short === letter)?.[0] ?? letter;
  const takesValue = (name) => options.get(name)?.type === "string";
  let index = 0;

  function option(name, rawName, inline) {
    const token = { kind: "option", name, rawName, index, value: inline, inlineValue: inline === undefined ? undefined : true };
    return inline === undefined && takesValue(name) && index + 1 < args.length ? { ...token, value: args[++index], inlineValue: false } : token;
  }

  for (let hasTerminator = false; index < args.length; index++) {
    const text = args[index];
    if (hasTerminator || !looksLikeOption(text)) {
      yield { kind: "positional", index, value: text };
    } else if (text === "--") {
      hasTerminator = true;
      yield { kind: "option-terminator", index };
    } else if (text.startsWith("--")) {
      const equals = text.indexOf("=", 3);
      const rawName = equals < 0 ? text : text.slice(0, equals);
      yield option(rawName.slice(2), rawName, equals < 0 ? undefined : text.slice(equals + 1));
    } else {
      for (let at = 1; at < text.length; at++) {
        const name = longName(text[at]);
        yield option(name, `-${text[at]}`, (takesValue(name) && text.slice(at + 1)) || undefined);
        if (takesValue(name)) break;
      }
    }
  }
}

function checkUsage({ name, rawName, value, inlineValue }, option, allowPositionals) {
  if (option === undefined) {
    const hint = `. To specify a positional argument starting with a '-', place it at the end of the command after '--', as in '-- ${JSON.stringify(rawName)}`;
    throw refusal("UNKNOWN_OPTION", `Unknown option '${rawName}'${allowPositionals ? hint : ""}`);
  }
  const names = `${option.short ? `-${option.short}, ` : ""}--${name}`;
  if (option.type === "boolean" && value !== undefined) throw refusal("INVALID_OPTION_VALUE", `Option '${names}' does not take an argument`);
  if (option.type === "string" && value === undefined) throw refusal("INVALID_OPTION_VALUE", `Option '${names} <value>' argument missing`);
  if (inlineValue !== false || !looksLikeOption(value)) return;
  const examples = `'--${name}=-XYZ'${rawName.startsWith("--") ? "" : ` or '${rawName}-XYZ'`}`;
  const advice = `Did you forget to specify the option argument for '${rawName}'?\nTo specify an option argument starting with a dash use ${examples}.`;
  throw refusal("INVALID_OPTION_VALUE", `Option '${rawName}' argument is ambiguous.\n${advice}`);
}

function parseArgs(config = {}) {
  const hasScript = !["eval", "print"].some(require("internal/options").has);
  const args = validate.array(config.args ?? process.argv.slice(hasScript ? 2 : 1), "args");
  const flag = (name, fallback) => validate.boolean(config[name] ?? fallback, name);
  const isStrict = flag("strict", true);
  const [allowPositionals, allowNegative, wantsTokens] = [
    flag("allowPositionals", !isStrict),
    flag("allowNegative", false),
    flag("tokens", false),
  ];
  const options = new Map(Object.entries(validate.object(config.options ?? {}, "options")));
  for (const [name, option] of options) checkOption(name, option);

  const [values, positionals, tokens] = [{ __proto__: null }, [], [...tokenize(args, options)]];
  for (const token of tokens) {
    if (token.kind === "positional") {
      if (!allowPositionals) {
        throw refusal("UNEXPECTED_POSITIONAL", `Unexpected argument '${token.value}'. This command does not take positional arguments`);
      }
      positionals.push(token.value);
    } else if (token.kind === "option") {
      const mayNegate = allowNegative && token.rawName.startsWith("--no-") && token.value === undefined;
      const isNegated = mayNegate && (!isStrict || options.get(token.name.slice(3))?.type === "boolean");
      if (isNegated) token.name = token.name.slice(3);
      const [option, value] = [options.get(token.name), token.value ?? !isNegated];
      if (isStrict) checkUsage(token, option, allowPositionals);
      if (option?.multiple) (values[token.name] ??= []).push(value);
      else if (token.name !== "__proto__") values[token.name] = value;
    }
  }
  for (const [name, option] of options) if (option.default !== undefined && name !== "__proto__") values[name] ??= option.default;
  return { values, positionals, ...(wantsTokens && { tokens }) };
}

module.exports = { parseArgs };
