// The performance entries of sessions and streams. Nothing is timed unless there is an observer.

const { now } = binding("process");
const { startMeasuring } = require("internal/performance/observers");

function timeSession(connection) {
  const publish = startMeasuring("http2", "Http2Session");
  if (publish === undefined) return undefined;
  const { link, reader, writer, isServer } = connection;
  let [pingRTT, streamCount, totalDuration] = [0, 0, 0];
  return {
    notePing: (duration) => void (pingRTT = duration),
    noteStream(duration) {
      streamCount++;
      totalDuration += duration;
    },
    finish: () => publish({
      bytesRead: link.bytesRead,
      bytesWritten: link.bytesWritten,
      framesReceived: reader.frameCount,
      framesSent: writer.frameCount,
      maxConcurrentStreams: connection.mostAtOnce,
      pingRTT,
      streamAverageDuration: totalDuration / (streamCount || 1),
      streamCount,
      type: isServer ? "server" : "client",
    }),
  };
}

/** @param {SessionState} owner */
function timeStream(owner, exchange) {
  const publish = startMeasuring("http2", "Http2Stream");
  if (publish === undefined) return undefined;
  const [start, times] = [now(), { timeToFirstByte: 0, timeToFirstByteSent: 0, timeToFirstHeader: 0 }];
  return {
    note: (name) => void (times[name] ||= now() - start),
    finish() {
      owner.timing?.noteStream(now() - start);
      publish({ bytesRead: exchange.bytesRead, bytesWritten: exchange.bytesWritten, id: exchange.id, ...times });
    },
  };
}

module.exports = { timeSession, timeStream };
