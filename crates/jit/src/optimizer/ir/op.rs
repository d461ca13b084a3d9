//! What nodes do. `table.rs` has a row for each of these, which says what the passes and the lowering may rely on.

use super::{Rep, Type};
use crate::prologue::Layout;
use crate::stubs::Stub;
use glowplug_asm::Cond;
use glowplug_vm::for_compilers::{Arithmetic, Kind, Value};

/// Of the cell that is the first input, unless it says otherwise.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Field {
    /// A named property, in an object or in its `Slots`.
    Property {
        key: u32,
        displacement: u32,
    },
    Slots,
    /// Of a scope, or of the cell of a global.
    Variable(u32),
    Parent,
    ClosureScope,
    InstanceShape,
    Shape,
    /// Of a shape.
    Prototype,
    /// Unsigned, as are the other lengths.
    ArrayLength,
    /// Of a string, or of a list of values.
    Count,
    /// The address of element zero.
    Elements,
    /// Of what `Elements` gave.
    Capacity,
    ViewLength,
    /// The address of a view's first byte.
    ViewData,
    /// Of what `Op::FindEntry` gave.
    EntryValue,
    /// The value, or the int32, at this position in a coroutine or in its saved registers.
    Saved(u32),
    SavedInt(u32),
}

/// A question about the inputs, for a branch or a guard.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Test {
    /// Has these bits.
    Is(Value),
    /// Two values have the same bits.
    Same,
    /// One of the single types but `INTERNAL`, or `NUMBER`.
    Type(Type),
    /// Is a cell of the engine's own.
    Cell,
    Truthy,
    /// `===`, or `==` of values that are `Comparable`.
    Equal {
        is_loose: bool,
    },
    /// `==` would convert neither of two values.
    Comparable,
    /// Is a string that is equal to this atom.
    Text(u32),
    Int(Cond),
    /// Comparing two doubles has one of these outcomes.
    Float(u8),
    /// The rest of those with an input take an object.
    Kind(Kind),
    /// It has any of these.
    Flags(u16),
    /// It has one of a set of shapes in `Graph::shape_sets`.
    Shape(u32),
    /// A function has this code.
    Code(u32),
    /// Its prototype is one that has no elements while the protector holds.
    StandardPrototype,
    /// A shape on its chain has the bit of this interesting key.
    MayHave(u16),
    /// The code has not been discarded.
    Assumptions,
    /// The value stack has room for the code's frames.
    Room,
}

/// A cell, whose inputs are as its [`glowplug_vm::for_compilers::Blueprint`] has them.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Allocation {
    Object(Layout),
    Array(Layout),
    Arguments(Layout),
    Scope,
    Closure { code: u32, shape: u32, flags: u16 },
}

impl Allocation {
    /// Its shape, kind and flags, if it is an object.
    pub(crate) fn header(self) -> Option<(u32, Kind, u16)> {
        match self {
            Allocation::Object(layout) | Allocation::Array(layout) | Allocation::Arguments(layout) => {
                Some((layout.shape, layout.kind, 0))
            }
            Allocation::Closure { shape, flags, .. } => Some((shape, Kind::Function, flags)),
            Allocation::Scope => None,
        }
    }

    /// The first of the inputs that are elements.
    pub(crate) fn first_element(self) -> Option<usize> {
        match self {
            Allocation::Array(_) => Some(0),
            Allocation::Arguments(_) => Some(3),
            _ => None,
        }
    }

    /// Which input a field has, or would have if it were added.
    pub(crate) fn input_of(self, field: Field) -> Option<usize> {
        match (self, field) {
            (Allocation::Object(_) | Allocation::Arguments(_), Field::Property { displacement, .. }) => {
                Some((displacement.checked_sub(glowplug_vm::for_compilers::object::OBJECT_SIZE)? / 8) as usize)
            }
            (Allocation::Scope, Field::Variable(index)) => Some(index as usize + 1),
            (Allocation::Scope, Field::Parent) | (Allocation::Closure { .. }, Field::ClosureScope) => Some(0),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Math {
    Abs,
    Floor,
    Ceil,
    Trunc,
    Round,
    Sqrt,
    Min,
    Max,
}

/// Slots are counted from the outermost frame. An operation that "exits" has a state.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Op {
    Constant(Value),
    Int(i32),
    Float(u64),
    /// 64 bits, as a word.
    Long(u64),
    Offset(u32),
    /// A slot that the function never writes.
    Argument(u16),
    /// The region's base plus this, wrapping.
    Address(u64),
    /// Of an int32 or a double, which becomes an int32 where it is one.
    Box,
    /// A cell that is made only if the code exits.
    Virtual(Allocation),

    /// Stands for its input.
    Replaced,
    Phi(Rep),
    LoadFrame(u16),
    StoreFrame(u16),

    /// Of a value or a double. It exits unless that is exactly an int32.
    ToInt32,
    /// Of a value, which must be a number, or of an int32.
    ToFloat,
    /// The language's ToInt32, of a double or of a value that must be a number or a constant.
    Truncate,
    UnsignedToFloat,
    /// The low half of a value.
    Payload,
    /// On int32s. It exits unless the result is one.
    Checked(Arithmetic),
    /// On int32s, keeping the low 32 bits.
    Wrapping(Arithmetic),
    /// On doubles.
    Real(Arithmetic),
    Math(Math),
    /// The first of two int32s if the condition holds of them, or else the second.
    Pick(Cond),
    LeadingZeros,
    /// Of the native function with this number, which is a `Shortcut::OfNumber`.
    OfNumber(u32),
    Random,
    /// On BigInts. It exits unless they and the result are short.
    BigInt(Arithmetic),
    /// A BigInt, modulo 2^64.
    LowWord,
    /// The word of an int32.
    Widen,
    /// On words, keeping the low 64 bits.
    OnWords(Arithmetic),
    BigIntOfWord {
        is_signed: bool,
    },
    TypeOf,

    /// Exits unless the test has this outcome.
    Guard(Test, bool),
    Load(Field),
    Store(Field),
    Transition {
        from: u32,
        to: u32,
    },
    /// `(owner, value)`
    Barrier,
    /// `(list, index)`
    LoadItem,
    /// `(elements, index)`, which may give the hole.
    LoadElement,
    /// `(index, value…)`: the value at that position, or else the last.
    Choose,
    /// `(elements, index, value)`
    StoreElement,
    /// `(object, index, value)`: replaces or adds an element of an object that allows both. It exits if that would leave a
    /// large gap.
    PutElement,
    /// `(object, index, value)`
    ElementBarrier,
    /// `(view)`
    RefreshView,
    /// `(data, index, view)`, with a displacement from `data`. The view only keeps its buffer alive.
    LoadTyped(Kind, i32),
    /// `LoadTyped`, of bytes that another thread may change. It is never moved, or merged with another.
    LoadShared(Kind, i32),
    /// `(data, index, view, number)`
    StoreTyped(Kind, i32),
    /// `(data, position, view)`: the element that starts at any byte, whose bytes may be in the reverse order.
    LoadBytes(Kind, bool),
    /// `(data, position, view, number)`
    StoreBytes(Kind, bool),
    /// `(string, index)`, within its length.
    LoadUnit,
    /// The string of a unit below 256.
    Character,
    /// `(value, prototype)`: a boolean. It exits at a proxy.
    Inherits,
    /// `(collection, key)`, as [`crate::emit::Emit::find_entry`] gives it.
    FindEntry,
    /// What `Object.prototype.toString` gives for an object with no tag.
    BuiltinTag,
    /// The first input if it is an object, or else the second.
    ObjectOr,
    Allocate(Allocation),
    /// Adds one to the 64 bits at a heap offset.
    Count(u32),
    /// Exits if the runtime wants attention.
    Poll,
    /// Of the input, with its arguments in the window at that slot. It exits to a handler, as `Stub` does.
    Call {
        window: u16,
        count: u32,
        code: Option<u32>,
        runs_scripts: bool,
    },
    /// For the instruction at `pc`, in the frame at slot `base`.
    Stub {
        stub: Stub,
        pc: u32,
        base: u16,
        key: u32,
        runs_scripts: bool,
    },

    Jump,
    /// To the first successor if the test holds, or else to the second.
    Branch(Test),
    /// To the successor whose number is the input less this, or else to the last.
    Switch(i32),
    Return,
    Exit,
}
