//! Asymmetric keys. A [`Key`] is a public key, and perhaps the secret that goes with it.
//!
//! Numbers are big-endian bytes. A key is converted for a library when an operation first needs that.

mod curves;
mod der;
mod discrete;
mod octet;
mod pem;
mod rsa;
mod signature;

pub use self::der::Syntax;
pub use self::pem::{Protection, pem_blocks, to_pem};
pub use self::rsa::{Padding, PssLimits, Rsa, RsaUse};
pub use curves::{CURVES, Curve, Ec};
pub use discrete::Discrete;
pub use octet::{Octet, OctetKind};
pub use signature::{Message, SaltLength, Scheme};

use crate::{Error, Result, numbers};

// Keys are few, and each is shared behind a pointer.
#[allow(clippy::large_enum_variant)]
pub enum Key {
    Rsa(Rsa),
    Ec(Ec),
    Octet(Octet),
    Dsa(Discrete),
    Dh(Discrete),
}

/// A key's numbers, by their names in a JSON Web Key.
pub type Parts = Vec<(String, Vec<u8>)>;

fn not_private() -> Error {
    Error::invalid_key("it is not a private key")
}

impl Key {
    /// As Node names it.
    pub fn algorithm(&self) -> &'static str {
        match self {
            Key::Rsa(Rsa { usage: RsaUse::Any, .. }) => "rsa",
            Key::Rsa(_) => "rsa-pss",
            Key::Ec(_) => "ec",
            Key::Octet(key) => key.kind.name(),
            Key::Dsa(_) => "dsa",
            Key::Dh(_) => "dh",
        }
    }

    pub fn is_private(&self) -> bool {
        match self {
            Key::Rsa(key) => key.secret.is_some(),
            Key::Ec(key) => key.secret.is_some(),
            Key::Octet(key) => key.secret.is_some(),
            Key::Dsa(key) | Key::Dh(key) => key.secret.is_some(),
        }
    }

    /// The size of its modulus or its curve.
    pub fn bits(&self) -> usize {
        match self {
            Key::Rsa(key) => numbers::bit_length(&key.modulus),
            Key::Ec(key) => key.curve.bits,
            Key::Octet(key) => key.kind.bits(),
            Key::Dsa(key) | Key::Dh(key) => numbers::bit_length(&key.prime),
        }
    }

    /// Whether the two are halves of one pair, or the same half.
    pub fn has_same_public_key(&self, other: &Key) -> bool {
        self.to_spki() == other.to_spki()
    }

    /// A key on a curve from its bare public or secret bytes. `curve` may also name a kind of [`Octet`], as "ed25519" does.
    pub fn from_raw(curve: &str, bytes: &[u8], is_secret: bool) -> Result<Key> {
        match OctetKind::named(curve) {
            Some(kind) if is_secret => Octet::from_secret(kind, bytes).map(Key::Octet),
            Some(kind) => Octet::from_public(kind, bytes).map(Key::Octet),
            _ if is_secret => Ec::from_secret(Curve::named(curve)?, bytes).map(Key::Ec),
            _ => Ec::from_point(Curve::named(curve)?, bytes).map(Key::Ec),
        }
    }

    /// `curve` is as for [`Key::from_raw`].
    pub fn generate_on(curve: &str) -> Result<Key> {
        match OctetKind::named(curve) {
            Some(kind) => Octet::generate(kind).map(Key::Octet),
            _ => Ec::generate(Curve::named(curve)?).map(Key::Ec),
        }
    }

    pub fn parts(&self) -> Parts {
        type Borrowed<'a> = Vec<(&'a str, &'a [u8])>;
        let (public, secret): (Borrowed, Borrowed) = match self {
            Key::Rsa(key) => {
                let secret = key.secret.iter().flat_map(|secret| rsa::SECRET_NAMES.into_iter().zip(secret.numbers()));
                (vec![("n", &key.modulus), ("e", &key.exponent)], secret.collect())
            }
            Key::Ec(key) => {
                let (x, y) = key.point[1..].split_at(key.curve.size());
                (vec![("x", x), ("y", y)], key.secret.iter().map(|secret| ("d", &secret[..])).collect())
            }
            Key::Octet(key) => (vec![("x", &key.public)], key.secret.iter().map(|secret| ("d", &secret[..])).collect()),
            Key::Dsa(key) | Key::Dh(key) => {
                (vec![("p", &key.prime), ("q", &key.order), ("g", &key.generator), ("y", &key.public)], Vec::new())
            }
        };
        public.into_iter().chain(secret).map(|(name, number)| (name.into(), number.into())).collect()
    }

    /// `kind` is "rsa", or a curve as for [`Key::from_raw`].
    pub fn from_parts(kind: &str, parts: &Parts) -> Result<Key> {
        let find = |name: &str| parts.iter().find(|part| part.0 == name).map(|part| part.1.clone());
        let part = |name: &str| find(name).ok_or_else(|| Error::invalid_key(format!("it lacks the member {name}")));
        if kind == "rsa" {
            let secret = || -> Result<_> {
                let [d, p, q, dp, dq, qi] = rsa::SECRET_NAMES.map(part);
                Ok(rsa::Secret { d: d?, p: p?, q: q?, dp: dp?, dq: dq?, qi: qi? })
            };
            return Rsa::new(part("n")?, part("e")?, find("d").map(|_| secret()).transpose()?).map(Key::Rsa);
        }
        let public = match Curve::named(kind) {
            Ok(curve) => {
                let coordinate = |name| numbers::padded(&part(name)?, curve.size()).ok_or_else(curves::bad_point);
                Key::from_raw(kind, &[vec![curves::UNCOMPRESSED], coordinate("x")?, coordinate("y")?].concat(), false)?
            }
            Err(_) => Key::from_raw(kind, &part("x")?, false)?,
        };
        let Some(secret) = find("d") else { return Ok(public) };
        let private = Some(Key::from_raw(kind, &secret, true)?).filter(|private| private.has_same_public_key(&public));
        private.ok_or_else(|| Error::invalid_key("its public and private parts do not match"))
    }

    /// The secret that this private key shares with the owner of `peer`.
    pub fn agree(&self, peer: &Key) -> Result<Vec<u8>> {
        let mismatch = || Error::new("ERR_OSSL_MISMATCHING_DOMAIN_PARAMETERS", "mismatching domain parameters");
        match (self, peer) {
            (Key::Ec(own), Key::Ec(peer)) if own.curve.name == peer.curve.name => own.agree(&peer.point),
            (Key::Dh(own), Key::Dh(peer)) if (&own.prime, &own.generator) == (&peer.prime, &peer.generator) => {
                numbers::agree(&own.prime, own.secret.as_ref().ok_or_else(not_private)?, &peer.public)
            }
            (Key::Octet(own), Key::Octet(peer)) => own.agree(peer),
            (Key::Ec(_), Key::Ec(_)) | (Key::Dh(_), Key::Dh(_)) => Err(mismatch()),
            _ => Err(Error::wrong_key_type()),
        }
    }
}
