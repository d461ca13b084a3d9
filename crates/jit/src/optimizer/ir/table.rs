//! The table of operations. It has no default row and no default column, so a new operation, test or field does not compile
//! until it says all that it does. `row.rs` explains the columns.

#![deny(clippy::wildcard_enum_match_arm)]

use super::row::{Definition, Exits, Input, Nature, Reps, Row, Signature, Use};
use super::{Allocation, Field, Math, Memory, Op, Rep, Test, Type};
use glowplug_vm::for_compilers::{Arithmetic, Kind};

const VALUE: Reps = Reps::of(Rep::Tagged);
const INT: Reps = Reps::of(Rep::Int32);
const FLOAT: Reps = Reps::of(Rep::Float64);
const WORD: Reps = Reps::of(Rep::Word);
/// A cell may be given by its offset or by its value.
const CELL: Reps = VALUE.or(WORD);
/// Offsets are compared as int32s are.
const BITS: Reps = INT.or(WORD);
const NUMBER: Reps = INT.or(FLOAT);
const NUMERIC: Reps = NUMBER.or(VALUE);
/// What a typed array holds.
const ELEMENT: Reps = NUMBER.or(WORD);
const ANY: Reps = NUMERIC.or(WORD);

const NONE: Memory = Memory::NONE;
const WORLD: Memory = Memory::WORLD;
const AGES: Memory = Memory::AGES;
const FRAMES: Memory = Memory::FRAMES;
const ELEMENTS: Memory = Memory::ELEMENTS;
const BUFFERS: Memory = Memory::BUFFERS;
const GROWTH: Memory = ELEMENTS.or(Memory::STORES).or(Memory::LENGTHS).or(AGES);

/// `takes![CELL in Flexible, INT in Register; VALUE in Anywhere]` is two inputs and then any number more.
macro_rules! takes {
    ($($reps:ident in $place:ident),*) => {
        Signature { first: &[$(Input($reps, Use::$place)),*], rest: None }
    };
    ($($reps:ident in $place:ident),*; $more:ident in $more_place:ident) => {
        Signature { rest: Some(Input($more, Use::$more_place)), ..takes![$($reps in $place),*] }
    };
}

/// A `match` that gives a [`Row`].
macro_rules! rows {
    ($op:expr; $($pattern:pat => $nature:ident, $inputs:expr, $result:expr, $reads:expr, $writes:expr, $exits:ident, $definition:ident + $temporaries:expr;)*) => {
        match $op {
            $($pattern => {
                let ((rep, ty), nature, exits, definition) = ($result, Nature::$nature, Exits::$exits, Definition::$definition);
                Row { nature, inputs: $inputs, rep, ty, reads: $reads, writes: $writes, exits, definition, temporaries: $temporaries }
            })*
        }
    };
}

type Outcome = (Rep, Type);

const NOTHING: Outcome = (Rep::None, Type::ANY);
const A_VALUE: Outcome = (Rep::Tagged, Type::ANY);
const A_NUMBER: Outcome = (Rep::Tagged, Type::NUMBER);
const A_STRING: Outcome = (Rep::Tagged, Type::STRING);
const A_BIGINT: Outcome = (Rep::Tagged, Type::BIGINT);
const A_BOOLEAN: Outcome = (Rep::Tagged, Type::BOOLEAN);
const AN_OBJECT: Outcome = (Rep::Tagged, Type::OBJECT);
const A_SCOPE: Outcome = (Rep::Tagged, Type::INTERNAL);
const AN_INT: Outcome = (Rep::Int32, Type::ANY);
const A_FLOAT: Outcome = (Rep::Float64, Type::ANY);
const A_WORD: Outcome = (Rep::Word, Type::ANY);

const ONE_INT: Signature = takes![INT in Register];
const TWO_INTS: Signature = takes![INT in Register, INT in Immediate];
const ONE_FLOAT: Signature = takes![FLOAT in Register];
const TWO_FLOATS: Signature = takes![FLOAT in Register, FLOAT in Register];
const CONTENTS: Signature = takes![; CELL in Anywhere];

impl Op {
    /// It is inlined so that a caller pays only for the column that it reads.
    #[inline(always)]
    #[rustfmt::skip]
    pub(crate) fn row(self) -> Row {
        use Allocation::{Arguments, Array, Closure, Object, Scope};
        use Arithmetic::{Add, BitAnd, BitOr, BitXor, Div, Mul, Pow, Rem, Sar, Shl, Shr, Sub};
        use Math::{Abs, Ceil, Floor, Max, Min, Round, Sqrt, Trunc};
        rows! { self;
            // operation            nature, inputs, result, reads, writes, exits, definition + temporaries
            Op::Constant(value)  => Floating, takes![], (Rep::Tagged, Type::of(value)), NONE, NONE, Never, Late + 0;
            Op::Int(_)           => Floating, takes![], AN_INT, NONE, NONE, Never, Late + 0;
            Op::Float(_)         => Floating, takes![], A_FLOAT, NONE, NONE, Never, Late + 0;
            Op::Long(_)          => Floating, takes![], A_WORD, NONE, NONE, Never, Late + 0;
            Op::Offset(_)        => Floating, takes![], A_WORD, NONE, NONE, Never, Late + 0;
            Op::Address(_)       => Floating, takes![], A_WORD, NONE, NONE, Never, Late + 0;
            Op::Argument(_)      => Floating, takes![], A_VALUE, NONE, NONE, Never, Late + 0;
            Op::Box              => Floating, takes![NUMBER in Register], A_NUMBER, NONE, NONE, Never, Late + 0;
            Op::Virtual(_)       => Floating, CONTENTS, A_VALUE, NONE, NONE, Never, Late + 0;

            Op::Replaced         => Unique, takes![ANY in Register], NOTHING, NONE, NONE, Never, Late + 0;
            Op::Phi(rep)         => Unique, takes![; ANY in Register], (rep, Type::ANY), NONE, NONE, Never, Late + 0;
            Op::LoadFrame(_)     => Unique, takes![], A_VALUE, NONE, NONE, Never, Late + 0;
            Op::StoreFrame(_)    => Effect, takes![VALUE in Flexible], NOTHING, NONE, FRAMES, Never, Late + 0;

            Op::ToInt32          => Conversion, takes![NUMERIC in RegisterOrSlot], AN_INT, NONE, NONE, Maybe, Late + 0;
            Op::ToFloat          => Conversion, takes![NUMERIC in Register], A_FLOAT, NONE, NONE, Maybe, Late + 0;
            Op::Truncate         => Conversion, takes![NUMERIC in Register], AN_INT, NONE, NONE, Maybe, Early + 1;
            Op::UnsignedToFloat  => Pure, ONE_INT, A_FLOAT, NONE, NONE, Never, Late + 0;
            Op::Payload          => Pure, takes![VALUE in Register], AN_INT, NONE, NONE, Never, Late + 0;
            Op::Checked(Add | Sub) => Pure, TWO_INTS, AN_INT, NONE, NONE, Always, InPlace + 0;
            Op::Checked(Div)     => Pure, takes![INT in Register, INT in Register], AN_INT, NONE, NONE, Always, Early + 0;
            Op::Checked(Rem)     => Pure, TWO_INTS, AN_INT, NONE, NONE, Always, Early + 1;
            Op::Checked(Mul | Pow | BitAnd | BitOr | BitXor | Shl | Sar | Shr)
                                 => Pure, TWO_INTS, AN_INT, NONE, NONE, Always, Early + 0;
            Op::Wrapping(_)      => Pure, TWO_INTS, AN_INT, NONE, NONE, Never, InPlace + 0;
            Op::Real(Add | Sub | Mul | Div)
                                 => Pure, TWO_FLOATS, A_FLOAT, NONE, NONE, Never, InPlace + 0;
            Op::Real(Pow)        => Pure, TWO_FLOATS, A_FLOAT, NONE, NONE, Never, OfCall + 0;
            Op::Real(Rem | BitAnd | BitOr | BitXor | Shl | Sar | Shr)
                                 => Pure, TWO_FLOATS, A_FLOAT, NONE, NONE, Never, Early + 2;
            Op::Math(Abs | Floor | Ceil | Trunc | Sqrt)
                                 => Pure, ONE_FLOAT, A_FLOAT, NONE, NONE, Never, Late + 0;
            Op::Math(Round)      => Pure, ONE_FLOAT, A_FLOAT, NONE, NONE, Never, Early + 0;
            Op::Math(Min | Max)  => Pure, TWO_FLOATS, A_FLOAT, NONE, NONE, Never, Early + 2;
            Op::Pick(_)          => Pure, takes![INT in Register, INT in Register], AN_INT, NONE, NONE, Never, Early + 0;
            Op::LeadingZeros     => Pure, ONE_INT, AN_INT, NONE, NONE, Never, Early + 0;
            Op::OfNumber(_)      => Pure, ONE_FLOAT, A_FLOAT, NONE, NONE, Never, OfCall + 0;
            Op::Random           => Effect, takes![], A_FLOAT, NONE, NONE, Never, OfCall + 0;
            // These throw on short operands too.
            Op::BigInt(Div | Rem | Pow | Shr)
                                 => Check, takes![VALUE in Anywhere, VALUE in Anywhere], A_BIGINT, NONE, AGES, Always, Early + 0;
            Op::BigInt(Add | Sub | Mul | BitAnd | BitOr | BitXor | Shl | Sar)
                                 => Pure, takes![VALUE in Anywhere, VALUE in Anywhere], A_BIGINT, NONE, AGES, Always, Early + 0;
            Op::LowWord          => Pure, takes![VALUE in Register], A_WORD, NONE, NONE, Never, Early + 0;
            Op::Widen            => Pure, ONE_INT, A_WORD, NONE, NONE, Never, Late + 0;
            Op::OnWords(_)       => Pure, takes![WORD in Register, BITS in Immediate], A_WORD, NONE, NONE, Never, InPlace + 0;
            Op::BigIntOfWord { .. }
                                 => Pure, takes![WORD in Register], A_BIGINT, NONE, AGES, Never, Early + 1;
            Op::TypeOf           => Pure, takes![VALUE in Register], A_STRING, NONE, NONE, Never, Early + 1;

            Op::Guard(test, _)   => Check, test.row().inputs, NOTHING, test.row().reads, test.row().writes, Always, Late + test.row().temporaries;
            Op::Load(field)      => Pure, takes![CELL in Flexible], field.row().0, field.row().1, NONE, Never, Late + 0;
            Op::Store(field)     => Effect, takes![CELL in Flexible, ANY in Flexible], NOTHING, NONE, field.row().1, Never, Late + 0;
            Op::Transition { from, to }
                                 => Effect, takes![CELL in Flexible], NOTHING, NONE, Memory::of_shape(from).or(Memory::of_shape(to)), Never, Late + 0;
            Op::Barrier          => Effect, takes![CELL in Flexible, CELL in Flexible], NOTHING, NONE, FRAMES, Never, Late + 0;
            Op::LoadItem         => Pure, takes![CELL in Register, INT in Register], A_VALUE, NONE, NONE, Never, Late + 0;
            Op::LoadElement      => Pure, takes![WORD in Register, INT in Index], A_VALUE, ELEMENTS, NONE, Never, Late + 0;
            Op::Choose           => Pure, takes![INT in Register; VALUE in Anywhere], A_VALUE, NONE, NONE, Never, Early + 0;
            Op::StoreElement     => Effect, takes![WORD in Register, INT in Index, VALUE in Flexible], NOTHING, NONE, ELEMENTS, Never, Late + 0;
            Op::PutElement       => Effect, takes![CELL in Flexible, INT in Register, VALUE in Flexible], NOTHING, NONE, GROWTH, Always, Late + 1;
            Op::ElementBarrier   => Effect, takes![CELL in Flexible, INT in Immediate, VALUE in Flexible], NOTHING, NONE, FRAMES, Never, Late + 0;
            Op::RefreshView      => Check, takes![CELL in Flexible], NOTHING, WORLD, NONE, Never, Late + 1;
            Op::LoadTyped(kind, _)
                                 => Pure, takes![WORD in Register, INT in Index, CELL in Anywhere], element_of(kind), BUFFERS, NONE, Never, Late + 0;
            Op::LoadShared(kind, _)
                                 => Effect, takes![WORD in Register, INT in Index, CELL in Anywhere], element_of(kind), BUFFERS, NONE, Never, Late + 0;
            Op::StoreTyped(..)   => Effect, takes![WORD in Register, INT in Index, CELL in Anywhere, ELEMENT in Immediate], NOTHING, NONE, BUFFERS, Never, Late + 0;
            Op::LoadBytes(kind, _)
                                 => Effect, takes![WORD in Register, INT in Index, CELL in Anywhere], element_of(kind), BUFFERS, NONE, Never, Late + 1;
            Op::StoreBytes(..)   => Effect, takes![WORD in Register, INT in Index, CELL in Anywhere, ELEMENT in Register], NOTHING, NONE, BUFFERS, Never, Late + 1;
            // Reading a rope flattens it, which allocates.
            Op::LoadUnit         => Pure, takes![CELL in Flexible, INT in Register], AN_INT, NONE, AGES, Always, Early + 0;
            Op::Character        => Pure, ONE_INT, A_STRING, NONE, NONE, Never, Late + 0;
            Op::Inherits         => Check, takes![VALUE in Register, CELL in Register], A_BOOLEAN, WORLD, NONE, Always, Early + 1;
            Op::FindEntry        => Pure, takes![CELL in Register, VALUE in Register], A_WORD, WORLD, NONE, Never, Early + 2;
            Op::BuiltinTag       => Pure, takes![CELL in Register], A_STRING, NONE, NONE, Never, Late + 1;
            Op::ObjectOr         => Pure, takes![VALUE in Register, VALUE in Register], AN_OBJECT, NONE, NONE, Never, Early + 0;
            Op::Allocate(Scope)  => Unique, CONTENTS, A_SCOPE, NONE, AGES, Never, Early + 1;
            Op::Allocate(Object(_) | Closure { .. })
                                 => Unique, CONTENTS, AN_OBJECT, NONE, AGES, Never, Early + 1;
            Op::Allocate(Array(_) | Arguments(_))
                                 => Unique, CONTENTS, AN_OBJECT, NONE, AGES, Never, Early + 2;
            Op::Count(_)         => Effect, takes![], NOTHING, NONE, FRAMES, Never, Late + 0;
            Op::Poll             => Effect, takes![], NOTHING, NONE, AGES.or(FRAMES), Always, Late + 0;
            Op::Call { runs_scripts, .. }
                                 => Effect, takes![VALUE in Fixed], A_VALUE, NONE, written_by_call(runs_scripts), Maybe, OfCall + 0;
            Op::Stub { runs_scripts, .. }
                                 => Effect, takes![; VALUE in Fixed], A_VALUE, NONE, written_by_call(runs_scripts), Maybe, OfCall + 0;

            Op::Jump             => Control, takes![], NOTHING, NONE, NONE, Never, Late + 0;
            Op::Branch(test)     => Control, test.row().inputs, NOTHING, test.row().reads, test.row().writes, Never, Late + test.row().temporaries;
            Op::Switch(_)        => Control, ONE_INT, NOTHING, NONE, NONE, Never, Late + 1;
            Op::Return           => Control, takes![VALUE in Flexible], NOTHING, NONE, NONE, Never, Late + 0;
            Op::Exit             => Control, takes![], NOTHING, NONE, NONE, Always, Late + 0;
        }
    }
}

fn element_of(kind: Kind) -> Outcome {
    if matches!(kind, Kind::Float32Array | Kind::Float64Array) {
        A_FLOAT
    } else if matches!(kind, Kind::BigInt64Array | Kind::BigUint64Array) {
        A_WORD
    } else {
        AN_INT
    }
}

fn written_by_call(runs_scripts: bool) -> Memory {
    if runs_scripts { Memory::ALL } else { AGES.or(FRAMES) }
}

/// The columns that a guard or a branch takes from its test.
struct TestRow {
    inputs: Signature,
    reads: Memory,
    writes: Memory,
    temporaries: usize,
}

impl Test {
    #[inline(always)]
    #[rustfmt::skip]
    fn row(self) -> TestRow {
        const OBJECT: Signature = takes![CELL in Flexible];
        let (inputs, reads, writes, temporaries) = match self {
            Test::Is(_)             => (takes![VALUE in Register], NONE, NONE, 0),
            Test::Same              => (takes![VALUE in Register, VALUE in Register], NONE, NONE, 0),
            Test::Type(_)           => (takes![VALUE in RegisterOrSlot], NONE, NONE, 0),
            Test::Cell              => (takes![VALUE in RegisterOrSlot], NONE, NONE, 0),
            Test::Truthy            => (takes![VALUE in RegisterOrSlot], NONE, NONE, 1),
            // Comparing ropes flattens them, which allocates.
            Test::Equal { .. }      => (takes![VALUE in Register, VALUE in Immediate], NONE, AGES, 1),
            Test::Text(_)           => (takes![VALUE in Register], NONE, AGES, 1),
            Test::Comparable        => (takes![VALUE in Register, VALUE in Register], NONE, NONE, 1),
            Test::Int(_)            => (takes![BITS in Register, BITS in Immediate], NONE, NONE, 0),
            Test::Float(_)          => (TWO_FLOATS, NONE, NONE, 0),
            Test::Kind(_)           => (OBJECT, NONE, NONE, 0),
            Test::Flags(_)          => (OBJECT, WORLD, NONE, 0),
            Test::Shape(_)          => (OBJECT, Memory::SHAPES, NONE, 0),
            Test::Code(_)           => (OBJECT, NONE, NONE, 0),
            Test::StandardPrototype => (OBJECT, WORLD, NONE, 1),
            Test::MayHave(_)        => (OBJECT, WORLD, NONE, 1),
            Test::Assumptions       => (takes![], WORLD, NONE, 0),
            Test::Room              => (takes![], NONE, NONE, 0),
        };
        TestRow { inputs, reads, writes, temporaries }
    }
}

impl Field {
    /// What a load of it gives, and the part of memory that it is in. `NONE` is for a field that never changes.
    #[inline(always)]
    #[rustfmt::skip]
    fn row(self) -> (Outcome, Memory) {
        match self {
            Field::Property { key, .. } => (A_VALUE, Memory::of_key(key)),
            Field::Variable(index)      => (A_VALUE, Memory::of_variable(index)),
            Field::EntryValue           => (A_VALUE, WORLD),
            Field::Saved(_)             => (A_VALUE, WORLD),
            Field::SavedInt(_)          => (AN_INT, WORLD),
            Field::Slots                => (A_WORD, WORLD),
            Field::Parent               => (A_WORD, NONE),
            Field::ClosureScope         => (A_WORD, NONE),
            Field::InstanceShape        => (A_WORD, WORLD),
            Field::Shape                => (A_WORD, Memory::SHAPES),
            Field::Prototype            => (A_WORD, WORLD),
            Field::Elements             => (A_WORD, Memory::STORES),
            Field::ViewData             => (A_WORD, WORLD),
            Field::Capacity             => (AN_INT, Memory::STORES),
            Field::ArrayLength          => (AN_INT, Memory::LENGTHS),
            Field::Count                => (AN_INT, NONE),
            Field::ViewLength           => (AN_INT, WORLD),
        }
    }
}
