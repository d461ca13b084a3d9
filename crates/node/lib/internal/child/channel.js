// The message channel between a parent and its fork: lines of JSON, or for "advanced" a length and `v8.serialize`.

const { Buffer } = require("buffer");
const { codedError, invalidType, unsupported } = require("internal/errors");
const Socket = require("internal/net/socket");

/** `read` takes each chunk, and calls `deliver` with the messages that it completes. */
const FORMATS = {
  json(deliver) {
    let pieces = [];
    return {
      write: (message) => `${JSON.stringify(message)}\n`,
      read(chunk) {
        let start = 0;
        for (let end; (end = chunk.indexOf(10, start)) >= 0; start = end + 1, pieces = []) {
          deliver(JSON.parse(Buffer.concat([...pieces, chunk.subarray(start, end)]).toString()));
        }
        if (start < chunk.length) pieces.push(chunk.subarray(start));
      },
    };
  },

  advanced(deliver) {
    const { deserialize, serialize } = require("internal/clone/wire");
    let [pieces, length, needed] = [[], 0, 4];
    return {
      write(message) {
        const framed = Buffer.concat([Buffer.alloc(4), serialize(message)]);
        framed.writeUInt32BE(framed.length - 4);
        return framed;
      },
      read(chunk) {
        pieces.push(chunk);
        if ((length += chunk.length) < needed) return;
        let rest = Buffer.concat(pieces);
        for (; rest.length >= (needed = rest.length < 4 ? 4 : 4 + rest.readUInt32BE(0)); rest = rest.subarray(needed)) {
          deliver(deserialize(rest.subarray(4, needed)));
        }
        [pieces, length] = [[rest], rest.length];
      },
    };
  },
};

/**
 * Gives `target` its `send`, `disconnect`, `connected` and `channel`. `isWanted` says whether an idle channel keeps the
 * process alive. Gives the socket.
 */
function openChannel(target, fd, serialization, isWanted) {
  const socket = new Socket({ fd });
  /** Messages wait here for a listener. */
  const unheard = [];
  let [unsent, isReferenced] = [0, undefined];
  const updateHold = () => (unsent > 0 || (isReferenced ?? isWanted()) ? socket.ref() : socket.unref());
  const format = FORMATS[serialization]((message) => (unheard.push(message), process.nextTick(emitNext)));

  function emitNext() {
    if (unheard.length > 0 && target.listenerCount("message") > 0) target.emit("message", unheard.shift(), undefined);
  }

  socket.on("data", format.read).on("error", () => {}).on("end", () => (target.connected = false));
  socket.on("close", () => {
    Object.assign(target, { connected: false, channel: null });
    target.emit("disconnect");
  });
  target.on("removeListener", updateHold).on("newListener", (type) => {
    if (type === "message") unheard.forEach(() => process.nextTick(emitNext));
    if (type === "message" || type === "disconnect") process.nextTick(updateHold);
  });
  updateHold();

  Object.assign(target, {
    connected: true,
    channel: { fd, ref: () => void ((isReferenced = true), updateHold()), unref: () => void ((isReferenced = false), updateHold()) },

    send(message, ...rest) {
      if (message === undefined) throw codedError(TypeError, "ERR_MISSING_ARGS", 'The "message" argument must be specified');
      if (!["string", "object", "number", "boolean"].includes(typeof message)) {
        throw invalidType("message", "one of type string, object, number, or boolean", message);
      }
      if (rest[0] && typeof rest[0] === "object") throw unsupported("sending sockets to another process");
      const callback = rest.find((argument) => typeof argument === "function") ?? ((error) => error && target.emit("error", error));
      if (!target.connected) {
        process.nextTick(callback, codedError(Error, "ERR_IPC_CHANNEL_CLOSED", "Channel closed"));
        return false;
      }
      const bytes = format.write(message);
      unsent++;
      updateHold();
      return socket.write(bytes, (error) => {
        unsent--;
        updateHold();
        // A peer that goes while a message is on its way is reported by "disconnect".
        if (!error || rest.includes(callback)) callback(error ?? null);
      });
    },

    disconnect() {
      if (!target.connected) return void target.emit("error", codedError(Error, "ERR_IPC_DISCONNECTED", "IPC channel is already disconnected"));
      target.connected = false;
      socket.destroySoon();
    },
  });
  return socket;
}

function connectToParent() {
  const { NODE_CHANNEL_FD: fd, NODE_CHANNEL_SERIALIZATION_MODE: serialization } = process.env;
  delete process.env.NODE_CHANNEL_FD;
  delete process.env.NODE_CHANNEL_SERIALIZATION_MODE;
  binding("child").closeOnExec(Number(fd));
  const hasListeners = () => process.listenerCount("message") + process.listenerCount("disconnect") > 0;
  openChannel(process, Number(fd), serialization === "advanced" ? "advanced" : "json", hasListeners);
}

module.exports = { connectToParent, openChannel };
