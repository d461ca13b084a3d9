// <https://nodejs.org/api/diagnostics_channel.html>

const { invalidType, validate } = require("internal/errors");
const { nextTick } = require("internal/ticks");

/** A subscriber's error must not disturb the publisher. */
function raiseLater(error) {
  nextTick(() => {
    throw error;
  });
}

/** The channels that have subscribers or stores. Any other is kept only by those who have it. */
const inUse = new Set();

class Channel {
  /** Replaced rather than changed, so that publishing needs no copy. */
  #subscribers = [];
  #stores = new Map();

  constructor(name) {
    this.name = name;
  }

  get hasSubscribers() {
    return this.#subscribers.length > 0 || this.#stores.size > 0;
  }

  subscribe(subscriber) {
    this.#subscribers = [...this.#subscribers, validate.function(subscriber, "subscription")];
    inUse.add(this);
  }

  unsubscribe(subscriber) {
    const index = this.#subscribers.indexOf(subscriber);
    if (index >= 0) this.#subscribers = this.#subscribers.toSpliced(index, 1);
    if (!this.hasSubscribers) inUse.delete(this);
    return index >= 0;
  }

  bindStore(store, transform = (message) => message) {
    this.#stores.set(store, transform);
    inUse.add(this);
  }

  unbindStore(store) {
    const wasBound = this.#stores.delete(store);
    if (!this.hasSubscribers) inUse.delete(this);
    return wasBound;
  }

  publish(message) {
    for (const subscriber of this.#subscribers) {
      try {
        subscriber(message, this.name);
      } catch (error) {
        raiseLater(error);
      }
    }
  }

  runStores(message, body, receiver, ...args) {
    let run = () => (this.publish(message), Reflect.apply(body, receiver, args));
    for (const [store, transform] of this.#stores) {
      try {
        run = store.run.bind(store, transform(message), run);
      } catch (error) {
        raiseLater(error);
      }
    }
    return run();
  }

  withStoreScope(message) {
    const scopes = [];
    for (const [store, transform] of this.#stores) {
      try {
        scopes.unshift(store.withScope(transform(message)));
      } catch (error) {
        raiseLater(error);
      }
    }
    this.publish(message);
    return { [Symbol.dispose]: () => scopes.splice(0).forEach((scope) => scope[Symbol.dispose]()) };
  }
}

/** @type {Map<string | symbol, WeakRef<Channel>>} */
const channels = new Map();
const collected = new FinalizationRegistry((name) => channels.get(name)?.deref() === undefined && channels.delete(name));

function create(name) {
  const made = new Channel(name);
  channels.set(name, new WeakRef(made));
  collected.register(made, name);
  // The modules that every start runs do not look for their channels. They are given them when a program first asks.
  if (typeof name === "string" && name.startsWith("console.")) require("internal/console/channels")[name] = made;
  if (typeof name === "string" && name.startsWith("tracing:module.require:")) require("internal/modules/plugged").requireTracer = new TracingChannel("module.require");
  return made;
}

function channel(name) {
  if (typeof name !== "string" && typeof name !== "symbol") throw invalidType("channel", "one of type string or symbol", name);
  return channels.get(name)?.deref() ?? create(name);
}

/** A channel for each stage of an operation. */
class Stages {
  #names;

  constructor(source, names, label) {
    if (typeof source !== "string" && (typeof source !== "object" || source === null)) {
      throw invalidType("nameOrChannels", `of type string or an instance of ${label} or Object`, source);
    }
    this.#names = names;
    for (const stage of names) {
      this[stage] = typeof source === "string" ? channel(`tracing:${source}:${stage}`) : source[stage];
      if (!(this[stage] instanceof Channel)) throw invalidType(`nameOrChannels.${stage}`, "an instance of Channel", this[stage]);
    }
  }

  get hasSubscribers() {
    return this.#names.some((stage) => this[stage].hasSubscribers);
  }

  subscribe(handlers) {
    for (const stage of this.#names) if (handlers[stage]) this[stage].subscribe(handlers[stage]);
  }

  unsubscribe(handlers) {
    return this.#names.map((stage) => !handlers[stage] || this[stage].unsubscribe(handlers[stage])).every(Boolean);
  }
}

class BoundedChannel extends Stages {
  constructor(source) {
    super(source, ["start", "end"], "BoundedChannel");
  }

  withScope(context = {}) {
    let stores = this.start.withStoreScope(context);
    return {
      [Symbol.dispose]: () => {
        if (stores) this.end.publish(context);
        stores?.[Symbol.dispose]();
        stores = undefined;
      },
    };
  }

  run(context, body, receiver = undefined, ...args) {
    const scope = this.withScope(context);
    try {
      return Reflect.apply(body, receiver, args);
    } finally {
      scope[Symbol.dispose]();
    }
  }
}

class TracingChannel extends Stages {
  constructor(source) {
    super(source, ["start", "end", "asyncStart", "asyncEnd", "error"], "TracingChannel");
  }

  #fail(context, error) {
    context.error = error;
    this.error.publish(context);
  }

  #trace(context, body) {
    return this.start.runStores(context, () => {
      try {
        return body();
      } catch (error) {
        this.#fail(context, error);
        throw error;
      } finally {
        this.end.publish(context);
      }
    });
  }

  traceSync(body, context = {}, receiver = undefined, ...args) {
    if (!this.hasSubscribers) return Reflect.apply(body, receiver, args);
    return this.#trace(context, () => (context.result = Reflect.apply(body, receiver, args)));
  }

  tracePromise(body, context = {}, receiver = undefined, ...args) {
    if (!this.hasSubscribers) return Reflect.apply(body, receiver, args);
    const follow = async (promise) => {
      try {
        return (context.result = await promise);
      } catch (error) {
        this.#fail(context, error);
        throw error;
      } finally {
        this.asyncStart.publish(context);
        this.asyncEnd.publish(context);
      }
    };
    return this.#trace(context, () => follow(Reflect.apply(body, receiver, args)));
  }

  traceCallback(body, position = -1, context = {}, receiver = undefined, ...args) {
    if (!this.hasSubscribers) return Reflect.apply(body, receiver, args);
    const [callback, tracer] = [validate.function(args.at(position), "callback"), this];
    function traced(...results) {
      if (results[0]) tracer.#fail(context, results[0]);
      else context.result = results[1];
      return tracer.asyncStart.runStores(context, () => {
        try {
          return Reflect.apply(callback, this, results);
        } finally {
          tracer.asyncEnd.publish(context);
        }
      });
    }
    return this.#trace(context, () => Reflect.apply(body, receiver, args.with(position, traced)));
  }
}

module.exports = {
  BoundedChannel,
  Channel,
  boundedChannel: (source) => new BoundedChannel(source),
  channel,
  hasSubscribers: (name) => channels.get(name)?.deref()?.hasSubscribers ?? false,
  subscribe: (name, subscriber) => channel(name).subscribe(subscriber),
  unsubscribe: (name, subscriber) => channel(name).unsubscribe(subscriber),
  tracingChannel: (source) => new TracingChannel(source),
};
