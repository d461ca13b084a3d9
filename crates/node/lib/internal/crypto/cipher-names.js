// The symmetric ciphers by name.

const { codedError, invalidType, validate } = require("internal/errors");

const [MIN_CCM_NONCE, MAX_CCM_NONCE] = [7, 13];
const ALGORITHMS = binding("ciphers").algorithms();
const BY_NAME = new Map(ALGORITHMS.map((algorithm) => [algorithm.name, algorithm]));
for (const size of [128, 192, 256]) {
  const aliases = [
    [`aes${size}`, `aes-${size}-cbc`],
    ...["ccm", "gcm"].map((mode) => [`id-aes${size}-${mode}`, `aes-${size}-${mode}`]),
    ...["wrap", "wrap-pad"].map((mode) => [`aes${size}-${mode}`, `id-aes${size}-${mode}`]),
  ];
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
  const takesIv = wantedIv === undefined || mode === "gcm" || (mode === "ccm" ? wantedIv >= MIN_CCM_NONCE && wantedIv <= MAX_CCM_NONCE : wantedIv === ivLength);
  if ((wantedKey ?? keyLength) !== keyLength || !takesIv) return undefined;
  const isStream = name.startsWith("chacha");
  return {
    __proto__: null,
    mode: isStream ? "stream" : mode.replace("padded", ""),
    name: mode === "gcm" || mode === "ccm" ? `id-aes${8 * keyLength}-${mode}` : name,
    nid,
    keyLength,
    blockSize: isStream ? undefined : blockSize,
    ivLength: ivLength || undefined,
  };
}

module.exports = { getCipherInfo, getCiphers: () => [...BY_NAME.keys()].sort(), requireCipher };
