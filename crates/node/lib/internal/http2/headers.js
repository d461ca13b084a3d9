// Between the headers that programs use and the lists of fields that are sent and received.

const { invalidType, invalidValue, validate } = require("internal/errors");
const { validateHeaderName } = require("internal/http/fields");
const errors = require("internal/http2/errors");
const { CONNECTION_FIELDS } = require("internal/http2/protocol");

const sensitiveHeaders = Symbol("sensitiveHeaders");

const REQUEST_PSEUDO = [":method", ":authority", ":scheme", ":path", ":protocol"];
const RESPONSE_PSEUDO = [":status"];
const NONE = Object.freeze([]);

/** These may be sent only once, and only the first that is received counts. */
const SINGLE = new Set([...REQUEST_PSEUDO, ...RESPONSE_PSEUDO, ...`access-control-allow-credentials access-control-max-age
  access-control-request-method age authorization content-encoding content-language content-length content-location content-md5
  content-range content-type date dnt etag expires from host if-match if-modified-since if-none-match if-range if-unmodified-since
  last-modified location max-forwards proxy-authorization range referer retry-after tk upgrade-insecure-requests user-agent
  x-content-type-options`.split(/\s+/)]);

/** What is known of the names that a program uses, by their spelling. Most programs have few. */
const descriptions = new Map();
const MAX_DESCRIPTIONS = 1000;

function describe(spelling) {
  let description = descriptions.get(spelling);
  if (description !== undefined) return description;
  const name = spelling.toLowerCase();
  const isPseudo = name[0] === ":";
  if (!isPseudo) validateHeaderName(name);
  description = { name, isPseudo, isSingle: SINGLE.has(name), isForbidden: CONNECTION_FIELDS.has(name) || name === "http2-settings" };
  if (descriptions.size === MAX_DESCRIPTIONS) descriptions.clear();
  descriptions.set(spelling, description);
  return description;
}

function hasName(fields, name) {
  for (let index = 0; index < fields.length; index += 2) if (fields[index] === name) return true;
  return false;
}

/** The headers of a message that is about to be sent, from an object or from a list of names and values. */
class OutgoingHeaders {
  /** A copy by name, for `sentHeaders`. It is the one that is sent unless there is a list. */
  object = { __proto__: null };
  #list = undefined;
  #defaultsAtFront = 0;

  constructor(given) {
    if (Array.isArray(given)) {
      if (given.length % 2 !== 0) throw invalidValue("headers", given);
      this.#list = [...given];
      for (let index = 0; index < given.length; index += 2) {
        const known = this.object[given[index]];
        this.object[given[index]] = known === undefined ? given[index + 1] : [known, given[index + 1]].flat();
      }
    } else if (given !== undefined) {
      if (typeof given !== "object" || given === null) throw invalidType("headers", "an instance of Array or Object", given);
      for (const name of Object.keys(given)) this.object[name] = given[name];
    }
    const sensitive = given?.[sensitiveHeaders];
    if (sensitive !== undefined && !Array.isArray(sensitive)) throw invalidValue("headers[http2.sensitiveHeaders]", sensitive);
    if (sensitive !== undefined) this.object[sensitiveHeaders] = sensitive;
  }

  get isList() {
    return this.#list !== undefined;
  }

  /** Whether there is a value under the name in any case of letters. */
  has(name) {
    for (const spelling in this.object) {
      if (spelling.length === name.length && spelling.toLowerCase() === name && this.object[spelling] != null) return true;
    }
    return false;
  }

  /** For a header that the program has left out. */
  add(name, value) {
    this.object[name] = value;
    if (this.#list === undefined) return;
    this.#list.splice(name[0] === ":" ? 2 * this.#defaultsAtFront++ : this.#list.length, 0, name, value);
  }

  /** From here on the object is what is sent, with any changes that the program has made to it. */
  useObject() {
    this.#list = undefined;
  }

  /** For headers that are an object. */
  replace(name, value) {
    for (const spelling in this.object) if (spelling.toLowerCase() === name) delete this.object[spelling];
    this.object[name] = value;
  }

  /** Gives `{ fields, sensitive }`, with the pseudo-headers first. It throws for what may not be sent. */
  toHead(allowedPseudo, { strictSingleValueFields }) {
    const [pseudo, fields] = [[], []];
    const addField = (spelling, value) => {
      if (value === undefined || spelling === "") return;
      const { name, isPseudo, isSingle, isForbidden } = describe(spelling);
      const list = isPseudo ? pseudo : fields;
      if (isPseudo && !allowedPseudo.includes(name)) throw errors.pseudoHeader(name);
      const count = Array.isArray(value) ? value.length : 1;
      for (let index = 0; index < count; index++) {
        const text = String(Array.isArray(value) ? value[index] : value);
        if (isForbidden || (name === "te" && text !== "trailers")) throw errors.connectionHeader(name);
        if (isSingle && (strictSingleValueFields || isPseudo) && hasName(list, name)) throw errors.singleValue(name);
        list.push(name, text);
      }
    };
    const { object } = this;
    if (this.#list === undefined) for (const spelling in object) addField(spelling, object[spelling]);
    else for (let index = 0; index < this.#list.length; index += 2) addField(validate.string(this.#list[index], "name"), this.#list[index + 1]);
    return { fields: pseudo.length === 0 ? fields : pseudo.concat(fields), sensitive: object[sensitiveHeaders]?.map((name) => `${name}`.toLowerCase()) ?? NONE };
  }
}

/** The headers that a program gets for a head that has been received. */
function toObject({ fields, sensitive }) {
  const headers = { __proto__: null };
  for (let index = 0; index < fields.length; index += 2) {
    const name = fields[index];
    const value = fields[index + 1];
    const known = headers[name];
    if (name === "set-cookie") (headers[name] ??= []).push(value);
    else if (known === undefined) headers[name] = name === ":status" ? Number(value) : value;
    else if (!SINGLE.has(name)) headers[name] = known + (name === "cookie" ? "; " : ", ") + value;
  }
  headers[sensitiveHeaders] = sensitive;
  return headers;
}

module.exports = { NO_PSEUDO: NONE, OutgoingHeaders, REQUEST_PSEUDO, RESPONSE_PSEUDO, sensitiveHeaders, toObject };
