//! Making objects, arrays, scopes and closures.

use super::Builder;
use crate::optimizer::ir::{Allocation, Field, Node, Op, Test, Type};
use crate::prologue::{Arguments, Layout};
use glowplug_bytecode::{Opcode, Operands, Reg, op};
use glowplug_vm::for_compilers::{Cell, Code, Shape, Value, tag};

/// A way of speculating that no instruction has.
const LOOSE_ARGUMENTS: u32 = u32::MAX;

impl Builder<'_> {
    pub(super) fn allocate(&mut self, cell: Allocation, values: &[Node]) -> Node {
        let node = self.add(Op::Allocate(cell), values);
        if let Some((shape, ..)) = cell.header() {
            let shape = self.keep(shape);
            self.learn_shape(node, shape);
        }
        if cell.first_element().is_some() {
            let lists = &mut self.path.known.untouched_lists;
            lists.insert(0, node);
            lists.truncate(tuning::optimizer::MAX_UNTOUCHED_LISTS);
        }
        node
    }

    pub(super) fn registers(&self, first: Reg, count: u16) -> Vec<Node> {
        (0..count).map(|index| self.get(first.plus(index))).collect()
    }

    pub(super) fn new_array(&mut self, elements: &[Node]) -> Node {
        let layout = Layout::of(self.vm, self.frame.code.realm(self.vm).array_shape(self.vm));
        self.allocate(Allocation::Array(layout), elements)
    }

    pub(super) fn new_arguments(&mut self, start: Arguments, function: Node, length: Node, values: &[Node]) -> Node {
        let iterator = self.constant(start.iterator);
        let callee = start.callee.map_or(function, |accessor| self.constant(accessor));
        self.allocate(Allocation::Arguments(start.layout), &[&[length, callee, iterator], values].concat())
    }

    /// For the outermost function, if it only reads its `arguments`: the graph makes that, so that a pass can remove it.
    pub(super) fn take_loose_arguments(&mut self) {
        let (vm, code, prologue) = (self.vm, self.frame.code, self.frame.bytecode.prologue(self.vm));
        let Some(register) = prologue.arguments.filter(|_| prologue.rest.is_none()) else { return };
        let mut users = self
            .frame
            .flow
            .steps
            .iter()
            .filter(|step| step.registers.reads.iter().any(|read| read.contains(&register.0)));
        if !(users.all(|step| matches!(step.opcode, Opcode::GetLength | Opcode::GetKeyed))
            && self.speculates(LOOSE_ARGUMENTS))
        {
            return;
        }
        let first = code.register_count(vm).max(Reg::FIRST_PARAMETER.0 + tuning::optimizer::MAX_LOOSE_ARGUMENTS);
        let (end, entry) = (first + 1 + tuning::optimizer::MAX_LOOSE_ARGUMENTS, &mut self.graph.entry.prologue);
        (entry.loose_arguments, entry.extent) = (Some(first), end);
        let values = Vec::from_iter((first..end).map(|slot| self.add(Op::LoadFrame(slot), &[])));
        // It is no guard, since those may exit for no reason, and only a frame that has its `arguments` can go on from here.
        if let Some(made) = self.fork(Test::Type(Type::INT), &values[..1], true) {
            let loose = self.path.clone();
            self.follow(made);
            self.leave(self.failure());
            self.follow(loose);
        }
        let start = Arguments::of(vm, code, prologue.arguments_has_callee);
        let arguments = self.new_arguments(start, self.get(Reg::CALLEE), values[0], &values[1..]);
        self.set(register, arguments);
        self.path.known.untouched_lists.clear();
    }

    pub(super) fn create_object(&mut self, op: op::CreateObject) {
        if usize::from(op.count) > tuning::optimizer::MAX_ALLOCATED_VALUES {
            return self.creation_into(op.dst, Type::OBJECT);
        }
        let layout = Layout::of(self.vm, Shape::at(op.keys.0));
        let object = self.allocate(Allocation::Object(layout), &self.registers(op.first, op.count));
        self.set(op.dst, object);
    }

    pub(super) fn create_array(&mut self, op: op::CreateArray) {
        if usize::from(op.count) > tuning::optimizer::MAX_ALLOCATED_VALUES {
            return self.creation_into(op.dst, Type::OBJECT);
        }
        let array = self.new_array(&self.registers(op.first, op.count));
        if self.has_elision(op.first, op.count) {
            self.path.known.untouched_lists.retain(|&list| list != array);
        }
        self.set(op.dst, array);
    }

    /// Whether one of a literal's elements may be a hole. Its node cannot tell, since a frame may have been saved and loaded since.
    pub(super) fn has_elision(&self, first: Reg, count: u16) -> bool {
        // The elements are computed in order, so the search ends where the first was.
        for step in self.frame.flow.steps[..self.frame.index].iter().rev() {
            let writes = |register: u16| step.registers.writes.iter().any(|written| written.contains(&register));
            if step.opcode == Opcode::LoadHole && (first.0..first.0 + count).any(writes) {
                return true;
            } else if count == 0 || writes(first.0) {
                break;
            }
        }
        false
    }

    pub(super) fn create_regexp(&mut self, op: op::CreateRegExp) {
        let layout = Layout::of(self.vm, self.frame.code.realm(self.vm).regexp_shape(self.vm));
        let (pattern, last_index) = (Value::tagged(tag::CELL, op.pattern.0), Value::int(0));
        let values = [pattern, last_index].map(|value| self.constant(value));
        let regexp = self.allocate(Allocation::Object(layout), &values);
        self.set(op.dst, regexp);
    }

    fn scope_operand(&mut self, scope: Reg) -> Node {
        if scope == Reg::CALLEE { self.outer_scope(0) } else { self.get(scope) }
    }

    pub(super) fn create_scope(&mut self, op: op::CreateScope) {
        if op.size as usize > tuning::optimizer::MAX_ALLOCATED_VALUES {
            return self.creation_into(op.dst, Type::INTERNAL);
        }
        let mut values = vec![self.scope_operand(op.parent)];
        values.extend(
            (0..op.size).map(|slot| self.constant(if slot < op.defined { Value::UNDEFINED } else { Value::HOLE })),
        );
        let scope = self.allocate(Allocation::Scope, &values);
        self.set(op.dst, scope);
    }

    pub(super) fn clone_scope(&mut self, register: Reg) {
        let (bytes, old) = (self.frame.bytecode.bytes(self.vm), self.get(register));
        let earlier =
            self.frame.flow.steps[..self.frame.index].iter().rev().filter(|step| step.opcode == Opcode::CreateScope);
        let creation = earlier
            .map(|step| op::CreateScope::decode(&bytes[step.position as usize..]))
            .find(|op| register == { op.dst });
        let Some(size) =
            creation.map(|op| op.size).filter(|&size| size as usize <= tuning::optimizer::MAX_ALLOCATED_VALUES)
        else {
            return self.creation_into(register, Type::INTERNAL);
        };
        let fields = [Field::Parent].into_iter().chain((0..size).map(Field::Variable));
        let values = Vec::from_iter(fields.map(|field| self.add(Op::Load(field), &[old])));
        let scope = self.allocate(Allocation::Scope, &values);
        self.set(register, scope);
    }

    pub(super) fn create_closure(&mut self, op: op::CreateClosure) {
        let (vm, code) = (self.vm, Code::at(op.function.0));
        if !code.has(vm, Code::MANY_CLOSURES) {
            return self.creation_into(op.dst, Type::OBJECT);
        }
        let cell = Allocation::Closure {
            code: code.offset(),
            shape: code.closure_shape(vm).offset(),
            flags: code.closure_flags(vm),
        };
        let scope = self.scope_operand(op.scope);
        let closure = self.allocate(cell, &[scope]);
        self.set(op.dst, closure);
    }
}
