//! The one way in which modules reach the file system.

use super::archive::{Archive, MemberKind};
use super::paths::{child_of, split_last};
use rustc_hash::FxHashMap;
use std::{fs, io};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// Anything but a folder, so that a pipe or a device can be run too.
    File,
    Folder,
}

/// What is at a path. For a link, the kind is that of what it leads to.
#[derive(Clone, Copy)]
pub struct Entry {
    pub kind: Kind,
    is_link: bool,
}

/// Paths are absolute, with no `.` or `..` in them.
trait FileSystem {
    fn find(&self, path: &str) -> Option<Entry>;
    /// The path with no links in it.
    fn follow(&self, link: &str) -> Option<String>;
    fn read(&self, path: &str) -> io::Result<Vec<u8>>;
}

struct Disk;

impl FileSystem for Disk {
    fn find(&self, path: &str) -> Option<Entry> {
        let own = fs::symlink_metadata(path).ok()?;
        let is_link = own.is_symlink();
        let is_folder = if is_link { fs::metadata(path).ok()?.is_dir() } else { own.is_dir() };
        Some(Entry { kind: if is_folder { Kind::Folder } else { Kind::File }, is_link })
    }

    fn follow(&self, link: &str) -> Option<String> {
        fs::canonicalize(link).ok()?.into_os_string().into_string().ok()
    }

    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        fs::read(path)
    }
}

impl FileSystem for Archive<'static> {
    fn find(&self, path: &str) -> Option<Entry> {
        let own = Archive::find(*self, path, false).ok()?;
        let is_link = own.kind == MemberKind::Link;
        let is_folder = if is_link { Archive::find(*self, path, true).ok()? } else { own }.kind == MemberKind::Folder;
        Some(Entry { kind: if is_folder { Kind::Folder } else { Kind::File }, is_link })
    }

    fn follow(&self, link: &str) -> Option<String> {
        Some(Archive::find(*self, link, true).ok()?.path.into())
    }

    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        Archive::read(*self, path).map(Vec::from)
    }
}

fn on_system_of<T>(path: &str, work: impl FnOnce(&dyn FileSystem) -> T) -> T {
    match Archive::holding(path) {
        Some(archive) => work(&archive),
        None => work(&Disk),
    }
}

/// The file systems, and the real paths of their folders. With those, a file's real path takes no further system call.
#[derive(Default)]
pub struct Files {
    real_folders: FxHashMap<String, String>,
}

impl Files {
    pub fn find(&self, path: &str) -> Option<Entry> {
        on_system_of(path, |system| system.find(path))
    }

    pub fn read_text(&self, path: &str) -> io::Result<String> {
        on_system_of(path, |system| system.read(path)).map(decode)
    }

    /// False only if it is surely no folder. One that has been seen is not looked for again.
    pub(super) fn may_be_folder(&self, path: &str) -> bool {
        self.real_folders.contains_key(path) || self.find(path).is_some_and(|entry| entry.kind == Kind::Folder)
    }

    /// `entry` is what `find` gave for the path.
    pub fn real_path(&mut self, path: &str, entry: Entry) -> String {
        if entry.is_link {
            // A link to a pipe, such as /dev/stdin, leads to no path.
            return on_system_of(path, |system| system.follow(path)).unwrap_or_else(|| path.into());
        }
        let Some((folder, name)) = split_last(path) else { return path.into() };
        if let Some(real) = self.real_folders.get(folder) {
            return child_of(real, name);
        }
        let entry = if folder == "/" { None } else { self.find(folder) };
        let real = entry.map_or_else(|| folder.into(), |entry| self.real_path(folder, entry));
        let file = child_of(&real, name);
        self.real_folders.insert(folder.into(), real);
        file
    }
}

/// Bytes that are not UTF-8 become U+FFFD, as in Node.
pub fn decode(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
}
