//! The file system's calls that can take long, as tasks. `lib/internal/fs/transfers.js` decides when to use them.

use super::fs::{Name, copy, duplicate, open, window};
use super::tasks::{Bytes, Lane, Plan, spawn};
use crate::descriptor::Descriptor;
use crate::errno::or_errno;
use glowplug::Value;
use nix::unistd;
use rustix::buffer::spare_capacity;
use std::io::{self, Write};
use std::os::fd::AsFd;

/// A pipe or a terminal gives no more than this at a time, so a read sets no more aside.
const MAX_PIPE_READ: usize = 1 << 20;

glowplug::bindings! {
    pub(super) static TABLE = {
        // On a file. The caller keeps the descriptor open until the task has finished, and its tasks run in order.
        "duplicate" => |cx, fd: Descriptor| or_errno(duplicate(fd).map(crate::descriptor::give)),
        "read" => |cx, fd: Descriptor, length: usize, position: Option<u64>| {
            spawn(cx, on_file(fd), move || or_errno(read(fd, length, position)))?
        },
        "readInto" => |cx, fd: Descriptor, buffer: Value, start: usize, length: usize, position: Option<i64>| {
            let bytes = cx.pin_bytes(buffer)?;
            spawn(cx, on_file(fd), move || or_errno(fd.read_pinned(&bytes, window(start, length), position)))?
        },
        "write" => |cx, fd: Descriptor, buffer: Value, start: usize, length: usize, position: Option<i64>| {
            let bytes = cx.pin_bytes(buffer)?;
            spawn(cx, on_file(fd).writing(), move || or_errno(fd.write_pinned(&bytes, window(start, length), position)))?
        },
        "fsync" => |cx, fd: Descriptor| spawn(cx, on_file(fd).writing(), move || or_errno(unistd::fsync(fd)))?,
        "fdatasync" => |cx, fd: Descriptor| {
            spawn(cx, on_file(fd).writing(), move || or_errno(fd.with_file(std::fs::File::sync_data)))?
        },
        "ftruncate" => |cx, fd: Descriptor, length: i64| {
            spawn(cx, on_file(fd).writing(), move || or_errno(unistd::ftruncate(fd, length)))?
        },
        // It only finishes after the descriptor's earlier tasks.
        "catchUp" => |cx, fd: Descriptor| spawn(cx, on_file(fd), || ())?,
        "copyFile" => |cx, from: Name, to: Name, is_exclusive: bool, must_clone: bool, may_wait: bool| {
            let plan = if may_wait { Plan::on(Lane::Waiting) } else { Plan::on(Lane::Work).writing() };
            spawn(cx, plan, move || or_errno(copy(&from, &to, is_exclusive, must_clone)))?
        },
        "removeTree" => |cx, path: Name| spawn(cx, Plan::on(Lane::Work), move || or_errno(std::fs::remove_dir_all(path.0)))?,

        // On a pipe, a socket or a terminal. Each task has a descriptor of its own, since it may outlive the caller's.
        "openPipe" => |cx, path: Name, flags: i32, mode: u32| {
            spawn(cx, Plan::on(Lane::Waiting), move || or_errno(open(&path, flags, mode)))?
        },
        "readPipe" => |cx, fd: Descriptor, length: usize| {
            let (pipe, length) = (duplicate(fd), length.min(MAX_PIPE_READ));
            spawn(cx, Plan::on(Lane::Waiting), move || or_errno(pipe.and_then(|pipe| read(pipe, length, None))))?
        },
        "writePipe" => |cx, fd: Descriptor, buffer: Value, start: usize, length: usize| {
            let (pipe, bytes) = (duplicate(fd), cx.read_bytes(buffer, window(start, length))?.into_owned());
            let plan = Plan::on(Lane::Waiting).in_line(fd.number()).writing();
            spawn(cx, plan, move || or_errno(pipe.and_then(|mut pipe| pipe.write(&bytes))))?
        },
    };
}

fn on_file(fd: Descriptor) -> Plan {
    Plan::on(Lane::Work).in_line(fd.number())
}

fn read(fd: impl AsFd, length: usize, position: Option<u64>) -> io::Result<Bytes> {
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(length).map_err(|_| io::Error::from_raw_os_error(libc::ENOMEM))?;
    match position {
        Some(position) => rustix::io::pread(fd, spare_capacity(&mut bytes), position)?,
        None => rustix::io::read(fd, spare_capacity(&mut bytes))?,
    };
    Ok(Bytes(bytes))
}
