//! Reading the machine's own stack and registers.

use std::arch::asm;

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
