//! The runtime, booted at build time. The snapshot has no machine code, so it is the same for every target.

#![forbid(unsafe_code)]

use glowplug::AlignedSnapshot;

pub static SNAPSHOT: &AlignedSnapshot<[u8]> =
    &AlignedSnapshot(*include_bytes!(concat!(env!("OUT_DIR"), "/boot.snapshot")));
