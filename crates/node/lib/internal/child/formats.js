// How messages between a parent and its fork are framed: lines of JSON, or for "advanced" a length and `v8.serialize`.

const { Buffer } = require("buffer");

/** `read` takes each chunk, and calls `deliver` with the messages that it completes. */
module.exports = {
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
    const { deserialize, serialize } = require("internal/clone/serializers");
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
