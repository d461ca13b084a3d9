//! The vector instructions.

use super::memory::Located;
use super::translator::Translator;
use super::vector_table::{Form, form_of};
use cranelift_codegen::ir::types::{F32X4, F64X2, I8X16, I16X8, I32, I32X4, I64, I64X2};
use cranelift_codegen::ir::{self, Endianness, InstBuilder, MemFlagsData, Opcode, Value};
use wasmparser::{MemArg, Operator};

impl Translator<'_> {
    fn cast(&mut self, vector: Value, lanes: ir::Type) -> Value {
        if self.type_of(vector) == lanes {
            return vector;
        }
        self.ins().bitcast(lanes, MemFlagsData::new().with_endianness(Endianness::Little), vector)
    }

    fn pop_vectors<const N: usize>(&mut self, lanes: ir::Type) -> [Value; N] {
        self.pop_some().map(|vector| self.cast(vector, lanes))
    }

    /// Pops a number for one of the lanes.
    fn pop_lane(&mut self, lanes: ir::Type) -> Value {
        let number = self.pop();
        if self.type_of(number) == lanes.lane_type() { number } else { self.ins().ireduce(lanes.lane_type(), number) }
    }

    fn map(&mut self, opcode: Opcode, vector: Value) -> Value {
        self.apply(opcode, self.type_of(vector), vector)
    }

    fn wide_product(&mut self, widen: Opcode, operands: [Value; 2]) -> Value {
        let [left, right] = operands.map(|vector| self.map(widen, vector));
        self.ins().imul(left, right)
    }

    fn wide_sums(&mut self, widenings: [Opcode; 2], vector: Value) -> Value {
        let [low, high] = widenings.map(|widen| self.map(widen, vector));
        self.ins().iadd_pairwise(low, high)
    }

    fn dot(&mut self, lanes: ir::Type) -> Value {
        let operands = self.pop_vectors(lanes);
        let [low, high] = [Opcode::SwidenLow, Opcode::SwidenHigh].map(|widen| self.wide_product(widen, operands));
        self.ins().iadd_pairwise(low, high)
    }

    fn of_one(&mut self, form: Form, lanes: ir::Type) -> Option<Value> {
        let vector = self.cast(*self.stack.last()?, lanes);
        let result = match form {
            Form::Unary(opcode) => self.map(opcode, vector),
            Form::Bitmask => self.ins().vhigh_bits(I32, vector),
            Form::AnyTrue | Form::AllTrue => {
                let truth =
                    self.map(if matches!(form, Form::AnyTrue) { Opcode::VanyTrue } else { Opcode::VallTrue }, vector);
                self.ins().uextend(I32, truth)
            }
            Form::WideSums(low, high) => self.wide_sums([low, high], vector),
            Form::Convert(opcode, to) => self.apply(opcode, to, vector),
            Form::ConvertLow(widen, convert) => {
                let wide = self.map(widen, vector);
                self.apply(convert, F64X2, wide)
            }
            Form::TruncateWide(convert, narrow) => {
                // Cranelift has this for x86-64 only as a whole, and only with a constant of the right type.
                let (wide, zeros) = (self.apply(convert, I64X2, vector), self.vector_constant(I64X2, 0));
                self.combine(narrow, wide, zeros)
            }
            _ => return None,
        };
        self.pop();
        Some(result)
    }

    fn of_two(&mut self, form: Form, lanes: ir::Type) -> Option<Value> {
        let [left, right] = self.pop_vectors(lanes);
        Some(match form {
            Form::Binary(opcode) => self.combine(opcode, left, right),
            Form::Compare(condition) => self.ins().icmp(condition, left, right),
            Form::CompareFloats(condition) => self.ins().fcmp(condition, left, right),
            Form::WideProduct(widen) => self.wide_product(widen, [left, right]),
            Form::AndNot => {
                let inverted = self.ins().bnot(right);
                self.ins().band(left, inverted)
            }
            Form::Choose(condition) => {
                let mask = self.ins().fcmp(condition, right, left);
                let mask = self.cast(mask, lanes);
                self.ins().bitselect(mask, right, left)
            }
            _ => return None,
        })
    }

    fn of_form(&mut self, form: Form, lanes: ir::Type) -> Option<Value> {
        Some(match form {
            Form::Splat => {
                let lane = self.pop_lane(lanes);
                self.ins().splat(lanes, lane)
            }
            Form::Shift(opcode) => {
                let (count, [vector]) = (self.pop(), self.pop_vectors(lanes));
                self.combine(opcode, vector, count)
            }
            Form::Blend => {
                let [chosen, other, mask] = self.pop_vectors(lanes);
                self.ins().bitselect(mask, chosen, other)
            }
            Form::AddProduct(opcode) => {
                let [left, right, start] = self.pop_vectors(lanes);
                let product = self.ins().fmul(left, right);
                self.combine(opcode, start, product)
            }
            Form::Dot => self.dot(lanes),
            Form::AddDot => {
                let ([start], products) = (self.pop_vectors(I32X4), self.dot(lanes));
                let sums = self.wide_sums([Opcode::SwidenLow, Opcode::SwidenHigh], products);
                self.ins().iadd(sums, start)
            }
            _ => return self.of_one(form, lanes).or_else(|| self.of_two(form, lanes)),
        })
    }

    fn extract(&mut self, lanes: ir::Type, lane: u8, extension: Option<Opcode>) -> Value {
        let [vector] = self.pop_vectors(lanes);
        let number = self.ins().extractlane(vector, lane);
        extension.map_or(number, |opcode| self.apply(opcode, I32, number))
    }

    fn replace(&mut self, lanes: ir::Type, lane: u8) -> Value {
        let (number, [vector]) = (self.pop_lane(lanes), self.pop_vectors(lanes));
        self.ins().insertlane(vector, number, lane)
    }

    /// `opcode` makes a vector of one lane.
    fn load_one(&mut self, opcode: Opcode, lanes: ir::Type, place: MemArg) -> Value {
        let number = self.load(lanes.lane_type(), place);
        self.apply(opcode, lanes, number)
    }

    fn load_half(&mut self, opcode: Opcode, place: MemArg) -> Value {
        let Located { flags, address, displacement } = self.locate(place, I64.bytes());
        let flags = self.builder.func.dfg.mem_flags.insert_unchecked(flags);
        let (instruction, graph) = self.ins().Load(opcode, I64, flags, displacement.into(), address);
        graph.first_result(instruction)
    }

    fn load_lane(&mut self, lanes: ir::Type, place: MemArg, lane: u8) -> Value {
        let ([vector], number) = (self.pop_vectors(lanes), self.load(lanes.lane_type(), place));
        self.ins().insertlane(vector, number, lane)
    }

    /// `None` if the instruction is of another group.
    pub(super) fn vector(&mut self, operator: &Operator) -> Option<Value> {
        use {Opcode::*, Operator::*};
        let result = match *operator {
            I8x16ExtractLaneS { lane } => self.extract(I8X16, lane, Some(Sextend)),
            I8x16ExtractLaneU { lane } => self.extract(I8X16, lane, Some(Uextend)),
            I16x8ExtractLaneS { lane } => self.extract(I16X8, lane, Some(Sextend)),
            I16x8ExtractLaneU { lane } => self.extract(I16X8, lane, Some(Uextend)),
            I32x4ExtractLane { lane } => self.extract(I32X4, lane, None),
            I64x2ExtractLane { lane } => self.extract(I64X2, lane, None),
            F32x4ExtractLane { lane } => self.extract(F32X4, lane, None),
            F64x2ExtractLane { lane } => self.extract(F64X2, lane, None),
            I8x16ReplaceLane { lane } => self.replace(I8X16, lane),
            I16x8ReplaceLane { lane } => self.replace(I16X8, lane),
            I32x4ReplaceLane { lane } => self.replace(I32X4, lane),
            I64x2ReplaceLane { lane } => self.replace(I64X2, lane),
            F32x4ReplaceLane { lane } => self.replace(F32X4, lane),
            F64x2ReplaceLane { lane } => self.replace(F64X2, lane),
            I8x16Shuffle { lanes } => {
                let ([left, right], mask) =
                    (self.pop_some(), self.builder.func.dfg.immediates.push(lanes.as_slice().into()));
                self.ins().shuffle(left, right, mask)
            }
            V128Load { memarg } => self.load(I8X16, memarg),
            V128Load8x8S { memarg } => self.load_half(Sload8x8, memarg),
            V128Load8x8U { memarg } => self.load_half(Uload8x8, memarg),
            V128Load16x4S { memarg } => self.load_half(Sload16x4, memarg),
            V128Load16x4U { memarg } => self.load_half(Uload16x4, memarg),
            V128Load32x2S { memarg } => self.load_half(Sload32x2, memarg),
            V128Load32x2U { memarg } => self.load_half(Uload32x2, memarg),
            V128Load8Splat { memarg } => self.load_one(Splat, I8X16, memarg),
            V128Load16Splat { memarg } => self.load_one(Splat, I16X8, memarg),
            V128Load32Splat { memarg } => self.load_one(Splat, I32X4, memarg),
            V128Load64Splat { memarg } => self.load_one(Splat, I64X2, memarg),
            V128Load32Zero { memarg } => self.load_one(ScalarToVector, I32X4, memarg),
            V128Load64Zero { memarg } => self.load_one(ScalarToVector, I64X2, memarg),
            V128Load8Lane { memarg, lane } => self.load_lane(I8X16, memarg, lane),
            V128Load16Lane { memarg, lane } => self.load_lane(I16X8, memarg, lane),
            V128Load32Lane { memarg, lane } => self.load_lane(I32X4, memarg, lane),
            V128Load64Lane { memarg, lane } => self.load_lane(I64X2, memarg, lane),
            _ => form_of(operator).and_then(|(form, lanes)| self.of_form(form, lanes))?,
        };
        Some(if self.type_of(result).is_vector() { self.cast(result, I8X16) } else { result })
    }

    /// False if the instruction is of another group.
    pub(super) fn store_vector(&mut self, operator: &Operator) -> bool {
        let (stored, place) = match *operator {
            Operator::V128Store { memarg } => (self.pop(), memarg),
            Operator::V128Store8Lane { memarg, lane } => (self.extract(I8X16, lane, None), memarg),
            Operator::V128Store16Lane { memarg, lane } => (self.extract(I16X8, lane, None), memarg),
            Operator::V128Store32Lane { memarg, lane } => (self.extract(I32X4, lane, None), memarg),
            Operator::V128Store64Lane { memarg, lane } => (self.extract(I64X2, lane, None), memarg),
            _ => return false,
        };
        self.store(stored, place);
        true
    }
}
