//! Reading the machine's own stack and registers.

use std::arch::asm;
use std::ops::Range;

/// Roughly the stack pointer. Stacks grow downwards.
#[inline(always)]
pub fn stack_position() -> usize {
    let position: usize;
    // SAFETY: this only copies the stack pointer.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        asm!("mov {}, rsp", out(reg) position, options(nomem, nostack, preserves_flags));
        #[cfg(target_arch = "aarch64")]
        asm!("mov {}, sp", out(reg) position, options(nomem, nostack, preserves_flags));
    }
    position
}

/// The addresses that this thread's stack may take. It is empty if they are not known.
#[cfg(target_os = "linux")]
pub fn thread_stack() -> Range<usize> {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: these only write to `limit`.
    let (is_main, name, _) = unsafe {
        (
            libc::gettid() == libc::getpid(),
            libc::getauxval(libc::AT_EXECFN),
            libc::getrlimit(libc::RLIMIT_STACK, &mut limit),
        )
    };
    if is_main {
        // The executable's name is at the top of this stack. Asking the C library would have it parse `/proc/self/maps`.
        let top = name as usize + libc::PATH_MAX as usize;
        return top.saturating_sub(limit.rlim_cur as usize)..top;
    }
    let (mut attributes, mut start, mut size) = (std::mem::MaybeUninit::uninit(), std::ptr::null_mut(), 0);
    // SAFETY: the attributes are read and destroyed only once they have been filled in.
    unsafe {
        if libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr()) == 0 {
            libc::pthread_attr_getstack(attributes.as_ptr(), &mut start, &mut size);
            libc::pthread_attr_destroy(attributes.as_mut_ptr());
        }
    }
    start as usize..start as usize + size
}

#[cfg(not(target_os = "linux"))]
pub fn thread_stack() -> Range<usize> {
    0..0
}

/// Visits the callee-saved registers, and each word of this thread's stack below `base`.
#[inline(never)]
pub(crate) fn for_each_word(base: usize, mut visit: impl FnMut(usize)) {
    let mut registers = [0usize; 20];
    // SAFETY: this stores registers into `registers`, which is large enough. Any that this function has already
    // changed were saved on the stack by its prologue.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        asm!(
            "mov [rax], rbx", "mov [rax + 8], rbp", "mov [rax + 16], r12",
            "mov [rax + 24], r13", "mov [rax + 32], r14", "mov [rax + 40], r15",
            in("rax") registers.as_mut_ptr(), options(nostack, preserves_flags),
        );
        #[cfg(target_arch = "aarch64")]
        asm!(
            "stp x19, x20, [x0]", "stp x21, x22, [x0, 16]", "stp x23, x24, [x0, 32]", "stp x25, x26, [x0, 48]",
            "stp x27, x28, [x0, 64]", "stp d8, d9, [x0, 80]", "stp d10, d11, [x0, 96]", "stp d12, d13, [x0, 112]",
            "stp d14, d15, [x0, 128]",
            in("x0") registers.as_mut_ptr(), options(nostack, preserves_flags),
        );
    }
    registers.into_iter().for_each(&mut visit);
    for address in (stack_position()..base).step_by(size_of::<usize>()) {
        let word: usize;
        // SAFETY: the address is between the stack pointer and a frame that is still running, so it is mapped.
        // Assembly reads it, because to Rust some of these words are uninitialized.
        unsafe {
            #[cfg(target_arch = "x86_64")]
            asm!("mov {}, [{}]", out(reg) word, in(reg) address, options(readonly, nostack, preserves_flags));
            #[cfg(target_arch = "aarch64")]
            asm!("ldr {}, [{}]", out(reg) word, in(reg) address, options(readonly, nostack, preserves_flags));
        }
        visit(word);
    }
}
