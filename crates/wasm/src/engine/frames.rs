//! Walking the frames of WebAssembly, for exceptions and for stack traces.

#![allow(unsafe_code)]

use super::stubs::activation;
use super::{Engine, Piece, word};
use crate::layout::Site;
use crate::objects::marker_of;
use glowplug_vm::for_builtins::{Function, Object, Vm};
use std::collections::BTreeMap;

/// With this bit, what stands for a return address is the address of an access that has faulted.
pub(super) const FAULTED: usize = 1 << (usize::BITS - 1);
/// No trace or profile shows more frames than this.
const MOST_LISTED: usize = 1024;

/// `address` is that of an activation or a frame on this thread's stack.
fn read(address: usize, word: usize) -> usize {
    // SAFETY: each address comes from the engine's words or from another read. The stubs keep those right until they return.
    unsafe { std::ptr::with_exposed_provenance::<usize>(address).add(word).read() }
}

struct Frame<'a> {
    pointer: usize,
    /// The address of the piece.
    start: usize,
    piece: &'a Piece,
    site: Site,
}

/// The frame pointers of an activation, from that of the stub that has left it.
fn frame_pointers(activation: usize, exit: usize) -> impl Iterator<Item = usize> {
    let outermost = activation + activation::DEPTH;
    std::iter::successors(Some(exit), move |&callee| Some(read(callee, 0)).filter(|&caller| caller != outermost))
}

/// The frames of an activation. Those of stubs are left out.
fn frames(pieces: &BTreeMap<usize, Piece>, activation: usize, exit: usize) -> impl Iterator<Item = Frame<'_>> {
    frame_pointers(activation, exit).filter_map(|callee| {
        let (address, has_faulted) = (read(callee, 1) & !FAULTED, read(callee, 1) & FAULTED != 0);
        let (&start, piece) = pieces.range(..=address).next_back()?;
        let end = u32::try_from(address - start).ok()? + u32::from(has_faulted);
        let site = *piece.sites.get(piece.sites.partition_point(|site| site.end < end))?;
        (site.end == end || has_faulted).then(|| Frame { pointer: read(callee, 0), start, piece, site })
    })
}

impl Engine {
    fn innermost(&self) -> (usize, usize) {
        (self.words.get(word::ACTIVATION) as usize, self.words.get(word::EXIT) as usize)
    }

    /// Each activation with its exit, the innermost first.
    fn activations(&self) -> impl Iterator<Item = (usize, usize)> {
        let if_any = |pair: (usize, usize)| (pair.0 != 0).then_some(pair);
        std::iter::successors(if_any(self.innermost()), move |&(activation, _)| {
            if_any((read(activation, activation::PREVIOUS), read(activation, activation::PREVIOUS_EXIT)))
        })
    }

    /// Whether the import stub of this signature may be on the stack.
    pub(super) fn may_be_in_import(&self, id: u32) -> bool {
        self.activations().any(|(activation, _)| read(activation, activation::IMPORT) == id as usize)
    }

    /// The module of each function on the stack.
    pub(crate) fn running_modules(&self) -> Vec<Object> {
        let pieces = self.pieces.borrow();
        let module_at = |callee: usize| {
            let address = read(callee, 1) & !FAULTED;
            let (&start, piece) = pieces.range(..=address).next_back()?;
            (address - start <= piece.range.len as usize).then_some(piece.module)
        };
        self.activations()
            .flat_map(|(activation, exit)| frame_pointers(activation, exit))
            .filter_map(module_at)
            .collect()
    }

    /// For the gate: the code, the frame pointer and the stack pointer with which an exception goes on.
    pub(super) fn landing(&self, is_catchable: bool) -> [usize; 3] {
        let (pieces, (activation, exit)) = (self.pieces.borrow(), self.innermost());
        match is_catchable.then(|| frames(&pieces, activation, exit).find(|frame| frame.site.handler != 0)).flatten() {
            Some(Frame { pointer, start, piece, site }) => {
                [start + site.handler as usize, pointer, pointer - piece.frame_size as usize]
            }
            None => [self.stubs.abandon, activation + activation::DEPTH, activation],
        }
    }
}

/// The hook for stack traces.
pub(super) fn list(vm: &Vm, script_frame: usize) -> Vec<(Function, u32)> {
    let Some(engine) = Engine::existing(vm) else { return Vec::new() };
    let found = engine.activations().find(|&(activation, _)| read(activation, activation::FRAME) == script_frame);
    let Some((activation, exit)) = found else { return Vec::new() };
    let describe = |Frame { piece, site, .. }| Some((marker_of(vm, piece.module, piece.function)?, site.position));
    frames(&engine.pieces.borrow(), activation, exit).filter_map(describe).take(MOST_LISTED).collect()
}
