//! Cryptography for `node:crypto`, Web Crypto and TLS. It knows nothing of the engine, and all of it may run on any thread.
//!
//! Every primitive is a library's. This crate chooses among them by name at run time, and reads and writes the formats that
//! OpenSSL does. RustCrypto has all of the algorithms. `ring` is several times faster at the few signatures that it has, so
//! those go to it.
//!
//! Each call for random bytes asks the system. No generator is kept, whose state a snapshot or a fork could repeat.

#![forbid(unsafe_code)]

mod asn1;
pub mod cipher;
mod error;
pub mod hash;
pub mod kdf;
pub mod key;
pub mod numbers;
mod password;
pub mod pfx;
pub mod x509;

use chacha20::ChaCha20;
use chacha20::cipher::{KeyIvInit, StreamCipher};
pub use error::{Error, Result};
use subtle::{Choice, ConstantTimeEq};

/// Many bytes are the keystream of ChaCha20 under a new key from the system. Linux makes its own that way, but without SIMD.
pub fn fill_random(bytes: &mut [u8]) -> Result<()> {
    const MOST_FROM_SYSTEM: usize = 512;
    /// Far less than one key and nonce can give.
    const MOST_FROM_KEY: usize = 1 << 20;
    if bytes.len() <= MOST_FROM_SYSTEM {
        return getrandom::fill(bytes).map_err(Error::failed);
    }
    for part in bytes.chunks_mut(MOST_FROM_KEY) {
        let mut key = [0; 32];
        fill_random(&mut key)?;
        part.fill(0);
        ChaCha20::new_from_slices(&key, &[0; 12])?.apply_keystream(part);
    }
    Ok(())
}

pub fn random_bytes(count: usize) -> Result<Vec<u8>> {
    let mut bytes = vec![0; count];
    fill_random(&mut bytes).map(|()| bytes)
}

/// The time that it takes depends only on the lengths.
pub fn equal_in_constant_time(left: &[u8], right: &[u8]) -> bool {
    let ((left_words, left_rest), (right_words, right_rest)) = (left.as_chunks::<8>(), right.as_chunks::<8>());
    let words = left_words.iter().zip(right_words);
    let equal = words
        .fold(Choice::from(1), |all, (left, right)| all & u64::from_ne_bytes(*left).ct_eq(&u64::from_ne_bytes(*right)));
    left.len() == right.len() && bool::from(equal & left_rest.ct_eq(right_rest))
}

/// For the libraries that cannot report a failure of the system's generator.
fn system_random() -> getrandom::rand_core::UnwrapErr<getrandom::SysRng> {
    getrandom::rand_core::UnwrapErr(getrandom::SysRng)
}
