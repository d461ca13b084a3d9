//! The process-wide settings that Node changes as it starts, and what else the system offers no safe form of.

#![allow(unsafe_code)]

use nix::errno::Errno;
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, sigaction};
use std::ffi::CString;

/// Linux refuses more than this by default, even where the hard limit says that there is none.
const MOST_DESCRIPTORS: libc::rlim_t = 1 << 20;
/// The descriptor after the standard streams.
const FIRST_EXTRA_DESCRIPTOR: i32 = 3;

/// Whatever the system refuses here stays as it was, and the program runs all the same.
pub(crate) fn prepare_process() {
    if let Ok((soft, hard)) = getrlimit(Resource::RLIMIT_NOFILE)
        && soft < hard.min(MOST_DESCRIPTORS)
    {
        let _ = setrlimit(Resource::RLIMIT_NOFILE, hard.min(MOST_DESCRIPTORS), hard);
    }
    // A write past `ulimit -f` then fails with EFBIG.
    survive(Signal::SIGXFSZ);
}

/// A child that kept open a pipe which this process inherited would keep whoever reads it waiting.
pub(crate) fn keep_descriptors_from_children() {
    close_fds::set_fds_cloexec(FIRST_EXTRA_DESCRIPTOR, &[]);
}

/// Unlike ignoring the signal, this does not pass on to a program that replaces this one.
fn survive(signal: Signal) {
    extern "C" fn do_nothing(_: libc::c_int) {}
    let action = SigAction::new(SigHandler::Handler(do_nothing), SaFlags::SA_RESTART, SigSet::empty());
    // SAFETY: the handler does nothing, and the old one is not used.
    let _ = unsafe { sigaction(signal, &action) };
}

/// Whether a child would inherit an ignored signal, as under `nohup`. The standard library resets only `SIGPIPE` for it.
pub(crate) fn ignores_signals() -> bool {
    Signal::iterator().filter(|&signal| signal != Signal::SIGPIPE).any(|signal| {
        // SAFETY: all zeros are a valid `sigaction`, and with no new action the call only fills it in.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal as i32, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
        }
    })
}

/// Replaces the process, and so returns only with an error.
pub(crate) fn execute(file: String, arguments: Vec<String>, variables: Vec<String>) -> nix::Result<()> {
    let to_c = |text: String| CString::new(text).map_err(|_| Errno::EINVAL);
    let all_to_c = |texts: Vec<String>| texts.into_iter().map(to_c).collect::<nix::Result<Vec<_>>>();
    survive(Signal::SIGPIPE);
    nix::unistd::execve(&to_c(file)?, &all_to_c(arguments)?, &all_to_c(variables)?).map(drop)
}

/// Packages choose their binaries by it.
pub(crate) fn glibc_version() -> Option<String> {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it gives a static string that ends with a zero.
    return Some(unsafe { std::ffi::CStr::from_ptr(libc::gnu_get_libc_version()) }.to_string_lossy().into_owned());
    #[cfg(not(all(target_os = "linux", target_env = "gnu")))]
    None
}

/// Changes the process's own environment, which only addons read once it has started. With no value, it deletes the variable. As in
/// C, a null byte ends either text, and a name with `=` in it is ignored.
pub(crate) fn set_variable(name: &str, value: Option<&str>) {
    fn until_null(text: &str) -> &str {
        text.split_once('\0').map_or(text, |(start, _)| start)
    }
    let name = until_null(name);
    if name.is_empty() || name.contains('=') {
        return;
    }
    // SAFETY: Rust's readers take a lock. As in Node, a program must not change `process.env` while C reads it on another thread.
    unsafe {
        match value {
            Some(value) => std::env::set_var(name, until_null(value)),
            None => std::env::remove_var(name),
        }
    }
}
