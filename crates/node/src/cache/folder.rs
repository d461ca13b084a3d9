//! The cache's files. They are code that will run, so they are in a folder that only this user can reach.
//!
//! An entry's files are named by its key, in sixteen hexadecimal digits, and an ending.

use rustc_hash::FxHashMap;
use rustix::fs::{self, AtFlags, FlockOperation, Mode, OFlags};
use std::fs::{DirBuilder, File};
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

/// Past this many bytes, the entries that were used longest ago are removed.
pub(crate) const MAX_SIZE: u64 = 512 << 20;

pub(super) const JOURNAL: &str = "journal";
pub(super) const IMAGE: &str = "image";
pub(super) const BUILDING: &str = "building";
pub(super) const WASM: &str = "wasm-code";
/// A folder of the native code that an executable holds.
pub(crate) const UNPACKED: &str = "unpacked";

const KEY_DIGITS: usize = 16;
const BLOCK_SIZE: u64 = 512;
const PRIVATE_FOLDER: u32 = 0o700;

#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Folder(pub(crate) PathBuf);

/// A folder that has been seen to be private. Files are reached through it, since others may be able to put another in its place.
pub(crate) struct OpenFolder {
    descriptor: OwnedFd,
    path: PathBuf,
}

pub(crate) fn name_of(key: u64, ending: &str) -> String {
    format!("{key:0KEY_DIGITS$x}.{ending}")
}

fn user() -> u32 {
    rustix::process::geteuid().as_raw()
}

impl Folder {
    /// This user's, in a folder that others may share.
    pub(crate) fn within(parent: &Path) -> Folder {
        Folder(parent.join(format!("glowplug-{}", user())))
    }

    /// All that a program with no entry asks of the system.
    pub(super) fn has_journal(&self, key: u64) -> bool {
        fs::access(self.0.join(name_of(key, JOURNAL)), fs::Access::EXISTS).is_ok()
    }

    pub(crate) fn open(&self) -> io::Result<OpenFolder> {
        let descriptor = fs::open(&self.0, OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC, Mode::empty())?;
        let status = fs::fstat(&descriptor)?;
        if status.st_uid != user() || Mode::from_raw_mode(status.st_mode).intersects(Mode::RWXG | Mode::RWXO) {
            return Err(io::Error::other(format!("{} is not private to this user", self.0.display())));
        }
        Ok(OpenFolder { descriptor, path: self.0.clone() })
    }

    /// Opens it, after making it if need be.
    pub(crate) fn create(&self) -> io::Result<OpenFolder> {
        match self.open() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            opened => return opened,
        }
        // Under `sudo` the home may be another user's, who could not remove what root left there.
        let owner = self.0.ancestors().skip(1).find_map(|above| above.metadata().ok()).map_or(0, |above| above.uid());
        if user() == 0 && owner != 0 {
            return Err(io::Error::other(format!("{} is in another user's folder", self.0.display())));
        }
        DirBuilder::new().recursive(true).mode(PRIVATE_FOLDER).create(&self.0)?;
        self.open()
    }
}

/// The bytes that a file or a tree takes.
fn space_of(path: &Path, status: &std::fs::Metadata) -> u64 {
    let inside = status.is_dir().then(|| std::fs::read_dir(path).ok()).flatten().into_iter().flatten().flatten();
    let below = inside.filter_map(|entry| Some(space_of(&entry.path(), &entry.metadata().ok()?)));
    status.blocks() * BLOCK_SIZE + below.sum::<u64>()
}

#[derive(Default)]
struct Entry {
    last_use: i64,
    space: u64,
    paths: Vec<PathBuf>,
}

impl OpenFolder {
    pub(super) fn open(&self, key: u64, ending: &str, access: OFlags) -> io::Result<File> {
        let flags = access | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
        Ok(fs::openat(&self.descriptor, name_of(key, ending), flags, Mode::RUSR | Mode::WUSR)?.into())
    }

    pub(super) fn read(&self, key: u64, ending: &str) -> io::Result<File> {
        self.open(key, ending, OFlags::RDONLY)
    }

    pub(super) fn remove(&self, key: u64, ending: &str) -> io::Result<()> {
        Ok(fs::unlinkat(&self.descriptor, name_of(key, ending), AtFlags::empty())?)
    }

    /// An empty file for the next image. It fails while another process has it, and takes over what a killed one has left.
    pub(super) fn start_building(&self, key: u64) -> io::Result<File> {
        let file = self.open(key, BUILDING, OFlags::WRONLY | OFlags::CREATE)?;
        fs::flock(&file, FlockOperation::NonBlockingLockExclusive)?;
        // The last builder may have made this very file its image before it let go of the lock.
        let named = fs::statat(&self.descriptor, name_of(key, BUILDING), AtFlags::SYMLINK_NOFOLLOW)?;
        if named.st_ino != fs::fstat(&file)?.st_ino {
            return Err(io::ErrorKind::WouldBlock.into());
        }
        file.set_len(0).map(|()| file)
    }

    pub(super) fn finish_building(&self, key: u64) -> io::Result<()> {
        Ok(fs::renameat(&self.descriptor, name_of(key, BUILDING), &self.descriptor, name_of(key, IMAGE))?)
    }

    fn entries(&self) -> io::Result<FxHashMap<u64, Entry>> {
        let key_of = |name: &str| {
            let (digits, ending) = name.split_once('.')?;
            let is_ours = digits.len() == KEY_DIGITS && [JOURNAL, IMAGE, BUILDING, WASM, UNPACKED].contains(&ending);
            is_ours.then(|| u64::from_str_radix(digits, 16).ok())?
        };
        let mut entries: FxHashMap<u64, Entry> = FxHashMap::default();
        for file in std::fs::read_dir(&self.path)?.flatten() {
            if let (Some(key), Ok(status)) = (file.file_name().to_str().and_then(key_of), file.metadata()) {
                let entry = entries.entry(key).or_default();
                entry.last_use = entry.last_use.max(status.mtime());
                entry.space += space_of(&file.path(), &status);
                entry.paths.push(file.path());
            }
        }
        Ok(entries)
    }

    pub(super) fn keys(&self) -> io::Result<Vec<u64>> {
        Ok(self.entries()?.into_keys().collect())
    }

    /// Removes the entries that were used longest ago, of any build, until the rest fit in `size`. Gives the bytes freed.
    pub(crate) fn sweep(&self, size: u64) -> io::Result<u64> {
        let mut entries: Vec<Entry> = self.entries()?.into_values().collect();
        entries.sort_unstable_by_key(|entry| std::cmp::Reverse(entry.last_use));
        let (mut total, mut freed) = (0, 0);
        for Entry { space, paths, .. } in entries {
            total += space.max(1);
            if total <= size {
                continue;
            }
            for path in paths {
                match if path.is_dir() { std::fs::remove_dir_all(path) } else { std::fs::remove_file(path) } {
                    Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                    _ => {}
                }
            }
            freed += space;
        }
        Ok(freed)
    }
}
