//! Child processes.

use crate::descriptor::{Descriptor, prepare_child};
use crate::errno::or_errno;
use glowplug::{Context, FromValue, Result, Value};
use rustix::io::fcntl_dupfd_cloexec;
use rustix::process::{Pid, WaitId, WaitIdOptions, WaitOptions, waitid, waitpid};
use std::io;
use std::os::fd::IntoRawFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::Command;

glowplug::bindings! {
    pub(super) static TABLE = {
        "socketPair" => |cx| or_errno(UnixStream::pair().map(|(one, other)| (one.into_raw_fd(), other.into_raw_fd()))),
        // Gives the child's id, and a descriptor that is readable once it has ended.
        "spawn" => |cx, request: Request| or_errno(spawn(request)),
        // Gives the status of a child that has ended, or else the signal that ended it.
        "reap" => |cx, pid: i32| or_errno(waitpid(Pid::from_raw(pid.max(1)), WaitOptions::empty()).map(|found| {
            found.map(|(_, status)| (status.exit_status(), status.terminating_signal()))
        })),
        "hasChannel" => |cx| std::env::var_os("NODE_CHANNEL_FD").is_some(),
        "closeOnExec" => |cx, fd: Descriptor| or_errno(rustix::io::fcntl_setfd(fd, rustix::io::FdFlags::CLOEXEC)),
    };
}

struct Request {
    command: Command,
    /// What the child gets at each number.
    descriptors: Vec<Option<Descriptor>>,
    is_detached: bool,
}

impl<'s> FromValue<'s> for Request {
    fn from_value(cx: &mut Context<'s>, request: Value<'s>) -> Result<'s, Request> {
        fn field<'s, T: FromValue<'s>>(cx: &mut Context<'s>, request: Value<'s>, key: &str) -> Result<'s, T> {
            cx.get(request, key).and_then(|value| cx.convert(value))
        }
        let mut command = Command::new(field::<String>(cx, request, "file")?);
        if let Some((name, rest)) = field::<Vec<String>>(cx, request, "args")?.split_first() {
            command.arg0(name).args(rest);
        }
        let variables: Vec<String> = field(cx, request, "variables")?;
        command.env_clear().envs(variables.iter().filter_map(|variable| variable.split_once('=')));
        field::<Option<String>>(cx, request, "cwd")?.map(|folder| command.current_dir(folder));
        field::<Option<u32>>(cx, request, "uid")?.map(|user| command.uid(user));
        field::<Option<u32>>(cx, request, "gid")?.map(|group| command.gid(group));
        Ok(Request { command, descriptors: field(cx, request, "fds")?, is_detached: field(cx, request, "detached")? })
    }
}

fn spawn(Request { mut command, descriptors, is_detached }: Request) -> io::Result<(u32, i32)> {
    let (mut placed, mut reserved) = (Vec::new(), Vec::new());
    for (number, fd) in (0..).zip(&descriptors) {
        let Some(fd) = fd else { continue };
        placed.push((fcntl_dupfd_cloexec(fd, descriptors.len() as i32)?, number));
        // The pipe by which `spawn` learns of a failure must not get a number that the child is about to replace.
        reserved.push(fcntl_dupfd_cloexec(fd, number)?);
    }
    prepare_child(&mut command, placed, is_detached);
    let (ended, running) = io::pipe()?;
    let mut child = command.spawn()?;
    let pid = Pid::from_child(&child);
    // The child is left for `reap`, so that its id is not used again while scripts may still signal it.
    let waiter = std::thread::Builder::new().spawn(move || {
        _ = rustix::io::retry_on_intr(|| waitid(WaitId::Pid(pid), WaitIdOptions::EXITED | WaitIdOptions::NOWAIT));
        drop(running);
    });
    waiter.inspect_err(|_| _ = child.kill().and_then(|()| child.wait()))?;
    Ok((child.id(), ended.into_raw_fd()))
}
