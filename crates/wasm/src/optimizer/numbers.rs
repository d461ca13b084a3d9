//! Arithmetic, comparisons and conversions of single numbers.

use super::translator::{Translator, machine_type};
use crate::layout::Trap;
use crate::module::Type;
use crate::operators::Truncation;
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F32, F64, I8, I16, I32, I64};
use cranelift_codegen::ir::{self, InstBuilder, InstructionData, MemFlagsData, Opcode, Value};
use wasmparser::Operator;

impl Translator<'_> {
    /// An instruction with one operand, which gives this type.
    pub(super) fn apply(&mut self, opcode: Opcode, type_: ir::Type, operand: Value) -> Value {
        let (instruction, graph) = self.ins().Unary(opcode, type_, operand);
        graph.first_result(instruction)
    }

    pub(super) fn combine(&mut self, opcode: Opcode, left: Value, right: Value) -> Value {
        let type_ = self.type_of(left);
        let (instruction, graph) = self.ins().Binary(opcode, type_, left, right);
        graph.first_result(instruction)
    }

    fn unary(&mut self, opcode: Opcode) -> Value {
        let operand = self.pop();
        self.apply(opcode, self.type_of(operand), operand)
    }

    fn convert(&mut self, opcode: Opcode, to: ir::Type) -> Value {
        let operand = self.pop();
        self.apply(opcode, to, operand)
    }

    fn binary(&mut self, opcode: Opcode) -> Value {
        let [left, right] = self.pop_some();
        self.combine(opcode, left, right)
    }

    fn compare(&mut self, condition: IntCC) -> Value {
        let [left, right] = self.pop_some();
        let truth = self.ins().icmp(condition, left, right);
        self.ins().uextend(I32, truth)
    }

    fn compare_floats(&mut self, condition: FloatCC) -> Value {
        let [left, right] = self.pop_some();
        let truth = self.ins().fcmp(condition, left, right);
        self.ins().uextend(I32, truth)
    }

    fn equals(&mut self, constant: i64) -> Value {
        let operand = self.pop();
        let truth = self.ins().icmp_imm_s(IntCC::Equal, operand, constant);
        self.ins().uextend(I32, truth)
    }

    fn extend_from(&mut self, part: ir::Type) -> Value {
        let operand = self.pop();
        let (whole, low) = (self.type_of(operand), self.ins().ireduce(part, operand));
        self.ins().sextend(whole, low)
    }

    fn reinterpret(&mut self, to: ir::Type) -> Value {
        let operand = self.pop();
        self.ins().bitcast(to, MemFlagsData::new(), operand)
    }

    fn is_positive_constant(&self, value: Value) -> bool {
        let graph = &self.builder.func.dfg;
        let definition = graph.value_def(value).inst().map(|instruction| graph.insts[instruction]);
        matches!(definition, Some(InstructionData::UnaryImm { imm, .. }) if (1..=i32::MAX.into()).contains(&imm.bits()))
    }

    fn divide(&mut self, opcode: Opcode) -> Value {
        let [left, right] = self.pop_some();
        if !self.is_positive_constant(right) {
            let (is_zero, gives_quotient) =
                (self.ins().icmp_imm_s(IntCC::Equal, right, 0), matches!(opcode, Opcode::Sdiv | Opcode::Udiv));
            self.trap_if(is_zero, if gives_quotient { Trap::DivideByZero } else { Trap::RemainderByZero });
            if opcode == Opcode::Sdiv {
                let least = -1i64 << (self.type_of(left).bits() - 1);
                let negates = self.ins().icmp_imm_s(IntCC::Equal, right, -1);
                self.aside(negates, |this, next| {
                    let overflows = this.ins().icmp_imm_s(IntCC::Equal, left, least);
                    this.trap_if(overflows, Trap::DivideUnrepresentable);
                    this.ins().jump(next, &[]);
                });
            }
        }
        self.combine(opcode, left, right)
    }

    pub(super) fn truncate(&mut self, truncation: Truncation) -> Value {
        let Truncation { from, to, is_signed, saturates } = truncation;
        let (operand, (below, above)) = (self.pop(), truncation.bounds());
        if !saturates {
            let wide = if from == Type::F32 { self.ins().fpromote(F64, operand) } else { operand };
            for (condition, bound) in
                [(FloatCC::UnorderedOrLessThanOrEqual, below), (FloatCC::GreaterThanOrEqual, above)]
            {
                let bound = self.ins().f64const(bound);
                let is_outside = self.ins().fcmp(condition, wide, bound);
                self.trap_if(is_outside, Trap::FloatUnrepresentable);
            }
        }
        self.apply(if is_signed { Opcode::FcvtToSintSat } else { Opcode::FcvtToUintSat }, machine_type(to), operand)
    }

    /// `None` if the instruction is of another group.
    pub(super) fn number(&mut self, operator: &Operator) -> Option<Value> {
        use {Opcode::*, Operator::*};
        Some(match operator {
            I32Eqz | I64Eqz => self.equals(0),
            RefIsNull => self.equals(Type::ExternRef.default_bits() as i64),
            I32Eq | I64Eq => self.compare(IntCC::Equal),
            I32Ne | I64Ne => self.compare(IntCC::NotEqual),
            I32LtS | I64LtS => self.compare(IntCC::SignedLessThan),
            I32LtU | I64LtU => self.compare(IntCC::UnsignedLessThan),
            I32GtS | I64GtS => self.compare(IntCC::SignedGreaterThan),
            I32GtU | I64GtU => self.compare(IntCC::UnsignedGreaterThan),
            I32LeS | I64LeS => self.compare(IntCC::SignedLessThanOrEqual),
            I32LeU | I64LeU => self.compare(IntCC::UnsignedLessThanOrEqual),
            I32GeS | I64GeS => self.compare(IntCC::SignedGreaterThanOrEqual),
            I32GeU | I64GeU => self.compare(IntCC::UnsignedGreaterThanOrEqual),
            F32Eq | F64Eq => self.compare_floats(FloatCC::Equal),
            F32Ne | F64Ne => self.compare_floats(FloatCC::NotEqual),
            F32Lt | F64Lt => self.compare_floats(FloatCC::LessThan),
            F32Gt | F64Gt => self.compare_floats(FloatCC::GreaterThan),
            F32Le | F64Le => self.compare_floats(FloatCC::LessThanOrEqual),
            F32Ge | F64Ge => self.compare_floats(FloatCC::GreaterThanOrEqual),

            I32Clz | I64Clz => self.unary(Clz),
            I32Ctz | I64Ctz => self.unary(Ctz),
            I32Popcnt | I64Popcnt => self.unary(Popcnt),
            I32Add | I64Add => self.binary(Iadd),
            I32Sub | I64Sub => self.binary(Isub),
            I32Mul | I64Mul => self.binary(Imul),
            I32And | I64And => self.binary(Band),
            I32Or | I64Or => self.binary(Bor),
            I32Xor | I64Xor => self.binary(Bxor),
            I32Shl | I64Shl => self.binary(Ishl),
            I32ShrS | I64ShrS => self.binary(Sshr),
            I32ShrU | I64ShrU => self.binary(Ushr),
            I32Rotl | I64Rotl => self.binary(Rotl),
            I32Rotr | I64Rotr => self.binary(Rotr),
            I32DivS | I64DivS => self.divide(Sdiv),
            I32DivU | I64DivU => self.divide(Udiv),
            I32RemS | I64RemS => self.divide(Srem),
            I32RemU | I64RemU => self.divide(Urem),

            F32Abs | F64Abs => self.unary(Fabs),
            F32Neg | F64Neg => self.unary(Fneg),
            F32Ceil | F64Ceil => self.unary(Ceil),
            F32Floor | F64Floor => self.unary(Floor),
            F32Trunc | F64Trunc => self.unary(Trunc),
            F32Nearest | F64Nearest => self.unary(Nearest),
            F32Sqrt | F64Sqrt => self.unary(Sqrt),
            F32Add | F64Add => self.binary(Fadd),
            F32Sub | F64Sub => self.binary(Fsub),
            F32Mul | F64Mul => self.binary(Fmul),
            F32Div | F64Div => self.binary(Fdiv),
            F32Min | F64Min => self.binary(Fmin),
            F32Max | F64Max => self.binary(Fmax),
            F32Copysign | F64Copysign => self.binary(Fcopysign),

            I32WrapI64 => self.convert(Ireduce, I32),
            I64ExtendI32S => self.convert(Sextend, I64),
            I64ExtendI32U => self.convert(Uextend, I64),
            I32Extend8S | I64Extend8S => self.extend_from(I8),
            I32Extend16S | I64Extend16S => self.extend_from(I16),
            I64Extend32S => self.extend_from(I32),
            F32ConvertI32S | F32ConvertI64S => self.convert(FcvtFromSint, F32),
            F32ConvertI32U | F32ConvertI64U => self.convert(FcvtFromUint, F32),
            F64ConvertI32S | F64ConvertI64S => self.convert(FcvtFromSint, F64),
            F64ConvertI32U | F64ConvertI64U => self.convert(FcvtFromUint, F64),
            F32DemoteF64 => self.convert(Fdemote, F32),
            F64PromoteF32 => self.convert(Fpromote, F64),
            I32ReinterpretF32 => self.reinterpret(I32),
            I64ReinterpretF64 => self.reinterpret(I64),
            F32ReinterpretI32 => self.reinterpret(F32),
            F64ReinterpretI64 => self.reinterpret(F64),
            _ => return None,
        })
    }
}
