//! Keys that are plain strings of bytes (RFC 8410): Ed25519 and Ed448 for signing, X25519 and X448 for agreeing.

use super::not_private;
use crate::{Error, Result, random_bytes};
use ed25519_dalek::Signer;
use std::sync::OnceLock;

#[derive(Clone, Copy, PartialEq)]
pub enum OctetKind {
    Ed25519,
    Ed448,
    X25519,
    X448,
}

use OctetKind::{Ed448, Ed25519, X448, X25519};

impl OctetKind {
    pub(super) const ALL: [OctetKind; 4] = [Ed25519, Ed448, X25519, X448];

    /// Node's name, the identifier, and the bytes of either half of a key.
    fn facts(self) -> (&'static str, &'static str, usize) {
        match self {
            X25519 => ("x25519", "1.3.101.110", 32),
            X448 => ("x448", "1.3.101.111", 56),
            Ed25519 => ("ed25519", "1.3.101.112", 32),
            Ed448 => ("ed448", "1.3.101.113", 57),
        }
    }

    pub(super) fn name(self) -> &'static str {
        self.facts().0
    }

    pub(super) fn oid(self) -> &'static str {
        self.facts().1
    }

    pub(super) fn named(name: &str) -> Option<OctetKind> {
        OctetKind::ALL.into_iter().find(|kind| kind.name() == name)
    }

    pub(super) fn bits(self) -> usize {
        if matches!(self, Ed25519 | X25519) { 255 } else { 448 }
    }
}

pub struct Octet {
    pub kind: OctetKind,
    pub(super) public: Vec<u8>,
    pub(super) secret: Option<Vec<u8>>,
    /// Making one takes as long as a signature.
    ed25519_signer: OnceLock<Box<ed25519_dalek::SigningKey>>,
}

fn wrong_length() -> Error {
    Error::invalid_key("its length is wrong")
}

fn sized<const LENGTH: usize>(bytes: &[u8]) -> Result<[u8; LENGTH]> {
    bytes.try_into().map_err(|_| wrong_length())
}

fn ed448_signer(secret: &[u8]) -> Result<ed448_goldilocks::SigningKey> {
    secret.try_into().map_err(|_| wrong_length())
}

impl Octet {
    pub(super) fn from_public(kind: OctetKind, public: &[u8]) -> Result<Octet> {
        let key = Octet { kind, public: public.into(), secret: None, ed25519_signer: OnceLock::new() };
        Some(key).filter(|_| public.len() == kind.facts().2).ok_or_else(wrong_length)
    }

    pub(super) fn from_secret(kind: OctetKind, secret: &[u8]) -> Result<Octet> {
        let public: Vec<u8> = match kind {
            Ed25519 => ed25519_dalek::SigningKey::from(sized(secret)?).verifying_key().to_bytes().into(),
            Ed448 => ed448_signer(secret)?.verifying_key().to_bytes().into(),
            X25519 => {
                x25519_dalek::PublicKey::from(&x25519_dalek::StaticSecret::from(sized(secret)?)).to_bytes().into()
            }
            X448 => x448::x448_unchecked(sized(secret)?, x448::X448_BASEPOINT_BYTES).into(),
        };
        Ok(Octet { secret: Some(secret.into()), ..Octet::from_public(kind, &public)? })
    }

    pub(super) fn generate(kind: OctetKind) -> Result<Octet> {
        Octet::from_secret(kind, &random_bytes(kind.facts().2)?)
    }

    fn secret(&self) -> Result<&[u8]> {
        self.secret.as_deref().ok_or_else(not_private)
    }

    /// It refuses a peer's key that would make the result zero, whatever the secret.
    pub(super) fn agree(&self, peer: &Octet) -> Result<Vec<u8>> {
        let shared: Vec<u8> = match (self.kind, peer.kind) {
            (X25519, X25519) => x25519_dalek::x25519(sized(self.secret()?)?, sized(&peer.public)?).into(),
            (X448, X448) => x448::x448_unchecked(sized(self.secret()?)?, sized(&peer.public)?).into(),
            _ => return Err(Error::wrong_key_type()),
        };
        match crate::equal_in_constant_time(&shared, &vec![0; shared.len()]) {
            true => Err(Error::new("ERR_OSSL_FAILED_DURING_DERIVATION", "failed during derivation")),
            false => Ok(shared),
        }
    }

    pub(super) fn sign(&self, message: &[u8]) -> Result<Vec<u8>> {
        match self.kind {
            Ed25519 => {
                let secret: [u8; 32] = sized(self.secret()?)?;
                Ok(self.ed25519_signer.get_or_init(|| Box::new(secret.into())).sign(message).to_bytes().into())
            }
            Ed448 => Ok(ed448_signer(self.secret()?)?.sign_raw(message).to_bytes().into()),
            X25519 | X448 => Err(Error::wrong_key_type()),
        }
    }

    pub(super) fn verify(&self, message: &[u8], signature: &[u8]) -> Result<bool> {
        let outcome = match self.kind {
            Ed25519 => ed25519_dalek::VerifyingKey::from_bytes(&sized(&self.public)?)
                .ok()
                .and_then(|key| key.verify_strict(message, &signature.try_into().ok()?).ok()),
            Ed448 => ed448_goldilocks::VerifyingKey::from_bytes(&sized(&self.public)?)
                .ok()
                .and_then(|key| key.verify_raw(&signature.try_into().ok()?, message).ok()),
            X25519 | X448 => return Err(Error::wrong_key_type()),
        };
        Ok(outcome.is_some())
    }
}
