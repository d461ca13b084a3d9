//! Keeping the mappings of dead buffers for the next ones, since zeroing a page costs a tenth as much as faulting it in.

use super::OwnedBytes;
use crate::Heap;
use tuning::heap::{LARGEST_SPARE_BUFFER, MAX_SPARE_BYTES};

/// Those that the last collection freed. The next one drops what is left of them.
#[derive(Default)]
pub(crate) struct Spares {
    mappings: Vec<OwnedBytes>,
    bytes: usize,
}

impl Heap {
    /// [`OwnedBytes::zeroed`], in a spare mapping if one fits.
    pub fn zeroed_bytes(&mut self, len: usize, max_len: Option<usize>) -> Option<OwnedBytes> {
        let fits =
            |spare: &OwnedBytes| max_len.is_none() && (len..=len + len / 4).contains(&spare.mapped_len().unwrap_or(0));
        if let Some(index) = self.spares.mappings.iter().rposition(fits) {
            let mut bytes = self.spares.mappings.remove(index);
            bytes.resize_within_mapping(len);
            bytes.fill(0);
            return Some(bytes);
        }
        OwnedBytes::zeroed(len, max_len).or_else(|| {
            self.drop_spares();
            OwnedBytes::zeroed(len, max_len)
        })
    }

    /// Takes the bytes of a buffer that has died, or gives them back if they are of no use.
    pub fn keep_spare(&mut self, bytes: OwnedBytes) -> Option<OwnedBytes> {
        let room = LARGEST_SPARE_BUFFER.min(MAX_SPARE_BYTES - self.spares.bytes);
        let Some(size) = bytes.mapped_len().filter(|&size| size <= room) else { return Some(bytes) };
        self.spares.bytes += size;
        self.spares.mappings.push(bytes);
        None
    }

    pub(crate) fn drop_spares(&mut self) {
        self.spares = Spares::default();
    }
}
