// <https://nodejs.org/api/domain.html>
//
// The active domain travels in the async context, as a store of `AsyncLocalStorage` does, so every callback gets the domain that
// scheduled it. Emitters and `process` are changed when the first domain is made.

const { lastThrowExcerpt } = binding("engine");
const { startTracking } = require("internal/async/activities");
const { AsyncLocalStorage } = require("internal/async/storage");
const EventEmitter = require("internal/emitter");
const { codedError } = require("internal/errors");
const { state: uncaught } = require("internal/uncaught");

/**
 * A domain that has been entered. Leaving it cuts the link to the one around it, so that a callback that was scheduled
 * inside runs in this domain alone.
 * @typedef {{ domain: Domain, outer: Entry | undefined }} Entry
 */

/** Its store is the innermost `Entry`. */
const entries = new AsyncLocalStorage();
const activeDomain = () => entries.getStore()?.domain ?? null;

/** @type {{ error: unknown, entry: Entry } | undefined} Where an exception left a domain: callers may change the context before it is found uncaught. */
let lastEscape;

const isObject = (value) => Object(value) === value;
const setDomainOf = (object, domain) => Reflect.defineProperty(object, "domain", { value: domain, writable: true, configurable: true, enumerable: false });

function annotate(error, domain, details) {
  if (!isObject(error)) return;
  setDomainOf(error, domain);
  for (const [key, value] of Object.entries(details)) Reflect.set(error, key, value);
}

/** What is active while a domain handles an error, so that an error of its handler goes further out. */
function entryOutside(domain, entry) {
  while (entry?.domain === domain) entry = entry.outer;
  return entry;
}

/** Offers an exception to each domain from `entry` outwards. False if none listens. */
function offer(error, entry) {
  while (entry !== undefined && entry.domain.listenerCount("error") === 0) entry = entry.outer;
  if (entry === undefined) return false;
  const { domain } = entry;
  const outer = entryOutside(domain, entry);
  annotate(error, domain, { domainThrown: true });
  entries.enterWith(outer);
  try {
    domain.emit("error", error);
  } catch (second) {
    if (!offer(second, outer)) throw second;
  }
  return true;
}

function onUncaught(error) {
  const entry = lastEscape !== undefined && lastEscape.error === error ? lastEscape.entry : entries.getStore();
  lastEscape = undefined;
  const isHandled = offer(error, entry);
  entries.enterWith(undefined);
  for (let link = entry; link !== undefined; ) [link.outer, link] = [undefined, link.outer];
  return isHandled;
}

function runInside(domain, callback, receiver, args) {
  domain.enter();
  const entry = entries.getStore();
  let result;
  try {
    result = Reflect.apply(callback, receiver, args);
  } catch (error) {
    if (lastEscape === undefined || lastEscape.error !== error) {
      lastEscape = { error, entry };
      uncaught.rethrown = [error, lastThrowExcerpt()];
    }
    throw error;
  }
  domain.exit();
  return result;
}

function passOnEmitted(emitter, error) {
  const { domain } = emitter;
  annotate(error, domain, { domainEmitter: emitter, domainThrown: false });
  const entry = entries.getStore();
  entries.enterWith(entryOutside(domain, entry));
  domain.emit("error", error);
  entries.enterWith(entry);
  return false;
}

function install() {
  if (EventEmitter.usingDomains) return;
  EventEmitter.usingDomains = true;
  startTracking();
  uncaught.addedCaptureCallbacks.push(onUncaught);
  Object.defineProperty(process, "domain", ACTIVE_PROPERTY);

  const { init, prototype: { emit } } = EventEmitter;
  EventEmitter.init = function initInDomain(options) {
    setDomainOf(this, this instanceof Domain ? null : activeDomain());
    return Reflect.apply(init, this, [options]);
  };
  EventEmitter.prototype.emit = function emitInDomain(...args) {
    if (!(this?.domain instanceof Domain) || this === process) return Reflect.apply(emit, this, args);
    if (args[0] !== "error" || this.listenerCount("error") > 0) return runInside(this.domain, emit, this, args);
    if (this.listenerCount(EventEmitter.errorMonitor) > 0) this.emit(EventEmitter.errorMonitor, ...args.slice(1));
    return passOnEmitted(this, args[1] || codedError(Error, "ERR_UNHANDLED_ERROR", "Unhandled error."));
  };
}

/** Packages assign to it to step out of a domain for a while. */
const ACTIVE_PROPERTY = {
  get: activeDomain,
  set: (domain) => entries.enterWith(domain instanceof Domain ? { domain, outer: undefined } : undefined),
  enumerable: true,
  configurable: true,
};

class Domain extends EventEmitter {
  constructor() {
    install();
    super();
    this.members = [];
  }

  enter() {
    entries.enterWith({ domain: this, outer: entries.getStore() });
  }

  /** It also leaves the domains that were entered inside this one. */
  exit() {
    const left = [];
    for (let entry = entries.getStore(); entry !== undefined && left.at(-1)?.domain !== this; entry = entry.outer) left.push(entry);
    if (left.at(-1)?.domain !== this) return;
    entries.enterWith(left.at(-1).outer);
    for (const entry of left) entry.outer = undefined;
  }

  add(member) {
    if (member.domain === this) return;
    // Domains that were members of each other would pass an error round for ever.
    for (let owner = this; owner; owner = owner.domain) if (owner === member) return;
    member.domain?.remove(member);
    setDomainOf(member, this);
    this.members.push(member);
    if (typeof member._onTimeout === "function") member._onTimeout = bindTimer(member);
  }

  remove(member) {
    setDomainOf(member, null);
    if (this.members.includes(member)) this.members.splice(this.members.indexOf(member), 1);
  }

  run(callback, ...args) {
    return runInside(this, callback, this, args);
  }

  bind(callback) {
    const domain = this;
    function bound(...args) {
      return runInside(domain, callback, this, args);
    }
    setDomainOf(bound, domain);
    return bound;
  }

  intercept(callback) {
    const domain = this;
    return function intercepted(error, ...args) {
      if (!(error instanceof Error)) return runInside(domain, callback, this, args);
      annotate(error, domain, { domainBound: callback, domainThrown: false });
      return void domain.emit("error", error);
    };
  }
}

/** A timer's callback runs in whichever domain has the timer when it fires. */
function bindTimer(timer) {
  const callback = timer._onTimeout;
  return (...args) => (timer.domain ? runInside(timer.domain, callback, timer, args) : Reflect.apply(callback, timer, args));
}

const createDomain = () => new Domain();

module.exports = Object.defineProperty({ Domain, createDomain, create: createDomain }, "active", ACTIVE_PROPERTY);
