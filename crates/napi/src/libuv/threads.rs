//! Threads, locks and the clock. On Unix, libuv's types for them are those of POSIX.

use crate::abi::Data;
use libc::{pthread_cond_t, pthread_mutex_t, pthread_once_t, pthread_rwlock_t, pthread_t};
use std::ffi::{c_int, c_uint, c_void};
use std::ptr::{null, null_mut};
use std::time::Duration;

/// Each is one call of POSIX, which gives an error's number where libuv gives its negation. Those that libuv declares `void` have
/// their result ignored.
macro_rules! posix {
    ($($name:ident($($parameter:ident: $type:ty),*) => $call:expr;)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name($($parameter: $type),*) -> c_int {
            // SAFETY: libuv asks of the addon what POSIX asks of this call.
            -unsafe { $call }
        }
    )*};
}

posix! {
    uv_mutex_init(mutex: *mut pthread_mutex_t) => libc::pthread_mutex_init(mutex, null());
    uv_mutex_destroy(mutex: *mut pthread_mutex_t) => libc::pthread_mutex_destroy(mutex);
    uv_mutex_lock(mutex: *mut pthread_mutex_t) => libc::pthread_mutex_lock(mutex);
    uv_mutex_trylock(mutex: *mut pthread_mutex_t) => libc::pthread_mutex_trylock(mutex);
    uv_mutex_unlock(mutex: *mut pthread_mutex_t) => libc::pthread_mutex_unlock(mutex);
    uv_rwlock_init(lock: *mut pthread_rwlock_t) => libc::pthread_rwlock_init(lock, null());
    uv_rwlock_destroy(lock: *mut pthread_rwlock_t) => libc::pthread_rwlock_destroy(lock);
    uv_rwlock_rdlock(lock: *mut pthread_rwlock_t) => libc::pthread_rwlock_rdlock(lock);
    uv_rwlock_wrlock(lock: *mut pthread_rwlock_t) => libc::pthread_rwlock_wrlock(lock);
    uv_rwlock_rdunlock(lock: *mut pthread_rwlock_t) => libc::pthread_rwlock_unlock(lock);
    uv_rwlock_wrunlock(lock: *mut pthread_rwlock_t) => libc::pthread_rwlock_unlock(lock);
    uv_cond_init(condition: *mut pthread_cond_t) => libc::pthread_cond_init(condition, null());
    uv_cond_destroy(condition: *mut pthread_cond_t) => libc::pthread_cond_destroy(condition);
    uv_cond_signal(condition: *mut pthread_cond_t) => libc::pthread_cond_signal(condition);
    uv_cond_broadcast(condition: *mut pthread_cond_t) => libc::pthread_cond_broadcast(condition);
    uv_cond_wait(condition: *mut pthread_cond_t, mutex: *mut pthread_mutex_t) => libc::pthread_cond_wait(condition, mutex);
    uv_once(guard: *mut pthread_once_t, function: extern "C" fn()) => libc::pthread_once(guard, function);
    uv_thread_join(thread: &pthread_t) => libc::pthread_join(*thread, null_mut());
}

/// Elsewhere libuv's semaphores are not those of POSIX.
#[cfg(target_os = "linux")]
mod semaphores {
    use libc::sem_t;
    use std::ffi::{c_int, c_uint};

    /// Gives zero or the error's number, and tries again after a signal.
    fn error_of(call: impl Fn() -> c_int) -> c_int {
        let attempt =
            || if call() == 0 { 0 } else { std::io::Error::last_os_error().raw_os_error().unwrap_or(libc::EINVAL) };
        std::iter::repeat_with(attempt).find(|&error| error != libc::EINTR).unwrap_or(0)
    }

    posix! {
        uv_sem_init(semaphore: *mut sem_t, value: c_uint) => error_of(|| libc::sem_init(semaphore, 0, value));
        uv_sem_destroy(semaphore: *mut sem_t) => error_of(|| libc::sem_destroy(semaphore));
        uv_sem_post(semaphore: *mut sem_t) => error_of(|| libc::sem_post(semaphore));
        uv_sem_wait(semaphore: *mut sem_t) => error_of(|| libc::sem_wait(semaphore));
        uv_sem_trywait(semaphore: *mut sem_t) => error_of(|| libc::sem_trywait(semaphore));
    }
}

#[unsafe(no_mangle)]
extern "C" fn uv_thread_create(thread: *mut pthread_t, entry: extern "C" fn(Data), data: Data) -> c_int {
    type Start = (extern "C" fn(Data), Data);
    extern "C" fn run(start: *mut c_void) -> *mut c_void {
        // SAFETY: it is the box that is made below.
        let (entry, data) = *unsafe { Box::<Start>::from_raw(start.cast()) };
        entry(data);
        null_mut()
    }
    let start = Box::<Start>::into_raw(Box::new((entry, data)));
    // SAFETY: the addon has given a place for the thread. The box is the new thread's, or is taken back if there is none.
    unsafe {
        let error = libc::pthread_create(thread, null(), run, start.cast());
        if error != 0 {
            drop(Box::from_raw(start));
        }
        -error
    }
}

#[unsafe(no_mangle)]
extern "C" fn uv_thread_self() -> pthread_t {
    // SAFETY: it has no conditions.
    unsafe { libc::pthread_self() }
}

#[unsafe(no_mangle)]
extern "C" fn uv_thread_equal(left: &pthread_t, right: &pthread_t) -> c_int {
    (left == right).into()
}

#[unsafe(no_mangle)]
extern "C" fn uv_sleep(milliseconds: c_uint) {
    std::thread::sleep(Duration::from_millis(milliseconds.into()));
}

/// Nanoseconds on the monotonic clock.
#[unsafe(no_mangle)]
extern "C" fn uv_hrtime() -> u64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the place is a local.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &raw mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32).as_nanos() as u64
}

#[unsafe(no_mangle)]
extern "C" fn uv_os_getpid() -> c_int {
    std::process::id() as c_int
}
