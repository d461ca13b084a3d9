//! The ECMAScript library, a module for each global. Knows nothing of tiers.

#![forbid(unsafe_code)]

mod arguments;
mod cache;
mod library;
pub mod structured;
mod support;

pub use collections::{preview_iterator, preview_weak_collection};
pub use date::{new_date, set_time_zone, time_of};
pub use json::parse_json;

use glowplug_vm::for_builtins::{Completion, Native, Realm, Vm};

/// Each part has `NATIVES`, which lists all of its tables, and an `install`. They are installed in this order.
macro_rules! parts {
    ($($part:ident,)*) => {
        /// The tables to give to `Vm::new`.
        pub fn natives() -> Vec<&'static [Native]> {
            [$($part::NATIVES,)*].concat()
        }

        fn install(vm: &mut Vm) -> Completion<()> {
            $($part::install(vm)?;)*
            Ok(())
        }
    };
}

mod array;
mod bigint;
mod binary;
mod boolean;
mod collections;
mod date;
mod disposable_stack;
mod error;
mod function;
mod generator;
mod global;
mod iterator;
mod json;
mod math;
mod number;
mod object;
mod promise;
mod proxy;
mod reflect;
mod regexp;
mod string;
mod symbol;
mod uri;
mod weak_ref;

parts! {
    object,
    function,
    error,
    array,
    iterator,
    generator,
    promise,
    collections,
    reflect,
    proxy,
    binary,
    weak_ref,
    disposable_stack,
    boolean,
    global,
    number,
    string,
    symbol,
    bigint,
    math,
    date,
    regexp,
    json,
    uri,
}

/// What other crates use to add globals of their own.
pub mod for_extensions {
    pub use crate::bigint::this_bigint;
    pub use crate::cache::extension_cache;
    pub use crate::date::{now, system_time_zone, this_date, zone_timestamp};
    pub use crate::error::{finish_error_class, new_error};
    pub use crate::number::this_number;
    pub use crate::string::{this_flat, transform_text};
    pub use crate::support::{
        callee_name, define_global, define_namespace, define_tag, incompatible_receiver, new_constructor,
    };
}

/// A realm with all of the standard globals, and those that `extend` adds.
pub fn new_realm(vm: &mut Vm, extend: fn(&mut Vm) -> Completion<()>) -> Completion<Realm> {
    let realm = Realm::new(vm)?;
    vm.in_realm(realm, |vm| install(vm).and_then(|()| extend(vm)))?;
    realm.finish(vm).map(|()| realm)
}
