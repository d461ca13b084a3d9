//! Making new code visible to instruction fetches. x86-64 does that by itself.

#[cfg(all(target_arch = "aarch64", target_os = "linux"))]
use std::arch::asm;

/// For a thread that is about to run code that another thread installed.
#[inline]
pub fn see_code_of_other_threads() {
    #[cfg(all(target_arch = "aarch64", target_os = "linux"))]
    // SAFETY: this only discards instructions that were fetched ahead.
    unsafe {
        asm!("isb", options(nostack, preserves_flags));
    }
}

/// `code` has just been written, and this is the address at which it runs.
#[cfg(all(target_arch = "aarch64", target_os = "linux"))]
pub(crate) fn publish(code: &[u8]) {
    let cache_type: usize;
    // SAFETY: Linux lets any process read this register.
    unsafe { asm!("mrs {}, ctr_el0", out(reg) cache_type, options(nomem, nostack, preserves_flags)) };
    let lines = |size_field: usize| {
        let (size, range) = (4 << (cache_type >> size_field & 15), code.as_ptr_range());
        (range.start as usize & !(size - 1)..range.end as usize).step_by(size)
    };
    // SAFETY: each line has some of `code`, so it is mapped. Cleaning and invalidating change no contents.
    unsafe {
        lines(16).for_each(|line| asm!("dc cvau, {}", in(reg) line, options(nostack, preserves_flags)));
        asm!("dsb ish", options(nostack, preserves_flags));
        lines(0).for_each(|line| asm!("ic ivau, {}", in(reg) line, options(nostack, preserves_flags)));
        asm!("dsb ish", "isb", options(nostack, preserves_flags));
    }
}

#[cfg(not(all(target_arch = "aarch64", target_os = "linux")))]
pub(crate) fn publish(_code: &[u8]) {}
