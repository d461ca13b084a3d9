//! Writing live cells to a file, and mapping the file as the start of a new heap.
//!
//! The file is a header, the cells and the buffers, each starting at a multiple of [`ALIGNMENT`]. The header is five
//! little-endian 64-bit words: a magic number, the writer's fingerprint, the root's offset, and the two lengths.

use crate::{Heap, HeapOptions, STATE, STATE_PRISTINE};
use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::FileExt;

const MAGIC: u64 = u64::from_le_bytes(*b"glowplug");
/// The largest page size in use.
const ALIGNMENT: usize = 64 << 10;

#[derive(Debug)]
pub enum ImageError {
    NotAnImage,
    OtherBuild,
    Truncated,
    Io(io::Error),
}

impl std::fmt::Display for ImageError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            ImageError::NotAnImage => f.write_str("the file is not a Glowplug image"),
            ImageError::OtherBuild => f.write_str("the image was written by another build of Glowplug"),
            ImageError::Truncated => f.write_str("the image is not of the length that its header gives"),
            ImageError::Io(error) => error.fmt(f),
        }
    }
}

impl std::error::Error for ImageError {}

impl From<io::Error> for ImageError {
    fn from(error: io::Error) -> Self {
        ImageError::Io(error)
    }
}

/// Copies cells, compacted, into a scratch heap in which its user rewrites their references.
pub struct ImageWriter {
    pub copy: Heap,
    prefix: u32,
    end: u32,
    /// The new offset for each eight bytes of the source.
    forwarding: Vec<u32>,
    pending: Vec<(u32, u32)>,
    buffers: Vec<u8>,
}

impl ImageWriter {
    /// The first `prefix` bytes keep their offsets, and refer to nothing after them.
    pub fn new(source: &Heap, prefix: u32) -> io::Result<ImageWriter> {
        let mut copy = Heap::new(HeapOptions::default(), u32::MAX - (1 << 20))?;
        copy.region.slice_mut(0, prefix).copy_from_slice(source.region.slice::<u8>(0, prefix));
        let forwarding = vec![0; source.block_start(source.blocks.len() as u32) as usize / 8];
        Ok(ImageWriter { copy, prefix, end: prefix, forwarding, pending: Vec::new(), buffers: Vec::new() })
    }

    /// The offset in the image of a source cell, which is copied if this is the first time that it is met.
    pub fn forward(&mut self, source: &Heap, cell: u32, size: impl FnOnce() -> u32) -> u32 {
        if cell < self.prefix {
            return cell;
        }
        if self.forwarding[cell as usize / 8] == 0 {
            let size = size();
            let new = self.append(source.region.slice(cell, size));
            self.forwarding[cell as usize / 8] = new;
            self.pending.push((cell, new));
        }
        self.forwarding[cell as usize / 8]
    }

    /// Adds a cell that the source does not have.
    pub fn append(&mut self, cell: &[u8]) -> u32 {
        let (new, size) = (self.end, cell.len() as u32);
        self.copy.region.slice_mut(new, size).copy_from_slice(cell);
        self.copy.region.write(new + STATE, STATE_PRISTINE);
        self.end += size.next_multiple_of(8);
        new
    }

    /// The old and new offsets of a cell whose references have yet to be rewritten.
    pub fn next_to_rewrite(&mut self) -> Option<(u32, u32)> {
        self.pending.pop()
    }

    /// Adds to the second region, giving the new offset.
    pub fn append_buffer(&mut self, bytes: &[u8]) -> usize {
        let offset = self.buffers.len();
        self.buffers.extend_from_slice(bytes);
        self.buffers.resize((self.buffers.len() + 1).next_multiple_of(16), 0);
        offset
    }

    pub fn finish(self, fingerprint: u64, root: u32, out: &mut impl Write) -> io::Result<()> {
        let words = [MAGIC, fingerprint, root.into(), self.end.into(), self.buffers.len() as u64];
        for section in [words.map(u64::to_le_bytes).as_flattened(), self.copy.region.slice(0, self.end), &self.buffers]
        {
            out.write_all(section)?;
            out.write_all(&vec![0; section.len().next_multiple_of(ALIGNMENT) - section.len()])?;
        }
        Ok(())
    }
}

impl Heap {
    /// A heap that starts with the image's cells, and the offset of the root. No cell is read.
    pub fn from_image(options: HeapOptions, file: &File, fingerprint: u64) -> Result<(Heap, u32), ImageError> {
        let mut header = [[0; 8]; 5];
        file.read_exact_at(header.as_flattened_mut(), 0).map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => ImageError::NotAnImage,
            _ => error.into(),
        })?;
        let [magic, writer, root, cells, buffers] = header.map(u64::from_le_bytes);
        if magic != MAGIC || root >= cells || cells > u64::from(u32::MAX) - (1 << 20) || buffers > 1 << 36 {
            return Err(ImageError::NotAnImage);
        }
        if writer != fingerprint {
            return Err(ImageError::OtherBuild);
        }
        let [cells, buffers] = [cells, buffers].map(|len| (len as usize).next_multiple_of(ALIGNMENT));
        if file.metadata()?.len() != (ALIGNMENT + cells + buffers) as u64 {
            return Err(ImageError::Truncated);
        }
        let mut heap = Heap::new(options, cells as u32)?;
        heap.region.overlay(cells, file, ALIGNMENT as u64)?;
        if buffers > 0 {
            heap.buffers.overlay(buffers, file, (ALIGNMENT + cells) as u64)?;
        }
        Ok((heap, root as u32))
    }
}
