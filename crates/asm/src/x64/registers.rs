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

/// `T0` to `T6` are temporaries, which a C call may change.
pub const T0: Reg = Reg(0);
pub const T1: Reg = Reg(1);
pub const T2: Reg = Reg(2);
pub const T3: Reg = Reg(6);
pub const T4: Reg = Reg(7);
pub const T5: Reg = Reg(8);
pub const T6: Reg = Reg(9);
/// `S0` to `S4` survive a C call.
pub const S0: Reg = Reg(3);
pub const S1: Reg = Reg(12);
pub const S2: Reg = Reg(13);
pub const S3: Reg = Reg(14);
pub const S4: Reg = Reg(15);
pub const FP: Reg = Reg(5);
/// It may be a base, be copied, be on the left of a comparison, and have a constant added or taken away.
pub const SP: Reg = Reg(4);
/// Where a C call leaves its result.
pub const RESULT: Reg = T0;
/// The first arguments of a C call. On any CPU the first is `T0` or `T4`, and the others are these.
pub const ARG: [Reg; 4] = [T4, T3, T2, T1];
/// Where Cranelift's `tail` convention has its first integer arguments, and its first integer result. None of the former is `T0`.
pub const TAIL_ARG: [Reg; 6] = [T4, T3, T2, T1, T5, T6];
pub const TAIL_RESULT: Reg = T0;
/// The first floating-point arguments, in that convention and in C's. The result is in the first.
pub const FLOAT_ARG: [FReg; 7] = [F0, F1, F2, FReg(3), FReg(4), FReg(5), FReg(6)];
pub const F0: FReg = FReg(0);
pub const F1: FReg = FReg(1);
pub const F2: FReg = FReg(2);

/// All of the temporaries, for a register allocator. The named ones come first.
pub const TEMPORARIES: [Reg; 7] = [T0, T1, T2, T3, T4, T5, T6];
/// The floating-point registers that have no name.
pub const FLOATS: [FReg; 12] =
    [FReg(3), FReg(4), FReg(5), FReg(6), FReg(8), FReg(9), FReg(10), FReg(11), FReg(12), FReg(13), FReg(14), FReg(15)];
