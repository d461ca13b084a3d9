//! Checking and mapping an image.

use super::{ALIGNMENT, Header, ImageError, MAX_CELLS, PATCH_SIZE, PATCHES};
use crate::{Heap, HeapOptions};
use std::fs::File;
use std::hash::Hasher;
use std::os::unix::fs::FileExt;
use twox_hash::XxHash3_64;

/// Where an image is.
#[derive(Clone, Copy)]
pub enum ImageSource<'a> {
    /// The rest of the file from `start`, which is a multiple of [`ALIGNMENT`].
    File { file: &'a File, start: u64 },
    /// If these bytes are part of the executable, and aligned to [`ALIGNMENT`], they are mapped from its file.
    Bytes(&'a [u8]),
}

#[derive(Clone, Copy)]
pub enum Section<'a> {
    /// Zeros follow it, up to a multiple of [`ALIGNMENT`].
    File {
        file: &'a File,
        position: u64,
        len: usize,
    },
    Bytes(&'a [u8]),
}

/// An image whose header and length have been checked.
pub struct Image<'a> {
    header: Header,
    source: ImageSource<'a>,
    executable: Option<(File, u64)>,
}

/// The header of these bytes, with the running executable and their position in it. It does not touch their pages.
fn find_in_executable(bytes: &[u8], fingerprint: u64) -> Option<(Header, (File, u64))> {
    let position = crate::mapping::position_in_executable(bytes).filter(|position| position % ALIGNMENT as u64 == 0)?;
    let (file, mut header) = (File::open("/proc/self/exe").ok()?, [0; Header::SIZE]);
    // The link names the dynamic loader instead, if that was run by hand. No header is found there.
    file.read_exact_at(&mut header, position).ok()?;
    Some((Header::decode(&header, fingerprint).ok()?, (file, position)))
}

impl<'a> Image<'a> {
    pub fn open(source: ImageSource<'a>, fingerprint: u64) -> Result<Image<'a>, ImageError> {
        let (header, len, executable) = match source {
            ImageSource::Bytes(bytes) => match find_in_executable(bytes, fingerprint) {
                Some((header, executable)) => (header, bytes.len() as u64, Some(executable)),
                None => (Header::decode(bytes, fingerprint)?, bytes.len() as u64, None),
            },
            ImageSource::File { file, start } => {
                let (len, mut bytes) = (file.metadata()?.len().saturating_sub(start), [0; Header::SIZE]);
                let bytes = &mut bytes[..len.min(Header::SIZE as u64) as usize];
                file.read_exact_at(bytes, start)?;
                (Header::decode(bytes, fingerprint)?, len, None)
            }
        };
        if len != header.position(header.lengths.len()) {
            return Err(ImageError::Truncated);
        }
        Ok(Image { header, source, executable })
    }

    /// Reads all of the image, to compare it with its checksum.
    pub fn verify(&self) -> Result<(), ImageError> {
        let mut checksum = XxHash3_64::new();
        match self.source {
            ImageSource::Bytes(bytes) => checksum.write(&bytes[Header::SIZE..]),
            ImageSource::File { file, start } => {
                let mut chunk = vec![0; ALIGNMENT];
                for at in (0..self.header.position(self.header.lengths.len())).step_by(ALIGNMENT) {
                    file.read_exact_at(&mut chunk, start + at)?;
                    checksum.write(&chunk[if at == 0 { Header::SIZE } else { 0 }..]);
                }
            }
        }
        if checksum.finish() == self.header.body_checksum { Ok(()) } else { Err(ImageError::Damaged) }
    }

    pub fn root(&self) -> u32 {
        self.header.root
    }

    fn section(&self, index: usize) -> Option<Section<'_>> {
        let (at, len) = (self.header.position(index), self.header.lengths[index] as usize);
        let section = match (&self.executable, self.source) {
            (Some((file, start)), _) => Section::File { file, position: start + at, len },
            (None, ImageSource::File { file, start }) => Section::File { file, position: start + at, len },
            (None, ImageSource::Bytes(bytes)) => Section::Bytes(&bytes[at as usize..][..len]),
        };
        (len > 0).then_some(section)
    }

    /// The sections of machine code that are not empty, if they were made for this `machine`.
    pub fn code(&self, machine: u64) -> [Option<Section<'_>>; 2] {
        [1, 2].map(|index| self.section(index).filter(|_| self.header.machine == machine))
    }

    /// What an overlay of this image has in its header, so that it suits no other.
    pub fn fingerprint_for_overlay(&self) -> u64 {
        self.header.fingerprint ^ self.header.body_checksum
    }

    /// Where an overlay's cells start.
    pub fn end_of_cells(&self) -> u32 {
        (self.header.lengths[0] as u32).next_multiple_of(ALIGNMENT as u32)
    }

    /// A heap that starts with the image's cells, and then any overlay's. Mapping reads none of them.
    pub fn map(&self, options: HeapOptions, overlay: Option<&Image>) -> std::io::Result<Heap> {
        let end = self.end_of_cells().checked_add(overlay.map_or(0, Image::end_of_cells));
        let mut heap =
            Heap::new(options, end.filter(|&end| end <= MAX_CELLS).ok_or(std::io::ErrorKind::FileTooLarge)?)?;
        self.place_cells(&mut heap, 0)?;
        if let Some(overlay) = overlay {
            overlay.place_cells(&mut heap, self.end_of_cells())?;
            overlay.patch(&mut heap, self.end_of_cells())?;
            // Only a program of some size is worth an overlay.
            heap.expect_growth();
        }
        Ok(heap)
    }

    fn place_cells(&self, heap: &mut Heap, start: u32) -> std::io::Result<()> {
        match self.section(0) {
            Some(Section::File { file, position, .. }) => {
                heap.region.overlay(start as usize, self.end_of_cells() as usize, file, position)?;
            }
            Some(Section::Bytes(bytes)) => heap.region.slice_mut(start, bytes.len() as u32).copy_from_slice(bytes),
            None => {}
        }
        Ok(())
    }

    fn patch(&self, heap: &mut Heap, end_of_base: u32) -> std::io::Result<()> {
        let mut patches = vec![0; self.header.lengths[PATCHES] as usize];
        match self.section(PATCHES) {
            Some(Section::File { file, position, .. }) => file.read_exact_at(&mut patches, position)?,
            Some(Section::Bytes(bytes)) => patches.copy_from_slice(bytes),
            None => {}
        }
        for &[a, b, c, d, ref word @ ..] in patches.as_chunks::<PATCH_SIZE>().0 {
            let offset = Some(u32::from_le_bytes([a, b, c, d])).filter(|&offset| offset <= end_of_base - 8);
            heap.region.slice_mut(offset.ok_or(std::io::ErrorKind::InvalidData)?, 8).copy_from_slice(word);
        }
        Ok(())
    }
}
