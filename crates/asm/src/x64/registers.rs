//! The portable register names, on x86-64 with the System V calling convention.

use crate::{FReg, Reg};

pub(super) const RAX: Reg = Reg(0);
pub(super) const RCX: Reg = Reg(1);
pub(super) const RDX: Reg = Reg(2);
/// Holds values within one operation.
pub(super) const SCRATCH: Reg = Reg(10);
/// Holds a large listed offset until the next operation; a second scratch for operations with no memory operand.
pub(super) const ADDRESS_SCRATCH: Reg = Reg(11);
pub(super) const FLOAT_SCRATCH: FReg = FReg(7);

macro_rules! registers {
    ($type:ident: $($(#[$doc:meta])* $name:ident = $number:literal,)*) => {
        $($(#[$doc])* pub const $name: $type = $type($number);)*
        impl $type {
            $($(#[$doc])* pub const $name: $type = $name;)*
        }
    };
}

registers! { Reg:
    /// `T0` to `T6` are temporaries, which a C call may change.
    T0 = 0, T1 = 1, T2 = 2, T3 = 6, T4 = 7, T5 = 8, T6 = 9,
    /// `S0` to `S4` survive a C call.
    S0 = 3, S1 = 12, S2 = 13, S3 = 14, S4 = 15,
    SP = 4, FP = 5,
    /// Where a C call leaves its result: `T0`.
    RESULT = 0,
}

registers! { FReg: F0 = 0, F1 = 1, F2 = 2, }

/// All of the temporaries, for a register allocator.
pub const TEMPORARIES: [Reg; 7] = [T0, T1, T2, T3, T4, T5, T6];
/// The floating-point registers that have no name.
pub const FLOATS: [FReg; 12] =
    [FReg(3), FReg(4), FReg(5), FReg(6), FReg(8), FReg(9), FReg(10), FReg(11), FReg(12), FReg(13), FReg(14), FReg(15)];

/// The first arguments of a C call. They are temporaries too.
pub const ARG: [Reg; 4] = [T4, T3, T2, T1];

impl Reg {
    pub const ARG: [Reg; 4] = ARG;
}
