//! What has happened to an entry since its image was built.
//!
//! A journal is a file of records, each with its length and a checksum before it. Any number of processes append to it, a record
//! to a write. One that is damaged is removed, and the entry starts again.

use super::folder::{Folder, JOURNAL, OpenFolder};
use super::stamp::Stamp;
use borsh::{BorshDeserialize, BorshSerialize};
use glowplug::CodeProfile;
use rustix::fs::OFlags;
use std::fs::File;
use std::io::{self, Read, Write};
use std::time::{Duration, SystemTime};
use twox_hash::XxHash3_64;

/// Each start reads all of a journal, so one that builds never empty is started again past these.
const MAX_LENGTH: u64 = 16 << 20;
const MAX_ATTEMPTS: u32 = 8;
/// A journal's time is that of its entry's last use, to within this much.
const USE_PRECISION: Duration = Duration::from_secs(600);
/// A build is due once misses have cost this share of it. It runs beside the program, so it is worth starting early.
const SHARE_OF_COST: u64 = 4;

/// Says that an image has been seen to be whole.
#[derive(Clone, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub(super) struct Seal {
    pub(super) stamp: Stamp,
    /// An image is not forced to the disk, so after a loss of power it may have its stamp and not its contents.
    pub(super) boot: Option<[u8; 36]>,
    /// The work that building it took.
    pub(super) cost: u64,
}

impl Seal {
    pub(super) fn of(image: &File, cost: u64) -> io::Result<Seal> {
        let mut id = [0; 36];
        let boot = File::open("/proc/sys/kernel/random/boot_id").and_then(|mut file| file.read_exact(&mut id));
        Ok(Seal { stamp: Stamp::of(&image.metadata()?), boot: boot.ok().map(|()| id), cost })
    }
}

#[derive(BorshSerialize, BorshDeserialize)]
pub(super) enum Record {
    Sealed(Seal),
    /// A run has compiled what `image` did not have. Its `CodeProfile` is decoded only for a build.
    Ran {
        image: Option<Stamp>,
        work: u64,
        profile: Vec<u8>,
    },
    /// A build has started.
    Attempt,
    /// The program has chosen this folder for its entry.
    Moved(String),
}

pub(super) struct Journal(Vec<Record>);

fn write(file: io::Result<File>, record: &Record) -> io::Result<()> {
    let body = borsh::to_vec(record)?;
    file?.write_all(&borsh::to_vec(&(XxHash3_64::oneshot(&body), body))?)
}

pub(super) fn append(folder: &OpenFolder, key: u64, record: &Record) -> io::Result<()> {
    write(folder.open(key, JOURNAL, OFlags::WRONLY | OFlags::CREATE | OFlags::APPEND), record)
}

/// Leaves only this record.
pub(super) fn replace(folder: &OpenFolder, key: u64, record: &Record) -> io::Result<()> {
    write(folder.open(key, JOURNAL, OFlags::WRONLY | OFlags::CREATE | OFlags::APPEND | OFlags::TRUNC), record)
}

fn decode(mut bytes: &[u8]) -> Option<Journal> {
    let mut records = Vec::new();
    while !bytes.is_empty() {
        let (checksum, length): (u64, u32) = BorshDeserialize::deserialize(&mut bytes).ok()?;
        let body = bytes.split_off(..length as usize).filter(|body| XxHash3_64::oneshot(body) == checksum)?;
        records.push(borsh::from_slice(body).ok()?);
    }
    Some(Journal(records))
}

impl Journal {
    pub(super) fn read(folder: &OpenFolder, key: u64) -> io::Result<Journal> {
        let file = folder.read(key, JOURNAL)?;
        let status = file.metadata()?;
        if status.modified()?.elapsed().is_ok_and(|unused| unused > USE_PRECISION) {
            let _ = file.set_modified(SystemTime::now());
        }
        let mut bytes = vec![0; status.len().min(MAX_LENGTH) as usize];
        (&file).read_exact(&mut bytes)?;
        decode(&bytes).filter(|journal| journal.attempts() <= MAX_ATTEMPTS).ok_or_else(|| {
            let _ = folder.remove(key, JOURNAL);
            io::ErrorKind::InvalidData.into()
        })
    }

    /// A later record shows that the program no longer chooses a folder.
    pub(super) fn moved_to(&self) -> Option<Folder> {
        if let Some(Record::Moved(path)) = self.0.last() { Some(Folder(path.into())) } else { None }
    }

    pub(super) fn seal(&self) -> Option<&Seal> {
        self.0.iter().rev().find_map(|record| if let Record::Sealed(seal) = record { Some(seal) } else { None })
    }

    /// How many builds have started and not finished.
    pub(super) fn attempts(&self) -> u32 {
        self.0.iter().filter(|record| matches!(record, Record::Attempt)).count() as u32
    }

    /// `usable` is the seal of the image, if that is whole. What runs missed with an earlier image says nothing of this one.
    pub(super) fn is_build_due(&self, usable: Option<&Seal>) -> bool {
        let missed = self.0.iter().map(|record| match record {
            Record::Ran { image, work, .. } if usable.is_none_or(|seal| *image == Some(seal.stamp)) => *work,
            _ => 0,
        });
        missed.sum::<u64>() > usable.map_or(0, |seal| seal.cost / SHARE_OF_COST)
    }

    /// Oldest first.
    pub(super) fn profiles(self) -> impl Iterator<Item = CodeProfile> {
        self.0.into_iter().filter_map(|record| match record {
            Record::Ran { profile, .. } => borsh::from_slice(&profile).ok(),
            _ => None,
        })
    }
}
