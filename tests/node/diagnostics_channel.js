// What the runtime publishes, and the channels that enter stores.

const assert = require("node:assert/strict");
const { AsyncLocalStorage } = require("node:async_hooks");
const { spawn } = require("node:child_process");
const channels = require("node:diagnostics_channel");
const { once } = require("node:events");
const http = require("node:http");
const { listen, runCases, text } = require("./support/cases");

runCases({
  async "a request and a child are published"() {
    const names = `child_process http.client.request.created http.client.request.start http.client.response.finish http.server.request.start
      http.server.response.created http.server.response.finish net.client.socket net.server.socket`.split(/\s+/);
    const heard = [];
    for (const name of names) channels.subscribe(name, () => heard.push(name));
    const address = await listen(http.createServer((request, response) => response.end()));
    await text((await once(http.get({ ...address, agent: false }), "response"))[0]);
    await once(spawn("true"), "close");
    assert.deepEqual(heard.sort(), names);
  },

  async "a bounded channel's stores last from its start to its end"() {
    const [bounded, storage, seen] = [channels.boundedChannel("work"), new AsyncLocalStorage(), []];
    const note = (stage) => () => seen.push(`${stage} ${storage.getStore()}`);
    bounded.start.bindStore(storage, ({ id }) => id);
    bounded.subscribe({ start: note("start"), end: note("end") });
    bounded.run({ id: 7 }, note("body"));
    note("after")();
    assert.deepEqual(seen, ["start 7", "body 7", "end 7", "after undefined"]);
  },
});
