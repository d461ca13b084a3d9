//! What `binding(name)` gives the JavaScript in `lib/`, whatever the host. Each module has one table, `TABLE`.

mod buffer;
mod cloning;
pub mod crypto;
mod inspect;
mod jobs;
mod loading;
mod text;
mod url;
pub mod zlib;

use crypto::{ciphers, keys};

pub use cloning::Writing;
pub use jobs::Work;

crate::tables! {
    pub(crate) static TABLES =
    buffer,
    ciphers,
    cloning,
    crypto,
    inspect,
    jobs,
    keys,
    loading,
    text,
    url,
    zlib,
}
