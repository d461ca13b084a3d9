//! What each vector instruction without immediates does, and what it takes its operands' lanes for.
//!
//! A relaxed instruction gives what its strict relative does, so results are the same on every CPU.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F32X4, F64X2, I8X16, I16X8, I32X4, I64X2};
use cranelift_codegen::ir::{Opcode, Type};
use wasmparser::Operator;

#[derive(Clone, Copy)]
pub(super) enum Form {
    Splat,
    Unary(Opcode),
    Binary(Opcode),
    Shift(Opcode),
    Compare(IntCC),
    CompareFloats(FloatCC),
    AndNot,
    Blend,
    AnyTrue,
    AllTrue,
    Bitmask,
    /// The second operand where it compares so with the first, and elsewhere the first.
    Choose(FloatCC),
    /// It combines the third operand with the product of the others.
    AddProduct(Opcode),
    /// These two say how lanes are widened.
    WideProduct(Opcode),
    WideSums(Opcode, Opcode),
    Dot,
    AddDot,
    Convert(Opcode, Type),
    /// It widens, and then converts.
    ConvertLow(Opcode, Opcode),
    /// It converts, and then narrows.
    TruncateWide(Opcode, Opcode),
}

pub(super) fn form_of(operator: &Operator) -> Option<(Form, Type)> {
    use {Form::*, Opcode::*};
    macro_rules! table {
        ($($form:expr => [$($($name:ident)|+: $lanes:expr),*],)*) => {
            match operator {
                $($($(Operator::$name)|+ => Some(($form, $lanes)),)*)*
                _ => None,
            }
        };
    }
    table! {
        Form::Splat => [I8x16Splat: I8X16, I16x8Splat: I16X8, I32x4Splat: I32X4, I64x2Splat: I64X2, F32x4Splat: F32X4, F64x2Splat: F64X2],
        Compare(IntCC::Equal) => [I8x16Eq: I8X16, I16x8Eq: I16X8, I32x4Eq: I32X4, I64x2Eq: I64X2],
        Compare(IntCC::NotEqual) => [I8x16Ne: I8X16, I16x8Ne: I16X8, I32x4Ne: I32X4, I64x2Ne: I64X2],
        Compare(IntCC::SignedLessThan) => [I8x16LtS: I8X16, I16x8LtS: I16X8, I32x4LtS: I32X4, I64x2LtS: I64X2],
        Compare(IntCC::UnsignedLessThan) => [I8x16LtU: I8X16, I16x8LtU: I16X8, I32x4LtU: I32X4],
        Compare(IntCC::SignedGreaterThan) => [I8x16GtS: I8X16, I16x8GtS: I16X8, I32x4GtS: I32X4, I64x2GtS: I64X2],
        Compare(IntCC::UnsignedGreaterThan) => [I8x16GtU: I8X16, I16x8GtU: I16X8, I32x4GtU: I32X4],
        Compare(IntCC::SignedLessThanOrEqual) => [I8x16LeS: I8X16, I16x8LeS: I16X8, I32x4LeS: I32X4, I64x2LeS: I64X2],
        Compare(IntCC::UnsignedLessThanOrEqual) => [I8x16LeU: I8X16, I16x8LeU: I16X8, I32x4LeU: I32X4],
        Compare(IntCC::SignedGreaterThanOrEqual) => [I8x16GeS: I8X16, I16x8GeS: I16X8, I32x4GeS: I32X4, I64x2GeS: I64X2],
        Compare(IntCC::UnsignedGreaterThanOrEqual) => [I8x16GeU: I8X16, I16x8GeU: I16X8, I32x4GeU: I32X4],
        CompareFloats(FloatCC::Equal) => [F32x4Eq: F32X4, F64x2Eq: F64X2],
        CompareFloats(FloatCC::NotEqual) => [F32x4Ne: F32X4, F64x2Ne: F64X2],
        CompareFloats(FloatCC::LessThan) => [F32x4Lt: F32X4, F64x2Lt: F64X2],
        CompareFloats(FloatCC::GreaterThan) => [F32x4Gt: F32X4, F64x2Gt: F64X2],
        CompareFloats(FloatCC::LessThanOrEqual) => [F32x4Le: F32X4, F64x2Le: F64X2],
        CompareFloats(FloatCC::GreaterThanOrEqual) => [F32x4Ge: F32X4, F64x2Ge: F64X2],
        Unary(Iabs) => [I8x16Abs: I8X16, I16x8Abs: I16X8, I32x4Abs: I32X4, I64x2Abs: I64X2],
        Unary(Ineg) => [I8x16Neg: I8X16, I16x8Neg: I16X8, I32x4Neg: I32X4, I64x2Neg: I64X2],
        Unary(Popcnt) => [I8x16Popcnt: I8X16],
        AllTrue => [I8x16AllTrue: I8X16, I16x8AllTrue: I16X8, I32x4AllTrue: I32X4, I64x2AllTrue: I64X2],
        Bitmask => [I8x16Bitmask: I8X16, I16x8Bitmask: I16X8, I32x4Bitmask: I32X4, I64x2Bitmask: I64X2],
        Shift(Ishl) => [I8x16Shl: I8X16, I16x8Shl: I16X8, I32x4Shl: I32X4, I64x2Shl: I64X2],
        Shift(Sshr) => [I8x16ShrS: I8X16, I16x8ShrS: I16X8, I32x4ShrS: I32X4, I64x2ShrS: I64X2],
        Shift(Ushr) => [I8x16ShrU: I8X16, I16x8ShrU: I16X8, I32x4ShrU: I32X4, I64x2ShrU: I64X2],
        Binary(Iadd) => [I8x16Add: I8X16, I16x8Add: I16X8, I32x4Add: I32X4, I64x2Add: I64X2],
        Binary(Isub) => [I8x16Sub: I8X16, I16x8Sub: I16X8, I32x4Sub: I32X4, I64x2Sub: I64X2],
        Binary(Imul) => [I16x8Mul: I16X8, I32x4Mul: I32X4, I64x2Mul: I64X2],
        Binary(SaddSat) => [I8x16AddSatS: I8X16, I16x8AddSatS: I16X8],
        Binary(UaddSat) => [I8x16AddSatU: I8X16, I16x8AddSatU: I16X8],
        Binary(SsubSat) => [I8x16SubSatS: I8X16, I16x8SubSatS: I16X8],
        Binary(UsubSat) => [I8x16SubSatU: I8X16, I16x8SubSatU: I16X8],
        Binary(AvgRound) => [I8x16AvgrU: I8X16, I16x8AvgrU: I16X8],
        Binary(Smin) => [I8x16MinS: I8X16, I16x8MinS: I16X8, I32x4MinS: I32X4],
        Binary(Umin) => [I8x16MinU: I8X16, I16x8MinU: I16X8, I32x4MinU: I32X4],
        Binary(Smax) => [I8x16MaxS: I8X16, I16x8MaxS: I16X8, I32x4MaxS: I32X4],
        Binary(Umax) => [I8x16MaxU: I8X16, I16x8MaxU: I16X8, I32x4MaxU: I32X4],
        Binary(SqmulRoundSat) => [I16x8Q15MulrSatS | I16x8RelaxedQ15mulrS: I16X8],
        Binary(Swizzle) => [I8x16Swizzle | I8x16RelaxedSwizzle: I8X16],
        Binary(Snarrow) => [I8x16NarrowI16x8S: I16X8, I16x8NarrowI32x4S: I32X4],
        Binary(Unarrow) => [I8x16NarrowI16x8U: I16X8, I16x8NarrowI32x4U: I32X4],
        Unary(SwidenLow) => [I16x8ExtendLowI8x16S: I8X16, I32x4ExtendLowI16x8S: I16X8, I64x2ExtendLowI32x4S: I32X4],
        WideProduct(SwidenLow) => [I16x8ExtMulLowI8x16S: I8X16, I32x4ExtMulLowI16x8S: I16X8, I64x2ExtMulLowI32x4S: I32X4],
        Unary(UwidenLow) => [I16x8ExtendLowI8x16U: I8X16, I32x4ExtendLowI16x8U: I16X8, I64x2ExtendLowI32x4U: I32X4],
        WideProduct(UwidenLow) => [I16x8ExtMulLowI8x16U: I8X16, I32x4ExtMulLowI16x8U: I16X8, I64x2ExtMulLowI32x4U: I32X4],
        Unary(SwidenHigh) => [I16x8ExtendHighI8x16S: I8X16, I32x4ExtendHighI16x8S: I16X8, I64x2ExtendHighI32x4S: I32X4],
        WideProduct(SwidenHigh) => [I16x8ExtMulHighI8x16S: I8X16, I32x4ExtMulHighI16x8S: I16X8, I64x2ExtMulHighI32x4S: I32X4],
        Unary(UwidenHigh) => [I16x8ExtendHighI8x16U: I8X16, I32x4ExtendHighI16x8U: I16X8, I64x2ExtendHighI32x4U: I32X4],
        WideProduct(UwidenHigh) => [I16x8ExtMulHighI8x16U: I8X16, I32x4ExtMulHighI16x8U: I16X8, I64x2ExtMulHighI32x4U: I32X4],
        WideSums(SwidenLow, SwidenHigh) => [I16x8ExtAddPairwiseI8x16S: I8X16, I32x4ExtAddPairwiseI16x8S: I16X8],
        WideSums(UwidenLow, UwidenHigh) => [I16x8ExtAddPairwiseI8x16U: I8X16, I32x4ExtAddPairwiseI16x8U: I16X8],
        Dot => [I32x4DotI16x8S: I16X8, I16x8RelaxedDotI8x16I7x16S: I8X16],
        Unary(Ceil) => [F32x4Ceil: F32X4, F64x2Ceil: F64X2],
        Unary(Floor) => [F32x4Floor: F32X4, F64x2Floor: F64X2],
        Unary(Trunc) => [F32x4Trunc: F32X4, F64x2Trunc: F64X2],
        Unary(Nearest) => [F32x4Nearest: F32X4, F64x2Nearest: F64X2],
        Unary(Fabs) => [F32x4Abs: F32X4, F64x2Abs: F64X2],
        Unary(Fneg) => [F32x4Neg: F32X4, F64x2Neg: F64X2],
        Unary(Sqrt) => [F32x4Sqrt: F32X4, F64x2Sqrt: F64X2],
        Binary(Fadd) => [F32x4Add: F32X4, F64x2Add: F64X2],
        Binary(Fsub) => [F32x4Sub: F32X4, F64x2Sub: F64X2],
        Binary(Fmul) => [F32x4Mul: F32X4, F64x2Mul: F64X2],
        Binary(Fdiv) => [F32x4Div: F32X4, F64x2Div: F64X2],
        Binary(Fmin) => [F32x4Min | F32x4RelaxedMin: F32X4, F64x2Min | F64x2RelaxedMin: F64X2],
        Binary(Fmax) => [F32x4Max | F32x4RelaxedMax: F32X4, F64x2Max | F64x2RelaxedMax: F64X2],
        Choose(FloatCC::LessThan) => [F32x4PMin: F32X4, F64x2PMin: F64X2],
        Choose(FloatCC::GreaterThan) => [F32x4PMax: F32X4, F64x2PMax: F64X2],
        AddProduct(Fadd) => [F32x4RelaxedMadd: F32X4, F64x2RelaxedMadd: F64X2],
        AddProduct(Fsub) => [F32x4RelaxedNmadd: F32X4, F64x2RelaxedNmadd: F64X2],
        Convert(FcvtToSintSat, I32X4) => [I32x4TruncSatF32x4S | I32x4RelaxedTruncF32x4S: F32X4],
        Convert(FcvtFromSint, F32X4) => [F32x4ConvertI32x4S: I32X4],
        ConvertLow(SwidenLow, FcvtFromSint) => [F64x2ConvertLowI32x4S: I32X4],
        TruncateWide(FcvtToSintSat, Snarrow) => [I32x4TruncSatF64x2SZero | I32x4RelaxedTruncF64x2SZero: F64X2],
        Convert(FcvtToUintSat, I32X4) => [I32x4TruncSatF32x4U | I32x4RelaxedTruncF32x4U: F32X4],
        Convert(FcvtFromUint, F32X4) => [F32x4ConvertI32x4U: I32X4],
        ConvertLow(UwidenLow, FcvtFromUint) => [F64x2ConvertLowI32x4U: I32X4],
        TruncateWide(FcvtToUintSat, Uunarrow) => [I32x4TruncSatF64x2UZero | I32x4RelaxedTruncF64x2UZero: F64X2],
        Unary(Fvdemote) => [F32x4DemoteF64x2Zero: F64X2],
        Unary(FvpromoteLow) => [F64x2PromoteLowF32x4: F32X4],
        Unary(Bnot) => [V128Not: I8X16],
        Binary(Band) => [V128And: I8X16],
        Binary(Bor) => [V128Or: I8X16],
        Binary(Bxor) => [V128Xor: I8X16],
        AndNot => [V128AndNot: I8X16],
        AnyTrue => [V128AnyTrue: I8X16],
        Blend => [V128Bitselect | I8x16RelaxedLaneselect | I16x8RelaxedLaneselect: I8X16],
        Blend => [I32x4RelaxedLaneselect | I64x2RelaxedLaneselect: I8X16],
        AddDot => [I32x4RelaxedDotI8x16I7x16AddS: I8X16],
    }
}
