//! The files that an executable holds. They appear, read-only, below [`ROOT`].
//!
//! An archive is used where it lies, with no parsing: a header, a table of entries in the order of their folders and names, and the
//! paths and contents that those point to. Its numbers are little-endian words of 64 bits.

use super::paths::{child_of, split_last};
use std::io;
use std::sync::OnceLock;

/// No real file is expected there.
pub const ROOT: &str = "/__glowplug__";
/// As on Linux.
const MAX_LINKS: u32 = 40;
const WORD: usize = 8;
/// The number of entries, and the entry point's place among them.
const HEADER_SIZE: usize = 2 * WORD;
/// The start and end of the path, the same for the contents, and the kind.
const ENTRY_SIZE: usize = 5 * WORD;

/// The process's own, which is part of its executable.
static MOUNTED: OnceLock<Archive<'static>> = OnceLock::new();

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum MemberKind {
    File,
    /// A file that may be run.
    Program,
    Folder,
    /// Its contents are the absolute path that it leads to.
    Link,
}

const KINDS: [MemberKind; 4] = [MemberKind::File, MemberKind::Program, MemberKind::Folder, MemberKind::Link];

#[derive(Clone, Copy)]
pub struct Member<'a> {
    /// It starts with [`ROOT`].
    pub path: &'a str,
    pub kind: MemberKind,
    pub contents: &'a [u8],
    /// Its place in the archive, which stands for an inode's number.
    pub number: usize,
}

#[derive(Clone, Copy)]
pub struct Archive<'a>(pub &'a [u8]);

fn order_of(path: &str) -> (&str, &str) {
    split_last(path).unwrap_or_default()
}

impl Archive<'static> {
    pub fn mount(self) {
        MOUNTED.get_or_init(|| self);
    }

    pub fn mounted() -> Option<Archive<'static>> {
        MOUNTED.get().copied()
    }

    /// The mounted archive, if the path leads into it.
    pub fn holding(path: &str) -> Option<Archive<'static>> {
        Archive::mounted()
            .filter(|_| path.strip_prefix(ROOT).is_some_and(|rest| rest.is_empty() || rest.starts_with('/')))
    }
}

impl<'a> Archive<'a> {
    /// `files` are all but the folders, which it adds. `entry` is the path of one of them.
    pub fn pack(mut files: Vec<Member>, entry: &str) -> Vec<u8> {
        let above = |file: &Member<'_>| {
            std::iter::successors(split_last(file.path), |(folder, _)| split_last(folder))
                .map(|(folder, _)| folder.len())
                .collect::<Vec<_>>()
        };
        let folders: Vec<&str> = files
            .iter()
            .flat_map(|file| above(file).into_iter().map(|len| &file.path[..len]))
            .filter(|path| path.len() >= ROOT.len())
            .collect();
        files.extend(folders.into_iter().map(|path| Member {
            path,
            kind: MemberKind::Folder,
            contents: &[],
            number: 0,
        }));
        files.sort_by_key(|file| order_of(file.path));
        files.dedup_by_key(|file| file.path);

        let mut words = vec![files.len(), files.iter().position(|file| file.path == entry).unwrap_or_default()];
        // The paths lie together, since a search reads many.
        let mut path_start = HEADER_SIZE + ENTRY_SIZE * files.len();
        let mut start = path_start + files.iter().map(|file| file.path.len()).sum::<usize>();
        for file in &files {
            let (path_end, end) = (path_start + file.path.len(), start + file.contents.len());
            words.extend([path_start, path_end, start, end, file.kind as usize]);
            (path_start, start) = (path_end, end);
        }
        let mut bytes: Vec<u8> = words.into_iter().flat_map(|word| (word as u64).to_le_bytes()).collect();
        files.iter().for_each(|file| bytes.extend(file.path.as_bytes()));
        files.iter().for_each(|file| bytes.extend(file.contents));
        bytes
    }

    fn words<const N: usize>(self, at: usize) -> Option<[usize; N]> {
        Some(self.0.get(at..)?.as_chunks::<WORD>().0.first_chunk::<N>()?.map(|word| u64::from_le_bytes(word) as usize))
    }

    fn table(self) -> &'a [[u8; ENTRY_SIZE]] {
        let entries = self.0.get(HEADER_SIZE..).unwrap_or_default().as_chunks().0;
        self.words(0).and_then(|[count]| entries.get(..count)).unwrap_or_default()
    }

    fn member(self, number: usize) -> Option<Member<'a>> {
        let [path_start, path_end, start, end, kind] = Archive(self.table().get(number)?).words(0)?;
        let path = str::from_utf8(self.0.get(path_start..path_end)?).ok()?;
        Some(Member { path, kind: *KINDS.get(kind)?, contents: self.0.get(start..end)?, number })
    }

    /// The members from the first whose folder and name are not before these.
    fn members_from(self, folder: &str, name: &str) -> impl Iterator<Item = Member<'a>> + use<'a> {
        let path_of = |entry: &[u8; ENTRY_SIZE]| {
            let [start, end] = Archive(entry).words(0)?;
            str::from_utf8(self.0.get(start..end)?).ok()
        };
        let first =
            self.table().partition_point(|entry| path_of(entry).is_some_and(|path| order_of(path) < (folder, name)));
        (first..).map_while(move |number| self.member(number))
    }

    pub fn members(self) -> impl Iterator<Item = Member<'a>> {
        self.members_from("", "")
    }

    /// The path of the script that the executable runs.
    pub fn entry(self) -> Option<&'a str> {
        Some(self.member(self.words::<2>(0)?[1])?.path)
    }

    fn exactly(self, path: &str) -> Option<Member<'a>> {
        let (folder, name) = order_of(path);
        self.members_from(folder, name).next().filter(|member| member.path == path)
    }

    /// As the system would find it: through the links on the way, and with `follows_last` through one at the end too.
    pub fn find(self, path: &str, follows_last: bool) -> io::Result<Member<'a>> {
        match self.exactly(path) {
            Some(member) if member.kind != MemberKind::Link || !follows_last => Ok(member),
            _ => self.walk(path, follows_last, MAX_LINKS),
        }
    }

    fn walk(self, path: &str, follows_last: bool, links_left: u32) -> io::Result<Member<'a>> {
        let found = |path: &str| self.exactly(path).ok_or(io::ErrorKind::NotFound);
        let mut names = path.strip_prefix(ROOT).ok_or(io::ErrorKind::NotFound)?.split('/').peekable();
        let mut member = found(ROOT)?;
        while let Some(name) = names.next() {
            member = match name {
                _ if member.kind != MemberKind::Folder => return Err(io::ErrorKind::NotADirectory.into()),
                "" | "." => member,
                ".." => found(order_of(member.path).0)?,
                _ => found(&child_of(member.path, name))?,
            };
            if member.kind == MemberKind::Link && (follows_last || names.peek().is_some()) {
                let links_left = links_left.checked_sub(1).ok_or(io::ErrorKind::NotFound)?;
                member = self.walk(str::from_utf8(member.contents).unwrap_or_default(), true, links_left)?;
            }
        }
        Ok(member)
    }

    /// In the order of their names.
    pub fn list(self, folder: Member<'a>) -> impl Iterator<Item = (&'a str, MemberKind)> {
        let members = self.members_from(folder.path, "").map(|member| (order_of(member.path), member.kind));
        members.map_while(move |((parent, name), kind)| (parent == folder.path).then_some((name, kind)))
    }

    pub fn read(self, path: &str) -> io::Result<&'a [u8]> {
        let member = self.find(path, true)?;
        if member.kind == MemberKind::Folder { Err(io::ErrorKind::IsADirectory.into()) } else { Ok(member.contents) }
    }
}
