//! Calls of functions and of services, and the values that they pass.

use super::stack::Operand;
use super::{CONTEXT, Compiler, MODULE_TABLE, in_context, local_slot, refuse_vectors};
use crate::layout::{Place, Request, Trap, context, offset, record, table, transfer};
use crate::module::{Signature, Type};
use crate::operators::Refusal;
use glowplug_asm::Width::{self, W32, W64};
use glowplug_asm::{Cond, FLOAT_ARG, Label, Mem, Reg, T0, TAIL_ARG, TAIL_RESULT};
use wasmparser::Operator;

/// The gate's operands follow the context and the request.
const FIRST_OPERAND: usize = 2;

fn width_of(type_: Type) -> Width {
    if type_.is_narrow() { W32 } else { W64 }
}

enum Callee {
    /// A function of this module's own.
    Defined(u32),
    /// The address of its record is in `T0`.
    ByRecord,
}

impl Compiler<'_> {
    /// No register holds anything, but for the operands.
    pub(super) fn call_gate(&mut self, request: Request, handler: Option<Label>) {
        self.masm.mov(W64, TAIL_ARG[0], CONTEXT);
        self.masm.mov_imm64(TAIL_ARG[1], request.to_word());
        self.masm.call_mem(in_context(context::GATE));
        self.mark_site(handler);
    }

    pub(super) fn serve(&mut self, request: Request, operand_count: usize, has_result: bool) {
        self.spill_registers();
        let first = self.stack.height() - operand_count;
        (0..operand_count).for_each(|index| self.load(TAIL_ARG[FIRST_OPERAND + index], self.stack.peek(first + index)));
        self.truncate(first);
        self.call_gate(request, self.handler());
        if has_result {
            self.claim(TAIL_RESULT);
            self.push_register(TAIL_RESULT);
        }
    }

    fn transferred(&mut self, scratch: Reg, word: usize) -> Mem {
        self.masm.mov(W64, scratch, in_context(context::TRANSFER_AREA));
        Mem::at(scratch, offset(word))
    }

    /// Pops values into their places. It changes `scratch`, which is none of them.
    fn pass(&mut self, places: impl Iterator<Item = (Type, Place)>, count: usize, integers: &[Reg], scratch: Reg) {
        let (places, first) = (smallvec::SmallVec::<[_; 8]>::from_iter(places), self.stack.height() - count);
        let mut unplaced = count;
        // The last value is often in a register, from where it can go straight to its own.
        if let Some(&(_, Place::Integer(index))) = places.last()
            && let operand @ Operand::Register(_) = self.stack.peek(first + count - 1)
        {
            self.pop();
            self.spill_registers();
            self.load(integers[index], operand);
            self.release(operand);
            unplaced -= 1;
        }
        self.spill_registers();
        for (index, &(_, place)) in places[..unplaced].iter().enumerate() {
            let operand = self.stack.peek(first + index);
            match (place, operand) {
                (Place::Integer(index), _) => self.load(integers[index], operand),
                (Place::Float(index), Operand::Memory(from)) => self.masm.load_f64(FLOAT_ARG[index], from),
                (Place::Float(index), _) => {
                    self.load(scratch, operand);
                    self.masm.bits_to_f64(FLOAT_ARG[index], scratch);
                }
                (Place::Transferred(word), _) => {
                    let to = self.transferred(scratch, word);
                    self.store(to, operand);
                }
            }
        }
        self.truncate(first);
    }

    pub(super) fn pass_results(&mut self) {
        let results = &self.module.signature_of(self.function).results;
        self.pass(Place::of_results(results), results.len(), &[TAIL_RESULT], TAIL_ARG[1]);
    }

    pub(super) fn pass_payload(&mut self, count: usize) {
        self.pass((0..count).map(|index| (Type::I64, Place::Transferred(transfer::value(index)))), count, &[], T0);
    }

    /// Loads a value that has been passed, with zeros above a narrow one.
    fn receive(&mut self, register: Reg, type_: Type, place: Place, integers: &[Reg]) {
        match place {
            Place::Integer(index) => self.masm.mov(width_of(type_), register, integers[index]),
            Place::Float(index) => {
                self.masm.f64_to_bits(register, FLOAT_ARG[index]);
                self.masm.mov(width_of(type_), register, register);
            }
            Place::Transferred(word) => {
                let from = self.transferred(register, word);
                self.masm.mov(width_of(type_), register, from);
            }
        }
    }

    pub(super) fn receive_arguments(&mut self, types: &[Type]) {
        for (local, (type_, place)) in (0..).zip(Place::of_arguments(types)) {
            self.receive(T0, type_, place, &TAIL_ARG);
            self.masm.store(W64, local_slot(local), T0);
        }
    }

    fn receive_results(&mut self, types: &[Type]) {
        if Place::of_results(types).any(|(_, place)| matches!(place, Place::Integer(_))) {
            self.claim(TAIL_RESULT);
        }
        for (type_, place) in Place::of_results(types) {
            let register = if matches!(place, Place::Integer(_)) { TAIL_RESULT } else { self.allocate() };
            self.receive(register, type_, place, &[TAIL_RESULT]);
            self.push_register(register);
        }
    }

    pub(super) fn receive_payload(&mut self, types: &[Type]) -> Result<(), Refusal> {
        refuse_vectors(types.iter().copied())?;
        for (index, &type_) in types.iter().enumerate() {
            let register = self.allocate();
            self.receive(register, type_, Place::Transferred(transfer::value(index)), &[]);
            self.push_register(register);
        }
        Ok(())
    }

    /// Pops an index, and leaves the address of that element's record in `T0`.
    fn find_in_table(&mut self, table_index: u32, signature: u32) {
        let index = self.pop();
        self.spill_registers();
        let (index_register, scratch) = (TAIL_ARG[0], TAIL_ARG[1]);
        self.load(index_register, index);
        self.release(index);
        let (out_of_bounds, mismatch) = (self.trap(Trap::TableOutOfBounds), self.trap(Trap::SignatureMismatch));
        self.masm.mov(W64, T0, in_context(self.module.table_word(table_index)));
        self.masm.branch(W64, Cond::AboveEq, index_register, Mem::at(T0, offset(table::LENGTH)), out_of_bounds);
        self.masm.mov(W64, T0, Mem::at(T0, offset(table::RECORDS)));
        self.masm.mov(W64, T0, Mem::indexed(T0, index_register, offset(1) as u8, 0));
        self.masm.mov(W64, scratch, Mem::at(MODULE_TABLE, offset(self.module.signature_word(signature))));
        self.masm.branch(W64, Cond::Ne, scratch, Mem::at(T0, offset(record::SIGNATURE)), mismatch);
    }

    fn invoke(&mut self, callee: Callee, signature: &Signature, is_tail: bool) -> Result<(), Refusal> {
        refuse_vectors(signature.types())?;
        self.pass(Place::of_arguments(&signature.parameters), signature.parameters.len(), &TAIL_ARG, TAIL_ARG[0]);
        let code = match callee {
            Callee::Defined(function) => {
                self.masm.mov(W64, TAIL_ARG[0], CONTEXT);
                Mem::at(MODULE_TABLE, offset(self.module.code_word(function)))
            }
            Callee::ByRecord => {
                self.masm.mov(W64, TAIL_ARG[0], Mem::at(T0, offset(record::CONTEXT)));
                self.masm.mov(W64, T0, Mem::at(T0, offset(record::SLOT)));
                Mem::at(T0, 0)
            }
        };
        if is_tail {
            let exit = *self.tail_call.get_or_insert_with(|| self.masm.label());
            self.masm.mov(W64, T0, code);
            self.masm.jump(exit);
            self.reach.set_live(false);
        } else {
            self.masm.call_mem(code);
            self.mark_site(self.handler());
            self.receive_results(&signature.results);
        }
        Ok(())
    }

    /// False if the instruction is of another group.
    pub(super) fn call(&mut self, operator: &Operator) -> Result<bool, Refusal> {
        let is_tail = matches!(operator, Operator::ReturnCall { .. } | Operator::ReturnCallIndirect { .. });
        match *operator {
            Operator::Call { function_index } | Operator::ReturnCall { function_index } => {
                let mut callee = Callee::Defined(function_index);
                if function_index < self.module.imported_function_count() {
                    self.spill_registers();
                    self.masm.lea(W64, T0, in_context(self.module.record_word(function_index)));
                    callee = Callee::ByRecord;
                }
                self.invoke(callee, self.module.signature_of(function_index), is_tail)?;
            }
            Operator::CallIndirect { type_index, table_index }
            | Operator::ReturnCallIndirect { type_index, table_index } => {
                self.find_in_table(table_index, type_index);
                self.invoke(Callee::ByRecord, &self.module.signatures[type_index as usize], is_tail)?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }
}
