// <https://html.spec.whatwg.org/multipage/web-messaging.html#broadcastchannel>

const native = binding("ports");
const { forbidCloning } = require("internal/clone/clone");
const { codedError } = require("internal/errors");
const { DOMException } = require("internal/events/exception");
const { EventTarget, defineHandler } = require("internal/events/target");
const { exposeAsInterface } = require("internal/webidl");
const resources = require("internal/snapshot/resources");
const { connect, linkOf } = require("internal/worker/port");

const own = (channel) => linkOf(channel, "BroadcastChannel");

class BroadcastChannel extends EventTarget {
  constructor(name) {
    if (arguments.length === 0) throw codedError(TypeError, "ERR_MISSING_ARGS", 'The "name" argument must be specified');
    super();
    const text = `${name}`;
    Object.assign(connect(this, native.joinGroup(text)), { name: text, referenced: true }).start();
    resources.opened(this, "BroadcastChannel", text);
  }

  get name() {
    return own(this).name;
  }

  postMessage(message) {
    const link = own(this);
    if (arguments.length === 0) throw codedError(TypeError, "ERR_MISSING_ARGS", 'The "message" argument must be specified');
    if (link.isClosing) throw new DOMException("BroadcastChannel is closed.", "InvalidStateError");
    link.post(message);
  }

  close() {
    own(this).stop();
    own(this).close();
    resources.closed(this);
  }

  ref() {
    own(this).referenced = true;
    return this;
  }

  unref() {
    own(this).referenced = false;
    return this;
  }

  [Symbol.for("nodejs.util.inspect.custom")](depth, options, inspect) {
    const { name, isClosing } = own(this);
    return depth < 0 ? "BroadcastChannel" : `BroadcastChannel ${inspect({ name, active: !isClosing }, options)}`;
  }
}

for (const type of ["message", "messageerror"]) defineHandler(BroadcastChannel.prototype, type);
exposeAsInterface(BroadcastChannel);
forbidCloning(BroadcastChannel);

module.exports = { BroadcastChannel };
