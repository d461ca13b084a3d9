//! An embedder's runtime: its API, and the bindings of `lib/internal/host.js`.

mod fetch;
mod host;
mod library;

pub use fetch::{FetchBody, FetchError, FetchRequest, FetchResponse, supply_fetch};
pub use host::{Severity, on_console};

use crate::layer::{Layer, Library};
use glowplug::{Binding, Options, Runtime, Snapshot, SnapshotError};
use std::io;

/// The key in the stash of what `embedded/globals.js` exports.
const ENTRY_POINTS: &str = "glowplug-web";

crate::tables! {
    static TABLES =
    fetch,
    host,
    library,
}

/// An embedder needs no files but this crate's.
static LAYER: Layer = Layer { library: Library { files: &[], folder: "", hash: 0 }, tables: TABLES };

fn of_this_build(options: Options) -> Options {
    Options { host_build: options.host_build ^ LAYER.source_hash(), ..options }
}

/// As [`Runtime::with_bindings`], with the web's globals in the runtime's first realm.
///
/// Timers run inside [`Runtime::settle`] and [`Runtime::finish`]. What a timer or a listener throws counts as an unhandled rejection.
///
/// See [the crate](crate) for an example.
pub fn runtime(options: Options, bindings: &[&'static [Binding]]) -> io::Result<Runtime> {
    let mut runtime = Runtime::with_bindings(of_this_build(options), &[&LAYER.bindings(), bindings].concat())?;
    let booted = runtime.with(|cx| {
        let exports = LAYER.boot(cx, "internal/embedded/globals")?;
        cx.stash(ENTRY_POINTS, exports)
    });
    booted.map_err(|error| io::Error::other(error.to_string()))?;
    Ok(runtime)
}

/// As [`Runtime::from_snapshot`], for a snapshot of a [`runtime`]. Call [`on_console`] and [`supply_fetch`] again, since no
/// snapshot holds a closure. Arrays that are still as `crypto.getRandomValues` left them are filled again, so that the pools of
/// libraries such as nanoid do not repeat.
///
/// ```
/// let mut first = glowplug_web::runtime(Default::default(), &[])?;
/// first.eval::<()>("setup.js", "var home = new URL('https://example.com/')")?;
/// let snapshot = first.snapshot()?;
/// let mut second = glowplug_web::runtime_from_snapshot(Default::default(), &[], (&snapshot).into())?;
/// assert_eq!(second.eval::<String>("main.js", "home.host")?, "example.com");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn runtime_from_snapshot(
    options: Options,
    bindings: &[&'static [Binding]],
    snapshot: Snapshot,
) -> Result<Runtime, SnapshotError> {
    let mut runtime =
        Runtime::from_snapshot(of_this_build(options), &[&LAYER.bindings(), bindings].concat(), snapshot)?;
    let restored = runtime.with(|cx| {
        let entry_points = cx.stashed(ENTRY_POINTS)?;
        cx.invoke::<()>(entry_points, "restore", ())
    });
    restored.map_err(|error| io::Error::other(error.to_string()))?;
    Ok(runtime)
}
