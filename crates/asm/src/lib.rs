//! A portable macro-assembler, one encoder per CPU, and executable memory.
