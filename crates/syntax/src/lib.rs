//! Lexer, parser, early errors and scope analysis. Knows nothing of the heap.

/// Source text as the engine stores strings. Positions everywhere are offsets in code units.
#[derive(Clone, Copy, Debug)]
pub enum Source<'a> {
    Latin1(&'a [u8]),
    Utf16(&'a [u16]),
}
