// The errors of `node:dns`.

const NAMES = `NODATA FORMERR SERVFAIL NOTFOUND NOTIMP REFUSED BADQUERY BADNAME BADFAMILY BADRESP CONNREFUSED TIMEOUT EOF FILE NOMEM DESTRUCTION BADSTR
  BADFLAGS NONAME BADHINTS NOTINITIALIZED LOADIPHLPAPI ADDRGETNETWORKPARAMS CANCELLED`;
const CODES = Object.fromEntries(NAMES.split(/\s+/).map((name) => [name, name === "EOF" ? name : `E${name}`]));

/** As in "queryA ENOTFOUND example.test". */
function dnsError(code, syscall, hostname, errno = undefined) {
  const error = new Error(`${syscall} ${code} ${hostname}`.trimEnd());
  Error.captureStackTrace(error, dnsError);
  return Object.assign(error, { errno, code, syscall }, hostname && { hostname });
}

module.exports = { CODES, dnsError };
