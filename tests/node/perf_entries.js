// The performance entries that the runtime and HTTP clients make.

const assert = require("node:assert/strict");
const { hasSubscribers } = require("node:diagnostics_channel");
const { once } = require("node:events");
const http = require("node:http");
const { listen, runCases, text, turn } = require("./support/cases");

runCases({
  async "a request is measured only while something observes"() {
    const entries = new Map();
    const observer = new PerformanceObserver((list) => list.getEntries().forEach((entry) => entries.set(entry.name, entry)));
    observer.observe({ entryTypes: ["http", "net"] });
    const address = await listen(http.createServer((_request, response) => response.writeHead(201).end()));
    await text((await once(http.get({ ...address, path: "/a", agent: false }), "response"))[0]);
    while (entries.size < 3) await turn();
    observer.disconnect();
    assert.deepEqual(entries.get("connect").detail, address);
    assert.deepEqual([entries.get("HttpRequest").detail.req.url, entries.get("HttpClient").detail.res.statusCode], ["/a", 201]);
    assert.equal(hasSubscribers("http.server.request.start"), false);
    assert.deepEqual(performance.getEntries(), []);
  },

  async "resources past the buffer's size wait for a listener to make room"() {
    const mark = (url) => performance.markResourceTiming({ startTime: 1, endTime: 3, encodedBodySize: 10 }, url, "fetch", globalThis, "", {}, 200);
    performance.setResourceTimingBufferSize(1);
    const { duration, transferSize, responseStatus } = mark("first").toJSON();
    assert.deepEqual([duration, transferSize, responseStatus], [2, 310, 200]);
    mark("second");
    performance.onresourcetimingbufferfull = () => performance.clearResourceTimings();
    await once(performance, "resourcetimingbufferfull");
    assert.deepEqual(performance.getEntriesByType("resource").map(({ name }) => name), ["second"]);
  },
});
