//! The process's entry with glibc. Rust's own reads `/proc/self/maps` and maps a signal stack, only to word its message
//! about a stack overflow, and that is a twentieth of a short run. This does the rest of what it would.

#![allow(unsafe_code)]

use std::fs::OpenOptions;
use std::os::fd::IntoRawFd;

// SAFETY: the crate is `no_main`, so nothing else has this name.
#[unsafe(no_mangle)]
extern "C" fn main() -> libc::c_int {
    let mut streams = [0, 1, 2].map(|fd| libc::pollfd { fd, events: 0, revents: 0 });
    // SAFETY: the array has three elements, and ignoring a signal runs no code.
    unsafe {
        libc::poll(streams.as_mut_ptr(), 3, 0);
        libc::signal(libc::SIGPIPE, libc::SIG_IGN);
    }
    // A file that the program opens must not get the number of a standard stream that is closed.
    for _ in streams.iter().filter(|stream| stream.revents & libc::POLLNVAL != 0) {
        let Ok(file) = OpenOptions::new().read(true).write(true).open("/dev/null") else { return 1 };
        // SAFETY: the descriptor is open, and this only lets children inherit it.
        unsafe { libc::fcntl(file.into_raw_fd(), libc::F_SETFD, 0) };
    }
    crate::main();
    0
}
