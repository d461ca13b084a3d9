//! Deriving keys from passwords and from other keys.

use crate::hash::Hash;
use crate::{Error, Result};

/// The most working memory that one derivation may ask for, whatever the caller allows. A library that cannot have its memory
/// ends the process.
const MAX_MEMORY: u64 = 4 << 30;

/// Fails if the system would not give that many bytes.
fn require_memory(bytes: u64) -> Option<()> {
    (bytes <= MAX_MEMORY).then(|| Vec::<u8>::new().try_reserve_exact(bytes as usize).ok())?
}

pub fn pbkdf2(hash: &Hash, password: &[u8], salt: &[u8], rounds: u32, length: usize) -> Result<Vec<u8>> {
    let mut key = vec![0; length];
    hash.constructions()?.pbkdf2(password, salt, rounds, &mut key);
    Ok(key)
}

pub fn hkdf(hash: &Hash, secret: &[u8], salt: &[u8], info: &[u8], length: usize) -> Result<Vec<u8>> {
    let mut key = vec![0; length];
    let outcome = hash.constructions()?.hkdf(secret, salt, info, &mut key);
    outcome.map(|()| key).ok_or_else(|| Error::new("ERR_CRYPTO_INVALID_KEYLEN", "Invalid key length"))
}

pub struct Scrypt(scrypt::Params);

impl Scrypt {
    /// The parameters are those of RFC 7914.
    pub fn new(n: u64, r: u32, p: u32, max_memory: u64) -> Result<Scrypt> {
        let invalid = |why| Error::new("ERR_CRYPTO_INVALID_SCRYPT_PARAMS", format!("Invalid scrypt params: {why}"));
        if n < 2 || !n.is_power_of_two() {
            return Err(invalid("N must be a power of two above 1"));
        }
        // As OpenSSL counts it, so that the same `maxmem` is enough.
        let memory = (128 * u64::from(r)).saturating_mul(n.saturating_add(2 + u64::from(p)));
        if memory > max_memory || u64::from(n.ilog2()) >= 16 * u64::from(r) || require_memory(memory).is_none() {
            return Err(invalid("memory limit exceeded"));
        }
        scrypt::Params::new(n.ilog2() as u8, r, p).map(Scrypt).map_err(|_| invalid("r or p is out of range"))
    }

    pub fn derive(&self, password: &[u8], salt: &[u8], length: usize) -> Result<Vec<u8>> {
        let mut key = vec![0; length];
        if length > 0 {
            scrypt::scrypt(password, salt, &self.0, &mut key).map_err(Error::failed)?;
        }
        Ok(key)
    }
}

/// The inputs of RFC 9106.
pub struct Argon2 {
    /// "argon2d", "argon2i" or "argon2id".
    pub variant: String,
    pub message: Vec<u8>,
    pub nonce: Vec<u8>,
    pub secret: Vec<u8>,
    pub associated_data: Vec<u8>,
    pub parallelism: u32,
    pub kibibytes: u32,
    pub passes: u32,
    pub length: usize,
}

impl Argon2 {
    pub fn derive(&self) -> Result<Vec<u8>> {
        require_memory(u64::from(self.kibibytes) << 10)
            .ok_or_else(|| Error::failed("Argon2: memory limit exceeded"))?;
        let data = argon2::AssociatedData::new(&self.associated_data)
            .map_err(|_| Error::unsupported("Argon2 with more than 32 bytes of associated data"))?;
        let mut builder = argon2::ParamsBuilder::new();
        builder.m_cost(self.kibibytes).t_cost(self.passes).p_cost(self.parallelism).output_len(self.length).data(data);
        let mut key = vec![0; self.length];
        let mut derive = || {
            let (variant, version) = (self.variant.parse()?, argon2::Version::V0x13);
            let argon2 = argon2::Argon2::new_with_secret(&self.secret, variant, version, builder.build()?)?;
            argon2.hash_password_into(&self.message, &self.nonce, &mut key)
        };
        derive().map_err(Error::failed).map(|()| key)
    }
}
