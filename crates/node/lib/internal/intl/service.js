// What the constructors of `Intl` share. Only en-US is available, and ECMA-402 has any other locale fall back to it.

const LOCALE = "en-US";
const TAG = /^[a-z]{2,8}(?:-[a-z\d]{1,8})*$/i;
const FALLBACK = Symbol("IntlLegacyConstructedSymbol");

function canonical(tag) {
  if (!TAG.test(tag)) throw new RangeError("Incorrect locale information provided");
  const extension = tag.search(/-\w-|$/);
  const spell = (part, index) => {
    if (index > 0 && part.length === 2) return part.toUpperCase();
    return index > 0 && part.length === 4 ? part[0].toUpperCase() + part.slice(1) : part;
  };
  return tag.slice(0, extension).toLowerCase().split("-").map(spell).join("-") + tag.slice(extension).toLowerCase();
}

function getCanonicalLocales(locales = []) {
  return [...new Set(Array.from(typeof locales === "string" ? [locales] : locales, (tag) => canonical(String(tag))))];
}

const supportedLocalesOf = (locales) => getCanonicalLocales(locales).filter((tag) => tag === "en" || tag === LOCALE);

/** One of `choices`, of which the first is the default. */
function choice(options, name, choices) {
  const value = options[name] === undefined ? choices[0] : String(options[name]);
  if (!choices.includes(value)) throw new RangeError(`Value ${value} out of range for the option ${name}`);
  return value;
}

/**
 * A constructor. `resolve(options, locales)` gives the settings that each of `methods` gets first; the one named by
 * `bound` is read as a bound function. One that `chains` may be called on an object of the caller's, as in ECMA-402 1.0.
 */
function defineService(name, { resolve, methods, bound, chains = false, needsNew = false }) {
  const instances = new WeakMap();
  function stateOf(receiver) {
    const state = instances.get(receiver) ?? (chains ? instances.get(receiver?.[FALLBACK]) : undefined);
    if (state === undefined) throw new TypeError(`Method of Intl.${name} called on incompatible receiver`);
    return state;
  }

  function Service(locales = undefined, options = {}) {
    if (needsNew && new.target === undefined) throw new TypeError(`Constructor Intl.${name} requires 'new'`);
    const instance = new.target === undefined ? Object.create(Service.prototype) : this;
    const requested = getCanonicalLocales(locales);
    instances.set(instance, { settings: { locale: LOCALE, ...resolve({ ...options }, requested) } });
    const isLegacy = chains && new.target === undefined && Object.prototype.isPrototypeOf.call(Service.prototype, this);
    return isLegacy ? Object.defineProperty(this, FALLBACK, { value: instance }) : instance;
  }

  const define = (object, key, value) => Object.defineProperty(object, key, { value, writable: true, configurable: true });
  for (const [key, method] of Object.entries({ resolvedOptions: (settings) => ({ ...settings }), ...methods })) {
    const get = function () {
      return (stateOf(this).bound ??= method.bind(undefined, stateOf(this).settings));
    };
    const call = function (...args) {
      return method(stateOf(this).settings, ...args);
    };
    if (key === bound) Object.defineProperty(Service.prototype, key, { get, configurable: true });
    else define(Service.prototype, key, call);
  }
  Object.defineProperty(Service.prototype, Symbol.toStringTag, { value: `Intl.${name}`, configurable: true });
  return define(Object.defineProperty(Service, "name", { value: name }), "supportedLocalesOf", supportedLocalesOf);
}

module.exports = { LOCALE, choice, defineService, getCanonicalLocales };
