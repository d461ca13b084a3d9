//! Groups of instructions that both compilers treat alike.

use crate::layout::{Request, Service};
use crate::module::{Module, Type};
use wasmparser::{MemArg, MemArgTarget, Operator};

/// A plain load or store of a number.
#[derive(Clone, Copy)]
pub(crate) struct Access {
    pub(crate) place: MemArg,
    pub(crate) type_: Type,
    /// In bytes.
    pub(crate) size: u32,
    pub(crate) manner: Manner,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Manner {
    Load,
    LoadSigned,
    Store,
}

pub(crate) fn memory_of(place: MemArg) -> u32 {
    let (MemArgTarget::Memory(index) | MemArgTarget::Array(index)) = place.target;
    index
}

#[inline]
pub(crate) fn as_access(operator: &Operator) -> Option<Access> {
    use {Manner::*, Operator::*, Type::*};
    let (place, type_, size, manner) = match *operator {
        I32Load { memarg } => (memarg, I32, 4, Load),
        I64Load { memarg } => (memarg, I64, 8, Load),
        F32Load { memarg } => (memarg, F32, 4, Load),
        F64Load { memarg } => (memarg, F64, 8, Load),
        I32Load8U { memarg } => (memarg, I32, 1, Load),
        I32Load16U { memarg } => (memarg, I32, 2, Load),
        I64Load8U { memarg } => (memarg, I64, 1, Load),
        I64Load16U { memarg } => (memarg, I64, 2, Load),
        I64Load32U { memarg } => (memarg, I64, 4, Load),
        I32Load8S { memarg } => (memarg, I32, 1, LoadSigned),
        I32Load16S { memarg } => (memarg, I32, 2, LoadSigned),
        I64Load8S { memarg } => (memarg, I64, 1, LoadSigned),
        I64Load16S { memarg } => (memarg, I64, 2, LoadSigned),
        I64Load32S { memarg } => (memarg, I64, 4, LoadSigned),
        I32Store { memarg } => (memarg, I32, 4, Store),
        I64Store { memarg } => (memarg, I64, 8, Store),
        F32Store { memarg } => (memarg, F32, 4, Store),
        F64Store { memarg } => (memarg, F64, 8, Store),
        I32Store8 { memarg } => (memarg, I32, 1, Store),
        I32Store16 { memarg } => (memarg, I32, 2, Store),
        I64Store8 { memarg } => (memarg, I64, 1, Store),
        I64Store16 { memarg } => (memarg, I64, 2, Store),
        I64Store32 { memarg } => (memarg, I64, 4, Store),
        _ => return None,
    };
    Some(Access { place, type_, size, manner })
}

/// For an instruction that Rust carries out: the request, how many operands it has, and its result's type.
pub(crate) fn as_service(module: &Module, operator: &Operator) -> Option<(Request, usize, Option<Type>)> {
    use Operator::*;
    let (int, reference) = (Some(Type::I32), Some(Type::ExternRef));
    let is_reference = |global: u32| module.globals[global as usize].type_.content.is_reference();
    let (service, first, second, operand_count, result) = match *operator {
        MemoryGrow { mem } => (Service::MemoryGrow, mem, 0, 1, int),
        MemoryCopy { dst_mem, src_mem } => (Service::MemoryCopy, dst_mem, src_mem, 3, None),
        MemoryFill { mem } => (Service::MemoryFill, mem, 0, 3, None),
        MemoryInit { data_index, mem } => (Service::MemoryInit, mem, data_index, 3, None),
        DataDrop { data_index } => (Service::DataDrop, data_index, 0, 0, None),
        TableGet { table } => (Service::TableGet, table, 0, 1, reference),
        TableSet { table } => (Service::TableSet, table, 0, 2, None),
        TableSize { table } => (Service::TableSize, table, 0, 0, int),
        TableGrow { table } => (Service::TableGrow, table, 0, 2, int),
        TableFill { table } => (Service::TableFill, table, 0, 3, None),
        TableCopy { dst_table, src_table } => (Service::TableCopy, dst_table, src_table, 3, None),
        TableInit { elem_index, table } => (Service::TableInit, table, elem_index, 3, None),
        ElemDrop { elem_index } => (Service::ElemDrop, elem_index, 0, 0, None),
        RefFunc { function_index } => (Service::RefFunc, function_index, 0, 0, reference),
        GlobalGet { global_index } if is_reference(global_index) => (Service::GlobalGet, global_index, 0, 0, reference),
        GlobalSet { global_index } if is_reference(global_index) => (Service::GlobalSet, global_index, 0, 1, None),
        _ => return None,
    };
    Some((Request(service, first, second), operand_count, result))
}

/// A conversion from a float to an integer.
#[derive(Clone, Copy)]
pub(crate) struct Truncation {
    pub(crate) from: Type,
    pub(crate) to: Type,
    pub(crate) is_signed: bool,
    pub(crate) saturates: bool,
}

impl Truncation {
    /// The nearest doubles on each side that are out of range.
    pub(crate) fn bounds(self) -> (f64, f64) {
        let size = 2f64.powi(if self.to == Type::I32 { 32 } else { 64 });
        if self.is_signed { ((-size / 2.0 - 1.0).min((-size / 2.0).next_down()), size / 2.0) } else { (-1.0, size) }
    }
}

pub(crate) fn as_truncation(operator: &Operator) -> Option<Truncation> {
    use {Operator::*, Type::*};
    let (from, to, is_signed, saturates) = match operator {
        I32TruncF32S => (F32, I32, true, false),
        I32TruncF32U => (F32, I32, false, false),
        I32TruncF64S => (F64, I32, true, false),
        I32TruncF64U => (F64, I32, false, false),
        I64TruncF32S => (F32, I64, true, false),
        I64TruncF32U => (F32, I64, false, false),
        I64TruncF64S => (F64, I64, true, false),
        I64TruncF64U => (F64, I64, false, false),
        I32TruncSatF32S => (F32, I32, true, true),
        I32TruncSatF32U => (F32, I32, false, true),
        I32TruncSatF64S => (F64, I32, true, true),
        I32TruncSatF64U => (F64, I32, false, true),
        I64TruncSatF32S => (F32, I64, true, true),
        I64TruncSatF32U => (F32, I64, false, true),
        I64TruncSatF64S => (F64, I64, true, true),
        I64TruncSatF64U => (F64, I64, false, true),
        _ => return None,
    };
    Some(Truncation { from, to, is_signed, saturates })
}

/// Follows the blocks of code that cannot be reached, which neither compiler translates.
#[derive(Default)]
pub(crate) struct Reach {
    /// While the code is unreachable: how many blocks have been opened since it became so.
    dead_depth: Option<u32>,
}

impl Reach {
    pub(crate) fn is_live(&self) -> bool {
        self.dead_depth.is_none()
    }

    pub(crate) fn set_live(&mut self, is_live: bool) {
        self.dead_depth = (!is_live).then_some(0);
    }

    /// False for what ends the innermost block that was live, or a part of that block.
    #[inline]
    pub(crate) fn skips(&mut self, operator: &Operator) -> bool {
        use Operator::*;
        let Some(depth) = &mut self.dead_depth else { return false };
        match operator {
            Block { .. } | Loop { .. } | If { .. } | Try { .. } | TryTable { .. } => *depth += 1,
            End | Delegate { .. } | Else | Catch { .. } | CatchAll if *depth == 0 => return false,
            End | Delegate { .. } => *depth -= 1,
            _ => {}
        }
        true
    }
}

/// Why a function got no code.
#[derive(Debug)]
pub(crate) enum Refusal {
    /// It has vectors or atomics, which the baseline compiler lacks.
    NeedsOptimizer,
    TooLarge,
    UnsuitableCpu,
    Invalid(String),
}

impl From<wasmparser::Error> for Refusal {
    fn from(error: wasmparser::Error) -> Refusal {
        Refusal::Invalid(format!("{} @+{}", error.message(), error.offset()))
    }
}
