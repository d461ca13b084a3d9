// `moveMessagePortToContext`: a port whose methods and messages belong to a context of `node:vm`.

const { codedError } = require("internal/errors");
const { Link } = require("internal/worker/link");
const { requireLink, setLink, transferListOf } = require("internal/worker/port");

/** Gives a function of the context's that calls one of the runtime's. */
const ADOPT = "(outer) => function (...args) { return outer(...args); }";

function portIn(context, end) {
  const vm = require("vm");
  const [adopt, port] = [vm.runInContext(ADOPT, context), vm.runInContext("new (class MessagePort {})()", context)];
  const dispatch = (type, data, ends) => {
    const ports = vm.runInContext("[]", context);
    for (const moved of ends) ports.push((moved.port ??= portIn(context, moved)));
    port[`on${type}`]?.(Object.assign(vm.runInContext("({})", context), { data, ports, target: port, type }));
  };
  const link = new Link(end, {
    onMessage: (data, attachments) => dispatch("message", data, attachments.filter((item) => item.isPort)),
    onError: (error) => dispatch("messageerror", error, []),
  });
  link.reviverFor = (attachments) => adopt((description) => {
    const [, name, index] = description;
    if (name === "MessagePort") return (attachments[index].port ??= portIn(context, attachments[index]));
    throw codedError(Error, "ERR_MESSAGE_TARGET_CONTEXT_UNAVAILABLE", `A ${name} could not be made in the target vm.Context`);
  });
  const methods = {
    postMessage: (value, transfer) => void link.post(value, transferListOf(transfer)),
    start: () => link.start(),
    close: () => link.close(),
    ref: () => void (link.referenced = true),
    unref: () => void (link.referenced = false),
    hasRef: () => link.referenced,
  };
  for (const [name, method] of Object.entries(methods)) Object.getPrototypeOf(port)[name] = adopt(method);
  link.referenced = true;
  setLink(port, link);
  return port;
}

function moveMessagePortToContext(port, context) {
  const link = requireLink(port);
  if (link.isClosing) throw codedError(Error, "ERR_CLOSED_MESSAGE_PORT", "Cannot send data on closed MessagePort");
  if (Object(context) !== context || !require("vm").isContext(context)) throw codedError(TypeError, "ERR_INVALID_ARG_TYPE", "Invalid context argument");
  return portIn(context, link.release());
}

module.exports = { moveMessagePortToContext };
