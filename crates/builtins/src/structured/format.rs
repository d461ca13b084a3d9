//! The constants of the format. A number is written in groups of seven bits, the lowest first.

use glowplug_vm::for_builtins::{Intrinsic, Kind};

pub const VERSION: u32 = 15;
pub(super) const FIRST_VERSION_WITH_VIEW_FLAGS: u32 = 14;

pub(super) mod tag {
    /// It may come before any tag.
    pub const PADDING: u8 = 0;
    pub const UNDEFINED: u8 = b'_';
    pub const NULL: u8 = b'0';
    pub const TRUE: u8 = b'T';
    pub const FALSE: u8 = b'F';
    /// A number whose lowest bit is the sign.
    pub const INT32: u8 = b'I';
    pub const UINT32: u8 = b'U';
    pub const DOUBLE: u8 = b'N';
    /// Twice the count of bytes, plus one if it is negative. Then the magnitude, lowest byte first.
    pub const BIGINT: u8 = b'Z';
    /// Each string has its count of bytes, then the bytes.
    pub const LATIN1: u8 = b'"';
    pub const UTF16: u8 = b'c';
    pub const UTF8: u8 = b'S';
    /// The number of an earlier object.
    pub const REFERENCE: u8 = b'^';
    /// Keys and values by turns. The end has their count.
    pub const OBJECT: u8 = b'o';
    pub const OBJECT_END: u8 = b'{';
    /// The length, each element, then other properties. The end has their count, and the length again.
    pub const DENSE_ARRAY: u8 = b'A';
    pub const DENSE_ARRAY_END: u8 = b'$';
    pub const HOLE: u8 = b'-';
    /// As a dense one, but its elements are among its properties.
    pub const SPARSE_ARRAY: u8 = b'a';
    pub const SPARSE_ARRAY_END: u8 = b'@';
    /// The end of either has the count of the values before it.
    pub const MAP: u8 = b';';
    pub const MAP_END: u8 = b':';
    pub const SET: u8 = b'\'';
    pub const SET_END: u8 = b',';
    pub const DATE: u8 = b'D';
    pub const TRUE_OBJECT: u8 = b'y';
    pub const FALSE_OBJECT: u8 = b'x';
    pub const NUMBER_OBJECT: u8 = b'n';
    pub const BIGINT_OBJECT: u8 = b'z';
    pub const STRING_OBJECT: u8 = b's';
    /// The source, then a bit for each flag.
    pub const REGEXP: u8 = b'R';
    pub const BUFFER: u8 = b'B';
    /// The length, the most that it may become, then the bytes.
    pub const RESIZABLE_BUFFER: u8 = b'~';
    /// These two have a place in a list.
    pub const TRANSFERRED_BUFFER: u8 = b't';
    pub const SHARED_BUFFER: u8 = b'u';
    pub const WASM_MODULE: u8 = b'w';
    /// Its maximum, a zero for addresses of 32 bits, and its buffer.
    pub const WASM_MEMORY: u8 = b'm';
    /// It follows its buffer: a letter for its kind, its offset and length in bytes, and its flags.
    pub const VIEW: u8 = b'V';
    /// A letter for its type, unless that is `Error`; then each part that it has, after the part's letter.
    pub const ERROR: u8 = b'r';
    pub const ERROR_MESSAGE: u8 = b'm';
    pub const ERROR_STACK: u8 = b's';
    pub const ERROR_CAUSE: u8 = b'c';
    pub const ERROR_END: u8 = b'.';
    /// What follows depends on the hook.
    pub const HOST_OBJECT: u8 = b'\\';

    // The rest are not V8's. See `short_forms.rs`.
    /// Before the whole value: no `REFERENCE` follows.
    pub const TREE: u8 = 1;
    /// An object: the count of its keys, the keys, then a value or a hole for each.
    pub const NEW_LAYOUT: u8 = 2;
    /// An object: the number of an earlier layout, then a value or a hole for each of its keys.
    pub const KNOWN_LAYOUT: u8 = 3;
    /// An array with no other properties: the length, then each element.
    pub const ONLY_ELEMENTS: u8 = 4;
}

pub(super) const VIEW_TRACKS_LENGTH: u64 = 1;
pub(super) const VIEW_HAS_RESIZABLE_BUFFER: u64 = 2;

/// By bit.
pub(super) const REGEXP_FLAGS: &[u8] = b"gimyusldv";

pub(super) const VIEWS: [(u8, Kind, Intrinsic); 13] = [
    (b'B', Kind::Uint8Array, Intrinsic::Uint8ArrayPrototype),
    (b'b', Kind::Int8Array, Intrinsic::Int8ArrayPrototype),
    (b'C', Kind::Uint8ClampedArray, Intrinsic::Uint8ClampedArrayPrototype),
    (b'w', Kind::Int16Array, Intrinsic::Int16ArrayPrototype),
    (b'W', Kind::Uint16Array, Intrinsic::Uint16ArrayPrototype),
    (b'd', Kind::Int32Array, Intrinsic::Int32ArrayPrototype),
    (b'D', Kind::Uint32Array, Intrinsic::Uint32ArrayPrototype),
    (b'h', Kind::Float16Array, Intrinsic::Float16ArrayPrototype),
    (b'f', Kind::Float32Array, Intrinsic::Float32ArrayPrototype),
    (b'F', Kind::Float64Array, Intrinsic::Float64ArrayPrototype),
    (b'q', Kind::BigInt64Array, Intrinsic::BigInt64ArrayPrototype),
    (b'Q', Kind::BigUint64Array, Intrinsic::BigUint64ArrayPrototype),
    (b'?', Kind::DataView, Intrinsic::DataViewPrototype),
];

pub(super) const ERRORS: [(u8, &str, Intrinsic); 6] = [
    (b'E', "EvalError", Intrinsic::EvalErrorPrototype),
    (b'R', "RangeError", Intrinsic::RangeErrorPrototype),
    (b'F', "ReferenceError", Intrinsic::ReferenceErrorPrototype),
    (b'S', "SyntaxError", Intrinsic::SyntaxErrorPrototype),
    (b'T', "TypeError", Intrinsic::TypeErrorPrototype),
    (b'U', "URIError", Intrinsic::UriErrorPrototype),
];
