//! Turns the opcode table into types, an encoder, a decoder and a disassembler.
//!
//! An instruction is its opcode byte followed by its operands, packed. Each struct in `op` has exactly that layout,
//! so that the interpreter can read it in place.

use crate::{Opcode, Registers};

/// The operands of one opcode.
pub trait Operands: Copy {
    const OPCODE: Opcode;
    /// The whole instruction's length in bytes.
    const SIZE: usize = 1 + size_of::<Self>();
    /// Appends the instruction, opcode included.
    fn encode(self, code: &mut Vec<u8>);
    /// Reads the instruction that starts `code`.
    fn decode(code: &[u8]) -> Self;
}

/// What an instruction does with registers. The places that it does not need are empty.
#[derive(Clone)]
pub struct RegisterUse {
    pub reads: [Registers; 3],
    /// Only when it goes on to the next instruction.
    pub writes: [Registers; 2],
}

#[inline(always)]
pub(crate) fn padded<const GIVEN: usize, const ALL: usize>(given: [Registers; GIVEN]) -> [Registers; ALL] {
    const { assert!(GIVEN <= ALL) };
    std::array::from_fn(|index| given.get(index).cloned().unwrap_or_default())
}

/// The position and opcode of each instruction.
pub fn instructions(code: &[u8]) -> impl Iterator<Item = (usize, Opcode)> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let (position, opcode) = (next, Opcode::from_byte(*code.get(next)?));
        next += opcode.size();
        Some((position, opcode))
    })
}

macro_rules! opcodes {
    ($($(#[$doc:meta])* $name:ident { $($field:ident: $operand:ty),* } [$($read:expr),*] -> [$($written:expr),*])*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(u8)]
        pub enum Opcode { $($name,)* }

        /// A struct of operands for each opcode.
        pub mod op {
            use super::*;
            $(
                $(#[$doc])*
                #[derive(Clone, Copy, Debug)]
                #[repr(C, packed)]
                pub struct $name { $(pub $field: $operand,)* }

                impl Operands for $name {
                    const OPCODE: Opcode = Opcode::$name;

                    #[inline]
                    fn encode(self, code: &mut Vec<u8>) {
                        code.reserve(Self::SIZE);
                        code.push(Opcode::$name as u8);
                        $(Operand::write(self.$field, code);)*
                    }

                    #[inline]
                    fn decode(code: &[u8]) -> Self {
                        let _operands = &code[1..Self::SIZE];
                        Self { $($field: Operand::read(&_operands[std::mem::offset_of!(Self, $field)..]),)* }
                    }
                }
            )*
        }

        impl Opcode {
            pub const ALL: &'static [Opcode] = &[$(Opcode::$name,)*];

            #[inline]
            pub fn from_byte(byte: u8) -> Opcode {
                Self::ALL[usize::from(byte)]
            }

            #[inline]
            pub fn size(self) -> usize {
                const SIZES: &[u8] = &[$(op::$name::SIZE as u8,)*];
                usize::from(SIZES[self as usize])
            }

            /// A hint is an instruction's last byte.
            pub fn has_hint(self) -> bool {
                const FIELDS: &[&[&str]] = &[$(&[$(stringify!($field)),*],)*];
                FIELDS[self as usize].last() == Some(&"hint")
            }

            /// Where in the instruction its operand with this role is. No instruction has two, `Plain` aside.
            #[inline]
            pub fn position_of(self, role: Role) -> Option<usize> {
                const POSITIONS: &[[u8; 4]] = &[$({
                    #[allow(unused_mut)]
                    let mut positions = [0; 4];
                    $(positions[<$operand>::ROLE as usize] = 1 + std::mem::offset_of!(op::$name, $field) as u8;)*
                    positions
                },)*];
                Some(usize::from(POSITIONS[self as usize][role as usize])).filter(|&position| position != 0)
            }
        }

        #[derive(Clone, Copy, Debug)]
        pub enum Instruction { $($name(op::$name),)* }

        impl Instruction {
            /// Reads the instruction that starts `code`.
            #[inline(always)]
            pub fn decode(code: &[u8]) -> Instruction {
                match Opcode::from_byte(code[0]) {
                    $(Opcode::$name => Instruction::$name(Operands::decode(code)),)*
                }
            }

            #[allow(unused_variables)]
            pub fn register_use(self) -> crate::RegisterUse {
                use crate::encoding::padded;
                match self {
                    $(Instruction::$name(op::$name { $($field),* }) => crate::RegisterUse {
                        reads: padded([$($read.into()),*]),
                        writes: padded([$($written.into()),*]),
                    },)*
                }
            }

            /// The name and operands as text, leaving out those that only the VM fills in.
            pub fn disassemble(self, position: usize) -> String {
                match self {
                    $(Instruction::$name(op::$name { $($field),* }) => {
                        let operands: &[(&str, Role, String)] =
                            &[$((stringify!($field), <$operand>::ROLE, format!("{:?}", $field))),*];
                        crate::encoding::show(stringify!($name), operands, position)
                    })*
                }
            }
        }
    };
}
pub(crate) use opcodes;

pub(crate) fn show(name: &str, operands: &[(&str, crate::Role, String)], position: usize) -> String {
    let shown = operands.iter().filter(|(field, ..)| !matches!(*field, "hint" | "site"));
    let operands: Vec<String> = shown
        .map(|(_, role, text)| match (role, text.parse::<isize>()) {
            (crate::Role::Target, Ok(distance)) => format!("@{}", position.wrapping_add_signed(distance)),
            _ => text.clone(),
        })
        .collect();
    format!("{name} {}", operands.join(", ")).trim_end().to_owned()
}
