//! References: variables and members that are evaluated first, and read or written later.

use super::variables::{Place, Readiness, Variable};
use super::{Argument, Generator, HINT, SITE};
use crate::{Reg, Runtime, op};
use glowplug_syntax::{BinaryOperator, BindingKind, Kind, Name, NodeId};

#[derive(Clone, Copy)]
pub(super) enum Reference {
    /// A variable that its declaration is about to initialize.
    Declared(Name),
    Variable(Variable),
    /// A name that `find_object` has looked for.
    Dynamic {
        object: Reg,
        variable: Variable,
    },
    Named {
        object: Reg,
        name: Name,
    },
    Keyed {
        object: Reg,
        key: Reg,
    },
    Private {
        object: Reg,
        variable: Variable,
    },
    /// The base, the key and `this` are in consecutive registers.
    Super {
        base: Reg,
    },
}

impl Generator<'_> {
    /// The name of a key that is a string literal and not an array index.
    pub(super) fn named_key(&self, key: NodeId) -> Option<Name> {
        match self.tree[key].kind {
            Kind::String(name) if !self.tree.names.is_array_index(name) => Some(name),
            _ => None,
        }
    }

    /// Whether the value is sure not to be an object, so that making it a key runs no code.
    pub(super) fn is_primitive(&self, node: NodeId) -> bool {
        match self.tree[node].kind {
            Kind::Binary { operator, .. } => operator != BinaryOperator::In,
            kind => matches!(
                kind,
                Kind::Number(_)
                    | Kind::String(_)
                    | Kind::BigInt(_)
                    | Kind::Template(_)
                    | Kind::Unary { .. }
                    | Kind::Update { .. }
            ),
        }
    }

    /// Evaluates a target. Its registers keep their values through the source code up to `until`.
    pub(super) fn reference(&mut self, node: NodeId, until: u32) -> Reference {
        match self.tree[node].kind {
            Kind::Identifier(name) => {
                let variable = self.find(name);
                if !self.is_dynamic(variable) {
                    return Reference::Variable(variable);
                }
                self.code.at(self.tree[node].start);
                Reference::Dynamic { object: self.find_object(variable, None), variable }
            }
            Kind::Member { object, .. } | Kind::Index { object, .. }
                if matches!(self.tree[object].kind, Kind::Super) =>
            {
                let base = self.super_operands(node);
                self.runtime(base, Runtime::PrototypeOf, &[base.into()]);
                Reference::Super { base }
            }
            Kind::Member { object, .. } | Kind::Index { object, .. } | Kind::PrivateMember { object, .. } => {
                let object = self.stable_value(object, until);
                self.member_of(object, node, until)
            }
            // Sloppy code may assign to a call, which fails once it has been made.
            _ => {
                self.effect(node);
                self.code.at(self.tree[node].start);
                self.throw_message(Runtime::NewReferenceError, "Invalid left-hand side in assignment");
                Reference::Named { object: Reg::THIS, name: Name::VALUE }
            }
        }
    }

    /// Evaluates the rest of a member whose object is known.
    pub(super) fn member_of(&mut self, object: Reg, member: NodeId, until: u32) -> Reference {
        let kind = self.tree[member].kind;
        if let Kind::Member { optional: true, object: before, .. }
        | Kind::Index { optional: true, object: before, .. }
        | Kind::PrivateMember { optional: true, object: before, .. } = kind
        {
            self.optional_link(object, before, self.tree[member].end);
        }
        match kind {
            Kind::Index { key, .. } => match self.named_key(key) {
                Some(name) => Reference::Named { object, name },
                None => Reference::Keyed { object, key: self.stable_value(key, until) },
            },
            Kind::PrivateMember { name, .. } => Reference::Private { object, variable: self.find(name) },
            Kind::Member { name, .. } => Reference::Named { object, name },
            _ => Reference::Named { object, name: Name::EMPTY },
        }
    }

    /// The `?.` after `before`, whose value is in `src`. The link ends at `end`.
    pub(super) fn optional_link(&mut self, src: Reg, before: NodeId, end: u32) {
        if let Some(skipped) = self.function.chain_end {
            self.code.branch(skipped, |target| op::JumpIfNullish { src, expect: true, target });
            self.count_after(crate::BlockKind::Arm, before, end);
        }
    }

    /// Gives the first of three new registers: the home object, the key and `this`.
    pub(super) fn super_operands(&mut self, member: NodeId) -> Reg {
        let home = self.code.allocate_many(3);
        self.load_variable(home.plus(2), self.find(Name::THIS), self.tree[member].start);
        match self.tree[member].kind {
            Kind::Index { key, .. } => self.compute(key, home.plus(1)),
            Kind::Member { name, .. } => self.load_string(home.plus(1), name),
            _ => {}
        }
        self.load_place(home, self.find(Name::HOME));
        home
    }

    /// A reference that is both read and written, whose key must be converted only once.
    pub(super) fn reference_to_update(&mut self, node: NodeId, until: u32) -> Reference {
        let reference = self.reference(node, until);
        let Kind::Index { key: key_node, at, .. } = self.tree[node].kind else { return reference };
        match reference {
            _ if self.is_primitive(key_node) => reference,
            Reference::Keyed { object, key } => {
                let copy = self.code.scratch(key);
                self.code.copy(copy, key);
                self.convert_key(object, copy, at);
                Reference::Keyed { object, key: copy }
            }
            Reference::Super { base } => {
                self.convert_key(base, base.plus(1), at);
                reference
            }
            _ => reference,
        }
    }

    /// Leaves the key alone for a nullish object, which is refused first.
    fn convert_key(&mut self, object: Reg, key: Reg, at: u32) {
        let done = self.code.label();
        self.code.branch(done, |target| op::JumpIfObject { src: key, expect: false, target });
        self.code.branch(done, |target| op::JumpIfNullish { src: object, expect: true, target });
        self.code.at(at);
        self.code.emit(op::ToKey { dst: key, src: key });
        self.code.bind(done);
    }

    /// The position that a stack trace gives for reading a reference.
    pub(super) fn position_of(&self, node: NodeId) -> u32 {
        match self.tree[node].kind {
            Kind::Member { at, .. } | Kind::Index { at, .. } | Kind::PrivateMember { at, .. } => at,
            _ => self.tree[node].start,
        }
    }

    /// The register that a store would write and do nothing else, so that a value can be made right there.
    pub(super) fn register_of(&mut self, reference: Reference) -> Option<Reg> {
        match reference {
            Reference::Variable(variable) => variable.writable_register(),
            Reference::Declared(name) => match self.declared(name)?.place {
                Place::Register(register) => Some(register),
                _ => None,
            },
            _ => None,
        }
    }

    pub(super) fn get_named(&mut self, dst: Reg, object: Reg, name: Name) {
        if name == Name::LENGTH {
            return self.code.emit(op::GetLength { dst, object, site: SITE, hint: HINT });
        }
        let key = self.string(name);
        self.code.emit(op::GetNamed { dst, object, key, site: SITE });
    }

    pub(super) fn load(&mut self, dst: Reg, reference: Reference, position: u32) {
        if !matches!(reference, Reference::Variable(_)) {
            self.code.at(position);
        }
        match reference {
            Reference::Declared(name) => self.load_variable(dst, self.find(name), position),
            Reference::Variable(variable) => self.load_variable(dst, variable, position),
            Reference::Dynamic { object, variable } => self.with_found(
                object,
                |this, object, name| {
                    this.runtime(dst, Runtime::GetBinding, &[object, name, Argument::Bool(this.is_strict())])
                },
                |this| this.load_variable(dst, variable, position),
            ),
            Reference::Named { object, name } => self.get_named(dst, object, name),
            Reference::Keyed { object, key } => self.code.emit(op::GetKeyed { dst, object, key, hint: HINT }),
            Reference::Private { object, variable } => self.load_private(dst, object, variable),
            Reference::Super { base } => {
                self.code.emit(op::CallRuntime { dst, function: Runtime::GetWithReceiver, first: base, count: 3 });
            }
        }
    }

    pub(super) fn store(&mut self, reference: Reference, src: Reg, position: u32) {
        if !matches!(reference, Reference::Variable(_) | Reference::Declared(_)) {
            self.code.at(position);
        }
        let strict = self.is_strict();
        match reference {
            Reference::Declared(name) => self.initialize(name, src),
            Reference::Variable(variable) => self.store_variable(variable, src, position),
            Reference::Dynamic { object, variable } => self.with_found(
                object,
                |this, object, name| {
                    this.runtime_effect(Runtime::SetBinding, &[object, name, src.into(), Argument::Bool(strict)])
                },
                |this| this.store_variable(variable, src, position),
            ),
            Reference::Named { object, name } => {
                let key = self.string(name);
                self.code.emit(op::SetNamed { object, src, key, site: SITE, strict });
            }
            Reference::Keyed { object, key } => self.code.emit(op::SetKeyed { object, key, src, strict, hint: HINT }),
            Reference::Private { object, variable } => self.store_private(object, variable, src),
            Reference::Super { base } => {
                let arguments =
                    [base.into(), base.plus(1).into(), base.plus(2).into(), src.into(), Argument::Bool(strict)];
                self.runtime_effect(Runtime::SetWithReceiver, &arguments);
            }
        }
    }

    /// Stores to a reference that has been read, so that its dead zone needs no second check.
    pub(super) fn store_again(&mut self, mut reference: Reference, src: Reg, position: u32) {
        if let Reference::Variable(variable) = &mut reference {
            variable.readiness = Readiness::Ready;
        }
        self.store(reference, src, position);
    }

    fn load_private(&mut self, dst: Reg, object: Reg, variable: Variable) {
        let key = self.code.allocate();
        self.load_place(key, variable);
        self.code.emit(op::GetPrivate {
            dst: if variable.kind == BindingKind::PrivateField { dst } else { key },
            object,
            key,
        });
        match variable.kind {
            BindingKind::PrivateField => {}
            BindingKind::PrivateMethod => self.load_place(dst, variable.part(1)),
            BindingKind::PrivateSetter => self.refuse_private(variable, "'{}' was defined without a getter"),
            _ => {
                self.load_place(key, variable.part(1));
                self.call_method(dst, key, object, &[]);
            }
        }
        self.code.release(key);
    }

    fn store_private(&mut self, object: Reg, variable: Variable, src: Reg) {
        let key = self.code.allocate();
        self.load_place(key, variable);
        if variable.kind == BindingKind::PrivateField {
            self.code.emit(op::SetPrivate { object, key, src });
        } else {
            self.code.emit(op::GetPrivate { dst: key, object, key });
        }
        match variable.kind {
            BindingKind::PrivateField => {}
            BindingKind::PrivateMethod => self.refuse_private(variable, "Private method '{}' is not writable"),
            BindingKind::PrivateGetter => self.refuse_private(variable, "'{}' was defined without a setter"),
            _ => {
                self.load_place(key, variable.part(2));
                self.call_method(key, key, object, &[src]);
            }
        }
        self.code.release(key);
    }

    fn refuse_private(&mut self, variable: Variable, message: &str) {
        self.throw_message(Runtime::NewTypeError, &message.replace("{}", &self.tree.names.display(variable.name)));
    }

    pub(super) fn delete(&mut self, operand: NodeId, dst: Reg) {
        let (node, strict) = (self.tree[operand], self.is_strict());
        match node.kind {
            Kind::OptionalChain(inner) => self.optional_chain(
                |this| this.delete(inner, dst),
                |this| this.code.emit(op::LoadBool { dst, value: true }),
            ),
            Kind::Identifier(_) | Kind::Member { .. } | Kind::Index { .. } => match self.reference(operand, node.end) {
                Reference::Variable(variable) => self.delete_variable(dst, variable),
                Reference::Dynamic { object, variable } => self.with_found(
                    object,
                    |this, _, _| this.code.emit(op::Delete { dst, object, key: object.plus(1), strict }),
                    |this| this.delete_variable(dst, variable),
                ),
                Reference::Named { object, name } => {
                    let key = self.code.allocate();
                    self.load_string(key, name);
                    self.code.at(self.position_of(operand));
                    self.code.emit(op::Delete { dst, object, key, strict });
                }
                Reference::Keyed { object, key } => {
                    self.code.at(self.position_of(operand));
                    self.code.emit(op::Delete { dst, object, key, strict });
                }
                _ => self.throw_message(Runtime::NewReferenceError, "Unsupported reference to 'super'"),
            },
            _ => {
                self.effect(operand);
                self.code.emit(op::LoadBool { dst, value: true });
            }
        }
    }

    fn delete_variable(&mut self, dst: Reg, variable: Variable) {
        if variable.place != Place::Global {
            return self.code.emit(op::LoadBool { dst, value: false });
        }
        let name = self.name_argument(variable.name);
        self.runtime(dst, Runtime::DeleteGlobal, &[name]);
    }
}
