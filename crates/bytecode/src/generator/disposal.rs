//! `using` and `await using`.

use super::control::THROWING;
use super::{Argument, Generator};
use crate::{Reg, Runtime, op};
use glowplug_syntax::{BindingKind, NodeId, ScopeId};

impl Generator<'_> {
    /// Compiles the code of a scope, and after it the disposal of any resources that it declares.
    #[inline]
    pub(super) fn with_resources(&mut self, scope: ScopeId, body: impl FnOnce(&mut Self)) {
        let scope = self.tree[scope];
        if !scope.has_using {
            return body(self);
        }
        let resources = self.code.allocate();
        self.runtime(resources, Runtime::NewResources, &[]);
        let outer = std::mem::replace(&mut self.function.resources, resources);
        self.with_finalizer(body, |this, reason, thrown| {
            this.dispose(resources, reason, thrown, scope.has_await_using)
        });
        self.function.resources = outer;
        self.code.release(resources);
    }

    pub(super) fn add_resource(&mut self, kind: BindingKind, value: Reg, target: NodeId) {
        let is_async = Argument::Bool(kind == BindingKind::AwaitUsing);
        self.code.at(self.tree[target].start);
        self.runtime_effect(Runtime::AddResource, &[self.function.resources.into(), value.into(), is_async]);
    }

    fn dispose(&mut self, resources: Reg, reason: Reg, thrown: Reg, awaits: bool) {
        let (step, error) = (self.code.allocate(), self.code.allocate());
        let (start, disposed, end) = (self.code.label(), self.code.label(), self.code.label());
        self.code.emit(op::LoadHole { dst: error });
        self.code.branch(start, |target| op::JumpIfStrictEqInt { lhs: reason, rhs: THROWING, expect: false, target });
        self.code.copy(error, thrown);
        self.code.bind(start);
        let head = self.code.loop_head();
        let attempt = |this: &mut Self| {
            this.runtime(step, Runtime::DisposeResources, &[resources.into()]);
            this.code.branch(disposed, |target| op::JumpIfHole { src: step, expect: true, target });
            if awaits {
                this.await_value(step, step);
            }
        };
        self.with_handler(step, attempt, |this| {
            this.runtime(error, Runtime::SuppressError, &[step.into(), error.into()])
        });
        self.code.repeat(head);
        self.code.bind(disposed);
        self.code.branch(end, |target| op::JumpIfHole { src: error, expect: true, target });
        self.code.emit(op::Rethrow { src: error });
        self.code.bind(end);
    }
}
