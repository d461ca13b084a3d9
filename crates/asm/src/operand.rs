//! Operands, as they look on every CPU.

/// A general-purpose register.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Reg(pub(crate) u8);

/// A floating-point register. No call preserves one.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct FReg(pub(crate) u8);

/// The size of an operation. 32-bit operations zero the upper half of their destination. `W8` and `W16` are for moves,
/// stores, comparisons and updates of memory; arithmetic on a register treats them as `W32`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Width {
    W8,
    W16,
    W32,
    W64,
}

impl Width {
    #[inline(always)]
    pub(crate) fn bits(self) -> u32 {
        8 << self as u32
    }

    #[inline(always)]
    pub(crate) fn at_least_32(self) -> Width {
        if self == Width::W64 { self } else { Width::W32 }
    }

    /// An immediate of this width, as a register holds it.
    #[inline(always)]
    pub(crate) fn zero_extend(self, immediate: i32) -> u64 {
        immediate as u64 & u64::MAX >> (64 - self.bits())
    }
}

/// An address: `base + index * scale + disp`, with all 64 bits of both registers.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Mem {
    pub(crate) base: Reg,
    pub(crate) index: u8,
    pub(crate) scale_log2: u8,
    /// Whether `disp` is a heap offset, which is unsigned and written at full width.
    pub(crate) listed: bool,
    pub(crate) disp: i32,
}

impl Mem {
    pub(crate) const NO_INDEX: u8 = u8::MAX;

    #[inline]
    pub const fn at(base: Reg, disp: i32) -> Mem {
        Mem { base, index: Mem::NO_INDEX, scale_log2: 0, listed: false, disp }
    }

    /// `scale_bytes` is 1, 2, 4 or 8, and `index` is not `SP`.
    #[inline]
    pub const fn indexed(base: Reg, index: Reg, scale_bytes: u8, disp: i32) -> Mem {
        debug_assert!(matches!(scale_bytes, 1 | 2 | 4 | 8));
        Mem { base, index: index.0, scale_log2: scale_bytes.trailing_zeros() as u8, listed: false, disp }
    }

    #[inline]
    pub const fn plus(self, bytes: i32) -> Mem {
        Mem { disp: self.disp.wrapping_add(bytes), ..self }
    }
}

/// An integer source. Immediates are sign-extended to the operation's width, or truncated to it.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Src {
    Reg(Reg),
    Imm(i32),
    Mem(Mem),
}

impl From<Reg> for Src {
    #[inline]
    fn from(reg: Reg) -> Src {
        Src::Reg(reg)
    }
}

impl From<i32> for Src {
    #[inline]
    fn from(value: i32) -> Src {
        Src::Imm(value)
    }
}

impl From<Mem> for Src {
    #[inline]
    fn from(mem: Mem) -> Src {
        Src::Mem(mem)
    }
}

/// A source of a double.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum FSrc {
    Reg(FReg),
    Mem(Mem),
}

impl From<FReg> for FSrc {
    #[inline]
    fn from(reg: FReg) -> FSrc {
        FSrc::Reg(reg)
    }
}

impl From<Mem> for FSrc {
    #[inline]
    fn from(mem: Mem) -> FSrc {
        FSrc::Mem(mem)
    }
}

/// An integer comparison: `Lt` to `Ge` are signed, `Below` to `AboveEq` unsigned.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Cond {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    Below,
    BelowEq,
    Above,
    AboveEq,
}

impl Cond {
    pub const fn holds(self, lhs: i32, rhs: i32) -> bool {
        match self {
            Cond::Eq => lhs == rhs,
            Cond::Lt => lhs < rhs,
            Cond::Le => lhs <= rhs,
            Cond::Below => (lhs as u32) < rhs as u32,
            Cond::BelowEq => lhs as u32 <= rhs as u32,
            _ => !self.invert().holds(lhs, rhs),
        }
    }

    /// The condition that holds exactly when this one does not.
    #[inline]
    pub const fn invert(self) -> Cond {
        match self {
            Cond::Eq => Cond::Ne,
            Cond::Ne => Cond::Eq,
            Cond::Lt => Cond::Ge,
            Cond::Le => Cond::Gt,
            Cond::Gt => Cond::Le,
            Cond::Ge => Cond::Lt,
            Cond::Below => Cond::AboveEq,
            Cond::BelowEq => Cond::Above,
            Cond::Above => Cond::BelowEq,
            Cond::AboveEq => Cond::Below,
        }
    }
}

/// The outcomes of comparing two doubles; [`Masm::branch_f64`](crate::Masm::branch_f64) takes a set of them.
pub const LESS: u8 = 1;
pub const EQUAL: u8 = 2;
pub const GREATER: u8 = 4;
/// At least one side is NaN.
pub const UNORDERED: u8 = 8;
