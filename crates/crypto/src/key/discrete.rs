//! Keys that are powers modulo a prime: those of DSA and of Diffie-Hellman.

use super::not_private;
use crate::asn1::without_leading_zeros;
use crate::numbers::{self, read, write};
use crate::{Error, Result};
use crypto_bigint::Resize;
use dsa::signature::hazmat::{PrehashVerifier, RandomizedPrehashSigner};
use dsa::{Components, KeySize, Signature, SigningKey, VerifyingKey};

pub struct Discrete {
    pub(super) prime: Vec<u8>,
    /// Of the generator. Only DSA has it.
    pub(super) order: Vec<u8>,
    pub(super) generator: Vec<u8>,
    pub(super) public: Vec<u8>,
    pub(super) secret: Option<Vec<u8>>,
}

impl Discrete {
    pub(super) fn with_secret(self, secret: Vec<u8>) -> Result<Discrete> {
        let public = without_leading_zeros(&numbers::power(&self.generator, &secret, &self.prime)?).into();
        Ok(Discrete { public, secret: Some(secret), ..self })
    }

    pub fn generate_dh(prime: &[u8], generator: &[u8]) -> Result<Discrete> {
        let [prime, generator] = [prime, generator].map(|number| without_leading_zeros(number).to_vec());
        let secret = numbers::random_exponent(&prime)?;
        Discrete { prime, order: Vec::new(), generator, public: Vec::new(), secret: None }.with_secret(secret)
    }

    pub fn generate_dsa(prime_bits: usize, order_bits: Option<usize>) -> Result<Discrete> {
        #[allow(deprecated)]
        let size = match (prime_bits, order_bits) {
            (1024, None | Some(160)) => KeySize::DSA_1024_160,
            (2048, None | Some(224)) => KeySize::DSA_2048_224,
            (2048, Some(256)) => KeySize::DSA_2048_256,
            (3072, None | Some(256)) => KeySize::DSA_3072_256,
            _ => {
                return Err(Error::unsupported(
                    "new DSA keys of sizes other than 1024/160, 2048/224, 2048/256 and 3072/256",
                ));
            }
        };
        let random = &mut getrandom::SysRng;
        let group = Components::try_generate_from_rng_with_key_size(random, size).map_err(Error::failed)?;
        let (prime, order, generator) = (write(group.p()), write(group.q()), write(group.g()));
        let key = SigningKey::try_generate_from_rng_with_components(random, group).map_err(Error::failed)?;
        Ok(Discrete { prime, order, generator, public: write(key.verifying_key().y()), secret: Some(write(key.x())) })
    }

    fn verifying_key(&self) -> Result<VerifyingKey> {
        // The library assumes an order of about the usual size, and a larger prime.
        let order_bits = numbers::bit_length(&self.order);
        if !(160..=256).contains(&order_bits)
            || numbers::bit_length(&self.prime) < 512
            || self.generator.len() > self.prime.len()
        {
            return Err(Error::invalid_key("its sizes are not those of DSA"));
        }
        let prime = read(&self.prime)?;
        let generator = read(&self.generator)?.resize(prime.bits_precision());
        let public = read(&self.public)?.try_resize(prime.bits_precision()).ok_or_else(Error::damaged)?;
        let group = Components::from_components_unchecked(prime, read(&self.order)?, generator);
        group.and_then(|group| VerifyingKey::from_components(group, public)).map_err(Error::invalid_key)
    }

    /// Gives `r` and `s` at full width.
    pub(super) fn sign_digest(&self, digest: &[u8]) -> Result<Vec<u8>> {
        let secret = read(self.secret.as_ref().ok_or_else(not_private)?)?;
        let key = SigningKey::from_components(self.verifying_key()?, secret).map_err(Error::invalid_key)?;
        let signature = key.sign_prehash_with_rng(&mut getrandom::SysRng, digest).map_err(Error::failed)?;
        let halves = [signature.r(), signature.s()].map(|half| numbers::padded(&write(half), self.order.len()));
        Ok(halves.into_iter().flatten().flatten().collect())
    }

    pub(super) fn verify_digest(&self, digest: &[u8], signature: &[u8]) -> Result<bool> {
        let ((r, s), key) = (signature.split_at(signature.len() / 2), self.verifying_key()?);
        Ok(Signature::from_components(read(r)?, read(s)?).is_some_and(|pair| key.verify_prehash(digest, &pair).is_ok()))
    }
}
