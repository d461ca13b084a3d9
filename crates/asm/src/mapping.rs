//! Executable memory in which no address is ever both writable and executable.

use libc::{PROT_EXEC, PROT_READ, PROT_WRITE, c_int};
use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::ptr;

/// A multiple of every page size in use.
pub(crate) const GRANULE: usize = 64 << 10;
const FIRST_BATCH: usize = 16 << 10;
const LARGEST_BATCH: usize = 256 << 10;

pub(crate) struct Mapping {
    executable: *mut u8,
    /// A second view of the same pages. Without one, pages are made writable for the length of each write.
    writable: Option<*mut u8>,
    size: usize,
    /// How much of the start is a file.
    overlaid: usize,
    prefaulted: usize,
}

// SAFETY: the mapping is owned by this value alone, and is not tied to a thread.
unsafe impl Send for Mapping {}

fn map(size: usize, sharing: c_int) -> io::Result<*mut u8> {
    let flags = sharing | libc::MAP_ANON | libc::MAP_NORESERVE;
    // SAFETY: a new anonymous mapping at an address of the kernel's choice disturbs nothing.
    let address = unsafe { libc::mmap(ptr::null_mut(), size, PROT_READ | PROT_EXEC, flags, -1, 0) };
    if address == libc::MAP_FAILED { Err(io::Error::last_os_error()) } else { Ok(address.cast()) }
}

/// # Safety
/// The range is within a `Mapping`, and nothing uses it in a way that `protection` forbids until that is undone.
unsafe fn protect(start: *mut u8, len: usize, protection: c_int) -> io::Result<()> {
    // SAFETY: the caller's promise.
    if unsafe { libc::mprotect(start.cast(), len, protection) } == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

impl Mapping {
    pub fn new(size: usize) -> io::Result<Mapping> {
        Mapping::with_two_views(size).or_else(|_| Mapping::with_one_view(size))
    }

    fn with_one_view(size: usize) -> io::Result<Mapping> {
        Ok(Mapping { executable: map(size, libc::MAP_PRIVATE)?, writable: None, size, overlaid: 0, prefaulted: 0 })
    }

    #[cfg(target_os = "linux")]
    fn with_two_views(size: usize) -> io::Result<Mapping> {
        let mut mapping =
            Mapping { executable: map(size, libc::MAP_SHARED)?, writable: None, size, overlaid: 0, prefaulted: 0 };
        // SAFETY: with an old size of 0, this leaves our shared mapping alone and makes another view of it.
        let view = unsafe { libc::mremap(mapping.executable.cast(), 0, size, libc::MREMAP_MAYMOVE) };
        if view == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        mapping.writable = Some(view.cast());
        // SAFETY: the view is ours, and is never run.
        unsafe { protect(view.cast(), size, PROT_READ | PROT_WRITE)? };
        Ok(mapping)
    }

    #[cfg(not(target_os = "linux"))]
    fn with_two_views(_size: usize) -> io::Result<Mapping> {
        Err(io::ErrorKind::Unsupported.into())
    }

    /// Puts a view of part of a file over the start, which can then not be written. A `noexec` mount refuses.
    pub fn overlay(&mut self, file: &File, position: u64, len: usize) -> io::Result<()> {
        assert!(len <= self.size && len.is_multiple_of(GRANULE));
        let (access, flags) = (PROT_READ | PROT_EXEC, libc::MAP_PRIVATE | libc::MAP_FIXED);
        // SAFETY: the range lies within this mapping, and `&mut self` shows that nothing borrows it.
        let mapped = unsafe {
            libc::mmap(self.executable.cast(), len, access, flags, file.as_raw_fd(), position as libc::off_t)
        };
        if mapped == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        (self.overlaid, self.prefaulted) = (len, len);
        Ok(())
    }

    #[inline]
    pub fn base(&self) -> *const u8 {
        self.executable
    }

    pub fn read(&self, offset: usize, len: usize) -> &[u8] {
        assert!(offset + len <= self.size);
        // SAFETY: the range is mapped and readable, and writing needs `&mut self`.
        unsafe { std::slice::from_raw_parts(self.executable.add(offset), len) }
    }

    pub fn write(&mut self, offset: usize, bytes: &[u8]) -> io::Result<()> {
        self.copy_in(offset, bytes)?;
        crate::instruction_cache::publish(self.read(offset, bytes.len()));
        Ok(())
    }

    fn copy_in(&mut self, offset: usize, bytes: &[u8]) -> io::Result<()> {
        let end = offset + bytes.len();
        assert!(offset >= self.overlaid && end <= self.size);
        if let Some(writable) = self.writable {
            if end > self.prefaulted {
                self.prefault(writable, end);
            }
            // SAFETY: the range is within the writable view, and `bytes` cannot borrow from `self`.
            unsafe { ptr::copy_nonoverlapping(bytes.as_ptr(), writable.add(offset), bytes.len()) };
            return Ok(());
        }
        let first = offset - offset % GRANULE;
        let len = end.next_multiple_of(GRANULE).min(self.size) - first;
        // SAFETY: the range is within the mapping. Its code belongs to this thread, which is here until it is
        // executable again.
        unsafe {
            protect(self.executable.add(first), len, PROT_READ | PROT_WRITE)?;
            ptr::copy_nonoverlapping(bytes.as_ptr(), self.executable.add(offset), bytes.len());
            protect(self.executable.add(first), len, PROT_READ | PROT_EXEC)
        }
    }

    /// Faults in both views up to `end` and some way past it: one call costs far less than a fault for each page.
    #[cold]
    fn prefault(&mut self, writable: *mut u8, end: usize) {
        // SAFETY: this only reads a setting.
        let (start, page) = (self.prefaulted, FIRST_BATCH.max(unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize));
        let batch = ((start - self.overlaid) / 2).clamp(FIRST_BATCH, LARGEST_BATCH);
        self.prefaulted = end.max(start + batch).next_multiple_of(page).min(self.size);
        #[cfg(target_os = "linux")]
        for (view, advice) in [(writable, libc::MADV_POPULATE_WRITE), (self.executable, libc::MADV_POPULATE_READ)] {
            // SAFETY: the range is within the view, and its contents do not change. If an old kernel refuses, the
            // pages fault in when touched.
            unsafe { libc::madvise(view.add(start).cast(), self.prefaulted - start, advice) };
        }
        #[cfg(not(target_os = "linux"))]
        let _ = writable;
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        for view in self.writable.into_iter().chain([self.executable]) {
            // SAFETY: the view is ours, and no borrow of it outlives `self`.
            unsafe { libc::munmap(view.cast(), self.size) };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn writes_show_in_the_executable_view() {
        for mut mapping in [Mapping::new(1 << 20).unwrap(), Mapping::with_one_view(1 << 20).unwrap()] {
            for offset in [0, GRANULE - 2, (1 << 20) - 4] {
                mapping.write(offset, b"code").unwrap();
                assert_eq!(mapping.read(offset, 4), b"code");
            }
        }
    }
}
