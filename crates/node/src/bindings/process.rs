//! The process: its identity, environment, clock and standard streams.

use crate::cache::Cache;
use crate::descriptor::Descriptor;
use crate::errno::or_errno;
use crate::threads::worker::Control;
use crate::{Launcher, memory, system};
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
        // As they were when the process started.
        "arguments" => |cx| env::args_os().map(text).collect::<Vec<_>>(),
        "variable" => |cx, name: String| env::var_os(name).map(text),
        "hasVariable" => |cx, name: String| env::var_os(name).is_some_and(|value| !value.is_empty()),
        "cwd" => |cx| or_errno(env::current_dir().map(text)),
        "chdir" => |cx, path: String| or_errno(env::set_current_dir(path)),
        "pid" => |cx| std::process::id(),
        "ppid" => |cx| std::os::unix::process::parent_id(),
        "prepare" => |cx| {
            system::prepare_process();
            // A build that writes past `ulimit -f` must not end the process.
            if let Some(cache) = Cache::of(cx) {
                cache.start_build();
            }
        },
        "keepDescriptorsFromChildren" => |cx| system::keep_descriptors_from_children(),
        "execute" => |cx, file: String, arguments: Vec<String>, variables: Vec<String>| or_errno(system::execute(file, arguments, variables)),
        "setTitle" => |cx, title: String| set_title(&title),
        "environmentFlags" => |cx| (cx.state::<Launcher>().environment_flags)(),
        "glibcVersion" => |cx| system::glibc_version(),
        "memoryConstraint" => |cx| memory::constraint(),
        "leftOfMemoryConstraint" => |cx| memory::left_of_constraint(),
        "umask" => |cx, mask: u32| umask(Mode::from_bits_truncate(mask as libc::mode_t)).bits(),
        // Milliseconds on the monotonic clock.
        "now" => |cx| clock_gettime(ClockId::CLOCK_MONOTONIC).map_or(0.0, |time| time.num_nanoseconds() as f64 / 1e6),
        "usage" => |cx| or_errno(usage(UsageWho::RUSAGE_SELF)),
        "threadUsage" => |cx| or_errno(thread_usage()),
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
            false => write_all(fd, &cx.read_bytes(data, ..)?),
        }),
        // In a worker, it ends only that.
        "exit" => |cx, status: i32| match Control::own(cx) {
            Some(control) => control.stop(Some(status)),
            None => {
                let status = crate::last_rites::finish(cx, status);
                // Nothing is buffered, so the C library has nothing to do on the way out, unless it has counts to write.
                end(|| if cfg!(instrumented) { std::process::exit(status) } else { signal_hook::low_level::exit(status) })
            }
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

/// The fields of `rusage` in their order, starting with user and system microseconds and the most kilobytes resident.
fn usage(who: UsageWho) -> nix::Result<Vec<i64>> {
    let usage = getrusage(who)?;
    Ok(vec![
        usage.user_time().num_microseconds(),
        usage.system_time().num_microseconds(),
        usage.max_rss(),
        usage.shared_integral(),
        usage.unshared_data_integral(),
        usage.unshared_stack_integral(),
        usage.minor_page_faults(),
        usage.major_page_faults(),
        usage.full_swaps(),
        usage.block_reads(),
        usage.block_writes(),
        usage.ipc_sends(),
        usage.ipc_receives(),
        usage.signals(),
        usage.voluntary_context_switches(),
        usage.involuntary_context_switches(),
    ])
}

fn thread_usage() -> nix::Result<Vec<i64>> {
    #[cfg(target_os = "linux")]
    return usage(UsageWho::RUSAGE_THREAD);
    #[cfg(not(target_os = "linux"))]
    Err(Errno::ENOSYS)
}

/// Linux shows the first fifteen bytes as the process's name. Other systems have no such file.
fn set_title(title: &str) {
    let _ = std::fs::write("/proc/self/comm", title);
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
