// <https://nodejs.org/api/util.html#utiltypes>

module.exports = {
  ...require("internal/util/types"),
  isCryptoKey: (value) => require("internal/webcrypto/key").slotsOf(value) !== undefined,
  isKeyObject: (value) => require("internal/crypto/key-object").materialOf(value) !== undefined,
};
