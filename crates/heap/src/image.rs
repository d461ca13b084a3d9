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
pub const ALIGNMENT: usize = 64 << 10;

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

/// Where an image is.
#[derive(Clone, Copy)]
pub enum ImageSource<'a> {
    File(&'a File),
    /// If these bytes are part of the executable, and aligned to [`ALIGNMENT`], they are mapped from its file.
    Bytes(&'a [u8]),
}

struct Header {
    root: u32,
    cells: usize,
    buffers: usize,
}

const HEADER_SIZE: usize = 40;

impl Header {
    fn read(bytes: &[u8], fingerprint: u64, image_len: u64) -> Result<Header, ImageError> {
        let words: &[[u8; 8]; HEADER_SIZE / 8] = bytes.as_chunks().0.first_chunk().ok_or(ImageError::NotAnImage)?;
        let [magic, writer, root, cells, buffers] = words.map(u64::from_le_bytes);
        if magic != MAGIC || root >= cells || cells > u64::from(u32::MAX) - (1 << 20) || buffers > 1 << 36 {
            return Err(ImageError::NotAnImage);
        }
        if writer != fingerprint {
            return Err(ImageError::OtherBuild);
        }
        let [cells, buffers] = [cells, buffers].map(|len| (len as usize).next_multiple_of(ALIGNMENT));
        if image_len != (ALIGNMENT + cells + buffers) as u64 {
            return Err(ImageError::Truncated);
        }
        Ok(Header { root: root as u32, cells, buffers })
    }

    fn map(&self, heap: &mut Heap, file: &File, start: u64) -> io::Result<()> {
        heap.region.overlay(self.cells, file, start + ALIGNMENT as u64)?;
        if self.buffers > 0 {
            heap.buffers.overlay(self.buffers, file, start + (ALIGNMENT + self.cells) as u64)?;
        }
        Ok(())
    }
}

/// The running executable, and the position in it of these bytes.
fn find_in_executable(bytes: &[u8]) -> Option<(File, u64)> {
    let position = crate::mapping::position_in_executable(bytes).filter(|position| position % ALIGNMENT as u64 == 0)?;
    let (file, mut header) = (File::open("/proc/self/exe").ok()?, [0; HEADER_SIZE]);
    // The link names the dynamic loader instead, if that was run by hand.
    file.read_exact_at(&mut header, position).ok()?;
    bytes.starts_with(&header).then_some((file, position))
}

impl Heap {
    /// A heap that starts with the image's cells, and the offset of the root. Mapping reads no cell.
    pub fn from_image(options: HeapOptions, source: ImageSource, fingerprint: u64) -> Result<(Heap, u32), ImageError> {
        let header = match source {
            ImageSource::Bytes(bytes) => Header::read(bytes, fingerprint, bytes.len() as u64)?,
            ImageSource::File(file) => {
                let (len, mut bytes) = (file.metadata()?.len(), [0; HEADER_SIZE]);
                let bytes = &mut bytes[..len.min(HEADER_SIZE as u64) as usize];
                file.read_exact_at(bytes, 0)?;
                Header::read(bytes, fingerprint, len)?
            }
        };
        let mut heap = Heap::new(options, header.cells as u32)?;
        match source {
            ImageSource::File(file) => header.map(&mut heap, file, 0)?,
            ImageSource::Bytes(bytes) => match find_in_executable(bytes) {
                Some((file, position)) => header.map(&mut heap, &file, position)?,
                None => {
                    let (cells, buffers) = bytes[ALIGNMENT..].split_at(header.cells);
                    heap.region.slice_mut(0, cells.len() as u32).copy_from_slice(cells);
                    heap.buffers.start_with(buffers)?;
                }
            },
        }
        Ok((heap, header.root))
    }
}
