//! The globals that browsers and servers share, for a Glowplug runtime: `console`, timers, events, `URL`, `URLPattern`, encoding,
//! `structuredClone`, `Blob`, `FormData`, streams, `Headers`, `Request`, `Response` and `crypto`. Scripts reach no file and no
//! network through them, and have `fetch` only after [`supply_fetch`].
//!
//! ```
//! let mut runtime = glowplug_web::runtime(Default::default(), &[])?;
//! let work = runtime.settle::<String>(|cx| {
//!     cx.eval("main.js", "new Promise((wake) => setTimeout(wake, 1)).then(() => new URL('HTTP://Example.com/a/..').href)")
//! });
//! assert_eq!(pollster::block_on(work)?, "http://example.com/");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The classes are JavaScript, in `lib/`. Each file is loaded when a script first uses it, and asks `internal/host.js` for all
//! that differs between an embedder and the `glowplug` command.

#![forbid(unsafe_code)]

mod bindings;
mod embedder;
#[doc(hidden)]
pub mod layer;
mod library;

pub use embedder::{
    FetchBody, FetchError, FetchRequest, FetchResponse, Severity, on_console, runtime, runtime_from_snapshot,
    supply_fetch,
};
