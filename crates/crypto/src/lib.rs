//! Cryptography for `node:crypto`, Web Crypto and TLS. It knows nothing of the engine, and all of it may run on any thread.
//!
//! Every primitive is a library's. This crate chooses among them by name at run time, and reads and writes the formats that
//! OpenSSL does. RustCrypto has all of the algorithms. `ring` is several times faster at the few signatures that it has, so
//! those go to it.
//!
//! Random bytes always come straight from the system. There is no generator whose state a snapshot or a fork could repeat.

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

pub use error::{Error, Result};
use subtle::ConstantTimeEq;

pub fn fill_random(bytes: &mut [u8]) -> Result<()> {
    getrandom::fill(bytes).map_err(Error::failed)
}

pub fn random_bytes(count: usize) -> Result<Vec<u8>> {
    let mut bytes = vec![0; count];
    fill_random(&mut bytes).map(|()| bytes)
}

/// The time that it takes depends only on the lengths.
pub fn equal_in_constant_time(left: &[u8], right: &[u8]) -> bool {
    left.ct_eq(right).into()
}

/// For the libraries that cannot report a failure of the system's generator.
fn system_random() -> getrandom::rand_core::UnwrapErr<getrandom::SysRng> {
    getrandom::rand_core::UnwrapErr(getrandom::SysRng)
}
