// The lower-case form of a field's name, by which headers are kept and found. A program meets the same few names in every
// message, so looking one up is much quicker than checking it and changing its case again.

const TOKEN = /^[\^`|~!#$%&'*+.\w-]+$/;
/** These bound what a peer that invents names can make the table hold. */
const MOST_NAMES = 512;
const LONGEST_NAME = 64;

/** @type {Map<string, string>} It has only valid names. */
const keys = new Map();

/** The engine's one copy of a property's name, which is quick to use as a key and is no slice of a longer text. */
const interned = (text) => Object.keys({ [text]: true })[0];

function learn(name) {
  if (typeof name !== "string" || !TOKEN.test(name)) return undefined;
  if (name.length > LONGEST_NAME) return name.toLowerCase();
  if (keys.size === MOST_NAMES) keys.clear();
  const key = interned(name.toLowerCase());
  keys.set(interned(name), key);
  return key;
}

/** @type {(name: unknown) => string | undefined} Gives nothing unless the name is valid. */
const keyIfValid = (name) => keys.get(name) ?? learn(name);

/** @type {(name: string) => string} */
const keyOf = (name) => keyIfValid(name) ?? name.toLowerCase();

module.exports = { TOKEN, keyIfValid, keyOf };
