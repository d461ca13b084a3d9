//! Telling that a file is unchanged without reading it.

use borsh::{BorshDeserialize, BorshSerialize};
use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::time::{Duration, SystemTime};

/// A file that is written twice within this long may keep its times. Some file systems count only in pairs of seconds.
const FINE_CLOCK_STEP: Duration = Duration::from_millis(50);
const COARSE_CLOCK_STEP: Duration = Duration::from_secs(2);

/// A program can set a file's time of modification, but not the time of its last change.
#[derive(Clone, Copy, PartialEq, Eq, Debug, BorshSerialize, BorshDeserialize)]
pub(crate) struct Stamp {
    device: u64,
    inode: u64,
    size: u64,
    /// Both are seconds and nanoseconds.
    modified: (i64, i64),
    changed: (i64, i64),
}

impl Stamp {
    pub(super) fn of(file: &Metadata) -> Stamp {
        let (modified, changed) = ((file.mtime(), file.mtime_nsec()), (file.ctime(), file.ctime_nsec()));
        Stamp { device: file.dev(), inode: file.ino(), size: file.size(), modified, changed }
    }

    /// Whether any later change is sure to give another stamp.
    pub(super) fn is_settled(self) -> bool {
        let (seconds, nanoseconds) = self.changed;
        let step = if nanoseconds == 0 { COARSE_CLOCK_STEP } else { FINE_CLOCK_STEP };
        let changed = Duration::new(seconds.max(0) as u64, nanoseconds as u32);
        SystemTime::UNIX_EPOCH.elapsed().is_ok_and(|now| now.saturating_sub(changed) > step)
    }

    pub(super) fn to_bytes(self) -> Vec<u8> {
        borsh::to_vec(&self).unwrap_or_default()
    }
}
