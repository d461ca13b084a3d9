//! The handler for `SIGSEGV` that turns an access to a guard page into a trap. Only a host that owns its process asks for it.

#![allow(unsafe_code)]

use super::frames::FAULTED;
use glowplug_asm::CodeSpace;
use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

/// A link of a list that the handler reads with no lock. It is never freed, and serves one runtime at a time.
#[derive(Default)]
struct Watched {
    /// The stub that a fault goes to. Zero if the link is free.
    stub: AtomicUsize,
    /// The runtime's code space. The range is empty while the link changes hands.
    start: AtomicUsize,
    len: AtomicUsize,
    next: OnceLock<&'static Watched>,
}

static FIRST: OnceLock<&'static Watched> = OnceLock::new();

pub(super) struct Watch(&'static Watched);

impl Watch {
    /// `None` where there can be no handler.
    pub(super) fn over(space: &CodeSpace, stub: usize) -> Option<Watch> {
        handler::install()?;
        let mut link = &FIRST;
        loop {
            let watched = *link.get_or_init(|| Box::leak(Box::default()));
            if watched.stub.compare_exchange(0, stub, SeqCst, SeqCst).is_ok() {
                watched.start.store(space.base().addr(), SeqCst);
                watched.len.store(space.capacity() as usize, SeqCst);
                return Some(Watch(watched));
            }
            link = &watched.next;
        }
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.0.len.store(0, SeqCst);
        self.0.start.store(0, SeqCst);
        self.0.stub.store(0, SeqCst);
    }
}

/// If the instruction is WebAssembly's: where to go on, and what the stub there takes.
fn redirect(instruction: usize) -> Option<(usize, usize)> {
    let has_it = |watched: &&&Watched| instruction.wrapping_sub(watched.start.load(SeqCst)) < watched.len.load(SeqCst);
    let watched = std::iter::successors(FIRST.get(), |watched| watched.next.get()).find(has_it)?;
    Some((watched.stub.load(SeqCst), instruction | FAULTED))
}

#[cfg(target_os = "linux")]
mod handler {
    use std::sync::OnceLock;

    static PREVIOUS: OnceLock<Option<libc::sigaction>> = OnceLock::new();

    pub(super) fn install() -> Option<()> {
        // SAFETY: zeros are a valid action, and the handler has the signature that these flags call for.
        let replace = || unsafe {
            let [mut action, mut previous] = std::mem::zeroed::<[libc::sigaction; 2]>();
            action.sa_sigaction = on_fault as *const () as usize;
            action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
            (libc::sigaction(libc::SIGSEGV, &action, &mut previous) == 0).then_some(previous)
        };
        PREVIOUS.get_or_init(replace).map(|_| ())
    }

    extern "C" fn on_fault(signal: libc::c_int, details: &libc::siginfo_t, context: &mut libc::ucontext_t) {
        let registers = &mut context.uc_mcontext;
        #[cfg(target_arch = "x86_64")]
        let Ok([instruction, argument]) =
            registers.gregs.get_disjoint_mut([libc::REG_RIP as usize, libc::REG_RAX as usize])
        else {
            return;
        };
        #[cfg(target_arch = "aarch64")]
        let (instruction, argument) = (&mut registers.pc, &mut registers.regs[0]);
        let was_sent = details.si_code <= 0;
        if let Some((stub, faulted)) = super::redirect(*instruction as usize).filter(|_| !was_sent) {
            (*instruction, *argument) = (stub as _, faulted as _);
        } else if let Some(Some(previous)) = PREVIOUS.get() {
            // SAFETY: both may be called in a handler. The fault happens again on returning, and then meets the earlier action.
            unsafe {
                libc::sigaction(signal, previous, std::ptr::null_mut());
                if was_sent {
                    libc::raise(signal);
                }
            }
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod handler {
    pub(super) fn install() -> Option<()> {
        _ = super::redirect;
        None
    }
}
