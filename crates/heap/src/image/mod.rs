//! Writing live cells to a file, and mapping the file as the start of a new heap.
//!
//! The file is a header and four sections, each starting at a multiple of [`ALIGNMENT`]: the cells, two of machine code, which
//! the heap only carries, and patches.
//!
//! An *overlay* is an image that continues another, its *base*. Its cells lie after the base's, and its patches are the words of
//! the base that differ. Other images have no patches.

mod reader;
mod writer;

pub use reader::{Image, ImageSource, Section};
pub use writer::ImageWriter;

use std::io;
use twox_hash::XxHash64;

const MAGIC: u64 = u64::from_le_bytes(*b"glowplug");
/// The largest page size in use.
pub const ALIGNMENT: usize = 64 << 10;
const PATCHES: usize = 3;
/// An offset, then the eight bytes for it.
const PATCH_SIZE: usize = 12;
const MAX_CELLS: u32 = u32::MAX - (1 << 20);

#[derive(Debug)]
pub enum ImageError {
    NotAnImage,
    OtherBuild,
    Truncated,
    Damaged,
    Io(io::Error),
}

impl std::fmt::Display for ImageError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            ImageError::NotAnImage => f.write_str("it is not a Glowplug snapshot"),
            ImageError::OtherBuild => f.write_str("it was written by another build of Glowplug"),
            ImageError::Truncated => f.write_str("it has been truncated or added to"),
            ImageError::Damaged => f.write_str("it is damaged: its checksum does not match"),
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

/// In the file it is little-endian 64-bit words: the magic number, these fields, and a checksum of those.
struct Header {
    /// Second in every version, so that any build can tell that another wrote the file.
    fingerprint: u64,
    root: u32,
    /// Says what can run the machine code.
    machine: u64,
    /// Without their padding.
    lengths: [u64; 4],
    body_checksum: u64,
}

impl Header {
    const SIZE: usize = 80;

    fn encode(&self) -> Vec<u8> {
        let words = [MAGIC, self.fingerprint, self.root.into(), self.machine].into_iter();
        let mut bytes: Vec<u8> =
            words.chain(self.lengths).chain([self.body_checksum]).flat_map(u64::to_le_bytes).collect();
        bytes.extend(XxHash64::oneshot(0, &bytes).to_le_bytes());
        bytes
    }

    fn decode(bytes: &[u8], fingerprint: u64) -> Result<Header, ImageError> {
        if !bytes.starts_with(&MAGIC.to_le_bytes()) {
            return Err(ImageError::NotAnImage);
        }
        let words: &[[u8; 8]; Header::SIZE / 8] = bytes.as_chunks().0.first_chunk().ok_or(ImageError::Truncated)?;
        let [_, writer, root, machine, lengths @ .., body_checksum, checksum] = words.map(u64::from_le_bytes);
        if writer != fingerprint {
            return Err(ImageError::OtherBuild);
        }
        let has_root = root < lengths[0] || lengths[PATCHES] > 0;
        let is_in_range = has_root && lengths[0] <= MAX_CELLS.into() && lengths.iter().all(|&len| len < 1 << 36);
        if checksum != XxHash64::oneshot(0, &bytes[..Header::SIZE - 8]) || !is_in_range {
            return Err(ImageError::Damaged);
        }
        Ok(Header { fingerprint, root: root as u32, machine, lengths, body_checksum })
    }

    /// Where a section starts. After the last comes the end of the image.
    fn position(&self, section: usize) -> u64 {
        let padded = self.lengths[..section].iter().map(|len| len.next_multiple_of(ALIGNMENT as u64));
        ALIGNMENT as u64 + padded.sum::<u64>()
    }
}
