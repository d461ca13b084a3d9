//! The tag of GCM or of ChaCha20-Poly1305, over a message that comes in pieces.
//!
//! The libraries' own forms of these two modes take a whole message, and Node's ciphers give output for each piece. So the
//! libraries' keystreams and universal hashes are joined here. Both modes hash the same three things, each padded to whole blocks:
//! the associated data, the encrypted bytes, and their two lengths.

use ghash::GHash;
use ghash::universal_hash::{KeyInit, UniversalHash};
use poly1305::Poly1305;

pub(super) const TAG_LENGTH: usize = 16;
const BLOCK_SIZE: usize = 16;

enum Hash {
    /// With the bytes that mask its result.
    Ghash(GHash, [u8; TAG_LENGTH]),
    Poly1305(Box<Poly1305>),
}

impl Hash {
    fn update_padded(&mut self, bytes: &[u8]) {
        match self {
            Hash::Ghash(hash, _) => hash.update_padded(bytes),
            Hash::Poly1305(hash) => hash.update_padded(bytes),
        }
    }
}

pub(super) struct Authenticator {
    hash: Hash,
    /// The start of the next block.
    partial: Vec<u8>,
    associated_length: u64,
    /// `None` until the associated data has ended.
    message_length: Option<u64>,
}

impl Authenticator {
    fn new(hash: Hash) -> Authenticator {
        Authenticator { hash, partial: Vec::new(), associated_length: 0, message_length: None }
    }

    pub(super) fn ghash(key: &ghash::Key, mask: [u8; TAG_LENGTH]) -> Authenticator {
        Authenticator::new(Hash::Ghash(GHash::new(key), mask))
    }

    pub(super) fn poly1305(key: &poly1305::Key) -> Authenticator {
        Authenticator::new(Hash::Poly1305(Box::new(Poly1305::new(key))))
    }

    fn feed(&mut self, bytes: &[u8]) {
        let missing = (BLOCK_SIZE - self.partial.len()) % BLOCK_SIZE;
        let (head, rest) = bytes.split_at(missing.min(bytes.len()));
        self.partial.extend_from_slice(head);
        if self.partial.len() == BLOCK_SIZE {
            self.pad();
        }
        let (blocks, tail) = rest.split_at(rest.len() / BLOCK_SIZE * BLOCK_SIZE);
        self.hash.update_padded(blocks);
        self.partial.extend_from_slice(tail);
    }

    fn pad(&mut self) {
        self.hash.update_padded(&self.partial);
        self.partial.clear();
    }

    /// Gives `false` if the message has begun.
    pub(super) fn associate(&mut self, bytes: &[u8]) -> bool {
        if self.message_length.is_none() {
            self.associated_length += bytes.len() as u64;
            self.feed(bytes);
        }
        self.message_length.is_none()
    }

    pub(super) fn absorb(&mut self, encrypted: &[u8]) {
        if self.message_length.is_none() {
            self.pad();
        }
        *self.message_length.get_or_insert(0) += encrypted.len() as u64;
        self.feed(encrypted);
    }

    pub(super) fn finish(mut self) -> [u8; TAG_LENGTH] {
        self.pad();
        let lengths = [self.associated_length, self.message_length.unwrap_or(0)];
        match self.hash {
            Hash::Ghash(mut hash, mask) => {
                hash.update_padded(lengths.map(|bytes| (bytes * 8).to_be_bytes()).as_flattened());
                (u128::from_ne_bytes(hash.finalize().into()) ^ u128::from_ne_bytes(mask)).to_ne_bytes()
            }
            Hash::Poly1305(mut hash) => {
                hash.update_padded(lengths.map(u64::to_le_bytes).as_flattened());
                hash.finalize().into()
            }
        }
    }
}
