// `node:dns`, against name servers of its own on the loopback address.

const assert = require("node:assert/strict");
const dgram = require("node:dgram");
const dns = require("node:dns");
const { once } = require("node:events");
const net = require("node:net");
const { host, runCases } = require("./support/cases");

const [SERVER_FAILURE, NO_SUCH_NAME, TRUNCATED] = [2, 3, 0x200];
const HEADER_SIZE = 12;
const NAME_OF_QUESTION = [0xc0, HEADER_SIZE];

const short = (number) => [number >> 8, number & 0xff];
const long = (number) => [0, 0, ...short(number)];
const text = (string) => [string.length, ...Buffer.from(string)];
const name = (string) => [...string.split(".").flatMap(text), 0];

function respond(query, flags, records = []) {
  const question = query.subarray(HEADER_SIZE, query.indexOf(0, HEADER_SIZE) + 5);
  const answers = records.flatMap(([type, data]) => [...NAME_OF_QUESTION, ...short(type), ...short(1), ...long(60), ...short(data.length), ...data]);
  return Buffer.from([query[0], query[1], ...short(0x8180 | flags), ...short(1), ...short(records.length), ...long(0), ...question, ...answers]);
}

/** `answer` gives the list of datagrams that a query gets. */
async function serve(answer, port = 0) {
  const socket = dgram.createSocket("udp4", (query, sender) => answer(query).forEach((bytes) => socket.send(bytes, sender.port, host)));
  await once(socket.bind(port, host).unref(), "listening");
  return `${host}:${socket.address().port}`;
}

function resolverFor(servers, options) {
  const resolver = new dns.promises.Resolver(options);
  resolver.setServers(servers);
  return resolver;
}

const ADDRESS = [1, [10, 0, 0, 1]];
const RECORDS = [
  ["resolve4", ADDRESS, ["10.0.0.1"]],
  ["resolve6", [28, [...Array(15).fill(0), 2]], ["::2"]],
  ["resolveCaa", [257, [128, ...text("issue"), ...Buffer.from("ca.test")]], [{ critical: 128, issue: "ca.test", type: "CAA" }]],
  ["resolveCname", [5, name("other.test")], ["other.test"]],
  ["resolveMx", [15, [...short(5), ...name("mail.test")]], [{ exchange: "mail.test", priority: 5, type: "MX" }]],
  ["resolveNaptr", [35, [...short(1), ...short(2), ...text("s"), ...text("SIP"), ...text(""), ...name("sip.test")]],
    [{ flags: "s", service: "SIP", regexp: "", replacement: "sip.test", order: 1, preference: 2 }]],
  ["resolveNs", [2, name("ns.test")], ["ns.test"]],
  ["resolvePtr", [12, name("host.test")], ["host.test"]],
  ["resolveSoa", [6, [...name("ns.test"), ...name("me.test"), ...[1, 2, 3, 4, 5].flatMap(long)]],
    { nsname: "ns.test", hostmaster: "me.test", serial: 1, refresh: 2, retry: 3, expire: 4, minttl: 5 }],
  ["resolveSrv", [33, [...[1, 2, 3].flatMap(short), ...name("db.test")]], [{ name: "db.test", port: 3, priority: 1, weight: 2, type: "SRV" }]],
  ["resolveTlsa", [52, [3, 1, 1, 9]], [{ certUsage: 3, selector: 1, match: 1, data: Uint8Array.of(9).buffer }]],
  ["resolveTxt", [16, [...text("a"), ...text("b")]], [["a", "b"]]],
];

runCases({
  async "each type of record has its shape"() {
    for (const [method, record, expected] of RECORDS) {
      const resolver = resolverFor([await serve((query) => [respond(query, 0, [record])])]);
      assert.partialDeepStrictEqual(await resolver[method]("a.test"), expected);
    }
  },

  async "a name's odd bytes are escaped in decimal"() {
    const labels = [[...Buffer.from("a b")], [...Buffer.from("é")], [0, 9, 127], [...Buffer.from('"$().;@\\')], [...Buffer.from("-*_/+~")]];
    const odd = [...labels.flatMap((label) => [label.length, ...label]), 0];
    const expected = String.raw`a b.\195\169.\000\009\127.\"\$\(\)\.\;\@\\.-*_/+~`;
    const resolver = resolverFor([await serve((query) => [respond(query, 0, [[12, odd], [15, [...short(1), ...odd]]])])]);
    assert.deepEqual([(await resolver.resolvePtr("a.test"))[0], (await resolver.resolveMx("a.test"))[0].exchange], [expected, expected]);
  },

  async "the default resolver takes callbacks, and asks for an address backwards"() {
    const asked = [];
    dns.setServers([await serve((query) => (asked.push(query), [respond(query, 0, [ADDRESS, [12, name("host.test")]])]))]);
    const found = await new Promise((resolve) => dns.resolve4("a.test", { ttl: true }, (error, addresses) => resolve(error ?? addresses)));
    assert.deepEqual(found, [{ address: "10.0.0.1", ttl: 60 }]);
    assert.deepEqual(await dns.promises.reverse("192.0.2.7"), ["host.test"]);
    assert.ok(asked.at(-1).includes(Buffer.from(name("7.2.0.192.in-addr.arpa"))));
  },

  async "failures have their codes"() {
    const failures = [
      ["ENOTFOUND", (query) => [respond(query, NO_SUCH_NAME)]],
      ["ENODATA", (query) => [respond(query, 0)]],
      ["ESERVFAIL", (query) => [respond(query, SERVER_FAILURE)]],
    ];
    for (const [code, answer] of failures) {
      await assert.rejects(resolverFor([await serve(answer)]).resolve4("a.test"), { code, syscall: "queryA", hostname: "a.test" });
    }
    const silent = [await serve(() => [])];
    await assert.rejects(resolverFor(silent, { timeout: 1, tries: 1 }).resolve4("a.test"), { code: "ETIMEOUT" });
    await assert.rejects(resolverFor(silent).resolve4("a..test"), { code: "EBADNAME" });
    const resolver = resolverFor(silent);
    const pending = resolver.resolve4("a.test");
    resolver.cancel();
    await assert.rejects(pending, { code: "ECANCELLED" });
  },

  async "an answer to another query is passed over"() {
    const server = await serve((query) => {
      const [otherId, otherName] = [0, HEADER_SIZE + 1].map((at) => query.map((byte, index) => (index === at ? byte ^ 2 : byte)));
      return [...[otherId, otherName].map((other) => respond(other, 0, [[1, [10, 6, 6, 6]]])), respond(query, 0, [ADDRESS])];
    });
    assert.deepEqual(await resolverFor([server]).resolve4("a.test"), ["10.0.0.1"]);
  },

  async "a server that fails is followed by the next"() {
    if (!process.versions.glowplug) return;
    const answers = [(query) => [respond(query, SERVER_FAILURE)], (query) => [respond(query, 0, [ADDRESS]).subarray(0, -1)], (query) => [respond(query, 0, [ADDRESS])]];
    assert.deepEqual(await resolverFor(await Promise.all(answers.map((answer) => serve(answer)))).resolve4("a.test"), ["10.0.0.1"]);
  },

  async "a truncated answer is fetched over TCP"() {
    const server = net.createServer((socket) => socket.once("data", (bytes) => {
      const response = respond(bytes.subarray(2), 0, [ADDRESS]);
      socket.on("error", () => {}).end(Buffer.from([...short(response.length), ...response]));
    }));
    await once(server.listen(0, host).unref(), "listening");
    const resolver = resolverFor([await serve((query) => [respond(query, TRUNCATED)], server.address().port)]);
    assert.deepEqual(await resolver.resolve4("a.test"), ["10.0.0.1"]);
  },

  async "the system's resolver knows this machine"() {
    assert.deepEqual(await dns.promises.lookup("localhost", 4), { address: host, family: 4 });
    assert.equal((await dns.promises.lookupService(host, 54321)).service, "54321");
    assert.throws(() => dns.lookup("localhost\0.test", () => {}), { code: "ERR_INVALID_ARG_VALUE" });
  },

  async "a name may have escapes, and no null"() {
    const asked = [];
    const resolver = resolverFor([await serve((query) => (asked.push([...query.subarray(HEADER_SIZE, -4)]), [respond(query, 0, [ADDRESS])]))]);
    await resolver.resolve4(String.raw`a\032b\.c.test`);
    await assert.rejects(resolver.resolve4(String.raw`a\200.test`), { code: "EBADNAME" });
    assert.throws(() => resolver.resolve4("a\0b.test"), { code: "ERR_INVALID_ARG_VALUE" });
    assert.deepEqual(asked, [[...text("a b.c"), ...name("test")]]);
  },
});
