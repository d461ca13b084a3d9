//! What lets caches and fast paths rely on prototypes: validity cells and protectors.

use crate::Vm;
use crate::execution::Completion;
use crate::memory::cell::cell;
use crate::memory::{Cell, Kind, prefix};
use crate::object::{InterestingKey, Object, Shape};
use crate::realm::Intrinsic;
use crate::tiers::Assumption;
use crate::value::{PropertyKey, Value, name, symbol};

cell! {
    /// Hangs off the owned shape of an object that is a prototype.
    pub struct PrototypeInfo {
        pub(crate) first_root: Option<Shape>,
        validity: Option<Validity>,
    }
}

cell! {
    /// Valid until a property is added to, removed from or reconfigured on its prototype or one above it, or one of
    /// them gets another prototype. Values may change: a cache keeps where the property is, and not what it holds.
    pub struct Validity {
        pub valid: u32,
        /// A weak list of the cells of the prototypes just below. The collector treats both fields specially.
        pub(crate) first_dependent: u32,
        pub(crate) next_sibling: u32,
    }
}

impl Validity {
    pub const ALWAYS: Validity = Validity(0);
    /// Optimized code relies on it.
    pub(crate) const ASSUMED: u16 = 1;

    #[inline(always)]
    pub fn holds(self, vm: &Vm) -> bool {
        self.valid(vm) != 0
    }

    fn invalidate(self, vm: &mut Vm) {
        let mut pending = Vec::new();
        let mut next = Some(self);
        while let Some(cell) = next {
            if cell.holds(vm) && cell.has(vm, Validity::ASSUMED) {
                Assumption::Valid(cell).revoke(vm);
            }
            cell.set_valid(vm, 0);
            let mut dependent = Validity(cell.first_dependent(vm));
            while dependent.0 != 0 {
                pending.push(dependent);
                dependent = Validity(dependent.next_sibling(vm));
            }
            cell.set_first_dependent(vm, 0);
            next = pending.pop();
        }
    }

    /// The cell for the chain that starts at `prototype`.
    pub(crate) fn of_chain(vm: &mut Vm, prototype: Option<Object>) -> Completion<Validity> {
        let (mut lacking, mut above) = (Vec::new(), Validity::ALWAYS);
        let mut next = prototype;
        while let Some(object) = next {
            let info = object.prototype_info(vm)?;
            if let Some(validity) = info.validity(vm).filter(|validity| validity.holds(vm)) {
                above = validity;
                break;
            }
            lacking.push(info);
            next = object.shape(vm).prototype(vm);
        }
        for info in lacking.into_iter().rev() {
            let validity: Validity = vm.new_cell(Kind::Validity);
            validity.set_valid(vm, 1);
            if above != Validity::ALWAYS {
                validity.set_next_sibling(vm, above.first_dependent(vm));
                above.set_first_dependent(vm, validity.0);
                vm.heap.barrier(above.0);
            }
            info.set_validity(vm, Some(validity));
            above = validity;
        }
        // The caller's offset may be the only thing that keeps the chain, and so the list above, alive.
        std::hint::black_box(prototype);
        Ok(above)
    }
}

/// An assumption about every realm, which holds until a script breaks it for good.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Protector {
    /// `Array.prototype` and `Object.prototype` have no elements, and the one still inherits from the other.
    NoInheritedElements = 1,
    /// Arrays, strings, maps and sets iterate as specified: `@@iterator`, `next` and `return` are as they were.
    Iteration = 2,
    /// `Array.prototype.constructor` and `Array[@@species]` are as they were.
    ArraySpecies = 4,
    /// `then`, `constructor`, `resolve` and `@@species` of `Promise` and its prototype are as they were.
    Promise = 8,
    /// No property that `RegExp.prototype` started with, nor `RegExp[@@species]`, has changed.
    RegExp = 16,
    /// No other thread can grow a buffer, so a view's length changes only while this thread runs a call.
    OwnLengths = 32,
    /// No other thread has the bytes of any buffer, so only this thread changes them.
    OwnBytes = 64,
    /// `Array.prototype` and `Object.prototype` have no [`InterestingKey`], so a search for one can stop short of them.
    NoInheritedInterest = 128,
}

impl Protector {
    const OF_PROTOTYPES: [Protector; 6] = {
        use Protector::*;
        [NoInheritedElements, NoInheritedInterest, Iteration, ArraySpecies, Promise, RegExp]
    };
}

impl Vm {
    #[inline(always)]
    pub fn holds(&self, protector: Protector) -> bool {
        self.heap.region.read::<u32>(prefix::BROKEN_PROTECTORS) & protector as u32 == 0
    }

    pub(crate) fn break_protector(&mut self, protector: Protector) {
        if self.holds(protector) {
            Assumption::Protector(protector).revoke(self);
            let broken = self.heap.region.read::<u32>(prefix::BROKEN_PROTECTORS);
            self.heap.region.write(prefix::BROKEN_PROTECTORS, broken | protector as u32);
        }
    }

    /// Marks the objects that protectors rely on, once a realm's built-ins are complete.
    pub(crate) fn watch_intrinsics(&mut self) -> Completion<()> {
        use Intrinsic::*;
        for intrinsic in [
            ObjectPrototype,
            ArrayPrototype,
            Array,
            IteratorPrototype,
            ArrayIteratorPrototype,
            MapPrototype,
            SetPrototype,
            MapIteratorPrototype,
            SetIteratorPrototype,
            StringPrototype,
            StringIteratorPrototype,
            Promise,
            PromisePrototype,
            RegExp,
            RegExpPrototype,
        ] {
            if let Some(object) = self.realm().try_intrinsic(self, intrinsic) {
                object.own_shape(self)?;
                object.add_flags(self, crate::object::Object::WATCHED);
                object.set_private(self, symbol::intrinsic, Value::int(intrinsic as i32))?;
            }
        }
        Ok(())
    }

    #[cold]
    pub(crate) fn note_watched_change(&mut self, object: Object, key: PropertyKey) {
        object.note_alteration(self, key);
        let Some(role) = object.get_private(self, symbol::intrinsic) else { return };
        let is = |intrinsic: Intrinsic| role == Value::int(intrinsic as i32);
        let species = key == name::constructor || key == symbol::species;
        let protector = if key.as_index().is_some() {
            object.has(self, Object::STANDARD_PROTOTYPE).then_some(Protector::NoInheritedElements)
        } else if object.has(self, Object::STANDARD_PROTOTYPE) && InterestingKey::bit_of(key) != 0 {
            Some(Protector::NoInheritedInterest)
        } else if is(Intrinsic::RegExpPrototype) {
            (object.shape(self).lookup(self, key).is_some() && !key.is_private(self)).then_some(Protector::RegExp)
        } else if is(Intrinsic::RegExp) {
            species.then_some(Protector::RegExp)
        } else if is(Intrinsic::Promise) || is(Intrinsic::PromisePrototype) {
            (species || key == name::then || key == name::resolve).then_some(Protector::Promise)
        } else if species {
            (is(Intrinsic::Array) || is(Intrinsic::ArrayPrototype)).then_some(Protector::ArraySpecies)
        } else {
            [symbol::iterator, name::next, name::r#return].contains(&key).then_some(Protector::Iteration)
        };
        if let Some(protector) = protector {
            self.break_protector(protector);
        }
    }
}

impl Object {
    /// Makes the object fit to be a prototype.
    #[inline]
    pub(crate) fn prototype_info(self, vm: &mut Vm) -> Completion<PrototypeInfo> {
        if let Some(info) = self.shape(vm).info(vm) {
            return Ok(info);
        }
        let shape = self.own_shape(vm)?;
        let info = vm.new_cell(Kind::PrototypeInfo);
        shape.set_info(vm, Some(info));
        Ok(info)
    }

    /// Must precede adding, removing or reconfiguring a property of an object that owns its shape.
    pub(crate) fn note_change(self, vm: &mut Vm, key: PropertyKey) {
        if self.has(vm, Object::WATCHED) {
            vm.note_watched_change(self, key);
        }
        self.invalidate_chain(vm);
    }

    pub(crate) fn invalidate_chain(self, vm: &mut Vm) {
        if let Some(info) = self.shape(vm).info(vm)
            && let Some(validity) = info.validity(vm)
        {
            validity.invalidate(vm);
            info.set_validity(vm, None);
        }
    }

    /// Changes the prototype, with no checks.
    pub fn replace_prototype(self, vm: &mut Vm, prototype: Option<Object>) -> Completion<()> {
        let old = self.shape(vm);
        if let Some(shape) = prototype.and_then(|prototype| vm.caches.find_reparented(vm, old, prototype)) {
            self.set_shape(vm, shape);
            return Ok(());
        }
        if self.replay(vm, prototype, 0, |_, attributes| attributes)? {
            let new = self.shape(vm);
            prototype.inspect(|&prototype| vm.caches.add_reparented(old, prototype, new));
            return Ok(());
        }
        if let Some(prototype) = prototype {
            prototype.prototype_info(vm)?;
        }
        if self.has(vm, Object::WATCHED) && self.get_private(vm, symbol::intrinsic).is_some() {
            Protector::OF_PROTOTYPES.into_iter().for_each(|protector| vm.break_protector(protector));
        }
        self.shape_to_change(vm, Shape::CACHED | Shape::ABSENCE_CACHED)?.link_prototype(vm, prototype);
        self.invalidate_chain(vm);
        Ok(())
    }

    /// False if no object on the chain has the key. It reads only shapes.
    #[inline(always)]
    pub fn may_have(self, vm: &Vm, key: InterestingKey) -> bool {
        let mut shape = self.shape(vm);
        while !shape.has(vm, key as u16) {
            let is_last = shape.has(vm, Shape::STANDARD_PROTOTYPE) && vm.holds(Protector::NoInheritedInterest);
            let Some(prototype) = shape.prototype(vm).filter(|_| !is_last) else { return false };
            shape = prototype.shape(vm);
        }
        true
    }

    /// `get`, skipping the lookup where the shapes show that it would find nothing.
    #[inline(always)]
    pub fn get_interesting(self, vm: &mut Vm, key: InterestingKey) -> Completion {
        if self.may_have(vm, key) { self.get(vm, key.key()) } else { Ok(Value::UNDEFINED) }
    }
}
