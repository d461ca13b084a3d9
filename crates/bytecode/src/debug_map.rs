//! What a debugger needs to know of a function: where it can stop, and where the variables are.
//!
//! Asking for a map changes no instruction. So one can be made at any time, by compiling the function again, and it fits the
//! frames that are already running.

use crate::description::{self, Description, Entry, Header, Nature};
use crate::{Reg, ScopeDescription};
use glowplug_syntax::{BindingKind, Names, Surroundings};
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StopKind {
    /// Also a loop's test or update, and an operand of a comma.
    Statement,
    /// A `break` or `continue`. It has no instruction of its own, so it is reached when the one at its offset jumps.
    Jump,
    /// Only a breakpoint stops here.
    Call,
    Debugger,
    /// With the register of the result, unless that is `undefined`.
    Return(Option<Reg>),
}

/// A place at which a debugger can pause.
#[derive(Clone, Copy, Debug)]
pub struct Stop {
    /// Of the instruction that is about to run.
    pub offset: u32,
    pub position: u32,
    pub kind: StopKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// Before the offset `from`, the register's contents are stale.
    Register {
        register: Reg,
        from: u32,
    },
    Slot(u32),
    /// The slot holds a scope whose only slot holds the value.
    Cell(u32),
}

#[derive(Clone, Debug)]
pub struct MappedVariable {
    pub name: String,
    pub storage: Storage,
    pub(crate) kind: BindingKind,
}

impl MappedVariable {
    /// One that a script has declared for its whole realm, in a cell of its own.
    pub fn global(name: String) -> MappedVariable {
        MappedVariable { name, storage: Storage::Slot(0), kind: BindingKind::Let }
    }

    /// For [`DebugMap::evaluation_scopes`]. A private name may take several slots.
    pub fn can_be_copied(&self) -> bool {
        !self.name.starts_with('#')
    }

    /// Whether source code can name it.
    pub fn is_shown(&self) -> bool {
        self.kind != BindingKind::Hidden && !self.name.starts_with(['%', '#'])
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScopeRole {
    /// A function's parameters, or its body.
    Function,
    Block,
    Catch,
    /// Its first slot holds the object.
    With,
    Module,
}

/// Where a scope is at run time, if it exists then.
#[derive(Clone, Copy, Debug)]
pub struct ScopeHolder {
    pub register: Reg,
    /// The offset from which the register holds it.
    pub from: u32,
    /// Its index in [`DebugMap::descriptions`].
    pub description: u32,
}

#[derive(Clone, Debug)]
pub struct MappedScope {
    pub offsets: Range<u32>,
    pub role: ScopeRole,
    pub holder: Option<ScopeHolder>,
    pub variables: Vec<MappedVariable>,
}

#[derive(Clone, Debug, Default)]
pub struct DebugMap {
    /// By offset, and then in the order in which they are reached.
    pub stops: Vec<Stop>,
    /// Inner scopes come before the ones around them.
    pub scopes: Vec<MappedScope>,
    pub descriptions: Vec<ScopeDescription>,
    /// The blocks of `try` statements that have a `catch`.
    pub caught: Vec<Range<u32>>,
    /// The instructions that throw the reason of an awaited promise.
    pub rethrows: Vec<u32>,
    /// It is not an arrow function or a direct `eval`.
    pub has_own_this: bool,
    pub(crate) surroundings: Surroundings,
    /// While it is being made: by register, the offset from which it has held its variable or scope.
    pub(crate) filled_at: Vec<Option<u32>>,
}

/// The two innermost scopes of the code that a debugger evaluates in a frame.
pub struct EvaluationScopes {
    /// Of a scope whose first slot is for the variables that the code adds. The copied ones follow, in order.
    pub copies: Box<[u8]>,
    pub call_site: Box<[u8]>,
}

impl DebugMap {
    pub fn stops_at(&self, offset: u32) -> impl Iterator<Item = Stop> {
        let first = self.stops.partition_point(|stop| stop.offset < offset);
        self.stops[first..].iter().copied().take_while(move |stop| stop.offset == offset)
    }

    /// The instructions from the offset `end` on have been taken back.
    #[cold]
    pub(crate) fn truncate(&mut self, end: u32) {
        self.stops.retain(|stop| stop.offset < end);
        let ranges = self.scopes.iter_mut().map(|scope| &mut scope.offsets).chain(&mut self.caught);
        ranges.for_each(|range| range.end = range.end.min(end));
    }

    /// Innermost first.
    pub fn scopes_at(&self, offset: u32) -> impl Iterator<Item = &MappedScope> {
        self.scopes.iter().filter(move |scope| scope.offsets.contains(&offset))
    }

    /// A direct `eval` cannot reach registers. So their variables are `copied` to a scope, with `this` and `arguments` after them.
    pub fn evaluation_scopes(&self, copied: &[&MappedVariable], adds_receiver: [bool; 2]) -> EvaluationScopes {
        let mut names = Names::new();
        let implicit = [("this", BindingKind::Hidden), ("arguments", BindingKind::Arguments)];
        let implicit =
            implicit.into_iter().zip(adds_receiver).filter_map(|(entry, is_added)| is_added.then_some(entry));
        let entries: Vec<_> = (1..)
            .zip(copied.iter().map(|variable| (&*variable.name, variable.kind)).chain(implicit))
            .map(|(slot, (name, kind))| {
                (names.intern_str(name), Entry { slot, ready_at: u32::MAX, kind, is_cell: false, is_reassigned: true })
            })
            .collect();
        let header = |nature, surroundings| Header { nature, surroundings, position_outside: Some(0) };
        // Calling `super` writes to the frame's own `this`.
        let call_site = header(Nature::CallSite, self.surroundings - Surroundings::SUPER_CALL);
        EvaluationScopes {
            copies: description::describe(
                header(Nature::EvalVariables, Surroundings::empty()),
                &names,
                entries.into_iter(),
            ),
            call_site: description::describe(call_site, &names, std::iter::empty()),
        }
    }
}

/// A scope around a function, from its description. `None` if it does not exist at run time.
pub fn described_scope(bytes: &[u8]) -> Option<(ScopeRole, Vec<MappedVariable>)> {
    let description = Description::new(bytes);
    let variable = |(name, entry): (String, Entry)| {
        let storage = if entry.is_cell { Storage::Cell(entry.slot) } else { Storage::Slot(entry.slot) };
        MappedVariable { name, storage, kind: entry.kind }
    };
    let variables: Vec<MappedVariable> = description.entries().map(variable).collect();
    let role = match description.header().nature {
        Nature::CallSite => return None,
        Nature::With => ScopeRole::With,
        _ if variables.iter().any(|variable| variable.name == "%module") => ScopeRole::Module,
        _ => ScopeRole::Function,
    };
    Some((role, variables))
}
