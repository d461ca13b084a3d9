//! The formatters that a runtime has built, and the locales that it has looked up. They are outside the heap, so a snapshot starts with none.

use glowplug_builtins::for_extensions::extension_cache;
use glowplug_vm::for_builtins::{Completion, Flat, Units, Vm};
use icu_locale::Locale;
use rustc_hash::FxHashMap;
use std::any::{Any, TypeId};
use std::sync::Arc;

type Formatter = Arc<dyn Any + Send + Sync>;

/// The formatters of one type that were asked for in one way.
#[derive(Default)]
struct Shelf {
    /// For the empty key, which is by far the commonest. Comparing with an empty box is very slow on some processors.
    unnamed: Option<Formatter>,
    named: FxHashMap<Box<[u8]>, Formatter>,
}

/// How a formatter was asked for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Route {
    /// The key is all that it was made from: a formatter's settings, or a locale's tag.
    Settings,
    /// The key is the locale, or empty, that a `toLocale…` method was given with no options. The number tells apart the methods
    /// that use one type of formatter.
    Method(u8),
}

#[derive(Default)]
pub(crate) struct Cache {
    shelves: FxHashMap<(TypeId, Route), Shelf>,
    /// Sorting asks for it so often that looking on the shelves would take longer than comparing.
    pub default_collator: Option<Arc<crate::collator::Collator>>,
    pub default_locale: Option<Locale>,
    pub system_zone: Option<temporal_rs::TimeZone>,
}

impl Cache {
    pub fn of(vm: &mut Vm) -> &mut Cache {
        let cache = extension_cache(vm).get_or_insert_with(|| Box::new(Cache::default()));
        cache.downcast_mut().expect("only this module sets the extension's cache")
    }

    fn get<T: Any + Send + Sync>(&self, route: Route, key: &[u8]) -> Option<Arc<T>> {
        let shelf = self.shelves.get(&(TypeId::of::<T>(), route))?;
        let found = if key.is_empty() { shelf.unnamed.as_ref() } else { shelf.named.get(key) };
        Arc::clone(found?).downcast().ok()
    }

    /// `get`, with a key that is in the heap.
    pub fn find<T: Any + Send + Sync>(vm: &mut Vm, route: Route, key: Flat) -> Option<Arc<T>> {
        let cache = extension_cache(vm).take()?;
        let found = match (cache.downcast_ref::<Cache>(), key.units(vm)) {
            (Some(cache), Units::Latin1(key)) => cache.get(route, key),
            (Some(cache), wide) => cache.get(route, wide.to_rust().as_bytes()),
            (None, _) => None,
        };
        *extension_cache(vm) = Some(cache);
        found
    }

    pub fn insert<T: Any + Send + Sync>(&mut self, route: Route, key: &[u8], formatter: &Arc<T>) {
        let shelf = self.shelves.entry((TypeId::of::<T>(), route)).or_default();
        if key.is_empty() {
            shelf.unnamed = Some(Arc::clone(formatter) as _);
            return;
        }
        if shelf.named.len() >= tuning::intl::CACHED_FORMATTERS {
            shelf.named.clear();
        }
        shelf.named.insert(key.into(), Arc::clone(formatter) as _);
    }
}

/// Calls `make` only if the cache has nothing of its type for the key.
pub(crate) fn memoize<T: Any + Send + Sync>(
    vm: &mut Vm,
    route: Route,
    key: &[u8],
    make: impl FnOnce(&mut Vm) -> Completion<T>,
) -> Completion<Arc<T>> {
    if let Some(found) = Cache::of(vm).get(route, key) {
        return Ok(found);
    }
    let made = Arc::new(make(vm)?);
    Cache::of(vm).insert(route, key, &made);
    Ok(made)
}
