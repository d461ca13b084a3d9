//! RSA keys: signing and encryption.

use super::not_private;
use crate::asn1::{self, without_leading_zeros};
use crate::hash::Hash;
use crate::numbers::{self, read, write};
use crate::{Error, Result};
use crypto_bigint::{BoxedUint, Resize};
use getrandom::SysRng;
use ring::signature as fast;
use rsa::traits::{PrivateKeyParts, PublicKeyParts};
use rsa::{Pkcs1v15Encrypt, Pkcs1v15Sign, PrivateKey, PublicKey, hazmat};
use std::sync::OnceLock;

/// As in OpenSSL.
const MIN_BITS: usize = 512;
pub(super) const SECRET_NAMES: [&str; 6] = ["d", "p", "q", "dp", "dq", "qi"];

/// By their names in RFC 7518.
pub(super) struct Secret {
    pub(super) d: Vec<u8>,
    pub(super) p: Vec<u8>,
    pub(super) q: Vec<u8>,
    pub(super) dp: Vec<u8>,
    pub(super) dq: Vec<u8>,
    pub(super) qi: Vec<u8>,
}

impl Secret {
    pub(super) fn numbers(&self) -> [&[u8]; 6] {
        [&self.d, &self.p, &self.q, &self.dp, &self.dq, &self.qi].map(|number| without_leading_zeros(number))
    }
}

#[derive(Clone, Copy)]
pub struct PssLimits {
    pub hash: &'static Hash,
    pub mask_hash: &'static Hash,
    /// A key allows longer ones.
    pub salt_length: usize,
}

/// What a key says that it is for.
#[derive(Clone, Copy)]
pub enum RsaUse {
    Any,
    Pss(Option<PssLimits>),
}

pub enum Padding {
    Pkcs1,
    Oaep { hash: &'static Hash, label: Vec<u8> },
    None,
}

pub struct Rsa {
    pub(super) modulus: Vec<u8>,
    pub(super) exponent: Vec<u8>,
    pub(super) secret: Option<Secret>,
    pub usage: RsaUse,
    public: OnceLock<Result<Box<PublicKey>>>,
    general: OnceLock<Result<Box<PrivateKey>>>,
    fast: OnceLock<Option<Box<ring::rsa::KeyPair>>>,
}

fn failure(cause: rsa::Error) -> Error {
    match cause {
        rsa::Error::MessageTooLong => {
            Error::new("ERR_OSSL_RSA_DATA_TOO_LARGE_FOR_KEY_SIZE", "data too large for key size")
        }
        rsa::Error::Decryption => Error::new("ERR_OSSL_RSA_OAEP_DECODING_ERROR", "oaep decoding error"),
        _ => Error::failed(cause),
    }
}

fn pkcs1_scheme(hash: &Hash) -> Pkcs1v15Sign {
    let identifier = asn1::sequence(&[&asn1::oid(hash.oid), asn1::NULL]);
    let digest_info = asn1::sequence(&[&identifier, &asn1::octets(&vec![0; hash.size])]);
    Pkcs1v15Sign { hash_len: Some(hash.size), prefix: digest_info[..digest_info.len() - hash.size].into() }
}

/// The paddings that `ring` has. Its PSS has a salt as long as the hash.
fn fast_padding(hash: &Hash, is_pss: bool) -> Option<(&'static dyn fast::RsaEncoding, &'static fast::RsaParameters)> {
    Some(match (hash.name, is_pss) {
        ("sha256", false) => (&fast::RSA_PKCS1_SHA256, &fast::RSA_PKCS1_2048_8192_SHA256),
        ("sha384", false) => (&fast::RSA_PKCS1_SHA384, &fast::RSA_PKCS1_2048_8192_SHA384),
        ("sha512", false) => (&fast::RSA_PKCS1_SHA512, &fast::RSA_PKCS1_2048_8192_SHA512),
        ("sha256", true) => (&fast::RSA_PSS_SHA256, &fast::RSA_PSS_2048_8192_SHA256),
        ("sha384", true) => (&fast::RSA_PSS_SHA384, &fast::RSA_PSS_2048_8192_SHA384),
        ("sha512", true) => (&fast::RSA_PSS_SHA512, &fast::RSA_PSS_2048_8192_SHA512),
        _ => return None,
    })
}

impl Rsa {
    pub(super) fn new(modulus: Vec<u8>, exponent: Vec<u8>, secret: Option<Secret>) -> Result<Rsa> {
        let secrets = secret.iter().flat_map(Secret::numbers);
        secrets
            .chain([&modulus[..], &exponent])
            .try_for_each(|number| numbers::require_bounded(numbers::bit_length(number)))?;
        let [modulus, exponent] = [modulus, exponent].map(|number| without_leading_zeros(&number).to_vec());
        if modulus.is_empty() || exponent.is_empty() {
            return Err(Error::invalid_key("its modulus or its exponent is zero"));
        }
        Ok(Rsa {
            modulus,
            exponent,
            secret,
            usage: RsaUse::Any,
            public: OnceLock::new(),
            general: OnceLock::new(),
            fast: OnceLock::new(),
        })
    }

    pub fn generate(bits: usize, exponent: u32, usage: RsaUse) -> Result<Rsa> {
        numbers::require_bounded(bits)?;
        if bits < MIN_BITS {
            return Err(Error::new("ERR_OSSL_KEY_SIZE_TOO_SMALL", "key size too small"));
        }
        if exponent < 3 || exponent.is_multiple_of(2) {
            return Err(Error::new(
                "ERR_OSSL_RSA_PUB_EXPONENT_OUT_OF_RANGE",
                "invalid modulus: the exponent must be odd and above 1",
            ));
        }
        let key = PrivateKey::new_with_exp_unchecked(&mut SysRng, bits, exponent.into()).map_err(failure)?;
        let ([p, q], Some(dp), Some(dq), Some(qi)) = (key.primes(), key.dp(), key.dq(), key.crt_coefficient()) else {
            return Err(Error::failed("The new key is incomplete"));
        };
        let secret =
            Secret { d: write(key.d()), p: write(p), q: write(q), dp: write(dp), dq: write(dq), qi: write(&qi) };
        let made = Rsa::new(write(key.n()), write(key.e()), Some(secret))?;
        Ok(Rsa { usage, general: OnceLock::from(Ok(Box::new(key))), ..made })
    }

    fn public_key(&self) -> Result<&PublicKey> {
        let make = || {
            let key = PublicKey::new_with_size_limits(
                read(&self.modulus)?,
                read(&self.exponent)?,
                MIN_BITS..=numbers::MAX_BITS,
            );
            key.map(Box::new).map_err(Error::invalid_key)
        };
        self.public.get_or_init(make).as_deref().map_err(Error::clone)
    }

    /// The library checks that the numbers belong together.
    fn private_key(&self) -> Result<&PrivateKey> {
        let secret = self.secret.as_ref().ok_or_else(not_private)?;
        let make = || {
            let (n, e, d) = (read(&self.modulus)?, read(&self.exponent)?, read(&secret.d)?);
            let primes = vec![read(&secret.p)?, read(&secret.q)?];
            // Primes of unequal length are rare, and take a slower way.
            let balanced = PrivateKey::from_components(n.clone(), e.clone(), d.clone(), primes.clone());
            balanced
                .or_else(|_| PrivateKey::from_components_with_wide_primes(n, e, d, primes))
                .map(Box::new)
                .map_err(Error::invalid_key)
        };
        self.general.get_or_init(make).as_deref().map_err(Error::clone)
    }

    /// `None` if `ring` does not have this padding, or does not take this key.
    pub(super) fn sign_message(&self, hash: &Hash, is_pss: bool, message: &[u8]) -> Option<Vec<u8>> {
        let (padding, _) = fast_padding(hash, is_pss)?;
        let pair = self.fast.get_or_init(|| ring::rsa::KeyPair::from_der(&self.to_pkcs1(true)).ok().map(Box::new));
        let mut signature = vec![0; self.modulus.len()];
        pair.as_ref()?.sign(padding, &ring::rand::SystemRandom::new(), message, &mut signature).ok().map(|()| signature)
    }

    /// `ring` does not say whether it refuses the key or the signature, so `false` settles nothing.
    pub(super) fn is_quickly_verified(&self, hash: &Hash, is_pss: bool, message: &[u8], signature: &[u8]) -> bool {
        let key = fast::RsaPublicKeyComponents { n: &self.modulus, e: &self.exponent };
        fast_padding(hash, is_pss).is_some_and(|(_, padding)| key.verify(padding, message, signature).is_ok())
    }

    pub(super) fn longest_salt(&self, hash: &Hash) -> usize {
        (numbers::bit_length(&self.modulus) - 1).div_ceil(8).saturating_sub(hash.size + 2)
    }

    /// With a salt's length, it is PSS.
    pub(super) fn sign_digest(&self, hash: &Hash, salt_length: Option<usize>, digest: &[u8]) -> Result<Vec<u8>> {
        let key = self.private_key()?;
        match salt_length {
            Some(length) if length > self.longest_salt(hash) => Err(failure(rsa::Error::MessageTooLong)),
            Some(length) => hash.constructions()?.sign_pss(key, digest, length).map_err(failure),
            None => key.sign_with_rng(&mut SysRng, pkcs1_scheme(hash), digest).map_err(|cause| match cause {
                rsa::Error::MessageTooLong => {
                    Error::new("ERR_OSSL_RSA_DIGEST_TOO_BIG_FOR_RSA_KEY", "digest too big for rsa key")
                }
                _ => failure(cause),
            }),
        }
    }

    pub(super) fn verify_pkcs1(&self, hash: &Hash, digest: &[u8], signature: &[u8]) -> Result<bool> {
        Ok(self.public_key()?.verify(pkcs1_scheme(hash), digest, signature).is_ok())
    }

    /// With no length, the salt may have any.
    pub(super) fn verify_pss(
        &self,
        hash: &Hash,
        salt_length: Option<usize>,
        digest: &[u8],
        signature: &[u8],
    ) -> Result<bool> {
        let fits = salt_length.is_none_or(|length| length <= self.longest_salt(hash));
        Ok(fits && hash.constructions()?.verify_pss(self.public_key()?, digest, salt_length, signature))
    }

    fn unpadded(&self, data: &[u8], operation: impl FnOnce(&BoxedUint) -> rsa::Result<BoxedUint>) -> Result<Vec<u8>> {
        let (number, modulus) = (read(data)?, read(&self.modulus)?);
        if data.len() != self.modulus.len() || number >= modulus {
            return Err(Error::new(
                "ERR_OSSL_RSA_DATA_TOO_LARGE_FOR_MODULUS",
                "The data must be as long as the modulus, and less",
            ));
        }
        let result = operation(&number.resize(modulus.bits_precision())).map_err(failure)?;
        numbers::padded(&result.to_be_bytes(), data.len()).ok_or_else(Error::damaged)
    }

    pub fn encrypt(&self, padding: &Padding, data: &[u8]) -> Result<Vec<u8>> {
        let key = self.public_key()?;
        match padding {
            Padding::Pkcs1 => key.encrypt(&mut SysRng, Pkcs1v15Encrypt, data).map_err(failure),
            Padding::Oaep { hash, label } => hash.constructions()?.encrypt_oaep(key, label, data).map_err(failure),
            Padding::None => self.unpadded(data, |number| hazmat::rsa_encrypt(key, number)),
        }
    }

    /// As in OpenSSL, wrong PKCS #1 padding gives meaningless bytes and no error, since an error would help to forge.
    pub fn decrypt(&self, padding: &Padding, data: &[u8]) -> Result<Vec<u8>> {
        let key = self.private_key()?;
        // Some libraries leave out leading zeros.
        let whole = || numbers::padded(data, self.modulus.len()).ok_or_else(|| failure(rsa::Error::MessageTooLong));
        match padding {
            Padding::Pkcs1 => key.decrypt_blinded(&mut SysRng, Pkcs1v15Encrypt, &whole()?).map_err(failure),
            Padding::Oaep { hash, label } => hash.constructions()?.decrypt_oaep(key, label, &whole()?).map_err(failure),
            Padding::None => {
                self.unpadded(data, |number| hazmat::rsa_decrypt_and_check(key, Some(&mut SysRng), number))
            }
        }
    }

    /// Node's `privateEncrypt`: a signature of the bytes themselves.
    pub fn sign_bytes(&self, padding: &Padding, data: &[u8]) -> Result<Vec<u8>> {
        match padding {
            Padding::Pkcs1 => {
                self.private_key()?.sign_with_rng(&mut SysRng, Pkcs1v15Sign::new_unprefixed(), data).map_err(failure)
            }
            Padding::Oaep { .. } => Err(super::signature::illegal_padding()),
            Padding::None => self.decrypt(padding, data),
        }
    }

    /// Node's `publicDecrypt`: the bytes that were signed.
    pub fn recover_bytes(&self, padding: &Padding, signature: &[u8]) -> Result<Vec<u8>> {
        let block = self.encrypt(&Padding::None, signature)?;
        match padding {
            Padding::Pkcs1 => {
                // They follow the first zero after the leading one, if the library finds that it is their signature.
                let (data, key) = (block[1..].splitn(2, |&byte| byte == 0).nth(1), self.public_key()?);
                let data = data.filter(|data| key.verify(Pkcs1v15Sign::new_unprefixed(), data, signature).is_ok());
                data.map(Vec::from).ok_or_else(|| Error::new("ERR_OSSL_RSA_INVALID_PADDING", "invalid padding"))
            }
            Padding::Oaep { .. } => Err(super::signature::illegal_padding()),
            Padding::None => Ok(block),
        }
    }
}
