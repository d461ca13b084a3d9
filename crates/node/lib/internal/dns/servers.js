// The addresses of name servers, and what the system's files say about names.

const { ipVersion, parseIp } = binding("net");
const { codedError, validate } = require("internal/errors");
const { oncePerProcess } = require("internal/snapshot/state");

const DNS_PORT = 53;

/** The words of each line, without comments. A file that cannot be read has none. */
function readTable(path) {
  let text;
  try {
    text = require("fs").readFileSync(path, "utf8");
  } catch {
    return [];
  }
  return text.split("\n").map((line) => line.replace(/[#;].*/s, "").trim().split(/\s+/));
}

function toServer(address, port = DNS_PORT) {
  const zone = address.indexOf("%");
  return { address: parseIp(address)[0] + (zone < 0 ? "" : address.slice(zone)), port, family: ipVersion(address) };
}

/** As the C library does, it asks this machine if none is named. */
const systemServers = oncePerProcess(() => {
  const named = readTable("/etc/resolv.conf").filter(([key, address = ""]) => key === "nameserver" && ipVersion(address) !== 0);
  return named.length > 0 ? named.map(([, address]) => toServer(address)) : [toServer("127.0.0.1")];
});

/** It takes "1.2.3.4", "1.2.3.4:53", "::1", "[::1]" and "[::1]:53". */
function parseServer(text, name) {
  if (ipVersion(validate.string(text, name)) !== 0) return toServer(text);
  const [, wide, narrow, port] = /^(?:\[([^[\]]+)\]|([\d.]+))(?::(\d{1,5}))?$/.exec(text) ?? [];
  if (ipVersion(wide ?? narrow ?? "") === 0 || port > 0xffff) throw codedError(TypeError, "ERR_INVALID_IP_ADDRESS", `Invalid IP address: ${text}`);
  return toServer(wide ?? narrow, Number(port) || DNS_PORT);
}

function formatServer({ address, port, family }) {
  if (port === DNS_PORT) return address;
  return family === 6 ? `[${address}]:${port}` : `${address}:${port}`;
}

/** The names that `/etc/hosts` has for an address. */
function hostsFileNames(address) {
  const [wanted] = parseIp(address);
  return readTable("/etc/hosts").filter(([listed]) => parseIp(listed)?.[0] === wanted).flatMap((words) => words.slice(1));
}

module.exports = { formatServer, hostsFileNames, parseServer, systemServers };
