//! The portable register names, on AArch64 with its standard calling convention.

use crate::{FReg, Reg};

/// These two hold values within one operation.
pub(super) const SCRATCH: Reg = Reg(16);
pub(super) const SECOND_SCRATCH: Reg = Reg(15);
/// Holds an address, or a constant that fits no instruction, within one instruction's worth of work.
pub(super) const ADDRESS_SCRATCH: Reg = Reg(14);
/// Holds what `low_half_mem` gave.
pub(super) const CELL_ADDRESS: Reg = Reg(17);
pub(super) const LINK: Reg = Reg(30);
/// The number that means `SP` in some places means zero in the others.
pub(super) const ZERO: Reg = Reg(31);
pub(super) const FLOAT_SCRATCH: FReg = FReg(7);

pub const T0: Reg = Reg(0);
pub const T1: Reg = Reg(3);
pub const T2: Reg = Reg(2);
pub const T3: Reg = Reg(1);
pub const T4: Reg = Reg(4);
pub const T5: Reg = Reg(5);
pub const T6: Reg = Reg(6);
pub const S0: Reg = Reg(19);
pub const S1: Reg = Reg(20);
pub const S2: Reg = Reg(21);
pub const S3: Reg = Reg(22);
pub const S4: Reg = Reg(23);
pub const FP: Reg = Reg(29);
pub const SP: Reg = Reg(31);
pub const RESULT: Reg = T0;
pub const ARG: [Reg; 4] = [T0, T3, T2, T1];
pub const TAIL_ARG: [Reg; 6] = [T2, T1, T4, T5, T6, Reg(7)];
pub const TAIL_RESULT: Reg = T2;
pub const FLOAT_ARG: [FReg; 7] = [F0, F1, F2, FReg(3), FReg(4), FReg(5), FReg(6)];
pub const F0: FReg = FReg(0);
pub const F1: FReg = FReg(1);
pub const F2: FReg = FReg(2);

pub const TEMPORARIES: [Reg; 14] =
    [T0, T1, T2, T3, T4, T5, T6, Reg(7), Reg(8), Reg(9), Reg(10), Reg(11), Reg(12), Reg(13)];
/// `d8` to `d15` are left alone, since a C caller expects them kept.
pub const FLOATS: [FReg; 16] = {
    let (mut all, mut index) = ([F0; 16], 0);
    while index < all.len() {
        all[index] = FReg(16 + index as u8);
        index += 1;
    }
    all
};
