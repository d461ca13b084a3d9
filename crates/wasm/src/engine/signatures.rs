//! The signatures that a runtime's modules use, each with its id and its stubs.

use super::{Engine, direct, no_room_for_code};
use crate::module::Signature;
use glowplug_asm::CodeRange;
use glowplug_vm::for_builtins::{Completion, Vm};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::rc::Rc;

struct Known {
    signature: Rc<Signature>,
    /// How many times living modules have it.
    use_count: usize,
    /// Each is made when it is first needed.
    entry_stub: Option<CodeRange>,
    import_stub: Option<CodeRange>,
}

#[derive(Default)]
pub(super) struct Signatures {
    ids: FxHashMap<Rc<Signature>, u32>,
    /// The first has the id 1.
    known: Vec<Known>,
    /// The ids of those that no module has. Each stays as it is until another signature takes its place.
    unused: BTreeSet<u32>,
}

impl Signatures {
    fn get(&mut self, id: u32) -> &mut Known {
        &mut self.known[id as usize - 1]
    }
}

impl Engine {
    /// Gives the id, which equal signatures share and which is not zero. It is good until `release_signature`.
    pub(super) fn use_signature(&self, signature: &Signature) -> u32 {
        let signatures = &mut *self.signatures.borrow_mut();
        let id = signatures.ids.get(signature).copied().unwrap_or_else(|| self.add_signature(signatures, signature));
        signatures.unused.remove(&id);
        signatures.get(id).use_count += 1;
        id
    }

    fn add_signature(&self, signatures: &mut Signatures, signature: &Signature) -> u32 {
        let signature = Rc::new(signature.clone());
        let new = Known { signature: Rc::clone(&signature), use_count: 0, entry_stub: None, import_stub: None };
        // After a tail call, an import's stub may be running although its module has gone.
        let id = match signatures.unused.iter().find(|&&id| !self.may_be_in_import(id)) {
            Some(&id) => {
                let old = std::mem::replace(signatures.get(id), new);
                signatures.ids.remove(&old.signature);
                old.entry_stub.into_iter().chain(old.import_stub).for_each(|stub| self.space.borrow_mut().free(stub));
                id
            }
            None => {
                signatures.known.push(new);
                signatures.known.len() as u32
            }
        };
        signatures.ids.insert(signature, id);
        id
    }

    pub(super) fn release_signature(&self, id: u32) {
        let signatures = &mut *self.signatures.borrow_mut();
        signatures.get(id).use_count -= 1;
        if signatures.get(id).use_count == 0 {
            signatures.unused.insert(id);
        }
    }

    pub(crate) fn signature(&self, id: u32) -> Rc<Signature> {
        Rc::clone(&self.signatures.borrow_mut().get(id).signature)
    }

    /// The code by which a function of JavaScript is called with this signature.
    pub(crate) fn import_stub(&self, vm: &mut Vm, id: u32) -> Completion<usize> {
        let mut signatures = self.signatures.borrow_mut();
        let Known { signature, import_stub, .. } = signatures.get(id);
        *import_stub =
            import_stub.or_else(|| self.install_stub("to JavaScript", |writer| writer.import(signature, id)));
        let address = import_stub.map(|stub| self.address_of(stub));
        // Throwing may collect, and so release signatures.
        drop(signatures);
        address.ok_or_else(|| no_room_for_code(vm))
    }

    /// The code by which compiled scripts call a function with this signature, unless they must go through Rust.
    pub(super) fn entry_stub(&self, id: u32) -> Option<usize> {
        let mut signatures = self.signatures.borrow_mut();
        let Known { signature, entry_stub, .. } = signatures.get(id);
        if entry_stub.is_none() && direct::suits(signature) {
            *entry_stub = self.install_stub("from JavaScript", |writer| writer.direct_entry(signature, id));
        }
        entry_stub.map(|stub| self.address_of(stub))
    }
}
