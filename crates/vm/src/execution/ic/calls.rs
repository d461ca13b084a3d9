//! What each call instruction has called. A hot function's baseline code records it, for the optimizer, in a second
//! [`Feedback`] that has a site for each call, in order.

use super::{Entry, Feedback, Site};
use crate::Vm;
use crate::code::Code;
use crate::execution::Frame;
use crate::memory::cell::HEADER_SIZE;
use crate::memory::{Cell, Kind};
use crate::object::Function;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum CallTarget {
    Unknown,
    Closure(Function),
    /// Several closures of one function.
    Code(Code),
    Many,
}

impl Feedback {
    pub fn call_site(self, index: u32) -> Site {
        Site(self.0 + HEADER_SIZE + Site::SIZE * index)
    }
}

impl Site {
    /// The `info` of a call's site once it is [`CallTarget::Many`]. Otherwise its `holder` is the closure or the code.
    pub const MANY_TARGETS: u32 = 1;

    pub fn call_target(self, vm: &Vm) -> CallTarget {
        match Entry::read(vm, self.0) {
            Entry { info: Site::MANY_TARGETS, .. } => CallTarget::Many,
            Entry { holder: 0, .. } => CallTarget::Unknown,
            Entry { holder, .. } if Code(holder).kind(vm) == Kind::Code => CallTarget::Code(Code(holder)),
            Entry { holder, .. } => CallTarget::Closure(Function(holder)),
        }
    }
}

/// `frame` is the callee's, which has not started.
pub(crate) extern "C" fn record_call(vm: &mut Vm, frame: Frame, calls: u32, index: u32) {
    let (site, callee) = (Feedback(calls).call_site(index), frame.callee());
    let holder = match site.call_target(vm) {
        CallTarget::Unknown if callee.kind(vm) != Kind::Proxy => callee.0,
        _ if callee.kind(vm) != Kind::Function => 0,
        CallTarget::Closure(other) if other.code(vm) == callee.code(vm) => callee.code(vm).0,
        _ => 0,
    };
    Entry { holder, info: if holder == 0 { Site::MANY_TARGETS } else { 0 }, ..Entry::default() }.write(vm, site.0);
    vm.heap.barrier(calls);
}
