//! Self-contained programs: a copy of this executable, with a snapshot after it.

use glowplug::SNAPSHOT_ALIGNMENT;
use std::fs::{self, File};
use std::hint::black_box;
use std::io;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Two words to find it by in the file, and where the snapshot starts. Only a copy has that, so that a plain run learns
/// with no system call that it has none.
#[used]
static MARKER: [AtomicU64; 3] =
    [AtomicU64::new(0x9d1c_64f7_30ab_e852), AtomicU64::new(0x47e2_b90d_c6f1_358a), AtomicU64::new(0)];

fn marker() -> [u64; 3] {
    black_box(&MARKER).each_ref().map(|word| word.load(Relaxed))
}

pub fn snapshot_start() -> Option<u64> {
    Some(marker()[2]).filter(|&start| start != 0)
}

/// On Linux it is the file that is running, even if another has since taken its name.
fn path() -> io::Result<PathBuf> {
    if cfg!(target_os = "linux") { Ok("/proc/self/exe".into()) } else { std::env::current_exe() }
}

pub fn open() -> io::Result<File> {
    File::open(path()?)
}

/// What comes before the snapshot.
pub fn copy_for_snapshot() -> io::Result<Vec<u8>> {
    let (mut bytes, marker) = (fs::read(path()?)?, marker().map(u64::to_ne_bytes));
    let start = (bytes.len() as u64).next_multiple_of(SNAPSHOT_ALIGNMENT);
    bytes.resize(start as usize, 0);
    let (words, _) = bytes.as_chunks_mut();
    let found = words.windows(marker.len()).position(|window| window == marker);
    let at = found
        .ok_or_else(|| io::Error::other("the glowplug executable has been packed or changed, and cannot be copied"))?;
    words[at + 2] = start.to_ne_bytes();
    Ok(bytes)
}
