// The fields that a program has set on an outgoing message, in order. Most messages have so few that searching a list is
// quicker than making a `Map`.

const MOST_WITHOUT_INDEX = 16;

/** @typedef {[name: string, value: unknown, key: string]} Field The key is the name in lower case. */

class FieldTable {
  /** @type {Map<string, Field> | null} */
  #index = null;

  /** @param {Field} first */
  constructor(first) {
    /** @type {Field[]} */
    this.fields = [first];
  }

  /** @returns {Field | undefined} */
  get(key) {
    if (this.#index !== null) return this.#index.get(key);
    for (const field of this.fields) if (field[2] === key) return field;
    return undefined;
  }

  /** A field keeps the place of the one that it replaces. */
  set(key, name, value) {
    const known = this.get(key);
    if (known !== undefined) {
      known[0] = name;
      known[1] = value;
      return;
    }
    const field = [name, value, key];
    this.fields.push(field);
    if (this.#index !== null) this.#index.set(key, field);
    else if (this.fields.length > MOST_WITHOUT_INDEX) this.#index = new Map(this.fields.map((each) => [each[2], each]));
  }

  delete(key) {
    const known = this.get(key);
    if (known === undefined) return;
    this.fields.splice(this.fields.indexOf(known), 1);
    this.#index?.delete(key);
  }
}

module.exports = { FieldTable };
