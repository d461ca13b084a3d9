//! What nodes do, and what that reads and writes.

use crate::prologue::Layout;
use crate::stubs::Stub;
use glowplug_asm::Cond;
use glowplug_vm::{Arithmetic, Kind, Value, tag};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Rep {
    None,
    Tagged,
    /// With zeros in the register's upper half.
    Int32,
    Float64,
    /// A heap offset or an address. An input that is a *cell* may be an offset or a tagged value.
    Word,
}

/// A set of kinds of value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Type(pub(in crate::optimizer) u16);

impl Type {
    pub(crate) const NONE: Type = Type(0);
    pub(crate) const INT: Type = Type(1);
    pub(crate) const DOUBLE: Type = Type(2);
    pub(crate) const NUMBER: Type = Type(3);
    pub(crate) const STRING: Type = Type(4);
    pub(crate) const OBJECT: Type = Type(8);
    pub(crate) const BOOLEAN: Type = Type(16);
    pub(crate) const NULLISH: Type = Type(32);
    pub(crate) const SYMBOL: Type = Type(64);
    pub(crate) const BIGINT: Type = Type(128);
    /// The hole, or a cell of the engine's own.
    pub(crate) const INTERNAL: Type = Type(256);
    pub(crate) const ANY: Type = Type(511);
    /// Those that are equal only if their bits are.
    pub(crate) const UNIQUE: Type = Type::OBJECT.or(Type::BOOLEAN).or(Type::NULLISH).or(Type::SYMBOL);
    /// Those that are not in the heap.
    pub(crate) const IMMEDIATE: Type = Type::NUMBER.or(Type::BOOLEAN).or(Type::NULLISH);

    pub(crate) fn of(value: Value) -> Type {
        match value.tag() {
            ..tag::INT => Type::DOUBLE,
            tag::INT => Type::INT,
            tag::STRING => Type::STRING,
            tag::OBJECT => Type::OBJECT,
            tag::SYMBOL => Type::SYMBOL,
            tag::BIGINT => Type::BIGINT,
            _ if value.is_nullish() => Type::NULLISH,
            _ if value.as_bool().is_some() => Type::BOOLEAN,
            _ => Type::INTERNAL,
        }
    }

    pub(crate) const fn or(self, other: Type) -> Type {
        Type(self.0 | other.0)
    }

    pub(crate) fn is(self, other: Type) -> bool {
        self.0 & !other.0 == 0
    }

    pub(crate) fn may_be(self, other: Type) -> bool {
        self.0 & other.0 != 0
    }
}

/// A set of the parts that memory is divided into. A store to one part changes no load from another.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Memory(pub(in crate::optimizer) u64);

impl Memory {
    pub(crate) const NONE: Memory = Memory(0);
    pub(crate) const ALL: Memory = Memory(!0);
    /// What only a call can change.
    pub(crate) const WORLD: Memory = Memory(1);
    /// Which cells are young or remembered. Whatever may collect garbage writes it.
    pub(crate) const AGES: Memory = Memory(2);
    /// Where objects' elements are, and their capacity.
    pub(crate) const STORES: Memory = Memory(4);
    pub(crate) const LENGTHS: Memory = Memory(8);
    pub(crate) const ELEMENTS: Memory = Memory(16);
    pub(crate) const BUFFERS: Memory = Memory(32);
    /// The value stack, and counters: no node reads them back.
    pub(crate) const FRAMES: Memory = Memory(64);
    const SHAPES: Memory = Memory(0xffff << 8);

    /// Whether objects have this shape.
    pub(crate) fn of_shape(shape: u32) -> Memory {
        Memory(1 << (8 + (shape.wrapping_mul(0x9e37_79b1) >> 28)))
    }

    fn of_key(key: u32) -> Memory {
        Memory(1 << (24 + (key.wrapping_mul(0x9e37_79b1) >> 16) % 24))
    }

    fn of_variable(index: u32) -> Memory {
        Memory(1 << (48 + index % 16))
    }

    pub(crate) const fn or(self, other: Memory) -> Memory {
        Memory(self.0 | other.0)
    }

    pub(crate) fn overlaps(self, other: Memory) -> bool {
        self.0 & other.0 != 0
    }
}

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
}

impl Field {
    fn memory(self) -> Memory {
        match self {
            Field::Property { key, .. } => Memory::of_key(key),
            Field::Variable(index) => Memory::of_variable(index),
            Field::Parent | Field::ClosureScope | Field::Count => Memory::NONE,
            Field::Shape => Memory::SHAPES,
            Field::ArrayLength => Memory::LENGTHS,
            Field::Elements | Field::Capacity => Memory::STORES,
            Field::Slots
            | Field::InstanceShape
            | Field::Prototype
            | Field::ViewLength
            | Field::ViewData
            | Field::EntryValue => Memory::WORLD,
        }
    }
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

/// A cell, whose inputs are as its [`glowplug_vm::interpreter::Blueprint`] has them.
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
                Some((displacement.checked_sub(glowplug_vm::object::OBJECT_SIZE)? / 8) as usize)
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
    /// `(data, index, view, number)`
    StoreTyped(Kind, i32),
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

impl Op {
    pub(crate) fn floats(self) -> bool {
        use Op::*;
        matches!(self, Constant(_) | Int(_) | Float(_) | Offset(_) | Argument(_) | Address(_) | Box | Virtual(_))
    }

    pub(crate) fn rep(self) -> Rep {
        use Op::*;
        match self {
            Phi(rep) => rep,
            Constant(_)
            | Argument(_)
            | Box
            | Virtual(_)
            | LoadFrame(_)
            | LoadItem
            | LoadElement
            | Choose
            | Character
            | Inherits
            | BuiltinTag
            | ObjectOr
            | Allocate(_)
            | Call { .. }
            | Stub { .. }
            | Load(Field::Property { .. } | Field::Variable(_) | Field::EntryValue) => Rep::Tagged,
            Float(_)
            | ToFloat
            | UnsignedToFloat
            | Real(_)
            | Math(_)
            | LoadTyped(Kind::Float32Array | Kind::Float64Array, _) => Rep::Float64,
            Int(_)
            | ToInt32
            | Truncate
            | Payload
            | Checked(_)
            | Wrapping(_)
            | Pick(_)
            | LeadingZeros
            | LoadTyped(..)
            | LoadUnit
            | Load(Field::ArrayLength | Field::Count | Field::Capacity | Field::ViewLength) => Rep::Int32,
            Offset(_) | Address(_) | FindEntry | Load(_) => Rep::Word,
            _ => Rep::None,
        }
    }

    pub(super) fn result_type(self) -> Type {
        match self {
            Op::Constant(value) => Type::of(value),
            Op::Box => Type::NUMBER,
            Op::Character | Op::BuiltinTag => Type::STRING,
            Op::Inherits => Type::BOOLEAN,
            Op::Allocate(Allocation::Scope) => Type::INTERNAL,
            Op::Allocate(_) | Op::ObjectOr => Type::OBJECT,
            _ => Type::ANY,
        }
    }

    /// What its result depends on, besides its inputs. `shape_sets` are the graph's.
    pub(crate) fn reads(self, shape_sets: &[Vec<u32>]) -> Memory {
        match self {
            Op::Load(field) => field.memory(),
            Op::LoadElement => Memory::ELEMENTS,
            Op::LoadTyped(..) => Memory::BUFFERS,
            Op::Guard(Test::Shape(set), _) | Op::Branch(Test::Shape(set)) => {
                shape_sets[set as usize].iter().fold(Memory::NONE, |all, &shape| all.or(Memory::of_shape(shape)))
            }
            Op::Guard(test, _) | Op::Branch(test) => match test {
                Test::Flags(_) | Test::StandardPrototype | Test::MayHave(_) | Test::Assumptions => Memory::WORLD,
                _ => Memory::NONE,
            },
            Op::RefreshView | Op::Inherits | Op::FindEntry => Memory::WORLD,
            _ => Memory::NONE,
        }
    }

    pub(crate) fn writes(self) -> Memory {
        match self {
            Op::Store(field) => field.memory(),
            Op::Transition { from, to } => Memory::of_shape(from).or(Memory::of_shape(to)),
            Op::StoreElement => Memory::ELEMENTS,
            Op::PutElement => Memory::ELEMENTS.or(Memory::STORES).or(Memory::LENGTHS).or(Memory::AGES),
            Op::StoreTyped(..) => Memory::BUFFERS,
            Op::StoreFrame(_) | Op::Count(_) | Op::Barrier | Op::ElementBarrier => Memory::FRAMES,
            Op::Call { runs_scripts: true, .. } | Op::Stub { runs_scripts: true, .. } => Memory::ALL,
            Op::Call { .. } | Op::Stub { .. } | Op::Poll => Memory::AGES.or(Memory::FRAMES),
            // Reading a rope flattens it.
            Op::Allocate(_) | Op::LoadUnit => Memory::AGES,
            Op::Guard(Test::Equal { .. } | Test::Text(_), _) | Op::Branch(Test::Equal { .. } | Test::Text(_)) => {
                Memory::AGES
            }
            _ => Memory::NONE,
        }
    }

    pub(crate) fn ends_block(self) -> bool {
        matches!(self, Op::Jump | Op::Branch(_) | Op::Switch(_) | Op::Return | Op::Exit)
    }

    /// Whether doing it again, with the same inputs and memory, gives the same result and changes nothing.
    pub(crate) fn is_repeatable(self) -> bool {
        Memory::AGES.or(self.writes()) == Memory::AGES
            && !self.ends_block()
            && !matches!(self, Op::Allocate(_) | Op::LoadFrame(_) | Op::Phi(_))
    }
}
