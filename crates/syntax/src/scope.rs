//! Scopes and their bindings, as the parser leaves them.

use crate::{FunctionId, Name};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ScopeId(pub(crate) u32);

/// Zero is no binding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct BindingId(pub u32);

impl BindingId {
    pub const NONE: BindingId = BindingId(0);

    #[inline]
    pub fn is_some(self) -> bool {
        self.0 != 0
    }

    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScopeKind {
    /// Parameters and, unless they contain expressions, the body's declarations too. Also all top-level code.
    Function,
    /// A function body apart from its parameters, or a static block. It has `var`s of its own.
    Body,
    Block,
    CatchBody,
    /// Control can jump past its declarations.
    Switch,
    With,
}

#[derive(Clone, Copy, Debug)]
pub struct Scope {
    pub kind: ScopeKind,
    pub start: u32,
    pub has_using: bool,
    pub has_await_using: bool,
    /// A sloppy direct `eval` may add variables here.
    pub has_eval_variables: bool,
    pub(crate) first: BindingId,
    pub(crate) last: BindingId,
    pub(crate) parent: ScopeId,
    pub(crate) var_scope: ScopeId,
    /// How many unresolved references, block functions and direct `eval`s there were when the scope opened.
    pub(crate) references_before: u32,
    pub(crate) block_functions_before: u32,
    pub(crate) evals_before: u32,
}

crate::byte_enum! {
    pub enum BindingKind {
        Var,
        Parameter,
        /// A declaration at the top of a function or script.
        Function,
        /// A function's own `arguments`.
        Arguments,
        /// A function expression's own name.
        FunctionName,
        /// `this`, `new.target` and the other variables that source code cannot name.
        Hidden,
        /// The plain name in `catch (name)`, which a `var` may repeat.
        CatchParameter,
        /// A plain function in a sloppy block, which another may repeat.
        SloppyBlockFunction,
        BlockFunction,
        Let,
        Const,
        Using,
        AwaitUsing,
        Import,
        PrivateField,
        /// This and the accessors take more slots: the brand, then the method or the getter, then the setter.
        PrivateMethod,
        PrivateGetter,
        PrivateSetter,
        PrivateAccessors,
    }
}

impl BindingKind {
    /// Whether a `var` of the same name is the same variable.
    pub fn is_var_like(self) -> bool {
        matches!(self, Self::Var | Self::Parameter | Self::Function | Self::Arguments)
    }

    pub fn is_constant(self) -> bool {
        matches!(self, Self::Const | Self::Using | Self::AwaitUsing | Self::Import)
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct BindingFlags: u8 {
        const USED = 1;
        /// An inner function or a direct `eval` can reach it.
        const CAPTURED = 2;
        /// It may be written again after it gets its first value.
        const REASSIGNED = 4;
        /// A `var` whose declaration has an initializer.
        const INITIALIZED = 8;
        const EXPORTED = 16;
        /// A static private method.
        const STATIC = 32;
        /// A `var` that exists only for a block's function (Annex B).
        const FOR_BLOCK_FUNCTION = 64;
        /// Of a reference: the name is a private one.
        const PRIVATE = 128;
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Binding {
    pub name: Name,
    pub kind: BindingKind,
    pub flags: BindingFlags,
    /// Code from this position on finds it initialized. Zero if it always is, and `u32::MAX` if that is never sure.
    pub ready_at: u32,
    /// The declaration that it holds when the scope is entered.
    pub function: Option<FunctionId>,
    /// Of its latest declaration.
    pub(crate) position: u32,
    pub(crate) scope: ScopeId,
    pub(crate) next: BindingId,
    pub(crate) shadowed: BindingId,
}
