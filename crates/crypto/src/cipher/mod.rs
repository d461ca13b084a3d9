//! Symmetric ciphers by OpenSSL's names, fed in pieces of any size.

mod authenticator;
mod ccm;
mod modes;
mod whole;

pub use whole::Whole;

use crate::{Error, Result, equal_in_constant_time};
use aes::cipher::block_padding::{Padding, Pkcs7};
use authenticator::Authenticator;
use modes::Transform;

#[derive(Clone, Copy, PartialEq)]
enum Primitive {
    Aes,
    TripleDes,
    ChaCha20,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Mode {
    Ecb,
    Cbc,
    Cfb,
    Ofb,
    Ctr,
    Gcm,
    /// RFC 3394. Each piece is a whole key.
    Wrap,
    /// RFC 5649, for keys of any length.
    PaddedWrap,
    /// Only for [`Whole`].
    Ccm,
    Stream,
    /// RFC 8439.
    Poly1305,
}

pub struct Algorithm {
    pub name: &'static str,
    /// OpenSSL's number for it.
    pub nid: u32,
    primitive: Primitive,
    pub key_length: usize,
    pub mode: Mode,
}

macro_rules! algorithms {
    ($($name:literal $nid:literal $primitive:ident $key_length:literal $mode:ident,)*) => {
        pub static ALGORITHMS: &[Algorithm] = &[$(
            Algorithm { name: $name, nid: $nid, primitive: Primitive::$primitive, key_length: $key_length, mode: Mode::$mode },
        )*];
    };
}

algorithms! {
    "aes-128-cbc" 419 Aes 16 Cbc, "aes-192-cbc" 423 Aes 24 Cbc, "aes-256-cbc" 427 Aes 32 Cbc,
    "aes-128-gcm" 895 Aes 16 Gcm, "aes-192-gcm" 898 Aes 24 Gcm, "aes-256-gcm" 901 Aes 32 Gcm,
    "aes-128-ctr" 904 Aes 16 Ctr, "aes-192-ctr" 905 Aes 24 Ctr, "aes-256-ctr" 906 Aes 32 Ctr,
    "aes-128-ecb" 418 Aes 16 Ecb, "aes-192-ecb" 422 Aes 24 Ecb, "aes-256-ecb" 426 Aes 32 Ecb,
    "aes-128-cfb" 421 Aes 16 Cfb, "aes-192-cfb" 425 Aes 24 Cfb, "aes-256-cfb" 429 Aes 32 Cfb,
    "aes-128-ofb" 420 Aes 16 Ofb, "aes-192-ofb" 424 Aes 24 Ofb, "aes-256-ofb" 428 Aes 32 Ofb,
    "id-aes128-wrap" 788 Aes 16 Wrap, "id-aes192-wrap" 789 Aes 24 Wrap, "id-aes256-wrap" 790 Aes 32 Wrap,
    "id-aes128-wrap-pad" 897 Aes 16 PaddedWrap, "id-aes192-wrap-pad" 900 Aes 24 PaddedWrap,
    "id-aes256-wrap-pad" 903 Aes 32 PaddedWrap,
    "aes-128-ccm" 896 Aes 16 Ccm, "aes-192-ccm" 899 Aes 24 Ccm, "aes-256-ccm" 902 Aes 32 Ccm,
    "des-ede3-cbc" 44 TripleDes 24 Cbc, "des-ede3" 33 TripleDes 24 Ecb,
    "des-ede-cbc" 43 TripleDes 16 Cbc, "des-ede" 32 TripleDes 16 Ecb,
    "chacha20" 1019 ChaCha20 32 Stream, "chacha20-poly1305" 1018 ChaCha20 32 Poly1305,
}

impl Algorithm {
    pub fn named(name: &str) -> Result<&'static Algorithm> {
        let found = ALGORITHMS.iter().find(|algorithm| algorithm.name.eq_ignore_ascii_case(name));
        found.ok_or_else(|| Error::new("ERR_CRYPTO_UNKNOWN_CIPHER", "Unknown cipher"))
    }

    /// The input's length must be a multiple of it, or be padded to one.
    pub fn block_size(&self) -> usize {
        match (self.mode, self.primitive) {
            (Mode::Ecb | Mode::Cbc, Primitive::Aes) => 16,
            (Mode::Ecb | Mode::Cbc | Mode::Wrap | Mode::PaddedWrap, _) => 8,
            _ => 1,
        }
    }

    /// GCM and CCM take other lengths too.
    pub fn iv_length(&self) -> usize {
        match self.mode {
            Mode::Ecb => 0,
            Mode::Cbc | Mode::Wrap => self.block_size(),
            Mode::PaddedWrap => 4,
            Mode::Gcm | Mode::Ccm | Mode::Poly1305 => 12,
            Mode::Cfb | Mode::Ofb | Mode::Ctr | Mode::Stream => 16,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Encrypt,
    Decrypt,
}

pub struct Cipher {
    direction: Direction,
    transform: Transform,
    authenticator: Option<Authenticator>,
    /// One if the mode takes its input as it comes.
    block_size: usize,
    /// Input that is short of a block, or the block that may turn out to hold the padding.
    held: Vec<u8>,
    pub is_padded: bool,
}

impl Cipher {
    pub fn new(algorithm: &Algorithm, direction: Direction, key: &[u8], iv: &[u8]) -> Result<Cipher> {
        if if algorithm.mode == Mode::Gcm { iv.is_empty() } else { iv.len() != algorithm.iv_length() } {
            return Err(Error::new("ERR_CRYPTO_INVALID_IV", "Invalid initialization vector"));
        }
        if key.len() != algorithm.key_length {
            return Err(Error::new("ERR_CRYPTO_INVALID_KEYLEN", "Invalid key length"));
        }
        let (transform, authenticator) = modes::start(algorithm, direction, key, iv)?;
        let block_size =
            if matches!(algorithm.mode, Mode::Wrap | Mode::PaddedWrap) { 1 } else { algorithm.block_size() };
        Ok(Cipher { direction, transform, authenticator, block_size, held: Vec::new(), is_padded: true })
    }

    /// Adds data that is authenticated and not encrypted. It fails once there has been other input.
    pub fn associate(&mut self, data: &[u8]) -> bool {
        self.authenticator.as_mut().is_some_and(|authenticator| authenticator.associate(data))
    }

    pub fn update(&mut self, input: &[u8]) -> Result<Vec<u8>> {
        let mut data = Vec::with_capacity(self.held.len() + input.len() + authenticator::TAG_LENGTH);
        data.append(&mut self.held);
        data.extend_from_slice(input);
        let may_end_in_padding = self.direction == Direction::Decrypt && self.is_padded && self.block_size > 1;
        let ready = data.len().saturating_sub(may_end_in_padding.into()) / self.block_size * self.block_size;
        self.held.extend(data.drain(ready..));
        self.process(data)
    }

    fn process(&mut self, mut data: Vec<u8>) -> Result<Vec<u8>> {
        if let (Some(authenticator), Direction::Decrypt) = (&mut self.authenticator, self.direction) {
            authenticator.absorb(&data);
        }
        (self.transform)(&mut data)?;
        if let (Some(authenticator), Direction::Encrypt) = (&mut self.authenticator, self.direction) {
            authenticator.absorb(&data);
        }
        Ok(data)
    }

    /// Gives the last of the output, or the tag if the mode has one. To decrypt in such a mode takes the tag, or a prefix of it
    /// whose length the caller has judged.
    pub fn finish(mut self, expected_tag: &[u8]) -> Result<Vec<u8>> {
        if let Some(authenticator) = self.authenticator {
            let tag = authenticator.finish();
            let prefix = tag.get(..expected_tag.len()).filter(|prefix| !prefix.is_empty());
            return match self.direction {
                Direction::Encrypt => Ok(tag.to_vec()),
                _ if prefix.is_some_and(|prefix| equal_in_constant_time(prefix, expected_tag)) => Ok(Vec::new()),
                _ => Err(modes::unauthentic()),
            };
        }
        let (mut last, is_padded) = (std::mem::take(&mut self.held), self.is_padded && self.block_size > 1);
        if is_padded && self.direction == Direction::Encrypt {
            let count = self.block_size - last.len() % self.block_size;
            last.resize(last.len() + count, count as u8);
        }
        if last.len() % self.block_size != 0 || (is_padded && last.is_empty()) {
            return Err(Error::new(
                "ERR_OSSL_WRONG_FINAL_BLOCK_LENGTH",
                "error:1C80006B:Provider routines::wrong final block length",
            ));
        }
        let last = if last.is_empty() { last } else { self.process(last)? };
        match is_padded && self.direction == Direction::Decrypt {
            true => Pkcs7::raw_unpad(&last).map(<[u8]>::to_vec).map_err(|_| Error::bad_decrypt()),
            false => Ok(last),
        }
    }

    /// All of a message at once. A tag of that length follows the encrypted bytes.
    pub fn run(mut self, input: &[u8], tag_length: usize) -> Result<Vec<u8>> {
        let (is_authenticated, is_encrypting) = (self.authenticator.is_some(), self.direction == Direction::Encrypt);
        let length = input.len().checked_sub(if is_encrypting { 0 } else { tag_length });
        let (input, tag) = input.split_at(length.ok_or_else(modes::unauthentic)?);
        let (mut output, last) = (self.update(input)?, self.finish(tag)?);
        output.extend(last.iter().take(if is_authenticated { tag_length } else { last.len() }));
        Ok(output)
    }
}
