// URL.

const native = binding("url");
const { unsupported } = require("internal/errors");
const { URLSearchParams, bindToUrl, requireArguments } = require("internal/url/search_params");

const PARTS = ["href", "origin", "protocol", "username", "password", "host", "hostname", "port", "pathname", "search", "hash"];
const SEARCH = PARTS.indexOf("search");

const tryParse = (input, base) => native.parse(`${input}`, base === undefined ? undefined : `${base}`);

function parse(input, base) {
  const parts = tryParse(input, base);
  if (parts) return parts;
  throw Object.assign(new TypeError("Invalid URL"), { code: "ERR_INVALID_URL", input: `${input}` }, base !== undefined && { base: `${base}` });
}

class URL {
  #parts;
  #params;
  /** The parameters have changed. The URL follows when it is next read, so that adding many is not quadratic. */
  #isStale = false;

  constructor(input, base = undefined) {
    requireArguments(arguments, "url");
    this.#parts = parse(input, base);
  }

  #current() {
    if (this.#isStale) this.#parts = native.update(this.#parts[0], "search", this.#params.toString()) ?? this.#parts;
    this.#isStale = false;
    return this.#parts;
  }

  #bindParams() {
    bindToUrl(this.#params, this.#parts[SEARCH], () => (this.#isStale = true));
  }

  static {
    PARTS.forEach((part, index) => {
      function get() {
        return this.#current()[index];
      }
      function set(value) {
        const [text, before] = [`${value}`, this.#current()];
        this.#parts = part === "href" ? parse(text) : (native.update(before[0], part, text) ?? before);
        if (this.#params && (part === "href" || part === "search")) this.#bindParams();
      }
      Object.defineProperty(this.prototype, part, { get, set: part === "origin" ? undefined : set, enumerable: true, configurable: true });
    });
  }

  get searchParams() {
    if (!this.#params) {
      this.#params = new URLSearchParams();
      this.#bindParams();
    }
    return this.#params;
  }

  toString() {
    return this.#current()[0];
  }

  toJSON() {
    return this.#current()[0];
  }

  [Symbol.for("nodejs.util.inspect.custom")](depth, options, inspect) {
    if (depth < 0) return this;
    const shown = Object.fromEntries(PARTS.toSpliced(-1, 0, "searchParams").map((part) => [part, this[part]]));
    return `${this.constructor.name} ${inspect(shown, options)}`;
  }

  static canParse(input, base = undefined) {
    requireArguments(arguments, "url");
    return tryParse(input, base) !== undefined;
  }

  static parse(input, base = undefined) {
    requireArguments(arguments, "url");
    return tryParse(input, base) ? new URL(input, base) : null;
  }

  static createObjectURL() {
    throw unsupported("object URLs");
  }

  static revokeObjectURL() {
    throw unsupported("object URLs");
  }
}

Object.defineProperties(URL.prototype, { searchParams: { enumerable: true }, [Symbol.toStringTag]: { value: "URL", configurable: true } });

require("internal/clone/clone").forbidCloning(URL);

module.exports = { URL };
