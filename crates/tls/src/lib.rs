//! TLS 1.2 and 1.3 over `rustls`, shaped as Node's interface needs it. It does no I/O: a [`Session`] takes the peer's bytes, and
//! writes its own to whatever it is given.
//!
//! As with OpenSSL, the handshake only proves that the peer has the key of the certificate that it shows. Whether that certificate
//! is to be trusted is a second step, [`chain::verify`], since programs may inspect the failure and go on. **The caller must take
//! that step, and check the name, before it sends or delivers any data.** It applies to a resumed session too.

#![forbid(unsafe_code)]

pub mod chain;
mod constraints;
mod context;
mod errors;
mod peer;
mod resumption;
mod session;
mod signing;
pub mod trust;

pub use context::{Context, Identity, Settings};
pub use resumption::{SavedSession, TicketKeys};
pub use session::{ClientOptions, Details, Hello, ServerOptions, Session};
