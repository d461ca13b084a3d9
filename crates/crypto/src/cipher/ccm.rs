//! AES-CCM (RFC 3610), which is a CBC-MAC and a counter's keystream. It needs the whole message, since the MAC starts with its length.
//!
//! The library's own form fixes the lengths of the nonce and the tag when it is compiled, and Node's callers choose from 49 pairs.

use super::modes::unauthentic;
use super::{Algorithm, Cipher, Direction, Whole};
use crate::{Error, Result, equal_in_constant_time};

const BLOCK_SIZE: usize = 16;
const HAS_ASSOCIATED_DATA: u8 = 0x40;

impl Whole {
    fn start_mode(&self, mode: &str, iv: &[u8]) -> Result<Cipher> {
        let algorithm = Algorithm::named(&format!("aes-{}-{mode}", 8 * self.algorithm.key_length))?;
        Cipher::new(algorithm, Direction::Encrypt, &self.key, iv)
    }

    /// The flags, the nonce, and a number in the bytes that are left.
    fn ccm_block(&self, flags: u8, number: usize) -> Result<Vec<u8>> {
        let width = BLOCK_SIZE - 1 - self.iv.len();
        let too_long = || Error::new("ERR_CRYPTO_INVALID_MESSAGELEN", "Invalid message length");
        let digits = crate::numbers::padded(&number.to_be_bytes(), width).ok_or_else(too_long)?;
        Ok([&[flags | (width as u8 - 1)], &*self.iv, &digits].concat())
    }

    fn ccm_mac(&self, plain: &[u8]) -> Result<Vec<u8>> {
        let associated_length = u32::try_from(self.associated.len()).map_err(Error::failed)?.to_be_bytes();
        let (flags, counted) = match self.associated.len() {
            0 => (0, Vec::new()),
            1..0xff00 => (HAS_ASSOCIATED_DATA, [&associated_length[2..], &self.associated].concat()),
            _ => (HAS_ASSOCIATED_DATA, [&[0xff, 0xfe], &associated_length[..], &self.associated].concat()),
        };
        let mut input = self.ccm_block(flags | ((self.tag_length as u8 - 2) / 2) << 3, plain.len())?;
        for part in [&*counted, plain] {
            input.extend(part);
            input.resize(input.len().next_multiple_of(BLOCK_SIZE), 0);
        }
        Ok(self.start_mode("cbc", &[0; BLOCK_SIZE])?.update(&input)?.split_off(input.len() - BLOCK_SIZE))
    }

    pub(super) fn run_ccm(&self, data: &[u8]) -> Result<Vec<u8>> {
        if !(7..=13).contains(&self.iv.len()) {
            return Err(Error::new("ERR_CRYPTO_INVALID_IV", "Invalid initialization vector"));
        }
        if !(4..=BLOCK_SIZE).contains(&self.tag_length) || self.tag_length % 2 == 1 {
            let message = format!("Invalid authentication tag length: {}", self.tag_length);
            return Err(Error::new("ERR_CRYPTO_INVALID_AUTH_TAG", message));
        }
        let mut stream = self.start_mode("ctr", &self.ccm_block(0, 0)?)?;
        let mask = stream.update(&[0; BLOCK_SIZE])?;
        let tag_of = |plain| -> Result<Vec<u8>> {
            Ok(self.ccm_mac(plain)?.iter().zip(&mask).map(|(byte, mask)| byte ^ mask).take(self.tag_length).collect())
        };
        if self.direction == Direction::Encrypt {
            let tag = tag_of(data)?;
            return Ok([stream.update(data)?, tag].concat());
        }
        let (encrypted, tag) = data.split_at(data.len().checked_sub(self.tag_length).ok_or_else(unauthentic)?);
        let plain = stream.update(encrypted)?;
        if equal_in_constant_time(&tag_of(&plain)?, tag) { Ok(plain) } else { Err(unauthentic()) }
    }
}
