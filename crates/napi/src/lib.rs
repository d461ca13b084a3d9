//! [Node-API](https://nodejs.org/api/n-api.html), the C interface of native addons, over the engine's public API.
//!
//! ```text
//!  script --> foreign function --> Env::call_addon --> the addon's C code --> napi_… in `api/` --> Context
//!                                        ^
//!  other threads --> Mailbox --> event loop --> run_next_message
//! ```
//!
//! - **State.** A runtime has one [`Addons`](addons::Addons), and each addon that it has loaded has an [`Env`](env::Env). Every
//!   way into an addon leaves the running `Context` in the former, so that a function of the API finds it with two loads.
//! - **Values.** Cells never move, so a `napi_value` is the value's own bits. The context keeps alive all that it has handed out,
//!   and a handle scope is a mark in that list.
//! - **Exceptions** wait in the `Env` until the addon returns.
//! - **Finalizers** never run inside a collection, but among the jobs that follow it. So even a basic one has a whole context.
//! - **Other threads** touch only the [`Mailbox`](mailbox::Mailbox) and the queues of thread-safe functions.
//!
//! **Safety.** An addon is trusted as the engine is: each `unsafe` block here relies on its keeping the API's documented rules.
//! The exported functions are private, so only C can call them, and the types in `abi` stand for what it has promised.
//!
//! The executable must export the symbols `napi_*`, `node_api_*` and `uv_*`.

mod abi;
mod addons;
mod api;
mod env;
mod finalizers;
mod imports;
mod libuv;
mod loading;
mod mailbox;
mod shutdown;

pub use addons::{Host, count_messages, external_address, run_next_message, set_up};
pub use api::lifecycle::NodeVersion;
pub use libuv::watchers::run_watcher;
pub use loading::load;
pub use shutdown::{end_process, finish_work, shut_down};

/// The newest version of Node-API that is here.
pub const VERSION: u32 = 10;
