//! Reading and writing sockets, pipes and terminals without waiting, for `lib/internal/handle.js`.
//!
//! A write gives how many of its bytes are left, so a descriptor that is full is no failure.

use crate::descriptor::{Descriptor, give};
use crate::errno::or_errno;
use glowplug::{Context, Result, Units, Value};
use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, PollTimeout};
use nix::sys::socket::{ControlMessage, ControlMessageOwned, MsgFlags, recv, recvmsg, sendmsg};
use rustix::fs::FileType;
use socket2::{SockRef, Type};
use std::io::{self, IoSlice, IoSliceMut, IsTerminal};
use std::net::Shutdown;
use std::os::fd::{AsFd, RawFd};

glowplug::bindings! {
    pub(super) static TABLE = {
        // The kind of file, and a text that is equal for two descriptors of the same one.
        "examine" => |cx, fd: Descriptor| examine(fd),
        // `read` and `write` are for a non-blocking descriptor. A write takes bytes or a string. The calls that only
        // sockets have are quicker, since they skip the system's checks on files.
        "read" => |cx, fd: Descriptor, buffer: Value, is_socket: Option<bool>| {
            let space = &mut *cx.edit_bytes(buffer, ..)?;
            or_errno(match is_socket {
                Some(true) => recv(fd.number(), space, MsgFlags::empty()),
                _ => nix::unistd::read(fd, space),
            })
        },
        "write" => |cx, fd: Descriptor, data: Value, start: usize, is_socket: Option<bool>| {
            or_errno(write_from(cx, data, start, |bytes| match is_socket {
                Some(true) => SockRef::from(&fd).send(bytes),
                _ => Ok(rustix::io::write(fd, bytes)?),
            })?)
        },
        // These two do not wait even for a blocking descriptor, which must stay so for the others who share it.
        "readIfReady" => |cx, fd: Descriptor, buffer: Value| {
            let space = &mut *cx.edit_bytes(buffer, ..)?;
            or_errno(require_ready(fd, PollFlags::POLLIN).and_then(|()| Ok(rustix::io::read(fd, space)?)))
        },
        "writeIfReady" => |cx, fd: Descriptor, data: Value, start: usize| {
            or_errno(write_from(cx, data, start, |bytes| write_if_ready(fd, bytes))?)
        },
        // Passes a descriptor along with the first byte.
        "send" => |cx, fd: Descriptor, buffer: Value, passed: Descriptor| {
            let bytes = &*cx.read_bytes(buffer, ..)?;
            or_errno(unless_full(send(fd, bytes, passed)).map(|count| bytes.len() - count))
        },
        // Gives the count of bytes, and the descriptors that came with them.
        "receive" => |cx, fd: Descriptor, buffer: Value| or_errno(receive(fd, &mut cx.edit_bytes(buffer, ..)?)),
        // Waits until one of the descriptors is ready, and gives the numbers of those that are.
        "poll" => |cx, reading: Vec<Descriptor>, writing: Vec<Descriptor>, milliseconds: Option<u32>| {
            or_errno(poll(&reading, &writing, milliseconds))
        },
        // Gives nothing unless the descriptor is ready now. Then it gives whether its peer has gone, and how many bytes wait to be read.
        "readiness" => |cx, fd: Descriptor, is_for_writing: bool| or_errno(readiness(fd, is_for_writing)),
        "setNonBlocking" => |cx, fd: Descriptor, is_on: bool| or_errno(rustix::io::ioctl_fionbio(fd, is_on)),
        "duplicate" => |cx, fd: Descriptor| or_errno(rustix::io::fcntl_dupfd_cloexec(fd, 0).map(give)),
        "shutDown" => |cx, fd: Descriptor| or_errno(SockRef::from(&fd).shutdown(Shutdown::Write)),
        "close" => |cx, fd: Descriptor| or_errno(fd.close(cx)),
    };
}

fn examine(fd: Descriptor) -> Option<(&'static str, String)> {
    let status = rustix::fs::fstat(fd).ok()?;
    let kind = match FileType::from_raw_mode(status.st_mode) {
        FileType::Fifo => "pipe",
        FileType::Socket if SockRef::from(&fd).r#type().ok()? != Type::STREAM => "unknown",
        FileType::Socket if SockRef::from(&fd).local_addr().ok()?.is_unix() => "unix",
        FileType::Socket => "tcp",
        _ if fd.as_fd().is_terminal() => "tty",
        _ => "file",
    };
    Some((kind, format!("{}:{}", status.st_dev, status.st_ino)))
}

/// Writes from `start` until all has gone or the descriptor is full, and gives how many bytes are left.
fn write_from<'s>(
    cx: &mut Context<'s>,
    data: Value<'s>,
    start: usize,
    write: impl Fn(&[u8]) -> io::Result<usize>,
) -> Result<'s, io::Result<usize>> {
    let write_all = |bytes: &[u8]| {
        let mut left = bytes.get(start..).unwrap_or_default();
        while !left.is_empty() {
            match unless_full(write(left))? {
                0 => break,
                count => left = &left[count..],
            }
        }
        Ok(left.len())
    };
    if !data.is_string() {
        return Ok(write_all(&cx.read_bytes(data, ..)?));
    }
    if let Units::Latin1(units) = cx.units(data)?
        && units.is_ascii()
    {
        return Ok(write_all(units));
    }
    Ok(write_all(cx.to_string(data)?.as_bytes()))
}

/// A full descriptor has taken no bytes.
fn unless_full(written: io::Result<usize>) -> io::Result<usize> {
    match written {
        Err(error) if error.kind() == io::ErrorKind::WouldBlock => Ok(0),
        other => other,
    }
}

/// Fails with `EAGAIN` unless the descriptor is ready now.
fn require_ready(fd: Descriptor, wanted: PollFlags) -> io::Result<()> {
    match nix::poll::poll(&mut [PollFd::new(fd.as_fd(), wanted)], PollTimeout::ZERO) {
        Ok(0) => Err(Errno::EAGAIN.into()),
        // If the descriptor is bad, using it will say why.
        _ => Ok(()),
    }
}

fn write_if_ready(fd: Descriptor, bytes: &[u8]) -> io::Result<usize> {
    #[cfg(target_os = "linux")]
    {
        use rustix::io::{Errno, ReadWriteFlags};
        const AT_CURRENT_POSITION: u64 = u64::MAX;
        match rustix::io::pwritev2(fd, &[IoSlice::new(bytes)], AT_CURRENT_POSITION, ReadWriteFlags::NOWAIT) {
            // Named pipes lack the flag, and so do all pipes before Linux 6.4.
            Err(Errno::OPNOTSUPP | Errno::NOSYS) => {}
            outcome => return Ok(outcome?),
        }
    }
    // A pipe that is ready has room for this much.
    require_ready(fd, PollFlags::POLLOUT)?;
    Ok(rustix::io::write(fd, &bytes[..bytes.len().min(libc::PIPE_BUF)])?)
}

fn send(fd: Descriptor, bytes: &[u8], passed: Descriptor) -> io::Result<usize> {
    let control = [ControlMessage::ScmRights(&[passed.number()])];
    Ok(sendmsg::<()>(fd.number(), &[IoSlice::new(bytes)], &control, MsgFlags::MSG_DONTWAIT, None)?)
}

fn receive(fd: Descriptor, buffer: &mut [u8]) -> io::Result<(usize, Vec<RawFd>)> {
    // A message has one descriptor at most, and a read stops after a message that has one.
    let (mut control, mut space) = (nix::cmsg_space!(RawFd), [IoSliceMut::new(buffer)]);
    let message = recvmsg::<()>(fd.number(), &mut space, Some(&mut control), MsgFlags::MSG_DONTWAIT)?;
    // If the process had no number left for a descriptor, the bytes still count.
    let passed = message.cmsgs().into_iter().flatten().flat_map(|part| match part {
        ControlMessageOwned::ScmRights(numbers) => numbers,
        _ => Vec::new(),
    });
    Ok((message.bytes, passed.collect()))
}

fn readiness(fd: Descriptor, is_for_writing: bool) -> nix::Result<Option<(bool, usize)>> {
    let mut polled = [PollFd::new(fd.as_fd(), if is_for_writing { PollFlags::POLLOUT } else { PollFlags::POLLIN })];
    match nix::poll::poll(&mut polled, PollTimeout::ZERO) {
        Ok(0) | Err(Errno::EINTR) => return Ok(None),
        outcome => outcome?,
    };
    let events = polled[0].revents().unwrap_or(PollFlags::empty());
    if events.contains(PollFlags::POLLNVAL) {
        return Err(Errno::EBADF);
    }
    // A pipe tells its writer that the reader has gone by an error. Devices such as `/dev/null` cannot count their bytes.
    let has_hung_up = events.intersects(PollFlags::POLLHUP | PollFlags::POLLERR);
    Ok(Some((has_hung_up, rustix::io::ioctl_fionread(fd).unwrap_or(0) as usize)))
}

fn poll(reading: &[Descriptor], writing: &[Descriptor], milliseconds: Option<u32>) -> nix::Result<Vec<i32>> {
    let readers = reading.iter().map(|fd| PollFd::new(fd.as_fd(), PollFlags::POLLIN));
    let mut all: Vec<_> = readers.chain(writing.iter().map(|fd| PollFd::new(fd.as_fd(), PollFlags::POLLOUT))).collect();
    let timeout = milliseconds.map_or(PollTimeout::NONE, |time| time.try_into().unwrap_or(PollTimeout::MAX));
    match nix::poll::poll(&mut all, timeout) {
        Err(Errno::EINTR) => return Ok(Vec::new()),
        outcome => outcome?,
    };
    let ready = reading.iter().chain(writing).zip(&all).filter(|(_, polled)| polled.any() != Some(false));
    Ok(ready.map(|(fd, _)| fd.number()).collect())
}
