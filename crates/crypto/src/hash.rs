//! Hash functions by name, with all that the libraries build on a hash's type.

use crate::{Error, Result};
use hmac::digest::block_api::BlockSizeUser;
use hmac::digest::{Digest, ExtendableOutput, FixedOutput, FixedOutputReset, KeyInit, Update};
use hmac::{Hmac, SimpleHmac};
use pkcs12::kdf::Pkcs12KeyType;
use rsa::{Oaep, PrivateKey, Pss, PublicKey};
use std::marker::PhantomData;

/// A hash or an HMAC that is under way.
pub trait State: Send {
    fn update(&mut self, bytes: &[u8]);
    /// Only an extendable hash heeds `length`.
    fn digest(&self, length: usize) -> Vec<u8>;
    fn copy(&self) -> Box<dyn State>;
}

impl<T: FixedOutput + Clone + Send + 'static> State for T {
    fn update(&mut self, bytes: &[u8]) {
        Update::update(self, bytes);
    }

    fn digest(&self, _: usize) -> Vec<u8> {
        self.clone().finalize_fixed().to_vec()
    }

    fn copy(&self) -> Box<dyn State> {
        Box::new(self.clone())
    }
}

#[derive(Clone, Default)]
struct Extendable<T>(T);

impl<T: ExtendableOutput + Clone + Send + 'static> State for Extendable<T> {
    fn update(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    fn digest(&self, length: usize) -> Vec<u8> {
        let mut output = vec![0; length];
        self.0.clone().finalize_xof_into(&mut output);
        output
    }

    fn copy(&self) -> Box<dyn State> {
        Box::new(self.clone())
    }
}

/// What RFC 7292 derives a key, an IV or a MAC's key from.
pub(crate) struct Pkcs12Input<'a> {
    pub(crate) password: &'a [u8],
    pub(crate) salt: &'a [u8],
    pub(crate) rounds: i32,
}

/// What is built on a hash of a fixed size.
pub(crate) trait Constructions: Sync {
    fn hmac(&self, key: &[u8]) -> Box<dyn State>;
    fn pbkdf2(&self, password: &[u8], salt: &[u8], rounds: u32, output: &mut [u8]);
    fn hkdf(&self, key: &[u8], salt: &[u8], info: &[u8], output: &mut [u8]) -> Option<()>;
    fn pkcs12_kdf(&self, input: &Pkcs12Input, purpose: Pkcs12KeyType, length: usize) -> Result<Vec<u8>>;
    fn sign_pss(&self, key: &PrivateKey, digest: &[u8], salt_length: usize) -> rsa::Result<Vec<u8>>;
    fn verify_pss(&self, key: &PublicKey, digest: &[u8], salt_length: Option<usize>, signature: &[u8]) -> bool;
    fn encrypt_oaep(&self, key: &PublicKey, label: &[u8], data: &[u8]) -> rsa::Result<Vec<u8>>;
    fn decrypt_oaep(&self, key: &PrivateKey, label: &[u8], data: &[u8]) -> rsa::Result<Vec<u8>>;
}

/// `M` is the HMAC of `D`. `Hmac` saves a third of PBKDF2's work, but not every hash has it.
struct Built<D, M = SimpleHmac<D>>(PhantomData<fn() -> (D, M)>);

const ANY_KEY: &str = "HMAC takes a key of any length";

impl<D, M> Constructions for Built<D, M>
where
    D: Digest + FixedOutputReset + BlockSizeUser + Clone,
    M: KeyInit + FixedOutput + Clone + Send + Sync + 'static,
{
    fn hmac(&self, key: &[u8]) -> Box<dyn State> {
        Box::new(M::new_from_slice(key).expect(ANY_KEY))
    }

    fn pbkdf2(&self, password: &[u8], salt: &[u8], rounds: u32, output: &mut [u8]) {
        pbkdf2::pbkdf2::<M>(password, salt, rounds, output).expect(ANY_KEY);
    }

    fn hkdf(&self, key: &[u8], salt: &[u8], info: &[u8], output: &mut [u8]) -> Option<()> {
        hkdf::SimpleHkdf::<D>::new(Some(salt), key).expand(info, output).ok()
    }

    fn pkcs12_kdf(&self, input: &Pkcs12Input, purpose: Pkcs12KeyType, length: usize) -> Result<Vec<u8>> {
        pkcs12::kdf::derive_key::<D>(input.password, input.salt, purpose, input.rounds, length).map_err(Error::failed)
    }

    fn sign_pss(&self, key: &PrivateKey, digest: &[u8], salt_length: usize) -> rsa::Result<Vec<u8>> {
        key.sign_with_rng(&mut getrandom::SysRng, Pss::<D>::new_blinded_with_salt(salt_length), digest)
    }

    fn verify_pss(&self, key: &PublicKey, digest: &[u8], salt_len: Option<usize>, signature: &[u8]) -> bool {
        key.verify(Pss::<D> { salt_len, ..Pss::new() }, digest, signature).is_ok()
    }

    fn encrypt_oaep(&self, key: &PublicKey, label: &[u8], data: &[u8]) -> rsa::Result<Vec<u8>> {
        key.encrypt(&mut getrandom::SysRng, Oaep::<D>::new_with_label(label), data)
    }

    fn decrypt_oaep(&self, key: &PrivateKey, label: &[u8], data: &[u8]) -> rsa::Result<Vec<u8>> {
        key.decrypt_blinded(&mut getrandom::SysRng, Oaep::<D>::new_with_label(label), data)
    }
}

pub struct Hash {
    pub name: &'static str,
    /// In bytes. For an extendable hash it is the usual one.
    pub size: usize,
    pub(crate) oid: &'static str,
    start: fn() -> Box<dyn State>,
    constructions: Option<&'static dyn Constructions>,
}

macro_rules! fixed {
    ($name:literal, $size:literal, $oid:literal, $hash:ty $(, $mac:ident)?) => {
        Hash {
            name: $name,
            size: $size,
            oid: $oid,
            start: || Box::new(<$hash>::new()),
            constructions: Some(&Built::<$hash $(, $mac<$hash>)?>(PhantomData)),
        }
    };
}

const fn extendable<T>(name: &'static str, size: usize, oid: &'static str) -> Hash
where
    T: ExtendableOutput + Default + Clone + Send + 'static,
{
    Hash { name, size, oid, start: || Box::new(Extendable::<T>::default()), constructions: None }
}

pub static HASHES: &[Hash] = &[
    fixed!("sha256", 32, "2.16.840.1.101.3.4.2.1", sha2::Sha256, Hmac),
    fixed!("sha1", 20, "1.3.14.3.2.26", sha1::Sha1, Hmac),
    fixed!("md5", 16, "1.2.840.113549.2.5", md5::Md5),
    fixed!("sha512", 64, "2.16.840.1.101.3.4.2.3", sha2::Sha512, Hmac),
    fixed!("sha384", 48, "2.16.840.1.101.3.4.2.2", sha2::Sha384, Hmac),
    fixed!("sha224", 28, "2.16.840.1.101.3.4.2.4", sha2::Sha224),
    fixed!("sha512-224", 28, "2.16.840.1.101.3.4.2.5", sha2::Sha512_224),
    fixed!("sha512-256", 32, "2.16.840.1.101.3.4.2.6", sha2::Sha512_256),
    fixed!("sha3-224", 28, "2.16.840.1.101.3.4.2.7", sha3::Sha3_224),
    fixed!("sha3-256", 32, "2.16.840.1.101.3.4.2.8", sha3::Sha3_256),
    fixed!("sha3-384", 48, "2.16.840.1.101.3.4.2.9", sha3::Sha3_384),
    fixed!("sha3-512", 64, "2.16.840.1.101.3.4.2.10", sha3::Sha3_512),
    fixed!("ripemd160", 20, "1.3.36.3.2.1", ripemd::Ripemd160),
    fixed!("blake2b512", 64, "1.3.6.1.4.1.1722.12.2.1.16", blake2::Blake2b512),
    fixed!("blake2s256", 32, "1.3.6.1.4.1.1722.12.2.2.8", blake2::Blake2s256),
    extendable::<shake::Shake128>("shake128", 16, "2.16.840.1.101.3.4.2.11"),
    extendable::<shake::Shake256>("shake256", 32, "2.16.840.1.101.3.4.2.12"),
];

impl Hash {
    pub fn named(name: &str) -> Result<&'static Hash> {
        let unknown = || Error::new("ERR_CRYPTO_INVALID_DIGEST", format!("Invalid digest: {name}"));
        HASHES.iter().find(|hash| hash.name == name).ok_or_else(unknown)
    }

    pub(crate) fn with_oid(oid: &str) -> Result<&'static Hash> {
        HASHES.iter().find(|hash| hash.oid == oid).ok_or_else(|| Error::unsupported(format!("the hash {oid}")))
    }

    pub fn is_extendable(&self) -> bool {
        self.constructions.is_none()
    }

    pub fn start(&self) -> Box<dyn State> {
        (self.start)()
    }

    pub fn start_hmac(&self, key: &[u8]) -> Result<Box<dyn State>> {
        Ok(self.constructions()?.hmac(key))
    }

    pub fn digest(&self, bytes: &[u8]) -> Vec<u8> {
        let mut state = self.start();
        state.update(bytes);
        state.digest(self.size)
    }

    pub(crate) fn constructions(&self) -> Result<&'static dyn Constructions> {
        self.constructions.ok_or_else(|| Error::new("ERR_OSSL_XOF_DIGESTS_NOT_ALLOWED", "xof digests not allowed"))
    }
}

impl PartialEq for Hash {
    fn eq(&self, other: &Hash) -> bool {
        self.name == other.name
    }
}
