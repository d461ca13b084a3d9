//! Making an image.

use super::{ALIGNMENT, Header, Image, MAX_CELLS};
use crate::{Heap, HeapOptions, Region, STATE, STATE_PRISTINE};
use std::hash::Hasher;
use std::io::{self, Write};
use twox_hash::XxHash3_64;

const SPARE_BYTES: usize = 32 << 20;

/// Copies cells, compacted, into a scratch heap in which its user rewrites their references.
pub struct ImageWriter {
    pub copy: Heap,
    prefix: u32,
    end: u32,
    /// The new offset for each eight bytes of the source.
    forwarding: Vec<u32>,
}

impl ImageWriter {
    /// The first `prefix` bytes keep their offsets.
    pub fn new(source: &Heap, prefix: u32) -> io::Result<ImageWriter> {
        // The cells that only an image has, such as its table of atoms, take less than the others.
        // Shared buffers that another runtime made are copied too, and count only as reported.
        let capacity = (2 * source.size() + source.reported_bytes() + SPARE_BYTES).min(MAX_CELLS as usize) as u32;
        let mut copy =
            Heap::in_region(Region::reserve(capacity as usize, capacity)?, HeapOptions::default(), capacity, capacity);
        copy.region.slice_mut(0, prefix).copy_from_slice(source.region.slice::<u8>(0, prefix));
        let forwarding = vec![0; source.extent() as usize / 8];
        Ok(ImageWriter { copy, prefix, end: prefix, forwarding })
    }

    /// Gives the source's `cell` a place in the image, with these contents.
    pub fn place(&mut self, cell: u32, contents: &[u8]) -> io::Result<u32> {
        let copy = self.append(contents)?;
        self.forwarding[cell as usize / 8] = copy;
        Ok(copy)
    }

    /// The offset in the image of a cell that has been placed.
    pub fn forwarded(&self, cell: u32) -> u32 {
        if cell < self.prefix {
            return cell;
        }
        let copy = self.forwarding[cell as usize / 8];
        assert!(copy != 0, "a cell that the image refers to has no place in it");
        copy
    }

    /// For a cell among the first `prefix` bytes that the source has written to.
    pub fn keep(&mut self, cell: u32) {
        self.copy.region.write(cell + STATE, STATE_PRISTINE);
    }

    /// Adds a cell that the source does not have.
    pub fn append(&mut self, cell: &[u8]) -> io::Result<u32> {
        self.append_parts(&[cell])
    }

    /// `append`, for a cell whose contents are in several pieces.
    pub fn append_parts(&mut self, parts: &[&[u8]]) -> io::Result<u32> {
        let (copy, size) = (self.end, parts.iter().map(|part| part.len()).sum::<usize>());
        let end =
            u32::try_from(copy as usize + size.next_multiple_of(8)).ok().filter(|&end| self.copy.is_immortal(end));
        self.end = end.ok_or_else(|| io::Error::other("the heap is too large for a snapshot"))?;
        parts.iter().fold(copy, |at, part| {
            self.copy.region.slice_mut(at, part.len() as u32).copy_from_slice(part);
            at + part.len() as u32
        });
        self.copy.region.write(copy + STATE, STATE_PRISTINE);
        Ok(copy)
    }

    /// Gives the size of what it wrote. `machine` says what can run the `code`.
    pub fn finish(
        self,
        fingerprint: u64,
        root: u32,
        machine: u64,
        code: [&[u8]; 2],
        out: &mut impl Write,
    ) -> io::Result<u64> {
        write_sections(fingerprint, root, machine, [self.copy.region.slice(0, self.end), code[0], code[1], &[]], out)
    }

    /// `finish`, for an overlay. The prefix is all of the base's cells.
    pub fn finish_overlay(self, base: &Image, machine: u64, code: [&[u8]; 2], out: &mut impl Write) -> io::Result<u64> {
        let original = base.map(HeapOptions::default(), None)?;
        let [old, new] = [&original, &self.copy].map(|heap| heap.region.slice::<u8>(0, self.prefix).as_chunks::<8>().0);
        let changed = (0u32..).step_by(8).zip(old.iter().zip(new)).filter(|(_, (old, new))| old != new);
        let patches: Vec<u8> =
            changed.flat_map(|(offset, (_, &new))| offset.to_le_bytes().into_iter().chain(new)).collect();
        let cells = self.copy.region.slice(self.prefix, self.end - self.prefix);
        write_sections(base.fingerprint_for_overlay(), base.root(), machine, [cells, code[0], code[1], &patches], out)
    }
}

fn write_sections(
    fingerprint: u64,
    root: u32,
    machine: u64,
    sections: [&[u8]; 4],
    out: &mut impl Write,
) -> io::Result<u64> {
    let zeros = vec![0; ALIGNMENT];
    let padding = |len: usize| &zeros[..len.next_multiple_of(ALIGNMENT) - len];
    let body = sections.into_iter().flat_map(|section| [section, padding(section.len())]);
    let body = std::iter::once(padding(Header::SIZE)).chain(body);
    let mut checksum = XxHash3_64::new();
    body.clone().for_each(|piece| checksum.write(piece));
    let lengths = sections.map(|section| section.len() as u64);
    let header = Header { fingerprint, root, machine, lengths, body_checksum: checksum.finish() };
    out.write_all(&header.encode())?;
    body.into_iter().try_for_each(|piece| out.write_all(piece))?;
    Ok(header.position(sections.len()))
}
