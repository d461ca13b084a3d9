//! What the library looks up outside the heap, once per runtime. An image does not keep it.

use glowplug_vm::for_builtins::Vm;
use std::any::Any;

#[derive(Default)]
pub(crate) struct Cache {
    pub time_zone: Option<jiff::tz::TimeZone>,
    /// For `Intl`. It is dropped when the time zone changes.
    pub extension: Option<Box<dyn Any + Send>>,
}

impl Cache {
    pub fn of(vm: &mut Vm) -> &mut Cache {
        let cache = vm.library_cache.get_or_insert_with(|| Box::new(Cache::default()));
        cache.downcast_mut().expect("only this module sets the library's cache")
    }
}

/// A place in the cache for the crate that knows locales.
pub fn extension_cache(vm: &mut Vm) -> &mut Option<Box<dyn Any + Send>> {
    &mut Cache::of(vm).extension
}
