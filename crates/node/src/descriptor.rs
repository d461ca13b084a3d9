//! File descriptors, which scripts hold as plain numbers, and giving them to child processes.

#![allow(unsafe_code)]

use crate::threads::{MAIN_THREAD, Thread, lock};
use glowplug::{Context, FromValue, IntoValue, PinnedBytes, Result, Value};
use nix::errno::Errno;
use std::fs::File;
use std::io;
use std::mem::ManuallyDrop;
use std::ops::Range;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, IntoRawFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::process::Command;

/// A binding's argument. As in Node, a script may name any of the process's descriptors; one that is not open fails
/// with `EBADF`.
#[derive(Clone, Copy)]
pub(crate) struct Descriptor(i32);

impl<'s> FromValue<'s> for Descriptor {
    fn from_value(cx: &mut Context<'s>, value: Value<'s>) -> Result<'s, Descriptor> {
        let number: i32 = cx.convert(value)?;
        if number < 0 { Err(cx.type_error("A file descriptor cannot be negative")) } else { Ok(Descriptor(number)) }
    }
}

impl AsFd for Descriptor {
    fn as_fd(&self) -> BorrowedFd<'_> {
        // SAFETY: it is not -1, and it is only passed to system calls, which check that it is open. As in Node, a
        // script that names a descriptor that is not its own can disturb the owner's I/O.
        unsafe { BorrowedFd::borrow_raw(self.0) }
    }
}

impl Descriptor {
    pub(crate) fn number(self) -> i32 {
        self.0
    }

    /// Says whether the end of this thread, if it is a worker, is to close it.
    pub(crate) fn set_ownership(self, cx: &mut Context, is_own: bool) {
        let Some(Thread { process, id }) = Thread::if_any(cx) else { return };
        let mut owners = lock(&process.descriptor_owners);
        if is_own && *id != MAIN_THREAD {
            owners.insert(self.0, *id)
        } else {
            owners.remove(&self.0)
        };
    }

    pub(crate) fn close(self, cx: &mut Context) -> nix::Result<()> {
        self.set_ownership(cx, false);
        nix::unistd::close(self.0)
    }

    /// For the calls that only a `File` has. Closing a duplicate instead would release the process's locks on the file.
    pub(crate) fn with_file<T>(self, call: impl FnOnce(&File) -> T) -> T {
        // SAFETY: as for `as_fd`. The `File` is never dropped, so it does not close the descriptor.
        call(&ManuallyDrop::new(unsafe { File::from_raw_fd(self.0) }))
    }

    /// Has a datagram socket forget its peer.
    pub(crate) fn disconnect(self) -> nix::Result<()> {
        let nobody = libc::sockaddr { sa_family: libc::AF_UNSPEC as _, sa_data: Default::default() };
        // SAFETY: the address comes with its length, and the kernel only reads it.
        Errno::result(unsafe { libc::connect(self.0, &nobody, size_of_val(&nobody) as _) }).map(drop)
    }

    /// Writes as much of a range of the bytes as there is. Copying them for another thread would take as long as writing them.
    pub(crate) fn write_pinned(
        self,
        bytes: &PinnedBytes,
        range: Range<usize>,
        position: Option<i64>,
    ) -> io::Result<usize> {
        let (start, length) = part_of(bytes, range);
        // SAFETY: the range is within the bytes, which the pin keeps in place. Only the kernel reads them, and no reference is
        // made. So a script that changes them meanwhile affects only what the file gets, as in Node.
        let count = unsafe {
            match position {
                Some(position) => libc::pwrite(self.0, start, length, position),
                None => libc::write(self.0, start, length),
            }
        };
        Ok(Errno::result(count)? as usize)
    }

    /// Reads into as much of a range of the bytes as there is.
    pub(crate) fn read_pinned(
        self,
        bytes: &PinnedBytes,
        range: Range<usize>,
        position: Option<i64>,
    ) -> io::Result<usize> {
        let (start, length) = part_of(bytes, range);
        // SAFETY: the range is within the bytes, which the pin keeps in place. Only the kernel writes them, and no reference is
        // made. A script that uses them before the read has finished sees any mixture of old and new bytes, as in Node.
        let count = unsafe {
            match position {
                Some(position) => libc::pread(self.0, start, length, position),
                None => libc::read(self.0, start, length),
            }
        };
        Ok(Errno::result(count)? as usize)
    }
}

/// The start and the length of as much of a range as the bytes have.
fn part_of(bytes: &PinnedBytes, range: Range<usize>) -> (*mut libc::c_void, usize) {
    let all = bytes.as_ptr();
    let range = range.start.min(all.len())..range.end.min(all.len());
    (all.cast::<libc::c_void>().wrapping_byte_add(range.start), range.len())
}

/// A binding's result: a descriptor that the script is to close. If a worker ends first, that closes it.
pub(crate) struct Given(OwnedFd);

pub(crate) fn give(fd: impl Into<OwnedFd>) -> Given {
    Given(fd.into())
}

impl<'s> IntoValue<'s> for Given {
    fn into_value(self, cx: &mut Context<'s>) -> Result<'s> {
        let fd = Descriptor(self.0.into_raw_fd());
        fd.set_ownership(cx, true);
        cx.to_value(fd.0)
    }
}

/// For a worker that has ended.
pub(crate) fn close_all_of(Thread { process, id }: &Thread) {
    let left_open = Vec::from_iter(lock(&process.descriptor_owners).extract_if(|_, owner| owner == id));
    left_open.into_iter().for_each(|(fd, _)| _ = nix::unistd::close(fd));
}

/// Has a child start with each descriptor at the number beside it, and perhaps in a session of its own. No descriptor
/// may already have one of those numbers.
pub(crate) fn prepare_child(command: &mut Command, placed: Vec<(OwnedFd, i32)>, is_detached: bool) {
    let prepare = move || {
        for (fd, number) in &placed {
            // SAFETY: this is the forked child, where nothing else will use what had that number.
            Errno::result(unsafe { libc::dup2(fd.as_raw_fd(), *number) })?;
        }
        if is_detached {
            nix::unistd::setsid()?;
        }
        // As in Node, a child does not inherit the signals that `nohup` or a shell had this process ignore.
        for signal in 1..32 {
            // SAFETY: the default action runs no code. The call fails, harmlessly, for signals that have no other.
            unsafe { libc::signal(signal, libc::SIG_DFL) };
        }
        Ok(())
    };
    // SAFETY: `dup2`, `setsid` and `signal` may be called between `fork` and `exec`, and nothing is allocated.
    unsafe { command.pre_exec(prepare) };
}
