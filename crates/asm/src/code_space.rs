//! Where a runtime's machine code lives.

use crate::Masm;
use crate::mapping::{GRANULE, Mapping};
use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;

const ALIGNMENT: u32 = 16;
/// Under `ulimit -v`, each view of a space takes at most one byte in this many of the address space.
const ADDRESS_SPACE_SHARE: u64 = 64;

/// A position in a [`CodeSpace`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Default)]
#[repr(transparent)]
pub struct CodeOffset(pub u32);

/// One installed piece of code.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct CodeRange {
    pub offset: CodeOffset,
    pub len: u32,
}

/// What [`CodeSpace::contents`] gave.
#[derive(Clone, Copy)]
pub enum SavedCode<'a> {
    /// It starts at a multiple of 64 KiB, and the file goes on to the next one after it.
    File {
        file: &'a File,
        position: u64,
        len: usize,
    },
    Bytes(&'a [u8]),
}

fn footprint(len: u32) -> u32 {
    len.max(1).next_multiple_of(ALIGNMENT)
}

/// Executable memory for one runtime. It never moves, and any two places in it are within reach of a direct call.
pub struct CodeSpace {
    mapping: Mapping,
    capacity: u32,
    /// Everything from here on is free.
    top: u32,
    /// The holes below `top`, as offset to size for merging, and as (size, offset) for finding the best fit.
    holes: BTreeMap<u32, u32>,
    holes_by_size: BTreeSet<(u32, u32)>,
}

impl CodeSpace {
    /// Address space only: memory is committed as it is used.
    pub const MAX_CAPACITY: u32 = if Masm::REACH < 256 << 20 { Masm::REACH } else { 256 << 20 };

    /// Fails where the system forbids executable memory, or has no address space left.
    pub fn new() -> io::Result<CodeSpace> {
        let share = rlimit::Resource::AS.get_soft().map_or(u64::MAX, |allowed| allowed / ADDRESS_SPACE_SHARE);
        let capacity = (share.min(CodeSpace::MAX_CAPACITY.into()) as u32).next_multiple_of(GRANULE as u32);
        Ok(CodeSpace {
            mapping: Mapping::new(capacity as usize)?,
            capacity,
            top: 0,
            holes: BTreeMap::new(),
            holes_by_size: BTreeSet::new(),
        })
    }

    /// A space that starts with saved code, and that code's range. A file is mapped if that is allowed and possible.
    pub fn starting_with(saved: SavedCode, may_map: bool) -> io::Result<(CodeSpace, CodeRange)> {
        let len = match saved {
            SavedCode::File { len, .. } => len,
            SavedCode::Bytes(bytes) => bytes.len(),
        };
        let (mut space, padded) = (CodeSpace::new()?, len.next_multiple_of(GRANULE));
        if len > space.capacity as usize {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        match saved {
            SavedCode::File { file, position, .. }
                if may_map && space.mapping.overlay(file, position, padded).is_ok() => {}
            SavedCode::File { file, position, .. } => {
                let mut bytes = vec![0; len];
                file.read_exact_at(&mut bytes, position)?;
                space.mapping.write(0, &bytes)?;
            }
            SavedCode::Bytes(bytes) => space.mapping.write(0, bytes)?,
        }
        space.top = padded as u32;
        Ok((space, CodeRange { offset: CodeOffset(0), len: len as u32 }))
    }

    /// All of the code. It runs at the start of any space.
    pub fn contents(&self) -> &[u8] {
        self.mapping.read(0, self.top as usize)
    }

    /// The address at which offset 0 runs.
    #[inline]
    pub fn base(&self) -> *const u8 {
        self.mapping.base()
    }

    #[inline]
    pub fn address(&self, offset: CodeOffset) -> *const u8 {
        self.base().wrapping_add(offset.0 as usize)
    }

    pub fn capacity(&self) -> u32 {
        self.capacity
    }

    /// The end of the highest piece of code.
    pub fn extent(&self) -> u32 {
        self.top
    }

    #[inline]
    pub fn bytes(&self, range: CodeRange) -> &[u8] {
        self.mapping.read(range.offset.0 as usize, range.len as usize)
    }

    /// Finishes the code and copies it in, aligned to 16 bytes; the first piece is at offset 0. `None` when the space
    /// is full. `masm` keeps its labels, which are relative to the start of the range.
    pub fn install(&mut self, masm: &mut Masm) -> Option<CodeRange> {
        self.install_with(masm.position(), |offset| masm.link(offset))
    }

    /// `install`, for code that is finished and refers to nothing outside itself.
    pub fn install_bytes(&mut self, code: &[u8]) -> Option<CodeRange> {
        self.install_with(code.len().try_into().ok()?, |_| code)
    }

    fn install_with<'a>(&mut self, len: u32, link: impl FnOnce(CodeOffset) -> &'a [u8]) -> Option<CodeRange> {
        let len = Some(len).filter(|&len| len <= self.capacity)?;
        let range = CodeRange { offset: CodeOffset(self.allocate(footprint(len))?), len };
        if self.mapping.write(range.offset.0 as usize, link(range.offset)).is_err() {
            self.free(range);
            return None;
        }
        Some(range)
    }

    /// Gives back a range that `install` returned, once nothing can run it.
    pub fn free(&mut self, range: CodeRange) {
        let mut start = range.offset.0;
        let mut end = start + footprint(range.len);
        if let Some((&before, &size)) = self.holes.range(..start).next_back()
            && before + size == start
        {
            self.remove_hole(before, size);
            start = before;
        }
        if let Some(&size) = self.holes.get(&end) {
            self.remove_hole(end, size);
            end += size;
        }
        if end == self.top {
            self.top = start;
        } else {
            self.add_hole(start, end - start);
        }
    }

    fn allocate(&mut self, size: u32) -> Option<u32> {
        if let Some(&(hole_size, offset)) = self.holes_by_size.range((size, 0)..).next() {
            self.remove_hole(offset, hole_size);
            if hole_size > size {
                self.add_hole(offset + size, hole_size - size);
            }
            return Some(offset);
        }
        let offset = self.top;
        self.top = Some(offset + size).filter(|&top| top <= self.capacity)?;
        Some(offset)
    }

    fn add_hole(&mut self, offset: u32, size: u32) {
        self.holes.insert(offset, size);
        self.holes_by_size.insert((size, offset));
    }

    fn remove_hole(&mut self, offset: u32, size: u32) {
        self.holes.remove(&offset);
        self.holes_by_size.remove(&(size, offset));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn freed_neighbours_merge_and_are_reused() {
        let mut space = CodeSpace::new().unwrap();
        let ranges =
            [10, 32, 16, 16].map(|len| CodeRange { offset: CodeOffset(space.allocate(footprint(len)).unwrap()), len });
        assert_eq!(ranges.map(|range| range.offset.0), [0, 16, 48, 64]);
        for index in [0, 2, 1] {
            space.free(ranges[index]);
        }
        assert_eq!(space.allocate(48), Some(0));
        space.free(ranges[3]);
        assert_eq!(space.extent(), 48);
        assert_eq!(space.allocate(space.capacity), None);
        assert_eq!(space.allocate(space.capacity - 48), Some(48));
    }
}
