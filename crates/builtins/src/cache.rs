//! What the library looks up outside the heap, once per runtime. An image does not keep it.

use glowplug_vm::for_builtins::Vm;

#[derive(Default)]
pub(crate) struct Cache {
    pub time_zone: Option<jiff::tz::TimeZone>,
    /// For `localeCompare` with no locale or options.
    pub collator: Option<icu_collator::CollatorBorrowed<'static>>,
}

impl Cache {
    pub fn of(vm: &mut Vm) -> &mut Cache {
        let cache = vm.library_cache.get_or_insert_with(|| Box::new(Cache::default()));
        cache.downcast_mut().expect("only this module sets the library's cache")
    }
}
