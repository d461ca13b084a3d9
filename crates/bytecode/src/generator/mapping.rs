//! Filling in a function's [`DebugMap`], if one is wanted. Nothing here may change the code.

use super::Generator;
use super::variables::Place;
use crate::description::Nature;
use crate::emitter::Label;
use crate::{DebugMap, MappedScope, MappedVariable, Reg, ScopeHolder, ScopeRole, Stop, StopKind, Storage};
use glowplug_syntax::{BindingKind, FunctionForm, NodeId};

impl Generator<'_> {
    #[inline(always)]
    fn with_map(&mut self, work: impl FnOnce(&mut DebugMap, u32)) {
        let offset = self.code.size();
        if let Some(map) = &mut self.code.function.map {
            work(map, offset);
        }
    }

    /// Before the next instruction.
    #[inline(always)]
    pub(super) fn stop(&mut self, kind: StopKind, position: u32) {
        if self.maps && self.code.is_reachable() {
            self.add_stop(kind, position);
        }
    }

    #[inline(always)]
    pub(super) fn stop_at(&mut self, node: NodeId) {
        if self.maps && node.is_some() {
            self.stop(StopKind::Statement, self.tree[node].start);
        }
    }

    #[cold]
    fn add_stop(&mut self, kind: StopKind, position: u32) {
        self.with_map(|map, offset| {
            // Where a `return` has nothing to compute, one stop does for the statement and for its end.
            if let (StopKind::Return(_), Some(last)) = (kind, map.stops.last_mut())
                && (last.offset, last.kind) == (offset, StopKind::Statement)
            {
                last.kind = kind;
                return;
            }
            let statement = map.stops.iter().rfind(|stop| stop.kind == StopKind::Statement);
            if statement.is_none_or(|statement| statement.position != position) || matches!(kind, StopKind::Return(_)) {
                map.stops.push(Stop { offset, position, kind });
            }
        });
    }

    /// A stop that is left with no instruction after it would belong to whatever code comes next.
    #[inline(always)]
    pub(super) fn drop_empty_stops(&mut self, statement: NodeId) {
        if self.maps {
            let start = self.tree[statement].start;
            self.with_map(
                |map, end| while map.stops.pop_if(|stop| stop.offset == end && stop.position >= start).is_some() {},
            );
        }
    }

    /// Compiles `work`, whose jumps to `label` stand for the `break` or `continue` in `statement`.
    #[inline(always)]
    pub(super) fn jumping(&mut self, statement: NodeId, label: Label, work: impl FnOnce(&mut Self)) {
        let earlier = self.maps.then(|| self.code.jumps_to(label).next());
        work(self);
        if let Some(earlier) = earlier {
            let position = self.tree[statement].start;
            let added: Vec<u32> = self.code.jumps_to(label).take_while(|&jump| Some(jump) != earlier).collect();
            let stops = added.into_iter().map(|offset| Stop { offset, position, kind: StopKind::Jump });
            self.with_map(|map, _| map.stops.extend(stops));
        }
    }

    /// From here on the register holds its variable or its scope.
    #[inline(always)]
    pub(super) fn note_filled(&mut self, register: Reg) {
        self.with_map(|map, offset| {
            let index = usize::from(register.0);
            map.filled_at.resize(map.filled_at.len().max(index + 1), None);
            map.filled_at[index].get_or_insert(offset);
        });
    }

    /// The code from the offset `start` up to here is the block of a `try` that has a `catch`.
    #[inline(always)]
    pub(super) fn note_caught(&mut self, start: u32) {
        self.with_map(|map, end| map.caught.push(start..end));
    }

    #[inline(always)]
    pub(super) fn note_rethrow(&mut self) {
        self.with_map(|map, offset| map.rethrows.push(offset));
    }

    /// For the innermost scope, which is about to close.
    #[cold]
    pub(super) fn map_scope(&mut self) {
        let (description, end) = (self.describe_scopes(), self.code.size());
        let (Some(scope), Some(map)) = (self.scopes.last(), &mut self.code.function.map) else { return };
        let mut filled_at = |register: Reg| map.filled_at.get_mut(usize::from(register.0)).and_then(Option::take);
        let own = &self.variables[scope.first_variable..];
        let mut variables = Vec::new();
        for variable in own {
            let storage = match variable.place {
                Place::Register(register) => {
                    let from = filled_at(register).unwrap_or(u32::MAX);
                    let starts_undefined = variable.kind == BindingKind::Var;
                    Storage::Register { register, from: if starts_undefined { scope.opened_at } else { from } }
                }
                Place::Slot(slot) => Storage::Slot(slot),
                Place::Cell(slot) => Storage::Cell(slot),
                Place::Global | Place::Unplaced => continue,
            };
            variables.push(MappedVariable {
                name: self.tree.names.display(variable.name),
                storage,
                kind: variable.kind,
            });
        }
        let holder = scope
            .register
            .and_then(|register| Some(ScopeHolder { register, from: filled_at(register)?, description: description? }));
        let role = match scope.nature {
            Nature::With => ScopeRole::With,
            _ if scope.has_vars && self.function.form == FunctionForm::Module => ScopeRole::Module,
            _ if scope.has_vars => ScopeRole::Function,
            _ if own.iter().any(|variable| variable.kind == BindingKind::CatchParameter) => ScopeRole::Catch,
            _ => ScopeRole::Block,
        };
        map.scopes.push(MappedScope { offsets: scope.opened_at..end, role, holder, variables });
    }

    pub(super) fn start_map(&mut self) {
        let has_own_this = !matches!(self.function.form, FunctionForm::Arrow | FunctionForm::DirectEval);
        let map = DebugMap { has_own_this, surroundings: self.function.surroundings, ..DebugMap::default() };
        self.code.function.map = Some(Box::new(map));
    }

    pub(super) fn finish_map(&mut self) {
        let descriptions = self.code.function.scopes.clone();
        self.with_map(|map, _| {
            map.stops.sort_by_key(|stop| stop.offset);
            map.descriptions = descriptions;
        });
    }
}
