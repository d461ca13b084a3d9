//! The process: its identity, environment, clock and standard streams.

use crate::descriptor::Descriptor;
use crate::errno::or_errno;
use glowplug::Value;
use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, PollTimeout};
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::stat::{Mode, umask};
use nix::sys::time::TimeValLike;
use nix::time::{ClockId, clock_gettime};
use nix::unistd;
use std::ffi::OsStr;
use std::io::IsTerminal;
use std::os::fd::AsFd;
use std::{env, io};

glowplug::bindings! {
    pub(super) static TABLE = {
        "version" => |cx| env!("CARGO_PKG_VERSION"),
        "target" => |cx| (env::consts::OS, env::consts::ARCH),
        "environment" => |cx| env::vars_os().map(|(name, value)| (text(name), text(value))).collect::<Vec<_>>(),
        "executable" => |cx| env::current_exe().ok().map(text),
        "hasVariable" => |cx, name: String| env::var_os(name).is_some_and(|value| !value.is_empty()),
        "cwd" => |cx| or_errno(env::current_dir().map(text)),
        "chdir" => |cx, path: String| or_errno(env::set_current_dir(path)),
        "pid" => |cx| std::process::id(),
        "ppid" => |cx| std::os::unix::process::parent_id(),
        "userIds" => |cx| (unistd::getuid().as_raw(), unistd::geteuid().as_raw()),
        "groupIds" => |cx| (unistd::getgid().as_raw(), unistd::getegid().as_raw()),
        "umask" => |cx, mask: u32| umask(Mode::from_bits_truncate(mask as libc::mode_t)).bits(),
        // Milliseconds on the monotonic clock.
        "now" => |cx| clock_gettime(ClockId::CLOCK_MONOTONIC).map_or(0.0, |time| time.num_nanoseconds() as f64 / 1e6),
        // User and system microseconds, and the most kilobytes resident.
        "usage" => |cx| or_errno(getrusage(UsageWho::RUSAGE_SELF).map(|usage| {
            (usage.user_time().num_microseconds(), usage.system_time().num_microseconds(), usage.max_rss())
        })),
        "residentPages" => |cx| std::fs::read_to_string("/proc/self/statm").ok().and_then(|line| line.split(' ').nth(1)?.parse::<u64>().ok()),
        "pageSize" => |cx| unistd::sysconf(unistd::SysconfVar::PAGE_SIZE).ok().flatten(),
        "errorNames" => |cx| {
            let known = (1..200).map(Errno::from_raw).filter(|&errno| errno != Errno::UnknownErrno);
            known.map(|errno| (errno as i32, format!("{errno:?}"), errno.desc())).collect::<Vec<_>>()
        },
        "isTerminal" => |cx, fd: Descriptor| fd.as_fd().is_terminal(),
        // Writes all of a string or of a buffer's bytes, waiting if it must.
        "writeAll" => |cx, fd: Descriptor, data: Value| or_errno(match data.is_string() {
            true => write_all(fd, cx.to_string(data)?.as_bytes()),
            false => write_all(fd, cx.bytes(data)?),
        }),
        "exit" => |cx, status: i32| {
            let status = crate::last_rites::finish(cx, status);
            // Nothing is buffered, so the C library has nothing to do on the way out.
            end(|| signal_hook::low_level::exit(status))
        },
        "abort" => |cx| {
            crate::reports::finish(cx, 1);
            end(|| std::process::abort())
        },
    };
}

/// Gives a call that never returns a type that a binding can have.
fn end(process: impl FnOnce()) {
    process();
}

fn text(raw: impl AsRef<OsStr>) -> String {
    raw.as_ref().to_string_lossy().into_owned()
}

fn write_all(fd: Descriptor, mut bytes: &[u8]) -> io::Result<()> {
    while !bytes.is_empty() {
        match unistd::write(fd, bytes) {
            Ok(count) => bytes = &bytes[count..],
            // Whoever shares the descriptor may have made it non-blocking. If waiting fails, the write will say why.
            Err(Errno::EAGAIN) => {
                _ = nix::poll::poll(&mut [PollFd::new(fd.as_fd(), PollFlags::POLLOUT)], PollTimeout::NONE);
            }
            Err(Errno::EINTR) => {}
            Err(error) => return Err(error.into()),
        }
    }
    Ok(())
}
