//! Child processes.

use crate::descriptor::{Descriptor, Given, give, prepare_child};
use crate::errno::or_errno;
use crate::packed;
use glowplug::{Context, FromValue, Result, Value};
use rustix::fs::{Access, access};
use rustix::io::fcntl_dupfd_cloexec;
use rustix::process::{Pid, WaitId, WaitIdOptions, WaitOptions, waitid, waitpid};
use std::ffi::OsStr;
use std::io;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

glowplug::bindings! {
    pub(super) static TABLE = {
        "socketPair" => |cx| or_errno(UnixStream::pair().map(|(one, other)| (give(one), give(other)))),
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

/// Standard input, output and error.
const STANDARD_STREAM_COUNT: usize = 3;

struct Request {
    file: String,
    arguments: Vec<String>,
    /// Each is `name=value`.
    variables: Vec<String>,
    folder: Option<String>,
    user: Option<u32>,
    group: Option<u32>,
    /// What the child gets at each number.
    descriptors: Vec<Option<Descriptor>>,
    is_detached: bool,
}

impl<'s> FromValue<'s> for Request {
    fn from_value(cx: &mut Context<'s>, request: Value<'s>) -> Result<'s, Request> {
        fn field<'s, T: FromValue<'s>>(cx: &mut Context<'s>, request: Value<'s>, key: &str) -> Result<'s, T> {
            cx.get(request, key).and_then(|value| cx.convert(value))
        }
        Ok(Request {
            file: field(cx, request, "file")?,
            arguments: field(cx, request, "args")?,
            variables: field(cx, request, "variables")?,
            folder: field(cx, request, "cwd")?,
            user: field(cx, request, "uid")?,
            group: field(cx, request, "gid")?,
            descriptors: field(cx, request, "fds")?,
            is_detached: field(cx, request, "detached")?,
        })
    }
}

impl Request {
    fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.arg0(self.arguments.first().unwrap_or(&self.file)).args(self.arguments.iter().skip(1));
        command.env_clear().envs(self.variables.iter().filter_map(|variable| variable.split_once('=')));
        self.folder.as_ref().map(|folder| command.current_dir(folder));
        self.user.map(|user| command.uid(user));
        self.group.map(|group| command.gid(group));
        command
    }

    /// The first match in the child's `PATH`. `None` if there is none, or if it could depend on the child's folder.
    fn find_program(&self) -> Option<PathBuf> {
        if self.file.contains('/') {
            return Some(self.file.clone().into());
        }
        let folders = self.variables.iter().rev().find_map(|variable| variable.strip_prefix("PATH="))?.split(':');
        let mut candidates =
            folders.map_while(|folder| folder.starts_with('/').then(|| Path::new(folder).join(&self.file)));
        candidates.find(|candidate| access(candidate, Access::EXEC_OK).is_ok())
    }

    /// Forking takes time in proportion to this process's memory. A command with no code of ours to run in the child is
    /// started without that. `None` if this one needs such code, or fails to start.
    fn start_without_forking(&self) -> Option<Child> {
        let streams: [_; STANDARD_STREAM_COUNT] = self.descriptors.as_slice().try_into().ok()?;
        if self.is_detached || self.user.or(self.group).is_some() || crate::system::ignores_signals() {
            return None;
        }
        let [input, output, errors] = streams.map(|fd| fcntl_dupfd_cloexec(fd?, STANDARD_STREAM_COUNT as i32).ok());
        self.command(self.find_program()?).stdin(input?).stdout(output?).stderr(errors?).spawn().ok()
    }

    fn start_by_forking(&self) -> io::Result<Child> {
        let (mut placed, mut reserved) = (Vec::new(), Vec::new());
        for (number, fd) in (0..).zip(&self.descriptors) {
            let Some(fd) = fd else { continue };
            placed.push((fcntl_dupfd_cloexec(fd, self.descriptors.len() as i32)?, number));
            // The pipe by which `spawn` learns of a failure must not get a number that the child is about to replace.
            reserved.push(fcntl_dupfd_cloexec(fd, number)?);
        }
        let mut command = self.command(&self.file);
        prepare_child(&mut command, placed, self.is_detached);
        command.spawn()
    }
}

fn spawn(mut request: Request) -> io::Result<(u32, Given)> {
    request.variables.extend(packed::variable_for_child(request.arguments.iter().chain([&request.file])));
    request.file = packed::native::real_file(request.file)?;
    let (ended, running) = io::pipe()?;
    let mut child = request.start_without_forking().map_or_else(|| request.start_by_forking(), Ok)?;
    let pid = Pid::from_child(&child);
    // The child is left for `reap`, so that its id is not used again while scripts may still signal it.
    let waiter = std::thread::Builder::new().spawn(move || {
        _ = rustix::io::retry_on_intr(|| waitid(WaitId::Pid(pid), WaitIdOptions::EXITED | WaitIdOptions::NOWAIT));
        drop(running);
    });
    waiter.inspect_err(|_| _ = child.kill().and_then(|()| child.wait()))?;
    Ok((child.id(), give(ended)))
}
