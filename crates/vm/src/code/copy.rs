//! Copying a prepared function, with those inside it, for another use of its script.
//!
//! The original has never run, so its bytecode has no feedback or hints in it. Strings, patterns and the descriptions of scopes
//! belong to no realm, and the copy shares them.

use crate::Vm;
use crate::code::bytecode::literal_shape;
use crate::code::{Bytecode, Code, Script};
use crate::execution::Completion;
use crate::memory::cell::{HEADER_SIZE, header};
use crate::memory::{Cell, Kind, Values};
use crate::object::Shape;
use crate::value::Value;
use glowplug_bytecode::Role;
use rustc_hash::FxHashMap;

/// A new cell with the same fields.
fn duplicate<C: Cell>(vm: &mut Vm, original: C, size: u32) -> Completion<C> {
    let first_field = vm.heap.region.read(original.offset());
    let copy = vm.try_allocate(size.into(), header(first_field, original.kind(vm), original.flags(vm)))?;
    vm.heap.region.copy(original.offset() + HEADER_SIZE, copy + HEADER_SIZE, size - HEADER_SIZE);
    Ok(C::at(copy))
}

impl Code {
    /// The copy is in the current realm.
    pub(super) fn copy_into(self, vm: &mut Vm, script: Script) -> Completion<Code> {
        vm.check_stack()?;
        let realm = vm.realm();
        let shape = realm.closure_shape(vm, self.function_kind(vm))?;
        let copy = duplicate(vm, self, Code::SIZE)?;
        copy.set_realm(vm, realm);
        copy.set_closure_shape(vm, shape);
        copy.set_script(vm, Some(script));
        if let Some(bytecode) = self.bytecode(vm) {
            let bytecode = copy.adopt(vm, script, bytecode)?;
            copy.set_bytecode(vm, Some(bytecode));
        }
        Ok(copy)
    }

    fn adopt(self, vm: &mut Vm, script: Script, original: Bytecode) -> Completion<Bytecode> {
        let (old, new) = (original.constants(vm), self.copy_constants(vm, script, original.constants(vm))?);
        let copy = duplicate(vm, original, Bytecode::SIZE + original.len(vm))?;
        if new == old {
            return Ok(copy);
        }
        copy.set_constants(vm, new);
        let pairs = (0..old.len(vm)).map(|index| (old.get(vm, index), new.get(vm, index)));
        let moved: FxHashMap<u32, u32> =
            pairs.filter(|(old, new)| old != new).map(|(old, new)| (old.payload(), new.payload())).collect();
        let operands: Vec<_> = Bytecode::operands(original.bytes(vm), Role::Const).collect();
        for (position, _) in operands {
            let operand = copy.first_instruction() + position;
            if let Some(&constant) = moved.get(&vm.heap.region.read(operand)) {
                vm.heap.region.write(operand, constant);
            }
        }
        Ok(copy)
    }

    /// Gives the same list if it has nothing that belongs to a realm or a run.
    fn copy_constants(self, vm: &mut Vm, script: Script, original: Values) -> Completion<Values> {
        let mut copy = original;
        for index in 0..original.len(vm) {
            let Some(constant) = original.get(vm, index).as_cell::<Values>() else { continue };
            let replacement = match constant.kind(vm) {
                Kind::Code => {
                    let inner = Code(constant.0).copy_into(vm, script)?;
                    inner.set_parent(vm, Some(self));
                    Value::cell(inner)
                }
                Kind::Shape => {
                    let keys: Vec<_> = Shape(constant.0).properties(vm).into_iter().map(|(key, _)| key).collect();
                    Value::cell(literal_shape(vm, self.realm(vm), &keys, |_, &key| Ok(key))?)
                }
                // A run may write to a list, as a tagged template does, so each has its own.
                Kind::Values => {
                    vm.check_stack()?;
                    let list = self.copy_constants(vm, script, constant)?;
                    Value::cell(if list == constant { own_copy(vm, list)? } else { list })
                }
                _ => continue,
            };
            if copy == original {
                copy = own_copy(vm, original)?;
            }
            copy.set(vm, index, replacement);
        }
        Ok(copy)
    }
}

fn own_copy(vm: &mut Vm, list: Values) -> Completion<Values> {
    list.resized(vm, list.len(vm), list.len(vm), Value::UNDEFINED)
}
