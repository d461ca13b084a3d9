//! The types that an instruction's operands can have.

use crate::Runtime;
use std::fmt;

/// What an operand means to code that walks instructions without knowing them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Plain,
    Target,
    Const,
    Site,
}

/// A fixed-width, little-endian field of an instruction.
pub trait Operand: Copy + fmt::Debug {
    const ROLE: Role = Role::Plain;
    fn write(self, code: &mut Vec<u8>);
    fn read(bytes: &[u8]) -> Self;
}

macro_rules! numbers {
    ($($number:ty),*) => {$(
        impl Operand for $number {
            #[inline]
            fn write(self, code: &mut Vec<u8>) {
                code.extend_from_slice(&self.to_le_bytes());
            }
            #[inline]
            fn read(bytes: &[u8]) -> Self {
                Self::from_le_bytes(*bytes.first_chunk().expect("instructions are whole"))
            }
        }
    )*};
}
numbers!(u8, u16, u32, i32, f64);

impl Operand for bool {
    #[inline]
    fn write(self, code: &mut Vec<u8>) {
        code.push(self.into());
    }
    #[inline]
    fn read(bytes: &[u8]) -> Self {
        bytes[0] != 0
    }
}

macro_rules! wrappers {
    ($($(#[$doc:meta])* $name:ident($inner:ty), $role:ident, $format:literal;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, borsh::BorshSerialize, borsh::BorshDeserialize)]
        #[repr(transparent)]
        pub struct $name(pub $inner);

        impl Operand for $name {
            const ROLE: Role = Role::$role;
            #[inline]
            fn write(self, code: &mut Vec<u8>) {
                self.0.write(code);
            }
            #[inline]
            fn read(bytes: &[u8]) -> Self {
                Self(Operand::read(bytes))
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, $format, self.0)
            }
        }
    )*};
}

wrappers! {
    /// A slot of the frame.
    Reg(u16), Plain, "r{}";
    /// A jump, in bytes from the start of its own instruction.
    Target(i32), Target, "{:+}";
    /// An index into the function's constants. Loading the function replaces it with the cell's heap offset.
    Const(u32), Const, "c{}";
    /// Zero as generated. Once the function has feedback, the heap offset of this instruction's inline cache.
    Site(u32), Site, "site{}";
    /// Zero as generated. The kinds of operand that the instruction has met, as bits that the VM defines.
    Hint(u8), Plain, "hint{}";
    /// The outcomes of a comparison for which a jump is taken.
    Relation(u8), Plain, "{:#06b}";
}

impl Reg {
    /// The running function. As a scope operand, it stands for the scope that the function closes over.
    pub const CALLEE: Reg = Reg(0);
    pub const THIS: Reg = Reg(1);
    pub const FIRST_PARAMETER: Reg = Reg(2);

    #[must_use]
    pub const fn plus(self, count: u16) -> Reg {
        Reg(self.0 + count)
    }

    /// This register and those after it, `count` in all.
    pub const fn run(self, count: u16) -> Registers {
        self.0..self.0 + count
    }
}

/// Registers in a row, by their numbers.
pub type Registers = std::ops::Range<u16>;

impl From<Reg> for Registers {
    fn from(register: Reg) -> Registers {
        register.run(1)
    }
}

impl Relation {
    pub const LESS: Relation = Relation(1);
    pub const EQUAL: Relation = Relation(2);
    pub const GREATER: Relation = Relation(4);
    pub const UNORDERED: Relation = Relation(8);
    pub const LESS_OR_EQUAL: Relation = Relation(1 | 2);
    pub const GREATER_OR_EQUAL: Relation = Relation(4 | 2);

    #[must_use]
    pub const fn negated(self) -> Relation {
        Relation(self.0 ^ 0b1111)
    }

    pub const fn includes(self, outcome: Relation) -> bool {
        self.0 & outcome.0 != 0
    }
}

/// Declares an enum that is one byte in an instruction.
macro_rules! byte_enum {
    ($(#[$doc:meta])* pub enum $name:ident { $($(#[$variant_doc:meta])* $variant:ident,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(u8)]
        pub enum $name { $($(#[$variant_doc])* $variant,)* }

        impl $name {
            pub const ALL: &'static [$name] = &[$($name::$variant,)*];
        }
    };
}
pub(crate) use byte_enum;

byte_enum! {
    /// A result of `typeof`.
    pub enum TypeName { Undefined, Boolean, Number, String, Symbol, BigInt, Object, Function, }
}

byte_enum! {
    /// Why a coroutine stops.
    pub enum Suspension {
        /// A generator has bound its parameters; the call returns the generator object.
        Start,
        /// `yield value`. In an async generator, the value has already been awaited.
        Yield,
        /// A synchronous `yield*` passes on the inner iterator's result object as it is.
        YieldResult,
        Await,
    }
}

/// How a coroutine is resumed: the integer that `Suspend` leaves in the register after `received`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resumption {
    Next = 0,
    Throw = 1,
    /// Only after a yield. An async generator's own code awaits the value.
    Return = 2,
}

macro_rules! byte_operands {
    ($($name:ident),*) => {$(
        impl Operand for $name {
            #[inline]
            fn write(self, code: &mut Vec<u8>) {
                code.push(self as u8);
            }
            #[inline]
            fn read(bytes: &[u8]) -> Self {
                Self::ALL[usize::from(bytes[0])]
            }
        }
    )*};
}
byte_operands!(TypeName, Suspension, Runtime);
