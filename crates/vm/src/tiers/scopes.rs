//! Scopes as constants: the baseline compiler's one speculation, which needs no deoptimization.
//!
//! While a function has had only one closure, the scopes around it are constants in its code and in that of the functions inside
//! it. A second closure sends them all back to the interpreter. Frames that are running belong to the old closures, and go on.

use crate::Vm;
use crate::code::Code;
use crate::execution::Scope;
use crate::memory::Cell;
use crate::object::Function;

impl Code {
    /// The function, and those around it from the innermost.
    pub(crate) fn with_ancestors(self, vm: &Vm) -> impl Iterator<Item = Code> {
        std::iter::successors(Some(self), |code| code.parent(vm))
    }

    /// All closures of a function lie inside the scopes of any function around it that has had only one closure.
    /// This finds the innermost such function from that of `closure` outwards, gives the depth at which its scopes
    /// start with the first of them, and has a second closure undo the assumption.
    pub(super) fn assume_scopes(self, vm: &mut Vm, closure: Function) -> Option<(u16, Scope)> {
        let single = closure.code(vm).with_ancestors(vm).find(|code| !code.has(vm, Code::MANY_CLOSURES))?;
        let depth_in = |code: Code| code.scope_count(vm).checked_sub(single.scope_count(vm));
        let mut scopes = std::iter::successors(closure.scope(vm), |scope| scope.parent(vm));
        let fixed = (depth_in(self)?, scopes.nth(depth_in(closure.code(vm))?.into())?);
        single.add_flags(vm, Code::SCOPES_ASSUMED);
        Some(fixed)
    }

    /// For a function's first and second closure.
    #[inline(never)]
    pub(crate) fn note_closure(self, vm: &mut Vm, scope: Option<Scope>) {
        if !self.has(vm, Code::HAS_CLOSURE) {
            self.set_scope_count(vm, std::iter::successors(scope, |scope| scope.parent(vm)).count() as u16);
            return self.add_flags(vm, Code::HAS_CLOSURE);
        }
        self.add_flags(vm, Code::MANY_CLOSURES);
        if !self.has(vm, Code::SCOPES_ASSUMED) {
            return;
        }
        let mut pending = vec![self];
        while let Some(code) = pending.pop() {
            code.leave_machine_code(vm);
            pending.extend(code.bytecode(vm).into_iter().flat_map(|bytecode| bytecode.inner_functions(vm)));
        }
    }
}
