//! Getting a function's map, and all the stops of a script, by compiling them again.

use crate::Vm;
use crate::code::{Bytecode, Code, Script};
use crate::execution::Frame;
use crate::memory::Cell;
use glowplug_bytecode::{Body, CompiledFunction, Constant, Counting, DebugMap, FunctionTemplate, Options, StopKind};
use std::sync::Arc;

/// A place in a script at which a breakpoint can be.
#[derive(Clone, Copy, Debug)]
pub struct ScriptStop {
    pub position: u32,
    pub kind: StopKind,
    /// The range of the function that it is in.
    pub function: (u32, u32),
}

/// The function with its range, and all that were compiled along with it.
fn with_inner(range: (u32, u32), outermost: &CompiledFunction) -> Vec<((u32, u32), &CompiledFunction)> {
    let (mut all, mut next) = (vec![(range, outermost)], 0);
    while let Some(&(_, function)) = all.get(next) {
        let mut constants: Vec<&Constant> = function.constants.iter().collect();
        while let Some(constant) = constants.pop() {
            match constant {
                Constant::Function(FunctionTemplate { start, end, body: Body::Compiled(inner), .. }) => {
                    all.push(((*start, *end), inner))
                }
                Constant::List(items) => constants.extend(items.iter().flatten()),
                _ => {}
            }
        }
        next += 1;
    }
    all
}

impl Script {
    /// By position. It compiles every function of the script, so the result is worth keeping.
    pub fn stops(self, vm: &Vm) -> Vec<ScriptStop> {
        let Some(top_level) = self.top_level(vm) else { return Vec::new() };
        // Only counting has the functions compiled that nothing uses.
        let options = Options { maps: true, eager: true, counting: Counting::Blocks, ..self.options(vm) };
        let compiled = top_level.generate_again(vm, options).unwrap_or_default();
        let mut stops = Vec::new();
        for (function, compiled) in with_inner((top_level.start(vm), top_level.end(vm)), &compiled) {
            let own = compiled.map.iter().flat_map(|map| &map.stops);
            stops.extend(own.map(|stop| ScriptStop { position: stop.position, kind: stop.kind, function }));
        }
        stops.sort_by_key(|stop| stop.position);
        stops
    }
}

impl Code {
    /// Nothing records the options with which it was compiled, so this tries each until the code comes out the same.
    fn make_map(self, vm: &Vm, bytecode: Bytecode) -> Option<DebugMap> {
        let (unit, usual) = (self.with_ancestors(vm).find(|code| code.stands_alone(vm))?, self.script(vm)?.options(vm));
        let countings: &[Counting] = if bytecode.counters(vm).is_some() {
            &[Counting::Blocks, Counting::Everything]
        } else {
            &[Counting::Nothing]
        };
        let mut tries = [usual.eager, !usual.eager]
            .into_iter()
            .flat_map(|eager| countings.iter().map(move |&counting| Options { maps: true, eager, counting, ..usual }));
        tries.find_map(|options| {
            let compiled = unit.generate_again(vm, options).ok()?;
            let is_same = |&(range, function): &((u32, u32), &CompiledFunction)| {
                range == (self.start(vm), self.end(vm))
                    && function.code.len() == bytecode.len(vm) as usize
                    && function.positions == bytecode.positions(vm).get(vm)
            };
            let (_, same) = with_inner((unit.start(vm), unit.end(vm)), &compiled).into_iter().find(is_same)?;
            same.map.as_deref().cloned()
        })
    }
}

impl Vm {
    /// The map for the instruction at heap offset `pc`, and that instruction's offset in it. A function has none if the stack
    /// was too full to compile it when one was first wanted.
    pub(super) fn map_of(&mut self, code: Code, pc: u32) -> Option<(Arc<DebugMap>, u32)> {
        let bytecode = code.bytecode_with(self, pc).filter(|_| code.is_debuggable(self))?;
        let map = match self.debugger.as_ref()?.maps.get(&bytecode.offset()) {
            Some(known) => known.clone(),
            None => {
                let map = code.make_map(self, bytecode).map(Arc::new);
                self.debugger.as_mut()?.maps.entry(bytecode.offset()).or_insert(map).clone()
            }
        };
        Some((map?, pc - bytecode.first_instruction()))
    }

    pub(super) fn map_at(&mut self, frame: Frame, pc: u32) -> Option<(Arc<DebugMap>, u32)> {
        self.map_of(frame.callee().code(self), pc)
    }
}
