//! Compiled regular expressions.

use crate::cell::cell;
use crate::{Completion, Intrinsic, JsString, Kind, Object, Value, Vm};

cell! {
    /// Internal slot 0 of a RegExp object.
    pub struct Pattern {
        pub source: JsString,
        pub flag_text: JsString,
    }
}

/// What matching needs outside the heap.
#[derive(Default)]
pub(crate) struct Patterns {}

impl Pattern {
    /// The front end has checked the syntax.
    pub(crate) fn of_literal(vm: &mut Vm, source: JsString, flags: JsString) -> Completion<Pattern> {
        let pattern: Pattern = vm.new_cell(Kind::Pattern);
        pattern.set_source(vm, source);
        pattern.set_flag_text(vm, flags);
        Ok(pattern)
    }

    /// Evaluates a literal.
    pub(crate) fn instantiate(self, vm: &mut Vm) -> Completion<Object> {
        let object = Object::of_kind(vm, Kind::RegExp, Intrinsic::RegExpPrototype)?;
        object.set_internal(vm, 0, Value::cell(self));
        object.define(vm, crate::name::lastIndex, 0, crate::Attributes::WRITABLE)?;
        Ok(object)
    }
}

/// Runs in each collection once marking is over, to let go of what belongs to cells that are not marked.
pub(crate) fn sweep(vm: &mut Vm) {
    let Patterns {} = vm.patterns;
}

/// Makes the copy of a pattern, at `copy` in an image, forget whatever is outside the heap.
pub(crate) fn prepare_for_image(_image: &mut glowplug_heap::Region, _copy: u32) {}
