//! Protected code, which sees the standard objects as they were.
//!
//! Programs stub `Array.prototype.push` and add to `Object.prototype`, and a host's own JavaScript must not notice. So once a realm
//! is *protected*, each standard object has a table of its original properties, and a copy of the globals serves as the scope of
//! protected code. That code is written plainly: `list.push(item)` finds the original.
//!
//! What counts is the innermost frame that is not a built-in. So the lookups that a built-in makes for protected code, such as
//! that of `get` in `Object.defineProperty`, see the originals too. A callback or a job starts afresh.
//!
//! Until a program changes a standard object this costs nothing, since both views agree and the caches serve both. A change drops
//! the cached entries for that object. From then on, a key whose views differ is cached only at the program's own sites, and any
//! other lookup of it comes to [`Object::property_as_seen`].
//!
//! Only getting, assigning, `in` and `for (… in …)` are affected. Descriptors and lists of own keys show what is really there, as
//! inspecting and mocking need. A standard object's prototype is not protected, nor is what lies in a lazy namespace.

use crate::Vm;
use crate::code::Script;
use crate::execution::Completion;
use crate::memory::{Cell, Kind, List, Table};
use crate::object::{Accessor, Attributes, Object, Property, Shape};
use crate::realm::{Intrinsic, Realm};
use crate::value::{PropertyKey, Symbol, Value, name, symbol};

/// Whether the key is there for programs to set, so that all code sees its current value.
fn is_hook(vm: &Vm, key: PropertyKey) -> bool {
    [name::toJSON, name::prepareStackTrace, name::stackTraceLimit].contains(&key)
        || key.as_symbol().is_some_and(|symbol| symbol.has(vm, Symbol::REGISTERED | Symbol::PRIVATE))
}

impl Realm {
    /// Takes the standard objects as they now are for the originals. Gives the scope of protected code.
    pub fn protect(self, vm: &mut Vm) -> Completion<Object> {
        if let Some(scope) = self.protected_scope(vm) {
            return Ok(scope);
        }
        let (global, scope, mut standard) = (self.global(vm), Object::create(vm, Kind::Ordinary, None)?, List::new());
        scope.own_shape(vm)?;
        let names = global.own_keys(vm)?;
        for index in 0..names.len() {
            let key = PropertyKey(names.get(vm, index));
            let Some(property) = global.get_own_property(vm, key)? else { continue };
            scope.define_or_throw(vm, key, &property.to_descriptor(vm))?;
            standard.push(vm, property.value)?;
            if let Some(constructor) = property.value.as_constructor(vm)
                && let Some(prototype) = constructor.get_own_property(vm, name::prototype)?
            {
                standard.push(vm, prototype.value)?;
            }
        }
        for index in 0..Intrinsic::COUNT {
            standard.push(vm, self.intrinsics(vm).get(vm, index))?;
        }
        for index in 0..standard.len() {
            if let Some(object) = standard.get(vm, index).as_object()
                && object != global
                && !matches!(object.kind(vm), Kind::Proxy | Kind::Lazy)
            {
                object.keep_originals(vm)?;
            }
        }
        self.set_protected_scope(vm, Some(scope));
        Ok(scope)
    }
}

impl Object {
    fn keep_originals(self, vm: &mut Vm) -> Completion<()> {
        let keys = self.own_keys(vm)?;
        // The engine fills a few prototypes of its own on first use.
        if keys.is_empty() || self.get_private(vm, symbol::originals).is_some() {
            return Ok(());
        }
        let originals = Table::new(vm, 0);
        for index in 0..keys.len() {
            let key = PropertyKey(keys.get(vm, index));
            if let Some(property) = self.get_own_property(vm, key)? {
                originals.set(vm, key.0, property.value)?;
            }
        }
        self.own_shape(vm)?;
        self.set_private(vm, symbol::originals, Value::cell(originals))?;
        self.add_flags(vm, Object::WATCHED);
        Ok(())
    }

    /// For a watched object, before a property is added, removed, reconfigured or given another value.
    pub(super) fn note_alteration(self, vm: &mut Vm, key: PropertyKey) {
        if !is_hook(vm, key) && self.get_private(vm, symbol::originals).is_some() {
            self.add_flags(vm, Object::ALTERED);
        }
    }

    /// Before a property gets another value. Entries keep only where a value is, so those that both views share must go.
    pub(super) fn part_views(self, vm: &mut Vm, key: PropertyKey) {
        if self.originals_for(vm, key).is_some() && !self.differs_from_original(vm, key) {
            self.renew_shape(vm, Shape::CACHED);
            self.invalidate_chain(vm);
        }
    }

    /// `None` if both views surely agree on the key.
    fn originals_for(self, vm: &mut Vm, key: PropertyKey) -> Option<Table> {
        if !self.has(vm, Object::ALTERED) || is_hook(vm, key) {
            return None;
        }
        self.get_private(vm, symbol::originals).map(Value::assume)
    }

    /// `key` is not an index.
    #[cold]
    pub(crate) fn differs_from_original(self, vm: &mut Vm, key: PropertyKey) -> bool {
        let Some(originals) = self.originals_for(vm, key) else { return false };
        let current = self.shape(vm).lookup(vm, key).map(|slot| self.slot(vm, slot.index));
        originals.get_identical(vm, key.0) != current
    }

    /// The own property that the running code finds, as it walks a chain.
    #[inline(always)]
    pub(super) fn property_as_seen(self, vm: &mut Vm, key: PropertyKey) -> Completion<Option<Property>> {
        if self.has(vm, Object::ALTERED) { self.altered_property(vm, key) } else { self.get_own_property(vm, key) }
    }

    #[cold]
    fn altered_property(self, vm: &mut Vm, key: PropertyKey) -> Completion<Option<Property>> {
        let Some(originals) = self.originals_for(vm, key).filter(|_| vm.is_running_protected_code()) else {
            return self.get_own_property(vm, key);
        };
        // It is writable, so that freezing a prototype keeps no protected code from giving its objects the same key.
        Ok(originals.get_identical(vm, key.0).map(|value| match value.as_cell::<Accessor>() {
            Some(accessor) => Property::of_accessor(accessor, Attributes::HIDDEN),
            None => Property::new(value, Attributes::HIDDEN),
        }))
    }
}

impl Vm {
    fn is_running_protected_code(&self) -> bool {
        self.frames_of_job()
            .filter_map(|frame| frame.callee().code(self).script(self))
            .find(|script| !script.has(self, Script::BUILT_IN))
            .is_some_and(|script| script.has(self, Script::PROTECTED))
    }

    /// Whether the running function's sites only ever serve the program's view.
    pub(crate) fn is_running_program(&self) -> bool {
        let script = self.frame.callee().code(self).script(self);
        script.is_some_and(|script| !script.has(self, Script::BUILT_IN | Script::PROTECTED))
    }
}
