//! A function as the code around it sees it: its template, its closures and its name.

use super::Generator;
use crate::description::Origin;
use crate::{Appearance, Body, Constant, FunctionKind, FunctionTemplate, Reg, Runtime, Text, op};
use glowplug_syntax::{Function, FunctionBody, FunctionFlags, FunctionForm, FunctionId, Kind, Name, NodeId};

/// The name that an anonymous function gets from where it stands.
#[derive(Clone, Copy)]
pub(super) enum Naming {
    None,
    Static(Name),
    /// From the key in this register.
    Dynamic(Reg),
}

fn kind_of(function: &Function) -> FunctionKind {
    match (
        function.flags.contains(FunctionFlags::ASYNC),
        function.flags.contains(FunctionFlags::GENERATOR),
        function.form,
    ) {
        (true, true, _) => FunctionKind::AsyncGenerator,
        (true, false, _) => FunctionKind::Async,
        (false, true, _) => FunctionKind::Generator,
        (_, _, FunctionForm::Ordinary) => FunctionKind::Normal,
        (_, _, FunctionForm::BaseConstructor) => FunctionKind::BaseConstructor,
        (_, _, FunctionForm::DerivedConstructor) => FunctionKind::DerivedConstructor,
        _ => FunctionKind::Method,
    }
}

fn name_prefix(form: FunctionForm) -> &'static str {
    match form {
        FunctionForm::Getter => "get ",
        FunctionForm::Setter => "set ",
        _ => "",
    }
}

impl Generator<'_> {
    fn is_anonymous_function(&self, node: NodeId) -> bool {
        match self.tree[node].kind {
            Kind::Function(function) => self.tree[function].name == Name::EMPTY,
            Kind::Class(class) => self.tree[class].name == Name::EMPTY,
            _ => false,
        }
    }

    /// As `compute`, naming the value if it is an anonymous function.
    pub(super) fn compute_named(&mut self, node: NodeId, naming: Naming, dst: Reg) {
        match self.tree[node].kind {
            Kind::Function(_) | Kind::Class(_) if self.is_too_deep(node) => {}
            Kind::Function(function) => self.closure(dst, function, naming),
            Kind::Class(class) => self.class(class, node, naming, dst),
            _ => self.compute(node, dst),
        }
    }

    pub(super) fn named_value(&mut self, node: NodeId, naming: Naming) -> Reg {
        if !self.is_anonymous_function(node) {
            return self.value(node);
        }
        let dst = self.code.allocate();
        self.compute_named(node, naming, dst);
        dst
    }

    pub(super) fn name_dynamically(&mut self, function: Reg, naming: Naming, prefix: &str) {
        if let Naming::Dynamic(key) = naming {
            let prefix = self.text_argument(prefix);
            self.runtime_effect(Runtime::SetFunctionName, &[function.into(), key.into(), prefix]);
        }
    }

    pub(super) fn closure(&mut self, dst: Reg, id: FunctionId, naming: Naming) {
        let function = &self.tree[id];
        self.closure_at(dst, id, naming, function.start);
        if function.name == Name::EMPTY {
            self.name_dynamically(dst, naming, name_prefix(function.form));
        }
    }

    /// `position` is where the closure is made, which for a declaration is the start of its scope.
    pub(super) fn closure_at(&mut self, dst: Reg, id: FunctionId, naming: Naming, position: u32) {
        let template = self.template_of(id, naming, Some(position));
        self.create_closure(dst, template);
    }

    /// A constructor's source text is its whole class.
    pub(super) fn constructor(&mut self, dst: Reg, id: FunctionId, naming: Naming, class: NodeId) {
        let (start, end) = (self.tree[class].start, self.tree[class].end);
        let template = self.template_of(id, naming, Some(start));
        self.create_closure(dst, FunctionTemplate { start, end, ..template });
    }

    /// Compiles `work`, in which a function with no name is known by `target`, or by nothing if that is absent.
    #[inline(always)]
    pub(super) fn assigning_to<T>(&mut self, target: NodeId, work: impl FnOnce(&mut Self) -> T) -> T {
        let position = if target.is_some() { self.tree[target].start + 1 } else { 0 };
        let outer = std::mem::replace(&mut self.function.assigned_to, position);
        let result = work(self);
        self.function.assigned_to = outer;
        result
    }

    pub(super) fn create_closure(&mut self, dst: Reg, template: FunctionTemplate) {
        let (scope, function) = (self.scope_register(), self.code.constant(Constant::Function(template)));
        self.code.emit(op::CreateClosure { dst, scope, function });
    }

    fn function_name(&self, function: &Function, naming: Naming) -> Text {
        let name = match (function.name, naming) {
            (Name::EMPTY, Naming::Static(Name::DEFAULT_EXPORT)) => Name::DEFAULT,
            (Name::EMPTY, Naming::Static(name)) => name,
            (name, _) => name,
        };
        match (name_prefix(function.form).as_bytes(), self.text(name)) {
            ([], text) => text,
            (prefix, Text::Narrow(bytes)) => Text::Narrow([prefix, &bytes].concat().into()),
            (prefix, Text::Wide(units)) => Text::Wide(prefix.iter().map(|&byte| byte.into()).chain(units).collect()),
        }
    }

    /// With no `position`, the function continues the code around it, as a module's body does.
    pub(super) fn template_of(&mut self, id: FunctionId, naming: Naming, position: Option<u32>) -> FunctionTemplate {
        let (function, scope) = (&self.tree[id], self.describe_scopes());
        let position = position.map(|position| self.position_in(scope, position));
        let body = match &function.body {
            FunctionBody::Skipped(record) => {
                let origin = Origin { surroundings: self.function.surroundings, position: position.unwrap_or(0) };
                Body::Lazy(origin.with_record(self.tree.record(record)))
            }
            _ => Body::Compiled(Box::new(self.compile_function(function, position))),
        };
        let (start, end) = match function.body {
            FunctionBody::DefaultConstructor => (0, 0),
            _ => (function.start, function.end),
        };
        let (assigned_to, is_unreachable) = (self.function.assigned_to, !self.code.is_reachable());
        FunctionTemplate {
            appearance: Appearance { start, end, assigned_to, is_unreachable, ..Appearance::default() },
            name: self.function_name(function, naming),
            length: function.length,
            kind: kind_of(function),
            strict: function.flags.contains(FunctionFlags::STRICT),
            start: function.start,
            end: function.end,
            scope,
            body,
        }
    }
}
