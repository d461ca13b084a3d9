//! A snapshot whose header has been changed, or which has been cut, is refused.

#![no_main]

use glowplug::{Options, Runtime, Snapshot, SnapshotContents};
use std::io::Write;
use std::sync::LazyLock;

/// The header is within this many bytes.
const HEAD: usize = 256;

static GOOD: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let mut bytes = Vec::new();
    Runtime::new(Options::default()).unwrap().write_snapshot(SnapshotContents::Warm, &mut bytes).unwrap();
    bytes
});

libfuzzer_sys::fuzz_target!(|input: (Option<u32>, Vec<(u8, u8)>)| {
    let ((length, changes), mut head) = (input, GOOD[..HEAD].to_vec());
    changes.into_iter().for_each(|(at, byte)| head[usize::from(at)] = byte);
    let length = length.map_or(GOOD.len(), |length| length as usize % (2 * GOOD.len()));
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(&head)
        .and_then(|()| file.write_all(&GOOD[HEAD..]))
        .and_then(|()| file.set_len(length as u64))
        .unwrap();

    // SAFETY: only its header and length have been changed, which is what restoring must refuse.
    let snapshot = unsafe { Snapshot::from_file(&file, 0) };
    let is_whole = length == GOOD.len() && head == GOOD[..HEAD];
    assert_eq!(snapshot.verify(Options::default(), &[]).is_ok(), is_whole);
    // Restoring checks only the header and the length, but what passes those has its cells where they were.
    if let Ok(mut runtime) = Runtime::from_snapshot(Options::default(), &[], snapshot) {
        assert_eq!(runtime.eval::<u32>("check.js", "[1, 2].length").unwrap(), 2);
    }
});
