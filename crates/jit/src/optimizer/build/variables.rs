//! Variables that are not in registers.

use super::Builder;
use super::frames::Effects;
use crate::optimizer::ir::{Allocation, Field, Node, Op, Test, Type};
use crate::stubs::Stub;
use glowplug_bytecode::{Reg, op};
use glowplug_vm::for_compilers::{Assumption, Cell, ExitReason, Function, Scope, Site, Value};

impl Builder<'_> {
    fn known_scope(&self, scope: Node) -> Option<Scope> {
        match self.graph[scope].op {
            Op::Offset(cell @ 1..) => Some(Scope::at(cell)),
            Op::Constant(value) => value.as_cell(),
            _ => None,
        }
    }

    /// `field` is `Parent` or `ClosureScope`, neither of which ever changes.
    fn scope_around(&mut self, inner: Node, field: Field) -> Node {
        let outer = match (self.graph[inner].op, self.known_scope(inner)) {
            (_, Some(scope)) => scope.parent(self.vm),
            (Op::Constant(function), _) if function.is_object() => Function::at(function.payload()).scope(self.vm),
            (Op::Allocate(Allocation::Scope | Allocation::Closure { .. }), _) => return self.graph[inner].inputs[0],
            _ => return self.add(Op::Load(field), &[inner]),
        };
        self.offset(outer.map_or(0, Cell::offset))
    }

    pub(super) fn outer_scope(&mut self, depth: u16) -> Node {
        let (steps, start) = match self.frame.fixed_scopes.filter(|&(first, _)| first <= depth) {
            Some((first, scope)) => (depth - first, self.offset(scope.offset())),
            None => (depth, self.scope_around(self.get(Reg::CALLEE), Field::ClosureScope)),
        };
        (0..steps).fold(start, |scope, _| self.scope_around(scope, Field::Parent))
    }

    /// The interpreter throws the error.
    pub(super) fn check_initialized(&mut self, value: Node) {
        self.guard_for(ExitReason::Unhandled, Test::Is(Value::HOLE), &[value], false);
    }

    pub(super) fn load_slot(&mut self, op: op::LoadSlot) {
        let value = self.load_variable(self.get(op.scope), op.slot);
        self.set(op.dst, value);
    }

    pub(super) fn load_variable(&mut self, scope: Node, slot: u32) -> Node {
        match self.known_scope(scope).and_then(|cell| cell.fixed_value(self.vm)) {
            Some(exported) => self.constant(exported),
            None => self.add(Op::Load(Field::Variable(slot)), &[scope]),
        }
    }

    pub(super) fn load_outer(&mut self, dst: Reg, depth: u16, slot: u32, is_fixed: bool, is_checked: bool) {
        let scope = self.outer_scope(depth);
        // A binding never becomes uninitialized again.
        let present = self.known_scope(scope).and_then(|scope| scope.get(self.vm, slot).present());
        if let Some(value) = present.filter(|value| is_fixed && !value.is_undefined()) {
            return self.set_constant(dst, value);
        }
        let value = self.add(Op::Load(Field::Variable(slot)), &[scope]);
        if is_checked && present.is_none() {
            self.check_initialized(value);
        }
        self.set(dst, value);
    }

    pub(super) fn store_variable(&mut self, scope: Node, slot: u32, src: Reg) {
        self.add(Op::Store(Field::Variable(slot)), &[scope, self.get(src)]);
        self.add(Op::Barrier, &[scope, self.get(src)]);
    }

    /// Gives the cell and its value.
    fn read_global(&mut self, site: Site) -> Option<(Node, Node)> {
        let cell = site.global_cell(self.vm).filter(|cell| self.speculates(cell.offset()))?;
        let cell = self.offset(cell.offset());
        let value = self.add(Op::Load(Field::Variable(0)), &[cell]);
        self.guard(Test::Is(Value::HOLE), &[value], false);
        Some((cell, value))
    }

    pub(super) fn load_global(&mut self, dst: Reg, site: Site) {
        if self.prunes(site) {
            return;
        }
        if let Some(cell) = site.global_cell(self.vm).filter(|&cell| self.assumes(Assumption::Global(cell))) {
            return self.set_constant(dst, cell.get(self.vm, 0));
        }
        match self.read_global(site) {
            Some((_, value)) => self.set(dst, value),
            None => self.stub_into(dst, Type::ANY, Stub::LoadGlobal, &[], Effects::Any),
        }
    }

    pub(super) fn store_global(&mut self, src: Reg, site: Site) {
        match self.read_global(site) {
            Some((cell, _)) => self.store_variable(cell, 0, src),
            None => _ = self.operation(),
        }
    }
}
