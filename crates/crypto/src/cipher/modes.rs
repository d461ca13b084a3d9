//! Setting up the libraries' modes of operation, each as a function that changes bytes in place.

use super::authenticator::Authenticator;
use super::{Algorithm, Direction, Mode, Primitive};
use crate::{Error, Result};
use aes::cipher::consts::U16;
use aes::cipher::{
    Block, BlockCipherDecrypt, BlockCipherEncrypt, BlockModeDecrypt, BlockModeEncrypt, InvalidLength, KeyInit,
    KeyIvInit, StreamCipher, StreamCipherSeek,
};
use chacha20::ChaCha20;

/// A mode that works on blocks gets whole ones.
pub(super) type Transform = Box<dyn FnMut(&mut Vec<u8>) -> Result<()> + Send>;
type Started = (Transform, Option<Authenticator>);

const CHACHA_BLOCK_SIZE: u64 = 64;
const KEY_WRAP_IV: [u8; 8] = [0xa6; 8];
const PADDED_KEY_WRAP_IV: [u8; 4] = [0xa6, 0x59, 0x59, 0xa6];

pub(super) fn unauthentic() -> Error {
    Error::new("ERR_OSSL_BAD_DECRYPT", "Unsupported state or unable to authenticate data")
}

impl From<InvalidLength> for Error {
    fn from(cause: InvalidLength) -> Error {
        Error::failed(cause)
    }
}

/// The lengths have been checked.
pub(super) fn start(algorithm: &Algorithm, direction: Direction, key: &[u8], iv: &[u8]) -> Result<Started> {
    let mode = algorithm.mode;
    match (algorithm.primitive, key.len()) {
        (Primitive::Aes, 16) => start_aes::<aes::Aes128>(mode, direction, key, iv),
        (Primitive::Aes, 24) => start_aes::<aes::Aes192>(mode, direction, key, iv),
        (Primitive::Aes, _) => start_aes::<aes::Aes256>(mode, direction, key, iv),
        (Primitive::TripleDes, 16) => Ok((start_blocks::<des::TdesEde2>(mode, direction, key, iv)?, None)),
        (Primitive::TripleDes, _) => Ok((start_blocks::<des::TdesEde3>(mode, direction, key, iv)?, None)),
        (Primitive::ChaCha20, _) => start_chacha(mode, key, iv),
    }
}

fn in_place(mut change: impl FnMut(&mut [u8]) + Send + 'static) -> Transform {
    Box::new(move |data| {
        change(data);
        Ok(())
    })
}

fn keystream(mut cipher: impl StreamCipher + Send + 'static) -> Transform {
    Box::new(move |data| {
        cipher.try_apply_keystream(data).map_err(|_| Error::failed("The message is too long for its cipher"))
    })
}

/// `wrap` gives the length of its output.
fn wrapping(
    wrap: impl Fn(&[u8], &mut [u8]) -> std::result::Result<usize, aes_kw::Error> + Send + 'static,
) -> Transform {
    Box::new(move |data| {
        if data.is_empty() {
            return Ok(());
        }
        // There is room for the padding too.
        let mut output = vec![0; data.len() + 2 * KEY_WRAP_IV.len()];
        let length = wrap(data, &mut output).map_err(Error::failed)?;
        output.truncate(length);
        *data = output;
        Ok(())
    })
}

fn start_blocks<C>(mode: Mode, direction: Direction, key: &[u8], iv: &[u8]) -> Result<Transform>
where
    C: BlockCipherEncrypt + BlockCipherDecrypt + KeyInit + Send + 'static,
{
    Ok(match (mode, direction) {
        (Mode::Cbc, Direction::Encrypt) => {
            let mut cipher = cbc::Encryptor::<C>::new_from_slices(key, iv)?;
            in_place(move |data| cipher.encrypt_blocks(Block::<C>::slice_as_chunks_mut(data).0))
        }
        (Mode::Cbc, Direction::Decrypt) => {
            let mut cipher = cbc::Decryptor::<C>::new_from_slices(key, iv)?;
            in_place(move |data| cipher.decrypt_blocks(Block::<C>::slice_as_chunks_mut(data).0))
        }
        _ => {
            let cipher = C::new_from_slice(key)?;
            in_place(move |data| match direction {
                Direction::Encrypt => cipher.encrypt_blocks(Block::<C>::slice_as_chunks_mut(data).0),
                Direction::Decrypt => cipher.decrypt_blocks(Block::<C>::slice_as_chunks_mut(data).0),
            })
        }
    })
}

fn start_aes<C>(mode: Mode, direction: Direction, key: &[u8], iv: &[u8]) -> Result<Started>
where
    C: BlockCipherEncrypt<BlockSize = U16> + BlockCipherDecrypt + KeyInit + Send + 'static,
{
    let transform = match (mode, direction) {
        (Mode::Gcm, _) => return start_gcm::<C>(key, iv),
        (Mode::Ctr, _) => keystream(ctr::Ctr128BE::<C>::new_from_slices(key, iv)?),
        (Mode::Ofb, _) => keystream(ofb::Ofb::<C>::new_from_slices(key, iv)?),
        (Mode::Cfb, Direction::Encrypt) => {
            let mut cipher = cfb_mode::BufEncryptor::<C>::new_from_slices(key, iv)?;
            in_place(move |data| cipher.encrypt(data))
        }
        (Mode::Cfb, Direction::Decrypt) => {
            let mut cipher = cfb_mode::BufDecryptor::<C>::new_from_slices(key, iv)?;
            in_place(move |data| cipher.decrypt(data))
        }
        (Mode::Ccm, _) => return Err(Error::unsupported("CCM for a message in pieces")),
        (Mode::Wrap | Mode::PaddedWrap, _) if iv != KEY_WRAP_IV && iv != PADDED_KEY_WRAP_IV => {
            return Err(Error::unsupported("key wrapping with an IV but those of RFC 3394 and RFC 5649"));
        }
        (Mode::Wrap, _) => {
            let cipher = aes_kw::AesKw::<C>::new_from_slice(key)?;
            wrapping(move |input, output| match direction {
                Direction::Encrypt => cipher.wrap_key(input, output).map(<[u8]>::len),
                Direction::Decrypt => cipher.unwrap_key(input, output).map(<[u8]>::len),
            })
        }
        (Mode::PaddedWrap, _) => {
            let cipher = aes_kw::AesKwp::<C>::new_from_slice(key)?;
            wrapping(move |input, output| match direction {
                Direction::Encrypt => cipher.wrap_key(input, output).map(<[u8]>::len),
                Direction::Decrypt => cipher.unwrap_key(input, output).map(<[u8]>::len),
            })
        }
        _ => start_blocks::<C>(mode, direction, key, iv)?,
    };
    Ok((transform, None))
}

/// NIST SP 800-38D, section 7.1.
fn start_gcm<C>(key: &[u8], iv: &[u8]) -> Result<Started>
where
    C: BlockCipherEncrypt<BlockSize = U16> + KeyInit + Send + 'static,
{
    use aes::cipher::InnerIvInit;
    let (cipher, mut hash_key, mut mask) = (C::new_from_slice(key)?, Block::<C>::default(), [0; 16]);
    cipher.encrypt_block(&mut hash_key);
    let first_counter = if iv.len() == 12 {
        [iv, &1_u32.to_be_bytes()].concat()
    } else {
        let mut hash = Authenticator::ghash(&hash_key, mask);
        hash.absorb(iv);
        hash.finish().to_vec()
    };
    let mut stream = ctr::Ctr32BE::from_core(ctr::CtrCore::inner_iv_slice_init(cipher, &first_counter)?);
    stream.apply_keystream(&mut mask);
    Ok((keystream(stream), Some(Authenticator::ghash(&hash_key, mask))))
}

fn start_chacha(mode: Mode, key: &[u8], iv: &[u8]) -> Result<Started> {
    if mode == Mode::Poly1305 {
        // RFC 8439, section 2.8.
        let (mut stream, mut mac_key) = (ChaCha20::new_from_slices(key, iv)?, poly1305::Key::default());
        stream.apply_keystream(&mut mac_key);
        stream.seek(CHACHA_BLOCK_SIZE);
        return Ok((keystream(stream), Some(Authenticator::poly1305(&mac_key))));
    }
    // OpenSSL's IV starts with the number of the first block.
    let (counter, nonce) = iv.split_first_chunk().ok_or(InvalidLength)?;
    let mut stream = ChaCha20::new_from_slices(key, nonce)?;
    stream.try_seek(u64::from(u32::from_le_bytes(*counter)) * CHACHA_BLOCK_SIZE).map_err(Error::failed)?;
    Ok((keystream(stream), None))
}
