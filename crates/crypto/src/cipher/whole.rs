//! A message that is all there at once. `ring` is quicker at the usual forms of GCM and ChaCha20-Poly1305, but cannot take pieces.

use super::{Algorithm, Cipher, Direction, Mode, modes};
use crate::{Error, Result};
use ring::aead::{self, Aad, LessSafeKey, Nonce, UnboundKey};

pub struct Whole {
    pub algorithm: &'static Algorithm,
    pub direction: Direction,
    pub key: Vec<u8>,
    pub iv: Vec<u8>,
    pub associated: Vec<u8>,
    /// A tag of this length follows the encrypted bytes.
    pub tag_length: usize,
}

impl Whole {
    fn quick_key(&self) -> Option<(LessSafeKey, Nonce)> {
        let algorithm = match (self.algorithm.mode, self.algorithm.key_length) {
            (Mode::Gcm, 16) => &aead::AES_128_GCM,
            (Mode::Gcm, 32) => &aead::AES_256_GCM,
            (Mode::Poly1305, _) => &aead::CHACHA20_POLY1305,
            _ => return None,
        };
        let nonce =
            Nonce::try_assume_unique_for_key(&self.iv).ok().filter(|_| self.tag_length == algorithm.tag_len())?;
        Some((LessSafeKey::new(UnboundKey::new(algorithm, &self.key).ok()?), nonce))
    }

    pub fn run(&self, mut data: Vec<u8>) -> Result<Vec<u8>> {
        if self.algorithm.mode == Mode::Ccm {
            return self.run_ccm(&data);
        }
        let Some((key, nonce)) = self.quick_key() else {
            let mut cipher = Cipher::new(self.algorithm, self.direction, &self.key, &self.iv)?;
            cipher.associate(&self.associated);
            return cipher.run(&data, self.tag_length);
        };
        let associated = Aad::from(&self.associated);
        match self.direction {
            Direction::Encrypt => key.seal_in_place_append_tag(nonce, associated, &mut data).map_err(Error::failed)?,
            Direction::Decrypt => {
                let length = key.open_in_place(nonce, associated, &mut data).map_err(|_| modes::unauthentic())?.len();
                data.truncate(length);
            }
        }
        Ok(data)
    }
}
