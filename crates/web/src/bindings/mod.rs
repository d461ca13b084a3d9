//! What `binding(name)` gives the JavaScript in `lib/`, whatever the host. Each module has one table, `TABLE`.

mod buffer;
mod cloning;
mod inspect;
mod loading;
mod text;
mod url;
pub mod zlib;

pub use cloning::Writing;

crate::tables! {
    pub(crate) static TABLES =
    buffer,
    cloning,
    inspect,
    loading,
    text,
    url,
    zlib,
}
