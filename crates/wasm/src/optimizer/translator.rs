//! The state of a function's translation, its entry, and the dispatch on instructions.

use super::Target;
use super::calls::signature_of;
use super::control::Frame;
use crate::layout::{Mode, context, local_offset, offset};
use crate::module::{Bits, Body, Module, Type};
use crate::operators::{Reach, Refusal, as_access, as_service, as_truncation};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::immediates::{Ieee32, Ieee64};
use cranelift_codegen::ir::types::{F32, F64, I8X16, I32, I64};
use cranelift_codegen::ir::{self, AliasRegionData, Block, InstBuilder, MemFlagsData, SigRef, SourceLoc, Value};
use cranelift_codegen::isa::{CallConv, TargetIsa};
use cranelift_frontend::{FuncInstBuilder, FunctionBuilder, FunctionBuilderContext, Variable};
use rustc_hash::FxHashMap;
use wasmparser::{Operator, OperatorsReader};

/// These bound Cranelift's memory. A function that passes one stays in baseline code, or cannot be compiled if it has none.
const MOST_LOCALS_IN_BLOCKS: usize = 4 << 20;
const MOST_VALUES: usize = 1 << 20;
/// How many times as much a function may have if it has no other code.
const NEEDED_ALLOWANCE: usize = 4;

/// A vector is kept as sixteen bytes, whatever its lanes were last taken for.
pub(super) fn machine_type(type_: Type) -> ir::Type {
    match type_ {
        Type::I32 => I32,
        Type::F32 => F32,
        Type::F64 => F64,
        Type::V128 => I8X16,
        Type::I64 | Type::FuncRef | Type::ExternRef | Type::ExnRef => I64,
    }
}

/// For a word that never changes.
pub(super) const FIXED: MemFlagsData = MemFlagsData::trusted().with_readonly().with_can_move();

/// A store to one of these leaves what is known of the others.
#[derive(Clone, Copy)]
pub(super) enum Region {
    Memories,
    Globals,
    /// What only Rust changes: tables, lengths and addresses of code.
    Runtime,
}

pub(super) struct Translator<'a> {
    pub(super) builder: FunctionBuilder<'a>,
    pub(super) module: &'a Module,
    pub(super) function: u32,
    pub(super) mode: Mode,
    pub(super) native_convention: CallConv,
    pub(super) context: Value,
    pub(super) stack: Vec<Value>,
    pub(super) frames: Vec<Frame>,
    pub(super) reach: Reach,
    /// Of the instruction that is being translated, in the binary.
    pub(super) position: u32,
    /// The position of the loop at which the code is entered, and its header.
    pub(super) entered_loop: Option<(u32, Block)>,
    pub(super) signatures: FxHashMap<ir::Signature, SigRef>,
    regions: [ir::AliasRegion; 3],
}

fn makes_calls(operators: OperatorsReader) -> bool {
    use Operator::*;
    let is_call = |operator| {
        matches!(operator, Call { .. } | CallIndirect { .. } | ReturnCall { .. } | ReturnCallIndirect { .. })
    };
    operators.into_iter().flatten().any(is_call)
}

pub(super) fn translate(
    isa: &dyn TargetIsa,
    output: &mut ir::Function,
    room: &mut FunctionBuilderContext,
    module: &Module,
    Target { function, from_loop, mode, is_needed }: Target,
) -> Result<(), Refusal> {
    let (Body { locals, mut operators }, signature) = (module.body(function)?, module.signature_of(function));
    let parameters = if from_loop.is_some() { &[Type::I64][..] } else { &signature.parameters };
    output.signature = signature_of(parameters, &signature.results);
    let regions =
        [0, 1, 2].map(|user_id| output.dfg.alias_regions.insert(AliasRegionData { user_id, description: "".into() }));
    let mut builder = FunctionBuilder::new(output, room);
    let entry = builder.create_block();
    builder.append_block_params_for_function_params(entry);
    builder.switch_to_block(entry);
    builder.seal_block(entry);
    builder.set_srcloc(SourceLoc::new(module.range_of(function).start));
    locals.iter().for_each(|&type_| _ = builder.declare_var(machine_type(type_)));
    let registers = builder.block_params(entry).to_vec();
    let mut translator = Translator {
        builder,
        module,
        function,
        mode,
        native_convention: isa.default_call_conv(),
        context: registers[0],
        stack: Vec::new(),
        frames: Vec::new(),
        reach: Reach::default(),
        position: 0,
        entered_loop: None,
        signatures: FxHashMap::default(),
        regions,
    };
    translator.receive_arguments(parameters, &registers[1..]);
    // A function that calls no other cannot recurse, and the stack has a margin for its frame.
    if mode.is_profiled || makes_calls(operators.clone()) {
        translator.poll(true);
    }
    match from_loop {
        Some(position) => translator.take_over_loop(position, &locals),
        None => translator.initialize_locals(&locals),
    }
    translator.open_function();
    while !operators.eof() {
        translator.position = operators.original_position() as u32;
        let operator = operators.read()?;
        if !translator.reach.skips(&operator) {
            translator.builder.set_srcloc(SourceLoc::new(translator.position));
            translator.instruction(&operator)?;
            translator.check_size(locals.len(), if is_needed { NEEDED_ALLOWANCE } else { 1 })?;
        }
    }
    translator.builder.finalize(isa.frontend_config());
    Ok(())
}

impl<'a> Translator<'a> {
    pub(super) fn ins(&mut self) -> FuncInstBuilder<'_, 'a> {
        self.builder.ins()
    }

    /// Building SSA form takes time and memory for each local in each block.
    fn check_size(&self, local_count: usize, allowance: usize) -> Result<(), Refusal> {
        let graph = &self.builder.func.dfg;
        let fits = local_count * graph.num_blocks() <= allowance * MOST_LOCALS_IN_BLOCKS
            && graph.num_values() <= allowance * MOST_VALUES;
        if fits { Ok(()) } else { Err(Refusal::TooLarge) }
    }

    /// The arguments are on the stack.
    fn initialize_locals(&mut self, locals: &[Type]) {
        for (index, &type_) in locals.iter().enumerate() {
            let value = self.stack.get(index).copied().unwrap_or_else(|| self.constant(type_, type_.default_bits()));
            self.builder.def_var(Variable::from_u32(index as u32), value);
        }
        self.stack.clear();
    }

    /// All of the function is translated as usual, but nothing leads to its start.
    fn take_over_loop(&mut self, position: u32, locals: &[Type]) {
        let (frame, header, start) = (self.pop(), self.builder.create_block(), self.builder.create_block());
        for (index, &type_) in (0..).zip(locals) {
            let value = self.ins().load(machine_type(type_), MemFlagsData::trusted(), frame, local_offset(index));
            self.builder.def_var(Variable::from_u32(index), value);
        }
        self.ins().jump(header, &[]);
        self.entered_loop = Some((position, header));
        self.enter(start);
    }

    /// Goes on in a block, all ways to which are known.
    pub(super) fn enter(&mut self, block: Block) {
        self.builder.switch_to_block(block);
        self.builder.seal_block(block);
    }

    /// Has `seldom` fill a block that runs if the condition holds. It is given the block that comes next.
    pub(super) fn aside(&mut self, condition: Value, seldom: impl FnOnce(&mut Self, Block)) {
        let (aside, next) = (self.builder.create_block(), self.builder.create_block());
        self.builder.set_cold_block(aside);
        self.ins().brif(condition, aside, &[], next, &[]);
        self.enter(aside);
        seldom(self, next);
        self.enter(next);
    }

    /// When something wants attention, the word is above any address, and so negative.
    pub(super) fn poll(&mut self, checks_stack: bool) {
        let address = self.in_context(context::INTERRUPT_WORD);
        let word = self.ins().load(I64, MemFlagsData::trusted(), address, 0);
        let is_due = if checks_stack {
            let stack_pointer = self.ins().get_stack_pointer(I64);
            self.ins().icmp(IntCC::UnsignedLessThan, stack_pointer, word)
        } else {
            self.ins().icmp_imm_s(IntCC::SignedLessThan, word, 0)
        };
        self.aside(is_due, |this, next| {
            let (signature, stub) = (this.import(ir::Signature::new(CallConv::PreserveAll)), this.stub(context::POLL));
            this.ins().call_indirect(signature, stub, &[]);
            this.ins().jump(next, &[]);
        });
    }

    pub(super) fn flags(&self, region: Region) -> MemFlagsData {
        MemFlagsData::new().with_notrap().with_alias_region(Some(self.regions[region as usize]))
    }

    pub(super) fn in_context(&mut self, word: usize) -> Value {
        self.builder.ins().load(I64, FIXED, self.context, offset(word))
    }

    /// Like `in_context`, for a word that is seldom needed, and so is not worth a register.
    pub(super) fn stub(&mut self, word: usize) -> Value {
        self.builder.ins().load(I64, MemFlagsData::trusted(), self.context, offset(word))
    }

    pub(super) fn constant(&mut self, type_: Type, bits: Bits) -> Value {
        match machine_type(type_) {
            I32 => self.ins().iconst(I32, i64::from(bits as u32)),
            F32 => self.ins().f32const(Ieee32::with_bits(bits as u32)),
            F64 => self.ins().f64const(Ieee64::with_bits(bits as u64)),
            I8X16 => self.vector_constant(I8X16, bits),
            _ => self.ins().iconst(I64, bits as i64),
        }
    }

    pub(super) fn vector_constant(&mut self, lanes: ir::Type, bits: Bits) -> Value {
        let constant = self.builder.func.dfg.constants.insert(bits.to_le_bytes().as_slice().into());
        self.ins().vconst(lanes, constant)
    }

    pub(super) fn type_of(&self, value: Value) -> ir::Type {
        self.builder.func.dfg.value_type(value)
    }

    pub(super) fn pop(&mut self) -> Value {
        self.stack.pop().expect("the function is valid")
    }

    /// In the order in which they were pushed.
    pub(super) fn pop_some<const N: usize>(&mut self) -> [Value; N] {
        let mut values = [(); N].map(|()| self.pop());
        values.reverse();
        values
    }

    fn instruction(&mut self, operator: &Operator) -> Result<(), Refusal> {
        match *operator {
            Operator::LocalSet { local_index } | Operator::LocalTee { local_index } => {
                let value = self.pop();
                self.builder.def_var(Variable::from_u32(local_index), value);
                self.stack.extend(matches!(operator, Operator::LocalTee { .. }).then_some(value));
            }
            Operator::Drop => _ = self.pop(),
            Operator::Nop => {}
            _ => match self.value(operator) {
                Some(value) => self.stack.push(value),
                None => return self.effect(operator),
            },
        }
        Ok(())
    }

    /// For the instructions that only give a value.
    fn value(&mut self, operator: &Operator) -> Option<Value> {
        Some(match *operator {
            Operator::LocalGet { local_index } => self.builder.use_var(Variable::from_u32(local_index)),
            Operator::I32Const { value } => self.constant(Type::I32, value as Bits),
            Operator::I64Const { value } => self.constant(Type::I64, value as Bits),
            Operator::F32Const { value } => self.constant(Type::F32, value.bits().into()),
            Operator::F64Const { value } => self.constant(Type::F64, value.bits().into()),
            Operator::V128Const { value } => self.constant(Type::V128, value.i128() as Bits),
            Operator::RefNull { .. } => self.constant(Type::ExternRef, Type::ExternRef.default_bits()),
            Operator::Select | Operator::TypedSelect { .. } => {
                let [first, second, condition] = self.pop_some();
                self.ins().select(condition, first, second)
            }
            _ => {
                let truncated = as_truncation(operator).map(|truncation| self.truncate(truncation));
                return truncated.or_else(|| self.number(operator)).or_else(|| self.vector(operator));
            }
        })
    }

    fn effect(&mut self, operator: &Operator) -> Result<(), Refusal> {
        if let Some(access) = as_access(operator) {
            self.access(access);
        } else if self.control(operator)? || self.call(operator) || self.bulk(operator) {
        } else if let Some((request, operand_count, result)) = as_service(self.module, operator) {
            self.serve(request, operand_count, result);
        } else if !(self.global_or_size(operator) || self.store_vector(operator) || self.atomic(operator)) {
            return Err(Refusal::Invalid(format!("{operator:?} is not supported")));
        }
        Ok(())
    }
}
