//! The exported functions, by subject. What each does, and which status it gives, is in <https://nodejs.org/api/n-api.html>.

mod buffers;
mod errors;
mod functions;
pub(crate) mod lifecycle;
mod objects;
mod primitives;
mod references;
pub(crate) mod scopes;
mod strings;
pub(crate) mod threadsafe;
pub(crate) mod work;
mod wraps;
