//! Inline caches: remembering where a property was found, so that the next access need not search for it.
//!
//! Objects that got the same properties in the same order share a shape. An [`Entry`] says how to load or store one key on
//! objects of one shape, and only ever repeats what the full algorithm has just been found to do. Each instruction that names a
//! property has a [`Site`] for its entries. After `point.x` and `point.move()` have run, their sites hold:
//!
//! ```text
//!              shape      slot                 holder            validity
//! .x           {x, y}     word 2 of the object
//! .move        {x, y}     word 1 of the store  Point.prototype   the cell of Point.prototype's chain
//! ```
//!
//! The first entry is right for any object with that shape. The second also needs the prototypes to stay as they are, which one
//! load from the validity cell shows: changing a prototype's properties clears the cells of all the chains that it is on.
//!
//! A site has room for five entries. One that meets more shapes is *megamorphic*, and from then on uses two caches that the
//! whole runtime shares, keyed by shape and key. So do computed keys and native code.
//!
//! Entries are data, and no code is patched. Each tier reads them in its own way:
//!
//! | Tier | Does |
//! |---|---|
//! | The interpreter | Compares the shape with the site's first entry, and calls this module for the rest |
//! | Baseline code | Has the entries that it was compiled with as immediates. A miss goes to a stub, which tries the site, the shared cache and then this module |
//! | Optimized code | Checks the shape once for many accesses, and exits on a miss |

mod calls;
mod entry;
mod global;
mod megamorphic;
pub(crate) mod sandbox;
mod site;

pub use calls::CallTarget;
pub(crate) use calls::record_call;
pub use entry::Entry;
pub(crate) use megamorphic::Caches;
pub use megamorphic::{CACHE_BITS, CACHE_HASH_MULTIPLIER, CACHE_KEY_SHIFT, DEFINING, STORE_CACHE_START, SharedCache};
pub(crate) use site::Feedback;
pub use site::{MoreEntries, Site};

use crate::Vm;
use crate::execution::Completion;
use crate::memory::{Cell, Kind};
use crate::object::{Attributes, Descriptor, Object, Origin, Property, Shape, Validity};
use crate::realm::Intrinsic;
use crate::realm::module::Namespace;
use crate::value::{PropertyKey, Value, name};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Store {
    Assign,
    Define,
}

/// Where an entry is going.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Cache {
    /// One of the running function's.
    Site,
    Shared,
}

impl Cache {
    /// False if the cache serves protected code, and that sees the key otherwise.
    #[inline(always)]
    fn may_describe(self, vm: &mut Vm, holder: Object, key: PropertyKey) -> bool {
        holder.behavior_for(vm, key).is_none()
            && (!holder.has(vm, Object::ALTERED)
                || !holder.differs_from_original(vm, key)
                || (self == Cache::Site && vm.is_running_program()))
    }
}

/// `[[Get]]` of a key that is not an index.
#[inline]
pub(crate) fn load(vm: &mut Vm, object: Object, key: PropertyKey, receiver: Value) -> Completion {
    match vm.caches.find_load(vm, object.shape(vm), key) {
        Some(entry) => entry.load(vm, object, receiver),
        None => load_uncached(vm, object, key, receiver),
    }
}

#[inline(never)]
fn load_uncached(vm: &mut Vm, object: Object, key: PropertyKey, receiver: Value) -> Completion {
    match if object.is(vm, Kind::Proxy) { None } else { resolve_shared_load(vm, object, key)? } {
        Some(entry) => entry.load(vm, object, receiver),
        None => object.get_with_receiver(vm, key, receiver),
    }
}

fn resolve_shared_load(vm: &mut Vm, object: Object, key: PropertyKey) -> Completion<Option<Entry>> {
    let entry = resolve_load(vm, object, key, Cache::Shared)?;
    if let Some(entry) = entry.filter(|entry| entry.shape != 0) {
        vm.caches.add_load(key, entry);
    }
    Ok(entry)
}

/// Where a named property is. `None` if only the full algorithm can tell.
#[inline]
fn locate(vm: &mut Vm, object: Object, key: PropertyKey) -> Completion<Option<Entry>> {
    match vm.caches.find_load(vm, object.shape(vm), key) {
        Some(entry) => Ok(Some(entry)),
        None => resolve_shared_load(vm, object, key),
    }
}

impl Object {
    #[inline]
    pub fn has_own_property(self, vm: &mut Vm, key: PropertyKey) -> Completion<bool> {
        if key.as_index().is_none()
            && !self.shape(vm).is_owned(vm)
            && let Some(entry) = locate(vm, self, key)?
        {
            return Ok(!entry.has(Entry::INHERITED));
        }
        Ok(self.get_own_property(vm, key)?.is_some())
    }

    /// `has_property`, through the cache.
    #[inline]
    pub fn has_key(self, vm: &mut Vm, key: PropertyKey) -> Completion<bool> {
        match key.as_index() {
            Some(index) if self.dense(vm, index).is_some() => Ok(true),
            Some(_) if self.holes_are_absent(vm) => Ok(false),
            Some(_) => self.has_property(vm, key),
            None => locate(vm, self, key)?.map_or_else(|| self.has_property(vm, key), |entry| Ok(!entry.is_absence())),
        }
    }
}

/// A named load at an instruction whose site's first entry did not match.
#[inline]
pub(crate) fn load_at_site(vm: &mut Vm, site: Site, receiver: Value, key: PropertyKey) -> Completion {
    let (object, shape) = match receiver.as_object() {
        Some(object) => (object, object.shape(vm).0),
        None if receiver.is_string() && key != name::length => (Object(0), Entry::STRING_SHAPE),
        None => return receiver.get(vm, key),
    };
    if receiver.is_object() && (!site.is_learning(vm) || object.is(vm, Kind::Proxy)) {
        return load(vm, object, key, receiver);
    }
    if let Some(entry) = site.find(vm, shape) {
        return entry.load(vm, object, receiver);
    }
    if !site.is_learning(vm) {
        return receiver.get(vm, key);
    }
    let entry =
        if receiver.is_object() { resolve_load(vm, object, key, Cache::Site)? } else { resolve_string_load(vm, key)? };
    let Some(entry) = entry else { return receiver.get(vm, key) };
    site.record(vm, entry);
    entry.load(vm, object, receiver)
}

/// An entry that is right for now; if it may not be kept, its shape is zero.
fn resolve_load(vm: &mut Vm, object: Object, key: PropertyKey, cache: Cache) -> Completion<Option<Entry>> {
    if !cache.may_describe(vm, object, key) {
        return Ok(if cache == Cache::Site { resolve_export(vm, object, key) } else { None });
    }
    if let Some(slot) = object.lookup(vm, key)? {
        let shape = object.shape(vm);
        let kept = if shape.allow_caching(vm, Shape::CACHED) { shape.0 } else { 0 };
        return Ok(Entry::of_slot(vm, object, slot).map(|entry| Entry { shape: kept, ..entry }));
    }
    let shape = object.shape(vm);
    let Some(entry) = resolve_inherited(vm, shape.prototype(vm), key, cache)? else { return Ok(None) };
    Ok(Some(Entry { shape: if shape.allow_caching(vm, Shape::ABSENCE_CACHED) { shape.0 } else { 0 }, ..entry }))
}

/// Each module's namespace has a shape of its own, and a variable that is initialized stays so.
fn resolve_export(vm: &mut Vm, object: Object, key: PropertyKey) -> Option<Entry> {
    let cell = object.is(vm, Kind::Namespace).then(|| Namespace::cell(vm, object, key))??;
    let shape = object.shape(vm);
    (!cell.get(vm, 0).is_hole() && shape.allow_caching(vm, Shape::CACHED)).then(|| Entry::of_export(shape, cell))
}

fn resolve_string_load(vm: &mut Vm, key: PropertyKey) -> Completion<Option<Entry>> {
    let entry = resolve_inherited(vm, Some(vm.intrinsic(Intrinsic::StringPrototype)), key, Cache::Site)?;
    Ok(entry.map(|entry| Entry { shape: Entry::STRING_SHAPE, ..entry }))
}

fn resolve_inherited(
    vm: &mut Vm,
    prototype: Option<Object>,
    key: PropertyKey,
    cache: Cache,
) -> Completion<Option<Entry>> {
    let (mut next, mut found) = (prototype, Some(Entry::ABSENCE));
    while let Some(holder) = next {
        if !cache.may_describe(vm, holder, key) {
            return Ok(None);
        }
        if let Some(slot) = holder.lookup(vm, key)? {
            found = Entry::of_slot(vm, holder, slot).map(|entry| entry.held_by(holder));
            break;
        }
        next = holder.shape(vm).prototype(vm);
    }
    let validity = Validity::of_chain(vm, prototype)?;
    Ok(found.map(|entry| Entry { validity: validity.0, ..entry }))
}

/// `[[Set]]` or CreateDataProperty, of a key that is not an index. False if it is refused.
#[inline]
pub(crate) fn store(
    vm: &mut Vm,
    object: Object,
    key: PropertyKey,
    value: Value,
    how: Store,
    origin: Origin,
) -> Completion<bool> {
    let row_key =
        if how == Store::Define { PropertyKey(Value::from_bits(key.0.bits() | u64::from(DEFINING))) } else { key };
    if let Some(entry) = vm.caches.find_store(vm, object.shape(vm), row_key) {
        return entry.store(vm, object, value);
    }
    let (done, entry) = store_uncached(vm, object, key, value, how, origin, Cache::Shared)?;
    if let Some(entry) = entry {
        vm.caches.add_store(row_key, entry);
    }
    Ok(done)
}

/// A named store at an instruction whose site's first entry did not match.
#[inline]
pub(crate) fn store_at_site(
    vm: &mut Vm,
    site: Site,
    object: Object,
    key: PropertyKey,
    value: Value,
    how: Store,
) -> Completion<bool> {
    if !site.is_learning(vm) {
        return store(vm, object, key, value, how, Origin::Named);
    }
    if let Some(entry) = site.find(vm, object.shape(vm).0) {
        return entry.store(vm, object, value);
    }
    let (done, entry) = store_uncached(vm, object, key, value, how, Origin::Named, Cache::Site)?;
    if let Some(entry) = entry {
        site.record(vm, entry);
    }
    Ok(done)
}

/// Does the store, and gives the entry that would repeat it, if there is one.
#[inline(never)]
fn store_uncached(
    vm: &mut Vm,
    object: Object,
    key: PropertyKey,
    value: Value,
    how: Store,
    origin: Origin,
    cache: Cache,
) -> Completion<(bool, Option<Entry>)> {
    let in_full = |vm: &mut Vm| match how {
        Store::Assign => Ok((object.set_with_receiver(vm, key, value, object.into())?, None)),
        Store::Define => Ok((object.define_own_property(vm, key, &Descriptor::data(value, Attributes::ALL))?, None)),
    };
    let call_setter = |vm: &mut Vm, entry: Entry, reliance| {
        let shape = object.shape(vm);
        let entry = Entry { shape: shape.0, ..entry };
        let kept = shape.allow_caching(vm, reliance).then_some(entry);
        let done = entry.store(vm, object, value)?;
        // The setter may have dropped every other reference to what the entry names.
        Ok((done, std::hint::black_box(kept)))
    };
    if !cache.may_describe(vm, object, key) {
        return in_full(vm);
    }
    object.materialize(vm)?;
    let shape = object.shape(vm);
    if let Some(slot) = shape.lookup(vm, key) {
        let entry = Entry::of_slot(vm, object, slot);
        let attributes = slot.attributes.without(Attributes::IN_CELL);
        return match entry {
            Some(entry) if attributes.is_accessor() && how == Store::Assign => call_setter(vm, entry, Shape::CACHED),
            _ if attributes == Attributes::ALL || (attributes.writable() && how == Store::Assign) => {
                object.write_property(vm, key, slot, value);
                let is_watched =
                    object.has(vm, Object::WATCHED) || (key == name::prototype && object.is(vm, Kind::Function));
                let entry = entry.filter(|_| !is_watched && shape.allow_caching(vm, Shape::CACHED));
                if entry.is_some() && shape.is_owned(vm) {
                    object.let_vary(vm);
                }
                Ok((true, entry.map(|entry| Entry { shape: shape.0, ..entry })))
            }
            _ => in_full(vm),
        };
    }
    let mut validity = Validity::ALWAYS.0;
    if how == Store::Assign {
        let Some(inherited) = resolve_inherited(vm, shape.prototype(vm), key, cache)? else { return in_full(vm) };
        if inherited.has(Entry::ACCESSOR) {
            return call_setter(vm, inherited, Shape::ABSENCE_CACHED);
        }
        if !inherited.is_absence()
            && Object(inherited.holder).lookup(vm, key)?.is_some_and(|slot| !slot.attributes.writable())
        {
            // Protected code does not see that a standard object has been frozen.
            return if Object(inherited.holder).has(vm, Object::ALTERED) { in_full(vm) } else { Ok((false, None)) };
        }
        validity = inherited.validity;
    }
    if object.has(vm, Object::NOT_EXTENSIBLE) {
        return Ok((false, None));
    }
    object.add_named(vm, key, Property::new(value, Attributes::ALL), origin)?;
    Ok((true, Entry::of_addition(vm, object, shape).map(|entry| Entry { validity, ..entry })))
}

impl Vm {
    /// What the megamorphic cache knows of loading a key.
    pub fn cached_load(&self, shape: Shape, key: PropertyKey) -> Option<Entry> {
        self.caches.find_load(self, shape, key).filter(|entry| entry.is_live(self))
    }

    /// The same for assigning to it, or for adding it if it is a private name.
    pub fn cached_store(&self, shape: Shape, key: PropertyKey) -> Option<Entry> {
        self.caches.find_store(self, shape, key).filter(|entry| entry.is_live(self))
    }

    /// For a private name, which has no site: the cached loads of it, whatever their shapes.
    pub fn cached_loads(&self, key: PropertyKey) -> impl Iterator<Item = Entry> {
        self.caches.entries_for(SharedCache::Loads, key).filter(|entry| entry.is_live(self))
    }

    /// The same for stores.
    pub fn cached_stores(&self, key: PropertyKey) -> impl Iterator<Item = Entry> {
        self.caches.entries_for(SharedCache::Stores, key).filter(|entry| entry.is_live(self))
    }
}

/// The entry for a private name that the object has.
#[inline]
pub(crate) fn locate_private(vm: &mut Vm, object: Object, key: PropertyKey) -> Option<Entry> {
    let shape = object.shape(vm);
    vm.caches.find_load(vm, shape, key).or_else(|| {
        let slot = shape.lookup(vm, key)?;
        let entry = Entry { shape: shape.0, ..Entry::of_slot(vm, object, slot)? };
        if shape.allow_caching(vm, Shape::CACHED) {
            vm.caches.add_load(key, entry);
        }
        // The entry serves for stores too.
        if shape.is_owned(vm) {
            object.let_vary(vm);
        }
        Some(entry)
    })
}

/// Adds a private name. False if the object has it.
pub(crate) fn define_private(vm: &mut Vm, object: Object, key: PropertyKey, value: Value) -> Completion<bool> {
    if let Some(entry) = vm.caches.find_store(vm, object.shape(vm), key) {
        return entry.store(vm, object, value);
    }
    object.materialize(vm)?;
    let shape = object.shape(vm);
    if shape.lookup(vm, key).is_some() {
        return Ok(false);
    }
    object.set_private(vm, key, value)?;
    if let Some(entry) = Entry::of_addition(vm, object, shape) {
        vm.caches.add_store(key, entry);
    }
    Ok(true)
}
