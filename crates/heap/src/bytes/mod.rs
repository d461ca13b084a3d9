//! The bytes of buffers: owning them outside the region, reaching them wherever they are, and lending them to I/O.

mod owned;
mod pinned;
mod racy;
mod span;
mod spare;

pub use owned::{OwnedBytes, Reservation};
pub use pinned::PinnedBytes;
pub use span::{ByteSpan, BytesMut};
pub(crate) use spare::Spares;
