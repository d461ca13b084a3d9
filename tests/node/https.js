// HTTPS: agents, proxies, and the options and variables that say whom to trust.

const assert = require("node:assert/strict");
const { execFile } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const http = require("node:http");
const https = require("node:https");
const net = require("node:net");
const { listen, runCases, text } = require("./support/cases");
const { certify } = require("./support/certificates");

const root = certify("Root", { isAuthority: true });
const { key, cert } = certify("server", { issuer: root, hosts: ["localhost", "127.0.0.1"] });
const ca = root.cert;
fs.writeFileSync("root.pem", ca);

const serve = () => listen(https.createServer({ key, cert }, (request, response) => response.end(`${request.socket.servername} ${request.socket.isSessionReused()}`)));
const get = async (options) => text((await once(https.get(options), "response"))[0]);

/** `log` gets the destination and the credentials of each tunnel. */
function proxyOn(server, log) {
  return listen(server.on("connect", ({ url, headers }, near) => {
    log.push(`${url} ${headers["proxy-authorization"]}`);
    if (headers["proxy-authorization"] === undefined) return near.end("HTTP/1.1 407 Who\r\n\r\n");
    const far = net.connect(url.split(":")[1], "127.0.0.1", () => near.write("HTTP/1.1 200 OK\r\n\r\n"));
    return near.on("error", () => {}).pipe(far.on("error", () => {})).pipe(near);
  }));
}

/** What a new process makes of a request to the server. */
function inChild({ port }, flags, env) {
  const code = `https.get("https://127.0.0.1:${port}", (reply) => console.log(reply.resume().statusCode)).on("error", (error) => console.log(error.code))`;
  return new Promise((resolve) => execFile(process.execPath, [...flags, "-e", code], { env }, (_, stdout) => resolve(stdout.trim())));
}

runCases({
  async "an agent names the server, and resumes its session"() {
    const options = { ...(await serve()), ca, agent: new https.Agent() };
    assert.deepEqual([await get(options), await get(options)], ["false false", "false true"]);
    assert.equal(await get({ ...options, headers: { host: "localhost:1" } }), "localhost false");
  },

  async "a connection is not shared with a stricter request"() {
    const options = { ...(await serve()), agent: new https.Agent({ keepAlive: true }) };
    await get({ ...options, rejectUnauthorized: false });
    await assert.rejects(get(options), { code: "UNABLE_TO_VERIFY_LEAF_SIGNATURE" });
    await get({ ...options, ca });
    if (process.versions.glowplug) await assert.rejects(get({ ...options, ca, checkServerIdentity: () => new Error("pinned") }), /pinned/);
    options.agent.destroy();
  },

  async "a request goes through a tunnel unless it is excepted"() {
    const [address, log] = [await serve(), []];
    const { port } = await proxyOn(http.createServer(), log);
    const through = (proxyEnv) => get({ ...address, ca, agent: new https.Agent({ proxyEnv }) });
    await through({ HTTPS_PROXY: `http://a:b@127.0.0.1:${port}` });
    await through({ HTTPS_PROXY: `http://a:b@127.0.0.1:${port}`, NO_PROXY: "127.0.0.1" });
    await assert.rejects(through({ HTTPS_PROXY: `http://127.0.0.1:${port}` }), { code: "ERR_PROXY_TUNNEL", statusCode: 407 });
    assert.deepEqual(log, [`127.0.0.1:${address.port} Basic YTpi`, `127.0.0.1:${address.port} undefined`]);
  },

  async "the process's settings say whom to trust, and which proxy to use"() {
    const [address, log] = [await serve(), []];
    const proxy = await proxyOn(https.createServer({ key, cert }), log);
    const behindProxy = { NODE_EXTRA_CA_CERTS: "root.pem", HTTPS_PROXY: `https://a:b@127.0.0.1:${proxy.port}` };
    const outcomes = await Promise.all([
      inChild(address, [], { SSL_CERT_FILE: "root.pem" }),
      inChild(address, ["--use-system-ca"], { SSL_CERT_FILE: "root.pem" }),
      inChild(address, [], { NODE_TLS_REJECT_UNAUTHORIZED: "0" }),
      inChild(address, [], behindProxy),
      inChild(address, [], { ...behindProxy, NODE_USE_ENV_PROXY: "1" }),
    ]);
    assert.deepEqual(outcomes, ["UNABLE_TO_VERIFY_LEAF_SIGNATURE", "200", "200", "200", "200"]);
    assert.equal(log.length, 1);
  },
});
