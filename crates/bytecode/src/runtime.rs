//! The rare operations behind `CallRuntime`. Each comment gives the arguments, then any result.

use crate::operands::byte_enum;

byte_enum! {
    pub enum Runtime {
        /// `(coroutine, value)`: fulfils an async function, giving its promise.
        AsyncResolve,
        /// `(coroutine, error)`: rejects an async function, giving its promise.
        AsyncReject,
    }
}
