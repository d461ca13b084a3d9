//! Calls of functions and of services, and the values that they pass.

use super::translator::{FIXED, Region, Translator, machine_type};
use crate::layout::{Place, Request, Trap, context, offset, record, table, transfer};
use crate::module::{Signature, Type};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{
    self, AbiParam, Block, BlockArg, ExceptionTableData, ExceptionTableItem, InstBuilder, MemFlagsData, SigRef,
    TrapCode, Value,
};
use cranelift_codegen::isa::CallConv;
use wasmparser::Operator;

/// For the end of a block that is never reached.
const NEVER: TrapCode = TrapCode::unwrap_user(1);
const TRANSFERRED: MemFlagsData = MemFlagsData::new().with_notrap();

/// It has the context, and the values that go in registers.
pub(super) fn signature_of(parameters: &[Type], results: &[Type]) -> ir::Signature {
    let in_register =
        |(type_, place)| (!matches!(place, Place::Transferred(_))).then(|| AbiParam::new(machine_type(type_)));
    ir::Signature {
        params: std::iter::once(AbiParam::new(I64))
            .chain(Place::of_arguments(parameters).filter_map(in_register))
            .collect(),
        returns: Place::of_results(results).filter_map(in_register).collect(),
        call_conv: CallConv::Tail,
    }
}

fn places_of_payload(types: &[Type]) -> impl Iterator<Item = (Type, Place)> {
    types.iter().enumerate().map(|(index, &type_)| (type_, Place::Transferred(transfer::value(index))))
}

impl Translator<'_> {
    pub(super) fn import(&mut self, signature: ir::Signature) -> SigRef {
        *self
            .signatures
            .entry(signature)
            .or_insert_with_key(|signature| self.builder.import_signature(signature.clone()))
    }

    /// Pops values. It stores those that are transferred, and gives the others.
    fn pass(&mut self, places: impl Iterator<Item = (Type, Place)>, count: usize) -> Vec<Value> {
        let mut in_registers = Vec::new();
        for (value, (_, place)) in self.stack.split_off(self.stack.len() - count).into_iter().zip(places) {
            if let Place::Transferred(word) = place {
                let area = self.stub(context::TRANSFER_AREA);
                self.ins().store(TRANSFERRED, value, area, offset(word));
            } else {
                in_registers.push(value);
            }
        }
        in_registers
    }

    fn receive(&mut self, places: impl Iterator<Item = (Type, Place)>, in_registers: &[Value]) {
        let mut in_registers = in_registers.iter().copied();
        for (type_, place) in places {
            if let Place::Transferred(word) = place {
                let area = self.stub(context::TRANSFER_AREA);
                let value = self.ins().load(machine_type(type_), TRANSFERRED, area, offset(word));
                self.stack.push(value);
            } else {
                self.stack.extend(in_registers.next());
            }
        }
    }

    pub(super) fn receive_arguments(&mut self, types: &[Type], in_registers: &[Value]) {
        self.receive(Place::of_arguments(types), in_registers);
    }

    pub(super) fn pass_payload(&mut self, types: &[Type]) {
        self.pass(places_of_payload(types), types.len());
    }

    pub(super) fn receive_payload(&mut self, types: &[Type]) {
        self.receive(places_of_payload(types), &[]);
    }

    pub(super) fn leave_function(&mut self) {
        if self.mode.is_profiled {
            self.poll(false);
        }
        let results = &self.module.signature_of(self.function).results;
        let in_registers = self.pass(Place::of_results(results), results.len());
        self.ins().return_(&in_registers);
    }

    /// Gives the results that are in registers.
    fn call_code(
        &mut self,
        signature: ir::Signature,
        code: Value,
        arguments: &[Value],
        handler: Option<Block>,
    ) -> Vec<Value> {
        let (results, signature) = (signature.returns.clone(), self.import(signature));
        let Some(handler) = handler else {
            let call = self.ins().call_indirect(signature, code, arguments);
            return self.builder.inst_results(call).to_vec();
        };
        let next = self.builder.create_block();
        let values = results.iter().map(|result| self.builder.append_block_param(next, result.value_type)).collect();
        let graph = &mut self.builder.func.dfg;
        let returned = graph.block_call(next, &Vec::from_iter((0..results.len() as u32).map(BlockArg::TryCallRet)));
        let thrown = ExceptionTableItem::Default(graph.block_call(handler, &[]));
        let exits = graph.exception_tables.push(ExceptionTableData::new(signature, returned, [thrown]));
        self.ins().try_call_indirect(code, arguments, exits);
        self.enter(next);
        values
    }

    /// Zero-extends an integer to a word.
    pub(super) fn widen(&mut self, value: Value) -> Value {
        if self.type_of(value) == I64 { value } else { self.ins().uextend(I64, value) }
    }

    fn call_gate(&mut self, request: Request, operands: &[Value], handler: Option<Block>) -> Value {
        let mut arguments = vec![self.context, self.ins().iconst(I64, request.to_word() as i64)];
        arguments.extend(operands.iter().map(|&operand| self.widen(operand)));
        let (gate, words) = (self.stub(context::GATE), vec![Type::I64; arguments.len() - 1]);
        self.call_code(signature_of(&words, &[Type::I64]), gate, &arguments, handler)[0]
    }

    pub(super) fn serve(&mut self, request: Request, operand_count: usize, result: Option<Type>) {
        let operands = self.stack.split_off(self.stack.len() - operand_count);
        let word = self.call_gate(request, &operands, self.handler().filter(|_| request.0.throws()));
        let result = result.map(|type_| if type_ == Type::I32 { self.ins().ireduce(I32, word) } else { word });
        self.stack.extend(result);
    }

    /// For a service that does not return. It ends the block.
    pub(super) fn raise(&mut self, request: Request, operand_count: usize) {
        self.serve(request, operand_count, None);
        self.ins().trap(NEVER);
    }

    pub(super) fn trap_if(&mut self, condition: Value, trap: Trap) {
        self.aside(condition, |this, _| this.raise(trap.into(), 0));
    }

    /// Pops an index, and gives the address of that element's record.
    fn find_in_table(&mut self, table_index: u32, signature: u32) -> Value {
        let (index, flags) = (self.pop(), self.flags(Region::Runtime));
        let (index, table) = (self.widen(index), self.in_context(self.module.table_word(table_index)));
        let length = self.ins().load(I64, flags, table, offset(table::LENGTH));
        let is_outside = self.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, index, length);
        self.trap_if(is_outside, Trap::TableOutOfBounds);
        let records = self.ins().load(I64, flags, table, offset(table::RECORDS));
        let distance = self.ins().ishl_imm_u(index, i64::from(offset(1).ilog2()));
        let element = self.ins().iadd(records, distance);
        let (record, module_table) = (self.ins().load(I64, flags, element, 0), self.in_context(context::MODULE_TABLE));
        let wanted = self.builder.ins().load(I64, FIXED, module_table, offset(self.module.signature_word(signature)));
        let found = self.ins().load(I64, flags, record, offset(record::SIGNATURE));
        let differs = self.ins().icmp(IntCC::NotEqual, wanted, found);
        self.trap_if(differs, Trap::SignatureMismatch);
        record
    }

    /// Gives a callee's context and its code.
    fn open_record(&mut self, base: Value, first_word: usize) -> (Value, Value) {
        let flags = self.flags(Region::Runtime);
        let [context, slot] =
            [record::CONTEXT, record::SLOT].map(|word| self.ins().load(I64, flags, base, offset(first_word + word)));
        (context, self.ins().load(I64, flags, slot, 0))
    }

    fn invoke(
        &mut self,
        (context, code): (Value, Value),
        Signature { parameters, results }: &Signature,
        is_tail: bool,
    ) {
        let mut arguments = self.pass(Place::of_arguments(parameters), parameters.len());
        arguments.insert(0, context);
        if is_tail {
            let signature = self.import(signature_of(parameters, results));
            self.ins().return_call_indirect(signature, code, &arguments);
            return self.reach.set_live(false);
        }
        let in_registers = self.call_code(signature_of(parameters, results), code, &arguments, self.handler());
        self.receive(Place::of_results(results), &in_registers);
    }

    /// False if the instruction is of another group.
    pub(super) fn call(&mut self, operator: &Operator) -> bool {
        let is_tail = matches!(operator, Operator::ReturnCall { .. } | Operator::ReturnCallIndirect { .. });
        match *operator {
            Operator::Call { function_index } | Operator::ReturnCall { function_index } => {
                let callee = if function_index < self.module.imported_function_count() {
                    self.open_record(self.context, self.module.record_word(function_index))
                } else {
                    let (table, flags) = (self.in_context(context::MODULE_TABLE), self.flags(Region::Runtime));
                    (
                        self.context,
                        self.builder.ins().load(I64, flags, table, offset(self.module.code_word(function_index))),
                    )
                };
                self.invoke(callee, self.module.signature_of(function_index), is_tail);
            }
            Operator::CallIndirect { type_index, table_index }
            | Operator::ReturnCallIndirect { type_index, table_index } => {
                let record = self.find_in_table(table_index, type_index);
                let callee = self.open_record(record, 0);
                self.invoke(callee, &self.module.signatures[type_index as usize], is_tail);
            }
            _ => return false,
        }
        true
    }
}
