//! How JavaScript's data lies in the heap: declaring cells, the containers made of them, collecting them, and writing them to images.

pub(crate) mod cell;
pub(crate) mod finalizers;
pub(crate) mod gc;
mod image;
mod kind;
mod list;
pub(crate) mod owned_rows;
pub(crate) mod prefix;
pub(crate) mod table;

pub use cell::Cell;
pub(crate) use cell::Holds;
pub use gc::graph::{HeapEdgeLabel, HeapGraph, HeapNode, HeapNodeKind};
pub use image::{ImageContents, Remains, StringMark};
pub use kind::Kind;
pub use list::Bytes;
pub use list::{List, Values};
pub use table::{Cursor, Table, TableStore};
