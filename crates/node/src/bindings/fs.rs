//! The file system. A position that is missing means the file's own.

use crate::descriptor::{Descriptor, Given, give};
use crate::errno::or_errno;
use crate::packed::files::{Packed, read_only};
use glowplug::{Context, FromValue, IntoValue, Result, Value};
use glowplug_resolve::archive::MemberKind;
use nix::fcntl::{AT_FDCWD, OFlag};
use nix::sys::stat::{self, Mode, UtimensatFlags};
use nix::sys::{time::TimeSpec, uio};
use nix::unistd::{self, AccessFlags, Whence};
use std::ffi::OsString;
use std::fs::{self, File, FileType, Metadata, Permissions};
use std::io;
use std::os::fd::AsFd;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::{self as unix, FileTypeExt, MetadataExt, PermissionsExt};
use std::path::PathBuf;
use std::time::UNIX_EPOCH;

macro_rules! constants {
    ($($name:ident)*) => { vec![$((stringify!($name), libc::$name as i64)),*] };
}

glowplug::bindings! {
    pub(super) static TABLE = {
        "constants" => |cx| open_flags(),
        "open" => |cx, path: Name, flags: i32, mode: u32| or_errno(open(&path, flags, mode)),
        "close" => |cx, fd: Descriptor| or_errno(fd.close(cx)),
        "read" => |cx, fd: Descriptor, buffer: Value, start: usize, length: usize, position: Option<i64>| {
            let bytes = &mut *cx.edit_bytes(buffer, window(start, length))?;
            or_errno(match position {
                Some(position) => uio::pread(fd, bytes, position),
                None => unistd::read(fd, bytes),
            })
        },
        "write" => |cx, fd: Descriptor, buffer: Value, start: usize, length: usize, position: Option<i64>| {
            let bytes = &*cx.read_bytes(buffer, window(start, length))?;
            or_errno(position.map_or_else(|| unistd::write(fd, bytes), |position| uio::pwrite(fd, bytes, position)))
        },
        // The UTF-8 of a regular file of up to `most` bytes. For anything else, and on failure, it gives `undefined`.
        "readSmallText" => |cx, fd: Descriptor, most: usize| read_small_text(fd, most),
        // A regular file's size.
        "sizeOf" => |cx, fd: Descriptor| {
            stat::fstat(fd).ok().filter(|found| found.st_mode & libc::S_IFMT == libc::S_IFREG).map(|found| found.st_size)
        },
        "sizeAt" => |cx, path: Name| match path.packed() {
            Some(packed) => packed.find(true).ok().map(|member| member.contents.len() as i64),
            None => stat::stat(&path.0).ok().map(|found| found.st_size),
        },
        // Whether using it may wait on another process or on a person. Tasks then do the work.
        "mayWait" => |cx, fd: Descriptor| stat::fstat(fd).is_ok_and(|found| may_wait(&found)),
        "openingMayWait" => |cx, path: Name| stat::stat(&path.0).is_ok_and(|found| may_wait(&found)),
        "stat" => |cx, path: Name| or_errno(status(&path, true)),
        "lstat" => |cx, path: Name| or_errno(status(&path, false)),
        "fstat" => |cx, fd: Descriptor| or_errno(fd.with_file(File::metadata).map(fields)),
        "statfs" => |cx, path: Name| or_errno(rustix::fs::statfs(path.0).map(|found| {
            let (kind, size) = (found.f_type as f64, found.f_bsize as f64);
            #[cfg(target_os = "linux")]
            let fragment_size = found.f_frsize as f64;
            #[cfg(not(target_os = "linux"))]
            let fragment_size = size;
            let counts = [found.f_blocks, found.f_bfree, found.f_bavail, found.f_files, found.f_ffree];
            [kind, size, fragment_size].into_iter().chain(counts.map(|count| count as f64)).collect::<Vec<_>>()
        })),
        "access" => |cx, path: Name, mode: i32| or_errno(match path.packed() {
            Some(packed) => packed.access(mode),
            None => unistd::access(&path.0, AccessFlags::from_bits_truncate(mode)).map_err(Into::into),
        }),
        // The names in the order of their bytes, and each one's type as a `UV_DIRENT_` number.
        "readdir" => |cx, path: Name| or_errno(list(&path)),
        "mkdir" => |cx, path: Name, mode: u32| or_errno(match path.packed() {
            Some(packed) => Err(packed.find(false).map_or_else(|_| read_only(), |_| nix::Error::EEXIST.into())),
            None => unistd::mkdir(&path.0, to_mode(mode)).map_err(Into::into),
        }),
        "mkdtemp" => |cx, template: Name| or_errno(unistd::mkdtemp(&template.0).map(Name)),
        // The new file's descriptor and path.
        "mkstemp" => |cx, template: Name| or_errno(make_temporary_file(&template)),
        "rmdir" => |cx, path: Name| or_errno(fs::remove_dir(path.0)),
        "removeTree" => |cx, path: Name| or_errno(fs::remove_dir_all(path.0)),
        "unlink" => |cx, path: Name| or_errno(fs::remove_file(path.0)),
        "rename" => |cx, from: Name, to: Name| or_errno(fs::rename(from.0, to.0)),
        "link" => |cx, from: Name, to: Name| or_errno(fs::hard_link(from.0, to.0)),
        "symlink" => |cx, target: Name, path: Name| or_errno(unix::symlink(target.0, path.0)),
        "readlink" => |cx, path: Name| or_errno(match path.packed() {
            Some(packed) => packed.read_link().map(|target| Name(target.into())),
            None => fs::read_link(&path.0).map(Name),
        }),
        "realpath" => |cx, path: Name| or_errno(match path.packed() {
            Some(packed) => packed.find(true).map(|member| Name(member.path.into())),
            None => fs::canonicalize(&path.0).map(Name),
        }),
        "copyFile" => |cx, from: Name, to: Name, is_exclusive: bool, must_clone: bool| or_errno(copy(&from, &to, is_exclusive, must_clone)),
        "chmod" => |cx, path: Name, mode: u32| or_errno(fs::set_permissions(path.0, Permissions::from_mode(mode))),
        "fchmod" => |cx, fd: Descriptor, mode: u32| or_errno(stat::fchmod(fd, to_mode(mode))),
        "chown" => |cx, path: Name, user: u32, group: u32| or_errno(unix::chown(path.0, Some(user), Some(group))),
        "lchown" => |cx, path: Name, user: u32, group: u32| or_errno(unix::lchown(path.0, Some(user), Some(group))),
        "fchown" => |cx, fd: Descriptor, user: u32, group: u32| or_errno(unix::fchown(fd, Some(user), Some(group))),
        "utime" => |cx, path: Name, read: f64, written: f64| {
            or_errno(stat::utimensat(AT_FDCWD, &path.0, &time(read), &time(written), UtimensatFlags::FollowSymlink))
        },
        "lutime" => |cx, path: Name, read: f64, written: f64| {
            or_errno(stat::utimensat(AT_FDCWD, &path.0, &time(read), &time(written), UtimensatFlags::NoFollowSymlink))
        },
        "futime" => |cx, fd: Descriptor, read: f64, written: f64| or_errno(stat::futimens(fd, &time(read), &time(written))),
        "ftruncate" => |cx, fd: Descriptor, length: i64| or_errno(unistd::ftruncate(fd, length)),
        // `origin` is 0 for the start, 1 for the present position and 2 for the end. Gives the new position.
        "seek" => |cx, fd: Descriptor, distance: i64, origin: usize| {
            let whence = [Whence::SeekSet, Whence::SeekCur, Whence::SeekEnd].into_iter().nth(origin);
            or_errno(whence.ok_or(nix::Error::EINVAL).and_then(|whence| unistd::lseek(fd, distance, whence)))
        },
        "fsync" => |cx, fd: Descriptor| or_errno(unistd::fsync(fd)),
        "fdatasync" => |cx, fd: Descriptor| or_errno(fd.with_file(File::sync_data)),
    };
}

/// A path or a part of one: a string, or a buffer for bytes that need not be UTF-8.
pub(super) struct Name(pub(super) PathBuf);

impl Name {
    fn packed(&self) -> Option<Packed<'_>> {
        Packed::at(&self.0)
    }
}

impl<'s> FromValue<'s> for Name {
    fn from_value(cx: &mut Context<'s>, value: Value<'s>) -> Result<'s, Name> {
        let bytes =
            if value.is_string() { cx.to_string(value)?.into_bytes() } else { cx.read_bytes(value, ..)?.into_owned() };
        let path = PathBuf::from(OsString::from_vec(bytes));
        Ok(Name(Packed::reached_by(&path).unwrap_or(path)))
    }
}

impl<'s> IntoValue<'s> for Name {
    fn into_value(self, cx: &mut Context<'s>) -> Result<'s> {
        match self.0.to_str() {
            Some(text) => cx.string(text),
            None => cx.array_buffer(self.0.as_os_str().as_bytes()),
        }
    }
}

fn open_flags() -> Vec<(&'static str, i64)> {
    let common = constants! {
        O_RDONLY O_WRONLY O_RDWR O_CREAT O_EXCL O_NOCTTY O_TRUNC O_APPEND O_DIRECTORY O_NOFOLLOW O_SYNC O_DSYNC O_NONBLOCK
    };
    #[cfg(target_os = "linux")]
    let common = [common, constants!(O_NOATIME O_DIRECT)].concat();
    common
}

pub(super) fn window(start: usize, length: usize) -> std::ops::Range<usize> {
    start..start.saturating_add(length)
}

fn to_mode(mode: u32) -> Mode {
    Mode::from_bits_truncate(mode as libc::mode_t)
}

pub(super) fn open(path: &Name, flags: i32, mode: u32) -> io::Result<Given> {
    if let Some(packed) = path.packed() {
        return packed.open(flags).map(give);
    }
    Ok(give(nix::fcntl::open(&path.0, OFlag::from_bits_retain(flags) | OFlag::O_CLOEXEC, to_mode(mode))?))
}

fn read_small_text(fd: Descriptor, most: usize) -> Option<String> {
    let found = stat::fstat(fd).ok().filter(|found| found.st_mode & libc::S_IFMT == libc::S_IFREG)?;
    let size = usize::try_from(found.st_size).ok().filter(|size| (1..=most).contains(size))?;
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(size).ok()?;
    rustix::io::pread(fd, rustix::buffer::spare_capacity(&mut bytes), 0).ok().filter(|&count| count == size)?;
    String::from_utf8(bytes).ok()
}

fn make_temporary_file(template: &Name) -> io::Result<(Given, Name)> {
    let (fd, path) = unistd::mkstemp(&template.0)?;
    rustix::io::fcntl_setfd(&fd, rustix::io::FdFlags::CLOEXEC)?;
    Ok((give(fd), Name(path)))
}

pub(super) fn duplicate(fd: Descriptor) -> io::Result<File> {
    fd.as_fd().try_clone_to_owned().map(File::from)
}

fn may_wait(found: &stat::FileStat) -> bool {
    matches!(found.st_mode & libc::S_IFMT, libc::S_IFIFO | libc::S_IFCHR | libc::S_IFSOCK)
}

/// Whole microseconds are kept, since a double cannot hold today's time more finely.
fn time(seconds: f64) -> TimeSpec {
    let whole = seconds.floor();
    TimeSpec::new(whole as _, (((seconds - whole) * 1e6).round().min(999_999.0) * 1e3) as _)
}

fn status(path: &Name, follows_link: bool) -> io::Result<Vec<f64>> {
    match path.packed() {
        Some(packed) => packed.status(follows_link, fields(std::env::current_exe()?.metadata()?)),
        None if follows_link => fs::metadata(&path.0).map(fields),
        None => fs::symlink_metadata(&path.0).map(fields),
    }
}

/// In the order that `lib/internal/fs/stats.js` reads. The inode is in two halves, and each time in two parts.
fn fields(found: Metadata) -> Vec<f64> {
    let born = found.created().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok()).unwrap_or_default();
    let [mode, user, group] = [found.mode(), found.uid(), found.gid()].map(u64::from);
    let identity = [found.dev(), mode, found.nlink(), user, group, found.rdev(), found.blksize()];
    let extent = [found.ino() >> 32, found.ino() & 0xffff_ffff, found.size(), found.blocks()];
    let times =
        [found.atime(), found.atime_nsec(), found.mtime(), found.mtime_nsec(), found.ctime(), found.ctime_nsec()];
    let counts = identity.into_iter().chain(extent).map(|count| count as f64);
    counts.chain(times.map(|part| part as f64)).chain([born.as_secs() as f64, born.subsec_nanos().into()]).collect()
}

fn type_number(kind: FileType) -> usize {
    let [link, character, block] = [kind.is_symlink(), kind.is_char_device(), kind.is_block_device()];
    let tests = [kind.is_file(), kind.is_dir(), link, kind.is_fifo(), kind.is_socket(), character, block];
    tests.iter().position(|&passes| passes).map_or(0, |index| index + 1)
}

fn list(path: &Name) -> io::Result<(Vec<Name>, Vec<usize>)> {
    if let Some(packed) = path.packed() {
        let number = |kind| match kind {
            MemberKind::File | MemberKind::Program => 1,
            MemberKind::Folder => 2,
            MemberKind::Link => 3,
        };
        return Ok(packed.list()?.map(|(name, kind)| (Name(name.into()), number(kind))).unzip());
    }
    let describe = |entry: fs::DirEntry| (entry.file_name(), entry.file_type().map_or(0, type_number));
    let mut entries = fs::read_dir(&path.0)?.map(|entry| entry.map(describe)).collect::<io::Result<Vec<_>>>()?;
    entries.sort_unstable();
    Ok(entries.into_iter().map(|(name, kind)| (Name(name.into()), kind)).unzip())
}

pub(super) fn copy(from: &Name, to: &Name, is_exclusive: bool, must_clone: bool) -> io::Result<()> {
    let mut source = from.packed().map_or_else(|| File::open(&from.0), |packed| packed.open(libc::O_RDONLY))?;
    let original = source.metadata()?;
    if original.is_dir() {
        return Err(io::Error::from_raw_os_error(libc::EISDIR));
    }
    let flags = OFlag::O_WRONLY | OFlag::O_CREAT | OFlag::O_CLOEXEC;
    let flags = if is_exclusive { flags | OFlag::O_EXCL } else { flags };
    let mut target = File::from(nix::fcntl::open(&to.0, flags, to_mode(original.mode()))?);
    let existing = target.metadata()?;
    // Emptying the target would destroy a file that is copied onto itself.
    if (existing.dev(), existing.ino()) == (original.dev(), original.ino()) {
        return Ok(());
    }
    if !existing.is_file() {
        return io::copy(&mut source, &mut target).map(drop);
    }
    target.set_permissions(original.permissions())?;
    let outcome = if must_clone {
        share_blocks(&source, &target).and_then(|()| target.set_len(original.len()))
    } else {
        target.set_len(0)?;
        io::copy(&mut source, &mut target).map(drop)
    };
    // Half a file would pass for a finished copy. A refused clone has changed nothing, so older contents stay.
    if outcome.is_err() && !(must_clone && existing.len() > 0) {
        _ = fs::canonicalize(&to.0).and_then(fs::remove_file);
    }
    outcome
}

/// Makes `target` a copy-on-write clone, where the file system has those.
#[cfg(target_os = "linux")]
fn share_blocks(source: &File, target: &File) -> io::Result<()> {
    Ok(rustix::fs::ioctl_ficlone(target, source)?)
}

#[cfg(not(target_os = "linux"))]
fn share_blocks(_source: &File, _target: &File) -> io::Result<()> {
    Err(io::Error::from_raw_os_error(libc::ENOSYS))
}
