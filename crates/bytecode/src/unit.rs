//! What compiling a function gives: plain data, which the VM copies into the heap.

use crate::{Appearance, Block, DebugMap, Reg};

/// The most keys that one `CreateObject` takes; a literal's others are defined one by one.
pub const MAX_LITERAL_KEYS: usize = 64;

/// A string's code units. It is `Narrow` whenever they all fit.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Text {
    Narrow(Box<[u8]>),
    Wide(Box<[u16]>),
}

#[derive(Clone, Debug)]
pub enum Constant {
    String(Text),
    /// Digits in the given radix, with no prefix or separators.
    BigInt {
        digits: Box<str>,
        radix: u32,
    },
    /// Distinct property names, none of them an array index.
    Keys(Vec<Text>),
    RegExp {
        pattern: Text,
        flags: Text,
    },
    Function(FunctionTemplate),
    /// The scopes around a direct `eval`, as for `FunctionTemplate::scope`.
    Scope(Option<u32>),
    /// Structured data for a `Runtime` function, which sees a `Values` cell. `None` is `undefined`.
    List(Vec<Option<Constant>>),
    /// Only as an item of a `List`.
    Int(i32),
}

crate::operands::byte_enum! {
    /// What the VM must know of a function to make its closures and to call them.
    pub enum FunctionKind {
        /// An ordinary function: callable and constructible.
        Normal,
        /// Not a constructor, and has no `prototype`: arrows, methods, accessors, initializers and top-level code.
        Method,
        /// The VM makes `this`. The function's own code refuses a call without `new`.
        BaseConstructor,
        /// The function's own code sets `r1` to the hole, and returns an object or throws.
        DerivedConstructor,
        Generator,
        Async,
        AsyncGenerator,
    }
}

/// A function as its parent knows it: enough to make closures, and to compile it on the first call.
#[derive(Clone, Debug)]
pub struct FunctionTemplate {
    pub name: Text,
    /// The value of its `length` property.
    pub length: u16,
    pub kind: FunctionKind,
    pub strict: bool,
    /// The range that `toString` gives.
    pub start: u32,
    pub end: u32,
    /// The innermost of the parent's `scopes` around this function; `None` if it sees only those around the parent.
    pub scope: Option<u32>,
    pub body: Body,
    pub appearance: Appearance,
}

#[derive(Clone, Debug)]
pub enum Body {
    /// Whatever the front end needs to compile the function later without scanning its inner functions again.
    Lazy(Box<[u8]>),
    Compiled(Box<CompiledFunction>),
}

/// What later compilations need to know of a scope. The VM keeps the bytes, and hands them back innermost first.
#[derive(Clone, Debug)]
pub struct ScopeDescription {
    /// An earlier one of the same function; `None` continues with the scopes around the function.
    pub parent: Option<u32>,
    pub bytes: Box<[u8]>,
}

/// A throw from an instruction in `start..end` goes to the `Catch` at `target`.
#[derive(Clone, Copy, Debug)]
pub struct Handler {
    pub start: u32,
    pub end: u32,
    pub target: u32,
}

/// Registers that entry to the function fills, because only then are they known. Each lies past the parameters.
#[derive(Clone, Copy, Debug, Default)]
pub struct Prologue {
    /// An `arguments` object that is not yet tied to the parameters.
    pub arguments: Option<Reg>,
    /// Its `callee` is the function, rather than an accessor that throws.
    pub arguments_has_callee: bool,
    /// An array of the arguments past `parameter_count`.
    pub rest: Option<Reg>,
    pub new_target: Option<Reg>,
}

#[derive(Clone, Debug, Default)]
pub struct CompiledFunction {
    pub code: Vec<u8>,
    pub constants: Vec<Constant>,
    /// Inner handlers come before the ones around them.
    pub handlers: Vec<Handler>,
    /// Maps instructions to the source, in a form that only this crate reads.
    pub positions: Vec<u8>,
    pub scopes: Vec<ScopeDescription>,
    /// The parameters before any rest parameter. Missing arguments among them are `undefined`.
    pub parameter_count: u16,
    /// All registers, from `r0` to the end of the last window.
    pub register_count: u16,
    pub prologue: Prologue,
    /// By the counter's number.
    pub blocks: Vec<Block>,
    pub map: Option<Box<DebugMap>>,
}
