//! The runtime, booted at build time. The snapshot has no machine code, so it is the same for every target.

#![forbid(unsafe_code)]

pub fn snapshot() -> glowplug::Snapshot<'static> {
    glowplug::include_snapshot!("boot.snapshot")
}
