// `zlib.constants` and `zlib.codes`.

const numbered = (names, first) => Object.fromEntries(names.split(" ").map((name, index) => [`Z_${name}`, first + index]));
const results = numbered("VERSION_ERROR BUF_ERROR MEM_ERROR DATA_ERROR STREAM_ERROR ERRNO OK STREAM_END NEED_DICT", -6);

const constants = {
  __proto__: null,
  ...results,
  ...numbered("NO_FLUSH PARTIAL_FLUSH SYNC_FLUSH FULL_FLUSH FINISH BLOCK", 0),
  ...numbered("DEFAULT_STRATEGY FILTERED HUFFMAN_ONLY RLE FIXED", 0),
  ...numbered("DEFAULT_COMPRESSION NO_COMPRESSION BEST_SPEED", -1),
  Z_BEST_COMPRESSION: 9,
};
for (const [name, values] of Object.entries({ WINDOWBITS: [8, 15, 15], CHUNK: [64, Infinity, 16384], MEMLEVEL: [1, 9, 8], LEVEL: [-1, 9, -1] })) {
  ["MIN", "MAX", "DEFAULT"].forEach((bound, index) => (constants[`Z_${bound}_${name}`] = values[index]));
}

const codes = { ...results, ...Object.fromEntries(Object.entries(results).map(([name, number]) => [number, name])) };

module.exports = { codes: Object.freeze(codes), constants: Object.freeze(constants) };
