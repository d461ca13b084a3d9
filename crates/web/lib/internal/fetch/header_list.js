// The fields of a request or a response. Names and values are already checked.

const { keyOf } = require("internal/fetch/field_names");

const SET_COOKIE = "set-cookie";
/** Many lists stay empty, so they share this until their first field. */
const NO_VALUES = new Map();

/** From a flat list of names and values: the values of one field, joined. `key` is in lower case. */
function fieldOf(fields, key) {
  let found;
  for (let index = 0; index < fields.length; index += 2) {
    // Comparing lengths first spares most names the look-up.
    if (fields[index].length === key.length && keyOf(fields[index]) === key) found = found === undefined ? fields[index + 1] : `${found}, ${fields[index + 1]}`;
  }
  return found;
}

class HeaderList {
  /** By name in lower case. A repeated field's values are joined. */
  #values = NO_VALUES;
  /** How a name was first written, if that was not in lower case. Some servers mind. */
  #spellings = undefined;
  #sorted = undefined;
  /** @type {string[] | undefined} These cannot be joined, since a cookie may hold a comma. */
  cookies = undefined;
  isImmutable = false;

  /** @param {string[]} fields Each name, and then its value. */
  static fromFields(fields) {
    const list = new HeaderList();
    for (let index = 0; index < fields.length; index += 2) list.append(keyOf(fields[index]), fields[index + 1]);
    return list;
  }

  /** The copy can be changed. */
  copy() {
    const copy = new HeaderList();
    copy.#values = new Map(this.#values);
    copy.#spellings = this.#spellings && new Map(this.#spellings);
    copy.cookies = this.cookies?.slice();
    return copy;
  }

  get size() {
    return this.#values.size;
  }

  /** A `key` is a name in lower case. */
  get(key) {
    return this.#values.get(key) ?? null;
  }

  has(key) {
    return this.#values.has(key);
  }

  append(key, value, name = key) {
    const known = this.#values.get(key);
    if (known === undefined) return this.set(key, value, name);
    this.#values.set(key, `${known}${key === "cookie" ? "; " : ", "}${value}`);
    if (key === SET_COOKIE) this.cookies.push(value);
    this.#sorted = undefined;
  }

  set(key, value, name = key) {
    if (name !== key) (this.#spellings ??= new Map()).set(key, name);
    else this.#spellings?.delete(key);
    if (this.#values === NO_VALUES) this.#values = new Map();
    this.#values.set(key, value);
    if (key === SET_COOKIE) this.cookies = [value];
    this.#sorted = undefined;
  }

  delete(key) {
    this.#values.delete(key);
    if (key === SET_COOKIE) this.cookies = undefined;
    this.#sorted = undefined;
  }

  /** @returns {[string, string][]} In the order and the spelling in which they were given. */
  toPairs() {
    const pairs = [];
    this.#values.forEach((value, key) => pairs.push([this.#spellings?.get(key) ?? key, value]));
    return pairs;
  }

  /** @returns {[string, string][]} As a program iterates over them. */
  get sorted() {
    if (this.#sorted !== undefined) return this.#sorted;
    this.#sorted = [];
    for (const key of [...this.#values.keys()].sort()) {
      if (key !== SET_COOKIE) this.#sorted.push([key, this.#values.get(key)]);
      else for (const cookie of this.cookies) this.#sorted.push([key, cookie]);
    }
    return this.#sorted;
  }
}

module.exports = { HeaderList, fieldOf };
