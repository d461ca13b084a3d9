//! What an image keeps of a module: its binary, and the code of each function that has been called.

use super::{ModuleCode, State};
use crate::layout::{Compiled, Mode};
use crate::module::{Validation, decode};
use crate::optimizer::cpu_features;
use borsh::BorshDeserialize;
use glowplug_vm::for_builtins::{Completion, Intrinsic, Object, Vm};
use std::sync::Arc;

/// Code that was made for another mode or another CPU is dropped.
type SavedCode = (Mode, String, Vec<(u32, Compiled)>);

impl State for ModuleCode {
    const NAME: &str = "WebAssembly.Module";

    fn save(&self) -> Vec<u8> {
        let (pieces, space) = (self.engine.pieces.borrow(), self.engine.space.borrow());
        let mut functions = Vec::from_iter(self.saved.borrow().clone());
        for (&function, standing) in &*self.standings.borrow() {
            let super::Piece { range, entry, frame_size, ref sites, .. } = pieces[&standing.piece];
            let (code, is_optimized) = (space.bytes(range).to_vec(), standing.is_optimized);
            functions.push((function, Compiled { code, entry, frame_size, sites: sites.clone(), is_optimized }));
        }
        let saved: SavedCode = (self.mode, cpu_features(), functions);
        [&borsh::to_vec(&saved).expect("a vector takes any bytes")[..], self.module.bytes()].concat()
    }
}

impl ModuleCode {
    /// For a module's object that has come from an image.
    pub(crate) fn restore(vm: &mut Vm, object: Object) -> Completion<ModuleCode> {
        let read = |(_, mut rest): (_, &[u8])| {
            let saved = SavedCode::deserialize(&mut rest).ok()?;
            Some((saved, decode(Box::new(rest.to_vec()), Validation::Later).ok()?))
        };
        let Some(((mode, features, functions), module)) = vm.saved_host_data(object.into()).and_then(read) else {
            return Err(vm.throw_error(Intrinsic::WasmCompileErrorPrototype, "The snapshot's module is damaged"));
        };
        let code = ModuleCode::new(vm, object, Arc::new(module))?;
        if mode == code.mode && features == cpu_features() {
            code.saved.borrow_mut().extend(functions);
        }
        Ok(code)
    }
}
