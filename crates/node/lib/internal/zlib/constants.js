// `zlib.constants` and `zlib.codes`.

/** The names get numbers in a row. A dot stands for a number that has none. */
function numbered(names, first, prefix = "Z_", step = 1) {
  return Object.fromEntries(names.split(/\s+/).map((name, index) => [prefix + name, first + index * step]).filter(([name]) => !name.endsWith(".")));
}

const results = numbered("VERSION_ERROR BUF_ERROR MEM_ERROR DATA_ERROR STREAM_ERROR ERRNO OK STREAM_END NEED_DICT", -6);

const constants = {
  __proto__: null,
  ...results,
  ...numbered("NO_FLUSH PARTIAL_FLUSH SYNC_FLUSH FULL_FLUSH FINISH BLOCK", 0),
  ...numbered("DEFAULT_STRATEGY FILTERED HUFFMAN_ONLY RLE FIXED", 0),
  ...numbered("DEFAULT_COMPRESSION NO_COMPRESSION BEST_SPEED", -1),
  Z_BEST_COMPRESSION: 9,
  ...numbered("DEFLATE INFLATE GZIP GUNZIP DEFLATERAW INFLATERAW UNZIP BROTLI_DECODE BROTLI_ENCODE ZSTD_COMPRESS ZSTD_DECOMPRESS", 1, ""),

  ...numbered("PROCESS FLUSH FINISH EMIT_METADATA", 0, "BROTLI_OPERATION_"),
  ...numbered("MODE QUALITY LGWIN LGBLOCK DISABLE_LITERAL_CONTEXT_MODELING SIZE_HINT LARGE_WINDOW NPOSTFIX NDIRECT", 0, "BROTLI_PARAM_"),
  ...numbered("GENERIC TEXT FONT", 0, "BROTLI_MODE_"),
  BROTLI_DEFAULT_MODE: 0, BROTLI_MIN_QUALITY: 0, BROTLI_MAX_QUALITY: 11, BROTLI_DEFAULT_QUALITY: 11,
  BROTLI_MIN_WINDOW_BITS: 10, BROTLI_MAX_WINDOW_BITS: 24, BROTLI_LARGE_MAX_WINDOW_BITS: 30, BROTLI_DEFAULT_WINDOW: 22,
  BROTLI_MIN_INPUT_BLOCK_BITS: 16, BROTLI_MAX_INPUT_BLOCK_BITS: 24,
  ...numbered("ERROR SUCCESS NEEDS_MORE_INPUT NEEDS_MORE_OUTPUT", 0, "BROTLI_DECODER_RESULT_"),
  ...numbered("DISABLE_RING_BUFFER_REALLOCATION LARGE_WINDOW", 0, "BROTLI_DECODER_PARAM_"),
  ...numbered("NO_ERROR SUCCESS NEEDS_MORE_INPUT NEEDS_MORE_OUTPUT", 0, "BROTLI_DECODER_"),
  ...numbered(`EXUBERANT_NIBBLE RESERVED EXUBERANT_META_NIBBLE SIMPLE_HUFFMAN_ALPHABET SIMPLE_HUFFMAN_SAME CL_SPACE HUFFMAN_SPACE
    CONTEXT_MAP_REPEAT BLOCK_LENGTH_1 BLOCK_LENGTH_2 TRANSFORM DICTIONARY WINDOW_BITS PADDING_1 PADDING_2 DISTANCE BLOCK_SWITCH`, -1, "BROTLI_DECODER_ERROR_FORMAT_", -1),
  ...numbered(`COMPOUND_DICTIONARY DICTIONARY_NOT_SET INVALID_ARGUMENTS ALLOC_CONTEXT_MODES ALLOC_TREE_GROUPS . . ALLOC_CONTEXT_MAP
    ALLOC_RING_BUFFER_1 ALLOC_RING_BUFFER_2 . . ALLOC_BLOCK_TYPE_TREES UNREACHABLE`, -18, "BROTLI_DECODER_ERROR_", -1),

  ...numbered("continue flush end", 0, "ZSTD_e_"),
  ...numbered("fast dfast greedy lazy lazy2 btlazy2 btopt btultra btultra2", 1, "ZSTD_"),
  ...numbered("compressionLevel windowLog hashLog chainLog searchLog minMatch targetLength strategy", 100, "ZSTD_c_"),
  ...numbered("enableLongDistanceMatching ldmHashLog ldmMinMatch ldmBucketSizeLog ldmHashRateLog", 160, "ZSTD_c_"),
  ...numbered("contentSizeFlag checksumFlag dictIDFlag", 200, "ZSTD_c_"),
  ...numbered("nbWorkers jobSize overlapLog", 400, "ZSTD_c_"),
  ZSTD_d_windowLogMax: 100, ZSTD_CLEVEL_DEFAULT: 3,
  ...numbered("no_error GENERIC", 0, "ZSTD_error_"),
  ...numbered(`prefix_unknown version_unsupported frameParameter_unsupported frameParameter_windowTooLarge . corruption_detected
    checksum_wrong literals_headerWrong . . dictionary_corrupted dictionary_wrong dictionaryCreation_failed . . parameter_unsupported
    parameter_outOfBound tableLog_tooLarge maxSymbolValue_tooLarge maxSymbolValue_tooSmall stabilityCondition_notRespected . . . .
    stage_wrong init_missing memory_allocation workSpace_tooSmall . dstSize_tooSmall srcSize_wrong dstBuffer_null . .
    noForwardProgress_destFull noForwardProgress_inputEmpty`, 10, "ZSTD_error_", 2),
  ZSTD_error_parameter_combination_unsupported: 41,
};
for (const [name, values] of Object.entries({ WINDOWBITS: [8, 15, 15], CHUNK: [64, Infinity, 16384], MEMLEVEL: [1, 9, 8], LEVEL: [-1, 9, -1] })) {
  ["MIN", "MAX", "DEFAULT"].forEach((bound, index) => (constants[`Z_${bound}_${name}`] = values[index]));
}

const codes = { ...results, ...Object.fromEntries(Object.entries(results).map(([name, number]) => [number, name])) };

module.exports = { codes: Object.freeze(codes), constants: Object.freeze(constants) };
