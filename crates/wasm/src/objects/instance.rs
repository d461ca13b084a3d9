//! An instance's state: its context, and what its code asks of Rust.

use super::function::{new_exported, origin_of};
use super::values::as_reference;
use super::{Element, Global, Memory, Table, module, restoring, trap};
use crate::engine::{Local, ModuleCode, State, Words};
use crate::layout::{Trap, context, offset, record};
use crate::module::{Bits, Module, Space, Step, Type};
use glowplug_vm::for_builtins::{self, Cell, Completion, Function, Object, OutsideMemory, Value, Values, Vm};
use smallvec::SmallVec;
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

pub(super) mod slot {
    pub const MODULE: u32 = 0;
    /// The imported functions, and then all tables, memories, globals and tags.
    pub const ITEMS: u32 = 1;
    /// A table from a function's index to its object, once it has one.
    pub const FUNCTIONS: u32 = 2;
    pub const EXPORTS: u32 = 3;
}

/// Where something is among an instance's items. After the last tag comes their end.
pub(super) fn position(module: &Module, space: Space, index: u32) -> u32 {
    let counts =
        [module.imported_function_count() as usize, module.tables.len(), module.memories.len(), module.globals.len()];
    counts[..space as usize].iter().sum::<usize>() as u32 + index
}

/// Whether it has data rather than elements, and its index.
type Segment = (bool, u32);
/// The globals' words, and the passive segments that have been dropped.
type Saved = (Vec<Bits>, BTreeSet<Segment>);

pub(crate) struct InstanceState {
    /// The `WebAssembly.Instance`, which owns this.
    pub(super) object: Object,
    pub(crate) code: Rc<ModuleCode>,
    context: Words,
    dropped: RefCell<BTreeSet<Segment>>,
    _charge: OutsideMemory,
}

impl Drop for InstanceState {
    fn drop(&mut self) {
        self.code.instances.borrow_mut().remove(&self.object.offset());
    }
}

impl State for InstanceState {
    const NAME: &str = "WebAssembly.Instance";

    fn save(&self) -> Vec<u8> {
        let module = &self.code.module;
        let globals = (0..)
            .zip(&module.globals)
            .map(|(index, global)| if global.has_object { 0 } else { self.context.bits(module.global_word(index)) });
        let saved: Saved = (globals.collect(), self.dropped.borrow().clone());
        borsh::to_vec(&saved).expect("a vector takes any bytes")
    }
}

impl InstanceState {
    /// It is not linked yet.
    pub(super) fn attach_to(vm: &mut Vm, object: Object) -> Completion<Rc<InstanceState>> {
        let code = module::code_of(vm, object.internal(vm, slot::MODULE).assume())?;
        code.prepare(vm)?;
        let (size, saved) = (code.module.context_size(), vm.saved_host_data(object.into()));
        let (globals, dropped): Saved = saved.and_then(|(_, bytes)| borsh::from_slice(bytes).ok()).unwrap_or_default();
        let (context, _charge) = (Words::new(size), vm.charge_outside_memory(offset(size) as usize)?);
        (0..).zip(globals).for_each(|(index, bits)| context.set_bits(code.module.global_word(index), bits));
        code.instances.borrow_mut().insert(object.offset());
        InstanceState { object, code, context, dropped: RefCell::new(dropped), _charge }.attach(vm, object)
    }

    pub(super) fn of(vm: &mut Vm, object: Object) -> Completion<Rc<InstanceState>> {
        let known = Local::of(vm, object);
        restoring::linked(vm, object, known, |vm| InstanceState::attach_to(vm, object))
    }

    /// Fills the context from the items.
    pub(super) fn link(&self, vm: &mut Vm) -> Completion<()> {
        let (ModuleCode { engine, module, table, .. }, context) = (&*self.code, &self.context);
        let own = [
            (context::INTERRUPT_WORD, vm.heap.region.interrupt_word().as_ptr().expose_provenance()),
            (context::MODULE_TABLE, table.address(0)),
            (context::TRANSFER_AREA, engine.transfer.address(0)),
            (context::STATE, std::ptr::from_ref(self).expose_provenance()),
        ];
        own.into_iter()
            .chain(engine.stubs.for_context())
            .for_each(|(word, address)| context.set_address(word, address));
        for index in 0..module.memories.len() as u32 {
            let [bytes, length] = Memory(self.item(vm, Space::Memory, index)).addresses(vm)?;
            context.set_address(module.memory_base_word(index), bytes);
            context.set_address(module.memory_length_word(index), length);
        }
        for index in 0..module.tables.len() as u32 {
            context.set_address(module.table_word(index), Table(self.item(vm, Space::Table, index)).address(vm)?);
        }
        for (index, _) in (0..).zip(&module.globals).filter(|(_, global)| global.has_object) {
            context.set_address(module.global_word(index), Global(self.item(vm, Space::Global, index)).address(vm));
        }
        (0..module.imported_function_count()).try_for_each(|index| self.record_of(vm, index).map(drop))
    }

    pub(super) fn items(&self, vm: &Vm) -> Values {
        self.object.internal(vm, slot::ITEMS).assume()
    }

    /// A function must be an imported one, and a global must have an object.
    pub(crate) fn item(&self, vm: &Vm, space: Space, index: u32) -> Object {
        self.items(vm).get(vm, position(&self.code.module, space, index)).assume()
    }

    fn imported(&self, vm: &Vm, function: u32) -> Option<Value> {
        (function < self.code.module.imported_function_count()).then(|| self.item(vm, Space::Function, function).into())
    }

    /// The instance that a function belongs to, and its index there.
    fn origin(&self, vm: &Vm, function: u32) -> (Object, u32) {
        self.imported(vm, function).and_then(|callee| origin_of(vm, callee)).unwrap_or((self.object, function))
    }

    /// The address of a function's record, which is filled when it is first asked for.
    pub(super) fn record_of(&self, vm: &mut Vm, function: u32) -> Completion<usize> {
        let first = self.code.module.record_word(function);
        if self.context.get(first + record::SIGNATURE) == 0 {
            let (slot, context) = match self.origin(vm, function) {
                (instance, index) if instance != self.object => InstanceState::of(vm, instance)?.callee(vm, index)?,
                _ => self.callee(vm, function)?,
            };
            self.context.set_address(first + record::SLOT, slot);
            self.context.set(first + record::CONTEXT, context);
            self.context.set(first + record::SIGNATURE, self.code.signature_id(function).into());
        }
        Ok(self.context.address(first))
    }

    /// The slot and the context for the record of a function that belongs to this instance.
    fn callee(&self, vm: &mut Vm, function: u32) -> Completion<(usize, u64)> {
        let ModuleCode { engine, module, table, .. } = &*self.code;
        let Some(callee) = self.imported(vm, function) else {
            return Ok((table.address(module.code_word(function)), self.context.address(0) as u64));
        };
        let word = module.record_word(function) + record::STUB;
        self.context.set_address(word, engine.import_stub(vm, self.code.signature_id(function))?);
        Ok((self.context.address(word), callee.bits()))
    }

    /// A function's object, which is the same however it is reached.
    pub(crate) fn function(&self, vm: &mut Vm, index: u32) -> Completion<Function> {
        if let Some(exported) = self.imported(vm, index).filter(|&callee| origin_of(vm, callee).is_some()) {
            return Ok(exported.assume());
        }
        let known: for_builtins::Table = self.object.internal(vm, slot::FUNCTIONS).assume();
        if let Some(function) = known.get(vm, index.into()) {
            return Ok(function.assume());
        }
        let function = new_exported(vm, self, index)?;
        known.set(vm, index.into(), function.object().into()).map(|()| function)
    }

    fn global(&self, vm: &Vm, index: u32) -> Bits {
        let module = &self.code.module;
        let has_object = module.globals[index as usize].has_object;
        if has_object {
            Global(self.item(vm, Space::Global, index)).get(vm)
        } else {
            self.context.bits(module.global_word(index))
        }
    }

    /// For a global that has no object.
    pub(super) fn set_global(&self, index: u32, bits: Bits) {
        self.context.set_bits(self.code.module.global_word(index), bits);
    }

    /// Of a narrow result, only the low bits count.
    pub(super) fn evaluate(&self, vm: &mut Vm, expression: &[Step]) -> Completion<Bits> {
        let mut stack = SmallVec::<[Bits; 2]>::new();
        for &step in expression {
            let bits = match step {
                Step::Constant(bits) => bits,
                Step::Null => Type::FuncRef.default_bits(),
                Step::Function(index) => Value::from(self.function(vm, index)?.object()).bits().into(),
                Step::Global(index) => self.global(vm, index),
                Step::Arithmetic(operation) => {
                    let [right, left] = [(); 2].map(|()| stack.pop().unwrap_or(0) as u64);
                    operation(left, right).into()
                }
            };
            stack.push(bits);
        }
        Ok(stack.pop().unwrap_or(0))
    }

    pub(crate) fn drop_segment(&self, is_data: bool, index: u32) {
        self.dropped.borrow_mut().insert((is_data, index));
    }

    /// To an instruction, any other segment is empty.
    fn is_kept(&self, segment: Segment, placement: &crate::module::Placement) -> bool {
        matches!(placement, crate::module::Placement::Passive) && !self.dropped.borrow().contains(&segment)
    }

    /// The instruction `memory.init`.
    pub(crate) fn initialize_memory(
        &self,
        vm: &mut Vm,
        memory: Memory,
        segment: u32,
        [to, from, count]: [u64; 3],
    ) -> Completion<()> {
        let (placement, range) = &self.code.module.data[segment as usize];
        let bytes =
            if self.is_kept((true, segment), placement) { &self.code.module.bytes()[range.clone()] } else { &[] };
        let bytes =
            bytes.get(from as usize..(from + count) as usize).ok_or_else(|| trap(vm, Trap::MemoryOutOfBounds))?;
        memory.write(vm, to, bytes)
    }

    /// The instruction `table.init`.
    pub(crate) fn initialize_table(
        &self,
        vm: &mut Vm,
        table: Table,
        segment: u32,
        operands: [u64; 3],
    ) -> Completion<()> {
        let ((placement, elements), [_, from, count]) = (&self.code.module.elements[segment as usize], operands);
        if from + count > if self.is_kept((false, segment), placement) { elements.len() as u64 } else { 0 } {
            return Err(trap(vm, Trap::ElementsOutOfBounds));
        }
        self.write_elements(vm, table, segment, operands)
    }

    /// The segment has all of those that are asked for.
    pub(super) fn write_elements(
        &self,
        vm: &mut Vm,
        table: Table,
        segment: u32,
        [to, from, count]: [u64; 3],
    ) -> Completion<()> {
        let (range, mut writer, (_, elements)) =
            (table.require(vm, to, count)?, table.writer(vm)?, &self.code.module.elements[segment as usize]);
        for (position, index) in range.zip(from as usize..) {
            let element = match elements.get(index) {
                Step::Function(function) => {
                    let (instance, index) = self.origin(vm, function);
                    Element::Function(instance, index)
                }
                step => {
                    let reference = as_reference(self.evaluate(vm, &[step])?);
                    Element::of(vm, table.element_type(vm), reference)
                }
            };
            writer.set(vm, position, element)?;
        }
        Ok(())
    }
}
