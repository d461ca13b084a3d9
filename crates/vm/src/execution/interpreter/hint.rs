//! The bits of an instruction's `Hint`: what it has met besides its usual case, which is int32s for arithmetic and
//! comparison, objects and constants for a test, an array for `length`, and a dense element for a keyed access.

use crate::memory::Kind;

pub const DOUBLE: u8 = 1;
pub const STRING: u8 = 2;
pub const OTHER: u8 = 4;
/// For `JumpIfTruthy`.
pub const INT: u8 = 8;
/// For arithmetic: two of them.
pub const BIGINT: u8 = 8;

/// For keyed access: an index at which there was no element.
pub const HOLE: u8 = 1;
/// For keyed access: a string or symbol as the key.
pub const NAMED: u8 = 8;
/// For keyed access, `OTHER` beside a typed array means that there have been ordinary elements too.
///
/// The top bits are the number of a typed array's kind, from one. This value means several.
pub const TYPED_ARRAYS: u8 = 0xf0;

pub(super) fn of_typed_array(kind: Kind) -> u8 {
    (kind as u8 - Kind::Int8Array as u8 + 1) << 4
}

/// The one kind of typed array that a keyed access has met.
pub fn typed_array(hint: u8) -> Option<Kind> {
    Some(Kind::from_byte(Kind::Int8Array as u8 + (hint >> 4).checked_sub(1)?)).filter(|kind| kind.is_typed_array())
}
