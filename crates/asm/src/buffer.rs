//! The reusable byte buffer under an encoder, with its labels.

/// A place in the code, which may be jumped to before it is bound.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Label(u32);

const UNBOUND: u32 = u32::MAX;

#[derive(Default)]
pub struct Buffer {
    /// Longer than `len`, so that any short run of bytes is written as one whole word.
    storage: Vec<u8>,
    len: usize,
    labels: Vec<u32>,
}

impl Buffer {
    pub fn clear(&mut self) {
        self.len = 0;
        self.labels.clear();
    }

    #[inline]
    pub fn position(&self) -> u32 {
        self.len as u32
    }

    pub fn bytes(&self) -> &[u8] {
        &self.storage[..self.len]
    }

    /// Appends the low `count` bytes of `bits`, least significant first.
    #[inline(always)]
    pub fn put(&mut self, bits: u64, count: usize) {
        let at = self.len;
        self.len = at + count;
        match self.storage.get_mut(at..at.wrapping_add(8)) {
            Some(word) => word.copy_from_slice(&bits.to_le_bytes()),
            None => self.grow_and_write(at, bits),
        }
    }

    #[cold]
    #[inline(never)]
    fn grow_and_write(&mut self, at: usize, bits: u64) {
        // The vector doubles its capacity by itself; small steps here leave the rest of it untouched.
        self.storage.resize(at + 2048, 0);
        self.patch(at as u32, &bits.to_le_bytes());
    }

    #[inline]
    pub fn patch(&mut self, at: u32, bytes: &[u8]) {
        self.storage[at as usize..][..bytes.len()].copy_from_slice(bytes);
    }

    #[inline]
    pub fn word(&self, at: u32) -> u32 {
        self.storage[at as usize..].first_chunk().map_or(0, |&bytes| u32::from_le_bytes(bytes))
    }

    #[inline]
    pub fn label(&mut self) -> Label {
        self.labels.push(UNBOUND);
        Label(self.labels.len() as u32 - 1)
    }

    #[inline]
    pub fn bind(&mut self, label: Label) {
        debug_assert!(self.bound(label).is_none(), "{label:?} is bound twice");
        self.labels[label.0 as usize] = self.len as u32;
    }

    #[inline]
    pub fn bound(&self, label: Label) -> Option<u32> {
        Some(self.labels[label.0 as usize]).filter(|&position| position != UNBOUND)
    }
}
