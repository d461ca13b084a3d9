//! The public API of Glowplug, a JavaScript engine. It knows nothing of Node.
//!
//! A [`Runtime`] owns a heap. All work happens inside [`Runtime::with`], through a [`Context`]. The [`Value`]s that a
//! context hands out stay alive as long as it does, and cannot leave it.
//!
//! | To | See |
//! |---|---|
//! | Call in both directions | [`Context::apply`], [`Context::typed_function`], [`Context::function`], [`class!`] |
//! | Keep a value | [`Handle`], [`WeakHandle`], [`Context::stash`], [`Context::on_collected`] |
//! | Pass bytes with no copy | [`Context::edit_bytes`], [`Context::take_bytes`], [`Context::share_bytes`], [`Context::pin_bytes`] |
//! | Copy values to another runtime | [`Serialized`] |
//! | Load modules | [`ModuleLoader`] |
//! | Wait for promises and futures | [`Runtime::settle`], [`Context::promise`], [`Runtime::on_unhandled_rejection`] |
//! | Start from a snapshot | [`Runtime::snapshot`], [`include_snapshot!`], [`bindings!`], [`HostClass::save`] |
//! | Debug scripts | [`Context::attach_debugger`] |
//! | Limit scripts | [`Options`], [`Runtime::set_deadline`], [`InterruptHandle`] |
//!
//! ```
//! use glowplug::{Options, Runtime, Value};
//!
//! let mut runtime = Runtime::new(Options::default())?;
//! let answer = runtime.with(|cx| {
//!     let double = cx.function("double", |cx, call| Ok(Value::from(2.0 * cx.to_number(call.arg(0))?)))?;
//!     cx.set(cx.global(), "double", double)?;
//!     let result = cx.eval("answer.js", "double(21)")?;
//!     cx.to_string(result)
//! })?;
//! assert_eq!(answer, "42");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![deny(unsafe_code)]

mod bigints;
mod bytes;
mod class;
mod cloning;
mod context;
mod convert;
mod coverage;
mod dates;
mod debugging;
mod error;
mod examining;
mod extensions;
mod file_loader;
mod foreign;
mod handle;
mod host;
mod interrupt;
mod introspection;
mod jobs;
mod memory;
mod module_hooks;
mod module_records;
mod modules;
mod options;
mod places;
mod prepared;
mod profile;
mod properties;
mod realms;
mod reflection;
mod running;
mod runtime;
mod scripts;
#[cfg(feature = "serde")]
mod serde;
mod snapshot;
mod source;
mod stopping;
mod tasks;
mod typed;
mod typescript;
mod units;
mod value;

#[cfg(feature = "serde")]
pub use crate::serde::Serde;
pub use bytes::{BytesMut, OwnedBytes, PinnedBytes, SharedBytes, ViewKind, ViewLayout};
pub use class::HostClass;
pub use cloning::{CloneMark, Cloning, HostObjects, Serialized, Shared};
pub use context::Context;
pub use convert::{FromValue, IntoValue};
pub use coverage::{Block, BlockKind, CoverageMode, CoverageRange, FunctionCounts, FunctionCoverage, ScriptCoverage};
pub use debugging::{BreakKind, BreakLocation, Frame, Onward, Pause, ScopeContents, ScopeKind, ScopeOwner, Thrown};
pub use error::{Error, ErrorKind, ErrorType, Exception, Location, Result};
pub use file_loader::FileLoader;
pub use foreign::{ForeignData, Mark};
pub use handle::{Handle, WeakHandle};
pub use host::{Binding, Call};
pub use interrupt::InterruptHandle;
pub use introspection::{Class, PromiseState};
pub use jobs::Rejection;
pub use memory::{HeapEdgeLabel, HeapGraph, HeapNode, HeapNodeKind, MemoryUsage, OutsideMemory};
pub use module_records::{ModuleRecord, ModuleRequest, ModuleStatus};
pub use modules::{CompiledModule, ModuleLoader};
pub use options::{Options, Tier};
pub use prepared::{CodeProfile, ScriptKind, ScriptProfile};
pub use profile::{Activity, Profile, ProfileNode, ProfileSample, Profiling};
pub use reflection::{Contents, Key, PrivateName, Property};
pub use running::Origin;
pub use runtime::Runtime;
pub use scripts::{Place, ScriptInfo};
pub use snapshot::{
    AlignedSnapshot, OwnedSnapshot, Remains, SNAPSHOT_ALIGNMENT, Snapshot, SnapshotContents, SnapshotError,
    SnapshotSummary, StringMark, build_id,
};
pub use source::read_source;
pub use stopping::Stopper;
pub use typed::{Arguments, TypedFunction};
pub use typescript::TypeScriptError;
pub use units::Units;
pub use value::Value;
