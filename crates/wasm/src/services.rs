//! What machine code leaves to Rust. See [`Service`].

use crate::engine::Engine;
use crate::layout::{Request, Service, Trap, transfer};
use crate::module::{Space, Type};
use crate::objects::{self, Element, Exception, Global, InstanceState, Memory, Table, to_bits, trap};
use glowplug_vm::for_builtins::{Completion, Throw, Value, Vm, symbol};

/// What a failed growth gives.
const FAILED: u64 = u32::MAX as u64;

/// For an exception that machine code has reported.
pub(crate) fn pending(vm: &mut Vm) -> Throw {
    let exception = vm.take_exception();
    vm.rethrow(exception)
}

/// After a service has thrown: says whether WebAssembly can catch that. Traps are marked, so that they stay uncatchable when they
/// have passed through JavaScript.
pub(crate) fn settle_throw(vm: &mut Vm, service: Service) -> bool {
    let exception = vm.take_exception();
    let is_trap = exception.as_object().is_some_and(|error| {
        if !service.throws() {
            // This fails only if the heap is full, which ends all scripts.
            _ = error.set_private(vm, symbol::trap, Value::TRUE);
        }
        error.get_private(vm, symbol::trap).is_some()
    });
    vm.rethrow(exception);
    !is_trap && vm.termination().is_none()
}

/// For a request that comes with no context. `first` stands in its place.
pub(crate) fn for_stub(
    vm: &mut Vm,
    first: u64,
    Request(service, small, large): Request,
    operand: u64,
) -> Completion<u64> {
    let engine = Engine::of(vm)?;
    match service {
        Service::Trap => Err(trap(vm, Trap::ALL[small as usize])),
        Service::Poll => engine.keeping_transferred(transfer::MOST_VALUES, || vm.poll_foreign()).map(|()| 0),
        Service::CallImport => objects::call_import(vm, &engine, Value::from_bits(first), large).map(|()| 0),
        Service::Convert => Ok(to_bits(vm, Type::ALL[small as usize], Value::from_bits(operand))? as u64),
        Service::GatherResults => Ok(objects::gather_results(vm, &engine, &engine.signature(large).results)?.bits()),
        Service::SpreadResults => {
            objects::spread_results(vm, &engine, &engine.signature(large).results, Value::from_bits(operand))
                .map(|()| 0)
        }
        _ => Err(pending(vm)),
    }
}

pub(crate) fn for_instance(
    vm: &mut Vm,
    state: &InstanceState,
    request: Request,
    operands: [u64; 3],
) -> Completion<u64> {
    let (Request(service, index, _), operand, code) = (request, operands[0], &state.code);
    let item = |vm: &Vm, space| state.item(vm, space, index);
    Ok(match service {
        Service::Compile => {
            let count = code.module.signature_of(operand as u32).parameters.len();
            code.engine.keeping_transferred(count, || code.compile(vm, operand as u32))? as u64
        }
        Service::Hot => {
            code.look_at(vm, index, Some(operand as u32).filter(|&position| position != 0))?.unwrap_or(0) as u64
        }
        Service::Popcnt => operand.count_ones().into(),
        Service::Throw => {
            return Err(Exception::throw(vm, &code.engine, item(vm, Space::Tag), code.module.payload_of(index)));
        }
        Service::ThrowRef => return Err(Exception::throw_again(vm, Value::from_bits(operand))),
        Service::Caught => Exception::catch(vm).bits(),
        Service::Matches => Exception::unpack(vm, &code.engine, Value::from_bits(operand), item(vm, Space::Tag)).into(),
        Service::RefFunc => Value::from(state.function(vm, index)?.object()).bits(),
        Service::GlobalGet => Global(item(vm, Space::Global)).get(vm) as u64,
        Service::GlobalSet => {
            Global(item(vm, Space::Global)).set(vm, operand.into());
            0
        }
        Service::DataDrop | Service::ElemDrop => {
            state.drop_segment(service == Service::DataDrop, index);
            0
        }
        _ => {
            // One of these may take as long as a whole budget of loop turns.
            vm.poll()?;
            return (if service.is_for_table() { for_table } else { for_memory })(vm, state, request, operands);
        }
    })
}

fn for_memory(
    vm: &mut Vm,
    state: &InstanceState,
    Request(service, index, other): Request,
    operands: [u64; 3],
) -> Completion<u64> {
    let (memory, [first, second, third]) = (Memory(state.item(vm, Space::Memory, index)), operands);
    match service {
        Service::MemoryGrow => return Ok(memory.grow(vm, first)?.unwrap_or(FAILED)),
        Service::Wait32 => return memory.wait(vm, first, size_of::<u32>(), second, third as i64),
        Service::Wait64 => return memory.wait(vm, first, size_of::<u64>(), second, third as i64),
        Service::Notify => return memory.notify(vm, first, second),
        Service::MemoryInit => state.initialize_memory(vm, memory, other, operands)?,
        Service::MemoryCopy => {
            let (to, from) =
                (memory.part(vm, first, third)?, Memory(state.item(vm, Space::Memory, other)).part(vm, second, third)?);
            vm.heap.region.copy_span(from, to);
        }
        _ => {
            let part = memory.part(vm, first, third)?;
            vm.heap.region.edit_span::<u8>(part).fill(second as u8);
        }
    }
    Ok(0)
}

fn for_table(
    vm: &mut Vm,
    state: &InstanceState,
    Request(service, index, other): Request,
    operands: [u64; 3],
) -> Completion<u64> {
    let (table, [first, second, third]) = (Table(state.item(vm, Space::Table, index)), operands);
    let element = |vm: &Vm, bits: u64| Element::of(vm, table.element_type(vm), Value::from_bits(bits));
    match service {
        Service::TableSize => return Ok(table.len(vm).into()),
        Service::TableGrow => return Ok(table.grow(vm, second, element(vm, first))?.map_or(FAILED, u64::from)),
        Service::TableGet => {
            let position = table.require(vm, first, 1)?.start;
            return Ok(table.get(vm, position).to_value(vm)?.bits());
        }
        Service::TableInit => state.initialize_table(vm, table, other, operands)?,
        Service::TableCopy => {
            let source = Table(state.item(vm, Space::Table, other));
            let (to, from) = (table.require(vm, first, third)?, source.require(vm, second, third)?);
            table.copy(vm, to, source, from.start)?;
        }
        _ => {
            let range = table.require(vm, first, if service == Service::TableFill { third } else { 1 })?;
            table.fill(vm, range, element(vm, second))?;
        }
    }
    Ok(0)
}
