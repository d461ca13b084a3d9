//! What `node:fs` finds in the executable's archive.

use glowplug_resolve::archive::{Archive, Member, MemberKind, ROOT};
use std::fs::File;
use std::io::{self, ErrorKind, Seek, Write};
use std::path::{Component, Path, PathBuf};

const BLOCK_SIZE: usize = 512;

/// A path that leads into the archive.
#[derive(Clone, Copy)]
pub(crate) struct Packed<'a> {
    archive: Archive<'static>,
    path: &'a str,
}

/// The archive knows no numbers of errors.
pub(crate) fn as_system_error(error: io::Error) -> io::Error {
    match error.kind() {
        _ if error.raw_os_error().is_some() => error,
        ErrorKind::NotFound => nix::Error::ENOENT.into(),
        ErrorKind::NotADirectory => nix::Error::ENOTDIR.into(),
        ErrorKind::IsADirectory => nix::Error::EISDIR.into(),
        _ => error,
    }
}

pub(crate) fn read_only() -> io::Error {
    nix::Error::EROFS.into()
}

/// Its type and permissions, as `stat` gives them.
fn mode_of(kind: MemberKind) -> u32 {
    match kind {
        MemberKind::File => 0o100_644,
        MemberKind::Program => 0o100_755,
        MemberKind::Folder => 0o040_755,
        MemberKind::Link => 0o120_777,
    }
}

impl<'a> Packed<'a> {
    #[inline]
    pub(crate) fn at(path: &'a Path) -> Option<Packed<'a>> {
        let path = Archive::mounted().and_then(|_| path.to_str())?;
        Some(Packed { archive: Archive::holding(path)?, path })
    }

    /// The absolute form of a relative path that climbs from the working folder into the archive.
    #[inline]
    pub(crate) fn reached_by(path: &Path) -> Option<PathBuf> {
        Archive::mounted().filter(|_| path.is_relative())?;
        let is_step = |part: &Component| matches!(part, Component::CurDir | Component::ParentDir);
        let inside: PathBuf =
            std::iter::once(Component::RootDir).chain(path.components().skip_while(is_step)).collect();
        let climbs = path.components().take_while(is_step).filter(|&part| part == Component::ParentDir).count();
        (inside.starts_with(ROOT) && std::env::current_dir().ok()?.ancestors().skip(1).count() <= climbs)
            .then_some(inside)
    }

    pub(crate) fn find(self, follows_last: bool) -> io::Result<Member<'static>> {
        self.archive.find(self.path, follows_last).map_err(as_system_error)
    }

    /// In the order that `lib/internal/fs/stats.js` reads. Its owner and times are the executable's.
    pub(crate) fn status(self, follows_last: bool, executable: Vec<f64>) -> io::Result<Vec<f64>> {
        let member = self.find(follows_last)?;
        let (size, mut fields) = (member.contents.len(), executable);
        let blocks = size.div_ceil(BLOCK_SIZE);
        // No real file is on device 0.
        fields[..3].copy_from_slice(&[0.0, mode_of(member.kind).into(), 1.0]);
        fields[7..11].copy_from_slice(&[0, member.number + 1, size, blocks].map(|count| count as f64));
        Ok(fields)
    }

    pub(crate) fn access(self, wanted: i32) -> io::Result<()> {
        match self.find(true)?.kind {
            _ if wanted & libc::W_OK != 0 => Err(read_only()),
            MemberKind::File if wanted & libc::X_OK != 0 => Err(nix::Error::EACCES.into()),
            _ => Ok(()),
        }
    }

    pub(crate) fn list(self) -> io::Result<impl Iterator<Item = (&'static str, MemberKind)>> {
        let folder = Some(self.find(true)?).filter(|member| member.kind == MemberKind::Folder);
        Ok(self.archive.list(folder.ok_or(nix::Error::ENOTDIR)?))
    }

    pub(crate) fn read_link(self) -> io::Result<String> {
        let link = Some(self.find(false)?).filter(|member| member.kind == MemberKind::Link);
        Ok(String::from_utf8_lossy(link.ok_or(nix::Error::EINVAL)?.contents).into())
    }

    /// A copy in memory, on which every call that takes a descriptor works.
    pub(crate) fn open(self, flags: i32) -> io::Result<File> {
        if flags & (libc::O_ACCMODE | libc::O_CREAT | libc::O_TRUNC) != libc::O_RDONLY {
            return Err(read_only());
        }
        let contents = self.archive.read(self.path).map_err(as_system_error)?;
        #[cfg(target_os = "linux")]
        let mut file = File::from(rustix::fs::memfd_create("glowplug file", rustix::fs::MemfdFlags::CLOEXEC)?);
        #[cfg(not(target_os = "linux"))]
        let mut file = tempfile::tempfile()?;
        file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(mode_of(self.find(true)?.kind)))?;
        file.write_all(contents)?;
        file.rewind().map(|()| file)
    }
}
