//! Keys on the short Weierstrass curves: ECDSA and ECDH.

use super::not_private;
use crate::{Error, Result, numbers, random_bytes};
use ecdsa::elliptic_curve::sec1::{FromSec1Point, ModulusSize, ToSec1Point};
use ecdsa::elliptic_curve::{AffinePoint, CurveArithmetic, FieldBytesSize, Generate, PublicKey, SecretKey, ecdh};
use ecdsa::{EcdsaCurve, Signature, hazmat};
use ring::signature::{self as fast, EcdsaKeyPair};
use std::marker::PhantomData;
use std::sync::OnceLock;

/// The first byte of a point that has both coordinates.
pub(super) const UNCOMPRESSED: u8 = 4;
const HYBRID: [u8; 2] = [6, 7];

/// Points are in the encoding of SEC 1, and a signature is `r` and `s` at full width. `None` is for an input that is not valid.
trait Arithmetic: Sync {
    fn random_secret(&self) -> Option<Vec<u8>>;
    fn public_of(&self, secret: &[u8]) -> Option<Vec<u8>>;
    fn uncompressed(&self, point: &[u8]) -> Option<Vec<u8>>;
    fn agree(&self, secret: &[u8], point: &[u8]) -> Option<Vec<u8>>;
    fn sign(&self, secret: &[u8], digest: &[u8], noise: &[u8]) -> Option<Vec<u8>>;
    fn verify(&self, point: &[u8], digest: &[u8], signature: &[u8]) -> Option<()>;
}

struct On<C>(PhantomData<fn() -> C>);

impl<C> Arithmetic for On<C>
where
    C: EcdsaCurve + CurveArithmetic,
    AffinePoint<C>: FromSec1Point<C> + ToSec1Point<C>,
    FieldBytesSize<C>: ModulusSize,
{
    fn random_secret(&self) -> Option<Vec<u8>> {
        Some(SecretKey::<C>::try_generate_from_rng(&mut getrandom::SysRng).ok()?.to_bytes().to_vec())
    }

    fn public_of(&self, secret: &[u8]) -> Option<Vec<u8>> {
        Some(SecretKey::<C>::from_slice(secret).ok()?.public_key().to_sec1_point(false).as_bytes().into())
    }

    fn uncompressed(&self, point: &[u8]) -> Option<Vec<u8>> {
        Some(PublicKey::<C>::from_sec1_bytes(point).ok()?.to_sec1_point(false).as_bytes().into())
    }

    fn agree(&self, secret: &[u8], point: &[u8]) -> Option<Vec<u8>> {
        let (secret, peer) = (SecretKey::<C>::from_slice(secret).ok()?, PublicKey::<C>::from_sec1_bytes(point).ok()?);
        Some(ecdh::diffie_hellman(secret.to_nonzero_scalar(), peer.as_affine()).raw_secret_bytes().to_vec())
    }

    fn sign(&self, secret: &[u8], digest: &[u8], noise: &[u8]) -> Option<Vec<u8>> {
        let secret = SecretKey::<C>::from_slice(secret).ok()?.to_nonzero_scalar();
        let (r, s) = hazmat::sign_prehashed_rfc6979::<C, sha2::Sha512>(&secret, digest, noise).0.split_bytes();
        Some([r.as_slice(), s.as_slice()].concat())
    }

    fn verify(&self, point: &[u8], digest: &[u8], signature: &[u8]) -> Option<()> {
        // On secp256k1 the library wants the lower of the two values of `s`, and OpenSSL takes both.
        let signature = Signature::<C>::from_slice(signature).ok()?.normalize_s();
        hazmat::verify_prehashed::<C>(&PublicKey::<C>::from_sec1_bytes(point).ok()?.to_projective(), digest, &signature)
            .ok()
    }
}

/// The one hash with which `ring` has a curve.
struct Fast {
    hash: &'static str,
    signing: &'static fast::EcdsaSigningAlgorithm,
    verifying: &'static fast::EcdsaVerificationAlgorithm,
}

pub struct Curve {
    /// As OpenSSL names it.
    pub name: &'static str,
    pub bits: usize,
    pub(super) oid: &'static str,
    arithmetic: &'static dyn Arithmetic,
    fast: Option<Fast>,
}

pub static CURVES: &[Curve] = &[
    Curve {
        name: "prime256v1",
        bits: 256,
        oid: "1.2.840.10045.3.1.7",
        arithmetic: &On::<p256::NistP256>(PhantomData),
        fast: Some(Fast {
            hash: "sha256",
            signing: &fast::ECDSA_P256_SHA256_FIXED_SIGNING,
            verifying: &fast::ECDSA_P256_SHA256_FIXED,
        }),
    },
    Curve {
        name: "secp256k1",
        bits: 256,
        oid: "1.3.132.0.10",
        arithmetic: &On::<k256::Secp256k1>(PhantomData),
        fast: None,
    },
    Curve {
        name: "secp384r1",
        bits: 384,
        oid: "1.3.132.0.34",
        arithmetic: &On::<p384::NistP384>(PhantomData),
        fast: Some(Fast {
            hash: "sha384",
            signing: &fast::ECDSA_P384_SHA384_FIXED_SIGNING,
            verifying: &fast::ECDSA_P384_SHA384_FIXED,
        }),
    },
    Curve {
        name: "secp521r1",
        bits: 521,
        oid: "1.3.132.0.35",
        arithmetic: &On::<p521::NistP521>(PhantomData),
        fast: None,
    },
];

pub(super) fn bad_point() -> Error {
    Error::new("ERR_CRYPTO_ECDH_INVALID_PUBLIC_KEY", "Public key is not valid for specified curve")
}

fn bad_secret() -> Error {
    Error::new("ERR_CRYPTO_INVALID_KEYTYPE", "Private key is not valid for specified curve.")
}

impl Curve {
    pub fn named(name: &str) -> Result<&'static Curve> {
        let unknown = || Error::new("ERR_CRYPTO_INVALID_CURVE", "Invalid EC curve name");
        CURVES.iter().find(|curve| curve.name == name).ok_or_else(unknown)
    }

    /// The bytes of a coordinate.
    pub fn size(&self) -> usize {
        self.bits.div_ceil(8)
    }
}

pub struct Ec {
    pub curve: &'static Curve,
    /// Uncompressed, and known to be on the curve.
    pub(super) point: Vec<u8>,
    pub(super) secret: Option<Vec<u8>>,
    fast: OnceLock<Option<Box<EcdsaKeyPair>>>,
}

impl Ec {
    pub(super) fn from_point(curve: &'static Curve, encoded: &[u8]) -> Result<Ec> {
        let point = match encoded {
            // The hybrid form repeats the last bit of `y` in its first byte.
            [form, coordinates @ ..] if coordinates.last().is_some_and(|y| *form == HYBRID[usize::from(y & 1)]) => {
                curve.arithmetic.uncompressed(&[&[UNCOMPRESSED], coordinates].concat())
            }
            [2..=UNCOMPRESSED, ..] => curve.arithmetic.uncompressed(encoded),
            _ => None,
        };
        Ok(Ec { curve, point: point.ok_or_else(bad_point)?, secret: None, fast: OnceLock::new() })
    }

    pub(super) fn from_secret(curve: &'static Curve, secret: &[u8]) -> Result<Ec> {
        let secret = numbers::padded(secret, curve.size()).ok_or_else(bad_secret)?;
        let point = curve.arithmetic.public_of(&secret).ok_or_else(bad_secret)?;
        Ok(Ec { curve, point, secret: Some(secret), fast: OnceLock::new() })
    }

    pub(super) fn generate(curve: &'static Curve) -> Result<Ec> {
        Ec::from_secret(curve, &curve.arithmetic.random_secret().ok_or_else(|| Error::failed("No random bytes"))?)
    }

    fn secret(&self) -> Result<&[u8]> {
        self.secret.as_deref().ok_or_else(not_private)
    }

    pub(super) fn agree(&self, point: &[u8]) -> Result<Vec<u8>> {
        self.curve.arithmetic.agree(self.secret()?, point).ok_or_else(bad_point)
    }

    fn fast_with(&self, hash: &str) -> Option<&'static Fast> {
        self.curve.fast.as_ref().filter(|fast| fast.hash == hash)
    }

    /// `None` if `ring` does not have this curve with this hash.
    pub(super) fn sign_message(&self, hash: &str, message: &[u8]) -> Option<Vec<u8>> {
        let (algorithm, random) = (self.fast_with(hash)?.signing, ring::rand::SystemRandom::new());
        let make = || {
            EcdsaKeyPair::from_private_key_and_public_key(algorithm, self.secret.as_ref()?, &self.point, &random).ok()
        };
        let pair = self.fast.get_or_init(|| make().map(Box::new)).as_ref()?;
        Some(pair.sign(&random, message).ok()?.as_ref().into())
    }

    /// The same.
    pub(super) fn verify_message(&self, hash: &str, message: &[u8], signature: &[u8]) -> Option<bool> {
        Some(
            fast::UnparsedPublicKey::new(self.fast_with(hash)?.verifying, &self.point)
                .verify(message, signature)
                .is_ok(),
        )
    }

    pub(super) fn sign_digest(&self, digest: &[u8]) -> Result<Vec<u8>> {
        self.curve.arithmetic.sign(self.secret()?, digest, &random_bytes(32)?).ok_or_else(bad_secret)
    }

    pub(super) fn verify_digest(&self, digest: &[u8], signature: &[u8]) -> bool {
        self.curve.arithmetic.verify(&self.point, digest, signature).is_some()
    }
}
