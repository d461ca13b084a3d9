// The symmetric ciphers by name.

const { codedError, invalidType, validate } = require("internal/errors");

const ALGORITHMS = binding("ciphers").algorithms();
const BY_NAME = new Map(ALGORITHMS.map((algorithm) => [algorithm.name, algorithm]));
for (const size of [128, 192, 256]) {
  const aliases = [[`aes${size}`, `aes-${size}-cbc`], [`id-aes${size}-gcm`, `aes-${size}-gcm`], [`aes${size}-wrap`, `id-aes${size}-wrap`]];
  for (const [alias, name] of aliases) BY_NAME.set(alias, BY_NAME.get(name));
}
for (const [alias, name] of [["des3", "des-ede3-cbc"], ["des-ede3-ecb", "des-ede3"], ["des-ede-ecb", "des-ede"]]) BY_NAME.set(alias, BY_NAME.get(name));

const findCipher = (name) => BY_NAME.get(name) ?? BY_NAME.get(name.toLowerCase());

function requireCipher(name) {
  const algorithm = findCipher(name);
  if (algorithm === undefined) throw codedError(Error, "ERR_CRYPTO_UNKNOWN_CIPHER", "Unknown cipher");
  return algorithm;
}

function getCipherInfo(nameOrNid, options = {}) {
  if (typeof nameOrNid !== "string" && typeof nameOrNid !== "number") throw invalidType("nameOrNid", "one of type string or number", nameOrNid);
  const [wantedKey, wantedIv] = ["keyLength", "ivLength"].map((name) => {
    const length = validate.object(options, "options")[name];
    return length === undefined ? undefined : validate.integer(length, `options.${name}`, 0, 2 ** 32 - 1);
  });
  const algorithm = typeof nameOrNid === "string" ? findCipher(nameOrNid) : ALGORITHMS.find(({ nid }) => nid === nameOrNid);
  if (algorithm === undefined) return undefined;
  const { mode, name, nid, keyLength, blockSize, ivLength } = algorithm;
  if ((wantedKey ?? keyLength) !== keyLength || (mode !== "gcm" && (wantedIv ?? ivLength) !== ivLength)) return undefined;
  const isStream = name.startsWith("chacha");
  return {
    __proto__: null,
    mode: isStream ? "stream" : mode,
    name: mode === "gcm" ? `id-aes${8 * keyLength}-gcm` : name,
    nid,
    keyLength,
    blockSize: isStream ? undefined : blockSize,
    ivLength: ivLength || undefined,
  };
}

module.exports = { getCipherInfo, getCiphers: () => [...BY_NAME.keys()].sort(), requireCipher };
