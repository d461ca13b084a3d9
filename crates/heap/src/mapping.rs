//! Address space that is reserved up front and committed as it is touched.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::fd::AsRawFd;
use std::ptr;

/// Under `ulimit -v`, buffers leave free one byte in this many.
const SPARE_SHARE: usize = 16;

/// What `ulimit -v` allows the process, in bytes, if there is a limit.
pub fn address_space_limit() -> Option<usize> {
    rlimit::Resource::AS.get_soft().ok().filter(|&limit| limit != rlimit::INFINITY).map(|limit| limit as usize)
}

/// How much address space the process has mapped, in bytes, where the system tells.
pub(crate) fn address_space_used() -> Option<usize> {
    let pages: usize = std::fs::read_to_string("/proc/self/statm").ok()?.split(' ').next()?.parse().ok()?;
    Some(pages * page_size())
}

pub(crate) fn page_size() -> usize {
    // SAFETY: this only reads a number.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

/// The whole pages within a range. It is empty, and still within the range, if there are none.
pub(crate) fn whole_pages(bytes: Range<usize>) -> Range<usize> {
    let start = bytes.start.next_multiple_of(page_size()).min(bytes.end);
    start..start.max(bytes.end - bytes.end % page_size())
}

/// Zeroed, readable and writable memory that never moves.
pub struct Mapping {
    start: *mut u8,
    len: usize,
}

// SAFETY: a mapping is plain memory, owned by this value alone.
unsafe impl Send for Mapping {}
// SAFETY: a shared mapping gives only its address, and unsafe functions whose callers answer for the contents.
unsafe impl Sync for Mapping {}

impl Mapping {
    pub fn reserve(len: usize) -> io::Result<Mapping> {
        Mapping::with_access(len, libc::PROT_READ | libc::PROT_WRITE)
    }

    /// Any access to it faults, until `open` allows that.
    pub(crate) fn reserve_closed(len: usize) -> io::Result<Mapping> {
        Mapping::with_access(len, libc::PROT_NONE)
    }

    /// Makes the first `len` bytes readable and writable.
    pub(crate) fn open(&self, len: usize) -> bool {
        // SAFETY: the range lies within this mapping, and more access takes nothing from any user of it.
        len == 0 || unsafe { libc::mprotect(self.at(0, len), len, libc::PROT_READ | libc::PROT_WRITE) } == 0
    }

    fn with_access(len: usize, access: libc::c_int) -> io::Result<Mapping> {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: a new anonymous mapping at an address of the kernel's choice disturbs nothing.
        let start = unsafe { libc::mmap(ptr::null_mut(), len, access, flags, -1, 0) };
        if start == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        Ok(Mapping { start: start.cast(), len })
    }

    /// `reserve`, for as much as a script asks for. Under `ulimit -v` it must leave room for Rust's allocations, which cannot fail.
    pub(crate) fn reserve_leaving_room(len: usize) -> io::Result<Mapping> {
        let _room = address_space_limit().map(|limit| Mapping::reserve(limit / SPARE_SHARE)).transpose()?;
        Mapping::reserve(len)
    }

    #[inline]
    pub fn start(&self) -> *mut u8 {
        self.start
    }

    pub(crate) fn size(&self) -> usize {
        self.len
    }

    fn at(&self, offset: usize, len: usize) -> *mut libc::c_void {
        assert!(offset <= self.len && len <= self.len - offset);
        self.start.wrapping_add(offset).cast()
    }

    /// Puts a private view of part of a file over part of the mapping.
    pub(crate) fn overlay(&mut self, offset: usize, len: usize, file: &File, position: u64) -> io::Result<()> {
        let (access, flags) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_FIXED);
        // SAFETY: the range lies within this mapping, and `&mut self` shows that nothing borrows it.
        let mapped =
            unsafe { libc::mmap(self.at(offset, len), len, access, flags, file.as_raw_fd(), position as libc::off_t) };
        if mapped == libc::MAP_FAILED { Err(io::Error::last_os_error()) } else { Ok(()) }
    }

    /// Gives whole pages back to the system, and says whether they now read as zero. Their contents are lost in any case.
    ///
    /// # Safety
    /// Nothing borrows the pages.
    pub(crate) unsafe fn discard(&self, pages: Range<usize>) -> bool {
        let address = self.at(pages.start, pages.len());
        // SAFETY: the range lies within this mapping, and stays mapped. The caller has no use for what it held.
        pages.is_empty()
            || (unsafe { libc::madvise(address, pages.len(), libc::MADV_DONTNEED) } == 0 && cfg!(target_os = "linux"))
    }

    /// Has the system provide these pages now.
    pub(crate) fn populate(&self, offset: usize, len: usize) {
        let _address = self.at(offset, len);
        // SAFETY: the range lies within this mapping, and its contents do not change, even if another thread is writing them.
        #[cfg(target_os = "linux")]
        unsafe {
            libc::madvise(_address, len, libc::MADV_POPULATE_WRITE)
        };
    }

    /// One fault then brings in 2 MiB, at a tenth of the cost per byte. The system is free to refuse. With pages of
    /// 16 or 64 KiB a huge one is 32 or 512 MiB, which is too much to take at once.
    pub(crate) fn advise_huge_pages(&self, offset: usize, len: usize, _are_wanted: bool) {
        let _address = self.at(offset, len);
        #[cfg(target_os = "linux")]
        if page_size() == 4096 {
            let advice = if _are_wanted { libc::MADV_HUGEPAGE } else { libc::MADV_NOHUGEPAGE };
            // SAFETY: the range lies within this mapping, and the advice changes no contents.
            unsafe { libc::madvise(_address, len, advice) };
        }
    }
}

/// Has the system provide the pages of memory that is about to be written, in one call and not a fault for each.
pub fn prefault<T>(_memory: &mut [T]) {
    #[cfg(target_os = "linux")]
    {
        let span = _memory.as_mut_ptr_range();
        let pages = whole_pages(span.start.addr()..span.end.addr());
        // SAFETY: the pages lie within the slice, and their contents do not change. An old kernel refuses, which does no harm.
        unsafe { libc::madvise(span.start.with_addr(pages.start).cast(), pages.len(), libc::MADV_POPULATE_WRITE) };
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: this is the range that `reserve` mapped, and borrows of it have ended with `self`.
        unsafe { libc::munmap(self.start.cast(), self.len) };
    }
}

#[cfg(target_os = "linux")]
fn program_headers() -> &'static [libc::Elf64_Phdr] {
    // SAFETY: the kernel gives each process the address and number of its program headers, which stay mapped.
    unsafe {
        let first = libc::getauxval(libc::AT_PHDR) as *const libc::Elf64_Phdr;
        std::slice::from_raw_parts(first, libc::getauxval(libc::AT_PHNUM) as usize)
    }
}

/// The end of the executable's code and variables in memory, if it lies so low that its addresses look like offsets. Otherwise zero.
#[cfg(target_os = "linux")]
pub(crate) fn end_of_low_executable() -> u32 {
    const LOW: u64 = 256 << 20;
    let headers = program_headers();
    let end = headers
        .iter()
        .filter(|header| header.p_flags & libc::PF_W != 0)
        .map(|header| header.p_vaddr + header.p_memsz)
        .max()
        .unwrap_or(0);
    if (headers.as_ptr() as u64) < end && end < LOW { end as u32 } else { 0 }
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn end_of_low_executable() -> u32 {
    0
}

/// Where in the executable's file these bytes are, if they were loaded from it and cannot have changed.
#[cfg(target_os = "linux")]
pub(crate) fn position_in_executable(bytes: &[u8]) -> Option<u64> {
    let headers = program_headers();
    let table = headers.iter().find(|header| header.p_type == libc::PT_PHDR)?;
    let address = (bytes.as_ptr() as u64).wrapping_sub(headers.as_ptr() as u64).wrapping_add(table.p_vaddr);
    headers.iter().filter(|header| header.p_type == libc::PT_LOAD && header.p_flags & libc::PF_W == 0).find_map(
        |segment| {
            let within = address.checked_sub(segment.p_vaddr)?;
            (within.saturating_add(bytes.len() as u64) <= segment.p_filesz).then_some(segment.p_offset + within)
        },
    )
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn position_in_executable(_: &[u8]) -> Option<u64> {
    None
}
