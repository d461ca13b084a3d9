//! The syntax tree. Nodes live in vectors and name each other by index, so that dropping a function that will be
//! compiled later is a truncation, and no depth of nesting makes `Drop` recurse.

use crate::{Binding, BindingId, Name, Names, Scope, ScopeId, Source};
use std::borrow::Cow;
use std::ops::{Index, Range};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NodeId(pub(crate) u32);

impl NodeId {
    /// An absent child or an elision. It is a `Kind::Empty`.
    pub const NONE: NodeId = NodeId(0);

    #[inline]
    pub fn is_some(self) -> bool {
        self != NodeId::NONE
    }
}

/// A run of `Tree::lists`, after its length.
#[derive(Clone, Copy, Debug)]
pub struct List(pub(crate) u32);

impl List {
    pub const EMPTY: List = List(0);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FunctionId(pub(crate) u32);

#[derive(Clone, Copy, Debug)]
pub struct ClassId(pub(crate) u32);

#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub kind: Kind,
    /// The range leaves out the node's own parentheses.
    pub start: u32,
    pub end: u32,
    pub parenthesized: bool,
}

#[rustfmt::skip]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOperator {
    Add, Sub, Mul, Div, Rem, Pow, BitAnd, BitOr, BitXor, Shl, Sar, Shr, In, InstanceOf,
    Equal, NotEqual, StrictEqual, StrictNotEqual, Less, Greater, LessOrEqual, GreaterOrEqual,
}

impl BinaryOperator {
    pub fn is_comparison(self) -> bool {
        self as u8 >= BinaryOperator::Equal as u8
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LogicalOperator {
    And,
    Or,
    Coalesce,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOperator {
    Plus,
    Minus,
    Not,
    BitNot,
    TypeOf,
    Void,
    Delete,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PropertyKind {
    Value,
    /// `__proto__: value`
    Prototype,
    Method,
    Getter,
    Setter,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Iteration {
    In,
    Of,
    AwaitOf,
}

/// Patterns reuse `Array`, `Object`, `Spread` and, for defaults, `Assign`. An `at` is the position that stack traces
/// give for the operation.
#[rustfmt::skip]
#[derive(Clone, Copy, Debug)]
pub enum Kind {
    Empty,
    Undefined,
    Null,
    Bool(bool),
    Number(f64),
    /// The literal's text without its `n`.
    BigInt(Name),
    String(Name),
    RegExp { pattern: Name, flags: Name },
    /// The strings that are not empty and the expressions, in order.
    Template(List),
    /// The first argument of a tagged template's call: each cooked string (or `Undefined`), then its raw one.
    TemplateObject(List),
    Identifier(Name),
    PrivateName(Name),
    This,
    /// Only as the object of a member, or as a callee.
    Super,
    NewTarget,
    ImportMeta,
    Array(List),
    Object(List),
    /// Of an object or a class. A key that is not computed is a `String`, `Number`, `BigInt` or `PrivateName`.
    Property { kind: PropertyKind, computed: bool, is_static: bool, key: NodeId, value: NodeId },
    /// `saved_key` is the variable that holds a computed key, and otherwise empty.
    Field { is_static: bool, key: NodeId, value: NodeId, saved_key: Name },
    Spread(NodeId),
    Function(FunctionId),
    Class(ClassId),
    Unary { operator: UnaryOperator, operand: NodeId },
    Update { delta: i8, prefix: bool, target: NodeId },
    Binary { operator: BinaryOperator, left: NodeId, right: NodeId, at: u32 },
    Logical { operator: LogicalOperator, left: NodeId, right: NodeId, at: u32 },
    Assign { target: NodeId, value: NodeId, at: u32 },
    CompoundAssign { operator: BinaryOperator, target: NodeId, value: NodeId, at: u32 },
    LogicalAssign { operator: LogicalOperator, target: NodeId, value: NodeId, at: u32 },
    Conditional { test: NodeId, then: NodeId, otherwise: NodeId },
    Sequence(List),
    Member { object: NodeId, name: Name, optional: bool, at: u32 },
    PrivateMember { object: NodeId, name: Name, optional: bool, at: u32 },
    Index { object: NodeId, key: NodeId, optional: bool, at: u32 },
    Call { callee: NodeId, arguments: List, optional: bool, at: u32 },
    /// How far a `?.` skips.
    OptionalChain(NodeId),
    New { callee: NodeId, arguments: List },
    Import { specifier: NodeId, options: NodeId },
    Yield { argument: NodeId, delegates: bool },
    Await(NodeId),

    Expression(NodeId),
    Declaration { kind: crate::BindingKind, declarators: List },
    Declarator { target: NodeId, value: NodeId },
    FunctionDeclaration(FunctionId),
    /// Also a class's static block, and a function body that has a scope apart from its parameters'.
    Block { scope: ScopeId, body: List },
    If { test: NodeId, then: NodeId, otherwise: NodeId },
    While { test: NodeId, body: NodeId },
    DoWhile { body: NodeId, test: NodeId },
    /// `head` is the initializer statement, the test and the update. The flags are for the first of those, and for all that
    /// follows it, where a direct `eval` counts too.
    For { scope: ScopeId, head: List, body: NodeId, head_has_closure: bool, rest_has_closure: bool },
    /// `head` is the target or declaration, and the subject.
    ForEach { iteration: Iteration, scope: ScopeId, head: List, body: NodeId, head_has_closure: bool },
    Switch { subject: NodeId, scope: ScopeId, cases: List },
    Case { test: NodeId, body: List },
    Labelled { label: Name, body: NodeId },
    /// The label is empty if there is none.
    Break(Name),
    Continue(Name),
    Return(NodeId),
    Throw(NodeId),
    Debugger,
    Try { block: NodeId, handler: NodeId, finalizer: NodeId },
    Catch { scope: ScopeId, parameter: NodeId, body: NodeId },
    With { object: NodeId, scope: ScopeId, body: NodeId },
}

crate::byte_enum! {
    pub enum FunctionForm {
        Ordinary,
        Arrow,
        Method,
        Getter,
        Setter,
        BaseConstructor,
        DerivedConstructor,
        /// A class's instance fields, or its static fields and blocks. The body is those members.
        Initializer,
        Script,
        IndirectEval,
        DirectEval,
        Module,
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct FunctionFlags: u8 {
        const ASYNC = 1;
        const GENERATOR = 2;
        const STRICT = 4;
        /// A sloppy function whose parameters are plain names: its `arguments` has a `callee`.
        const SLOPPY_ARGUMENTS = 8;
        /// The tie between `arguments` and the parameters could be observed.
        const MAPS_ARGUMENTS = 16;
        /// A block's function that is also copied to a `var` (Annex B).
        const ALSO_VAR = 32;
    }

    /// What code takes from the nearest function that is not an arrow.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Uses: u8 {
        const THIS = 1;
        const NEW_TARGET = 2;
        const HOME = 4;
        const SUPER_CALL = 8;
        const EVAL = 16;
    }

    /// What the code around a function or a direct `eval` allows and implies.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Surroundings: u8 {
        const STRICT = 1;
        const NEW_TARGET = 2;
        const SUPER_PROPERTY = 4;
        const SUPER_CALL = 8;
        /// `arguments` is an error.
        const INITIALIZER = 16;
        const MODULE = 32;
        /// The constructor's class has instance fields or private methods.
        const FIELDS = 64;
        /// The engine's own JavaScript.
        const BUILTIN = 128;
    }
}

impl Surroundings {
    /// What holds inside a function of this form, strictness of its own aside.
    #[must_use]
    pub fn inside(self, form: FunctionForm) -> Surroundings {
        let inherited = self & (Self::STRICT | Self::MODULE | Self::BUILTIN);
        let method = inherited | Self::NEW_TARGET | Self::SUPER_PROPERTY;
        match form {
            FunctionForm::Arrow | FunctionForm::DirectEval => self,
            FunctionForm::Script | FunctionForm::IndirectEval | FunctionForm::Module => inherited,
            FunctionForm::Ordinary => inherited | Self::NEW_TARGET,
            FunctionForm::Method | FunctionForm::Getter | FunctionForm::Setter | FunctionForm::BaseConstructor => {
                method
            }
            FunctionForm::DerivedConstructor => method | Self::SUPER_CALL,
            FunctionForm::Initializer => method | Self::INITIALIZER,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Function {
    pub form: FunctionForm,
    pub flags: FunctionFlags,
    pub uses: Uses,
    /// Empty unless the source names the function itself.
    pub name: Name,
    pub length: u16,
    pub start: u32,
    pub end: u32,
    pub body: FunctionBody,
}

#[derive(Clone, Debug)]
pub enum FunctionBody {
    Parsed {
        scope: ScopeId,
        parameters: List,
        statements: List,
    },
    /// The function's part of `Tree::records`, for `parse_function`.
    Skipped(Range<u32>),
    /// The constructor of a class that has none in the source.
    DefaultConstructor,
}

#[derive(Clone, Copy, Debug)]
pub struct Class {
    pub name: Name,
    pub heritage: NodeId,
    /// Holds the class's own name, around the heritage and the body.
    pub name_scope: ScopeId,
    /// Holds private names and computed field keys.
    pub body_scope: ScopeId,
    pub constructor: FunctionId,
    pub members: List,
    pub instance_initializer: Option<FunctionId>,
    pub static_initializer: Option<FunctionId>,
    /// For those two: from the start of the first field or static block to the end of the last.
    pub initializer_ranges: [(u32, u32); 2],
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Request {
    pub specifier: Name,
    /// Sorted by key.
    pub attributes: Vec<(Name, Name)>,
}

/// A name in the module of one of `ModuleSyntax::requests`. With no name, that module's namespace.
#[derive(Clone, Copy, Debug)]
pub struct Imported {
    pub request: u32,
    pub name: Option<Name>,
    /// Where the source asks for it.
    pub position: u32,
}

#[derive(Clone, Copy, Debug)]
pub enum Exported {
    Local(Name),
    Indirect(Imported),
}

#[derive(Clone, Debug, Default)]
pub struct ModuleSyntax {
    pub requests: Vec<Request>,
    /// By local name.
    pub imports: Vec<(Name, Imported)>,
    /// By exported name, with the position of the export.
    pub exports: Vec<(Name, Exported, u32)>,
    pub star_exports: Vec<u32>,
}

pub struct Tree<'a> {
    pub source: Source<'a>,
    pub names: Names,
    pub root: FunctionId,
    pub module: ModuleSyntax,
    /// Private names that only the scopes around a direct `eval` can declare, with their positions.
    pub outer_private_names: Vec<(Name, u32)>,
    pub(crate) nodes: Vec<Node>,
    pub(crate) lists: Vec<NodeId>,
    pub(crate) functions: Vec<Function>,
    pub(crate) classes: Vec<Class>,
    pub(crate) scopes: Vec<Scope>,
    pub(crate) bindings: Vec<Binding>,
    /// The position of each assignment to a variable, in order.
    pub(crate) assignments: Vec<(u32, Name)>,
    pub(crate) records: Cow<'a, [u8]>,
}

impl Tree<'_> {
    pub fn record(&self, range: &Range<u32>) -> &[u8] {
        &self.records[range.start as usize..range.end as usize]
    }

    /// A scope's bindings, in the order of their declarations.
    pub fn bindings(&self, scope: ScopeId) -> impl Iterator<Item = &Binding> + Clone {
        let binding = |id: BindingId| id.is_some().then(|| &self.bindings[id.index()]);
        std::iter::successors(binding(self[scope].first), move |previous| binding(previous.next))
    }

    /// Whether the code in `range` may assign to a variable called `name`.
    pub fn may_assign(&self, name: Name, range: Range<u32>) -> bool {
        const PATIENCE: usize = 32;
        let first = self.assignments.partition_point(|&(position, _)| position < range.start);
        let inside = self.assignments[first..].iter().take_while(|&&(position, _)| position < range.end);
        inside.enumerate().any(|(index, &(_, assigned))| assigned == name || index == PATIENCE)
    }
}

macro_rules! indexes {
    ($($id:ty => $field:ident: $item:ty),*) => {$(
        impl Index<$id> for Tree<'_> {
            type Output = $item;
            #[inline]
            fn index(&self, id: $id) -> &$item {
                &self.$field[id.0 as usize]
            }
        }
    )*};
}
indexes!(NodeId => nodes: Node, FunctionId => functions: Function, ClassId => classes: Class, ScopeId => scopes: Scope);

impl Index<List> for Tree<'_> {
    type Output = [NodeId];
    #[inline]
    fn index(&self, list: List) -> &[NodeId] {
        list.items(&self.lists)
    }
}

impl List {
    #[inline]
    pub(crate) fn items(self, lists: &[NodeId]) -> &[NodeId] {
        let start = self.0 as usize;
        &lists[start + 1..][..lists[start].0 as usize]
    }
}
