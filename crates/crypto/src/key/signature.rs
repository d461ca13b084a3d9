//! Signing and verifying with any kind of key.

use super::{Key, Rsa, RsaUse};
use crate::asn1::{self, Reader};
use crate::hash::Hash;
use crate::{Error, Result, numbers};
use std::borrow::Cow;

#[derive(Clone, Copy)]
pub enum Message<'a> {
    Whole(&'a [u8]),
    /// By the scheme's hash, of a message that was too long to keep.
    Digest(&'a [u8]),
}

#[derive(Clone, Copy, PartialEq)]
pub enum SaltLength {
    Bytes(usize),
    OfHash,
    /// The longest when signing, and any when verifying.
    Free,
}

/// What is left open is as the key says, or as is usual for its kind.
#[derive(Clone, Copy, Default)]
pub struct Scheme {
    pub hash: Option<&'static Hash>,
    pub is_pss: Option<bool>,
    pub salt_length: Option<SaltLength>,
    /// A signature of ECDSA or DSA is its two numbers at full width (IEEE P1363), and not DER.
    pub is_fixed_width: bool,
}

pub(super) fn illegal_padding() -> Error {
    Error::new("ERR_OSSL_ILLEGAL_OR_UNSUPPORTED_PADDING_MODE", "illegal or unsupported padding mode")
}

impl<'a> Message<'a> {
    fn whole(self) -> Option<&'a [u8]> {
        if let Message::Whole(bytes) = self { Some(bytes) } else { None }
    }

    fn digest(self, hash: &Hash) -> Cow<'a, [u8]> {
        match self {
            Message::Whole(bytes) => hash.digest(bytes).into(),
            Message::Digest(digest) => digest.into(),
        }
    }
}

impl Scheme {
    fn hash(&self) -> Result<&'static Hash> {
        let hash = self.hash.map_or_else(|| Hash::named("sha256"), Ok)?;
        hash.constructions().map(|_| hash)
    }

    /// The hash, and for PSS the salt's length, which is then not `OfHash`.
    fn for_rsa(&self, key: &Rsa) -> Result<(&'static Hash, Option<SaltLength>)> {
        let (is_only_pss, limits) = if let RsaUse::Pss(limits) = key.usage { (true, limits) } else { (false, None) };
        let hash = Scheme { hash: self.hash.or(limits.map(|limits| limits.hash)), ..*self }.hash()?;
        if !self.is_pss.unwrap_or(is_only_pss) {
            return if is_only_pss { Err(illegal_padding()) } else { Ok((hash, None)) };
        }
        let salt = match (self.salt_length, limits) {
            (Some(SaltLength::OfHash), _) => SaltLength::Bytes(hash.size),
            (None, Some(limits)) => SaltLength::Bytes(limits.salt_length),
            (given, _) => given.unwrap_or(SaltLength::Free),
        };
        match limits {
            Some(limits) if limits.hash != hash => Err(Error::new("ERR_OSSL_DIGEST_NOT_ALLOWED", "digest not allowed")),
            Some(limits) if limits.mask_hash != hash => {
                Err(Error::unsupported("RSA-PSS with another hash for its mask"))
            }
            Some(limits) if matches!(salt, SaltLength::Bytes(length) if length < limits.salt_length) => {
                Err(Error::new("ERR_OSSL_PSS_SALTLEN_TOO_SMALL", "pss saltlen too small"))
            }
            _ => Ok((hash, Some(salt))),
        }
    }

    /// EdDSA hashes the message in its own way.
    fn for_eddsa<'a>(&self, message: Message<'a>) -> Result<&'a [u8]> {
        message
            .whole()
            .filter(|_| self.hash.is_none())
            .ok_or_else(|| Error::new("ERR_OSSL_INVALID_DIGEST", "invalid digest"))
    }

    fn encode_pair(&self, pair: Vec<u8>) -> Vec<u8> {
        let (r, s) = pair.split_at(pair.len() / 2);
        if self.is_fixed_width { pair } else { asn1::integers(&[r, s]) }
    }

    /// Only the one right encoding is taken, so that nobody can make a second signature from the first.
    fn decode_pair(&self, signature: &[u8], width: usize) -> Option<Vec<u8>> {
        if self.is_fixed_width {
            return (signature.len() == 2 * width).then(|| signature.into());
        }
        let mut reader = Reader(signature).sequence().ok()?;
        let (r, s) = (reader.integer().ok()?, reader.integer().ok()?);
        let pair = [numbers::padded(&r, width)?, numbers::padded(&s, width)?].concat();
        (asn1::integers(&[&r, &s]) == signature).then_some(pair)
    }
}

impl Key {
    pub fn sign(&self, scheme: &Scheme, message: Message) -> Result<Vec<u8>> {
        match self {
            Key::Rsa(key) => {
                let (hash, salt) = scheme.for_rsa(key)?;
                let salt =
                    salt.map(|salt| if let SaltLength::Bytes(length) = salt { length } else { key.longest_salt(hash) });
                let whole = message.whole().filter(|_| salt.is_none_or(|length| length == hash.size));
                let quick = whole.and_then(|bytes| key.sign_message(hash, salt.is_some(), bytes));
                quick.map_or_else(|| key.sign_digest(hash, salt, &message.digest(hash)), Ok)
            }
            Key::Ec(key) => {
                let hash = scheme.hash()?;
                let quick = message.whole().and_then(|bytes| key.sign_message(hash.name, bytes));
                Ok(scheme.encode_pair(quick.map_or_else(|| key.sign_digest(&message.digest(hash)), Ok)?))
            }
            Key::Dsa(key) => Ok(scheme.encode_pair(key.sign_digest(&message.digest(scheme.hash()?))?)),
            Key::Octet(key) => key.sign(scheme.for_eddsa(message)?),
            Key::Dh(_) => Err(Error::wrong_key_type()),
        }
    }

    /// A malformed signature is a wrong one, and no failure.
    pub fn verify(&self, scheme: &Scheme, message: Message, signature: &[u8]) -> Result<bool> {
        match self {
            Key::Rsa(key) => {
                let (hash, salt) = scheme.for_rsa(key)?;
                let length = if let Some(SaltLength::Bytes(length)) = salt { Some(length) } else { None };
                let whole = message.whole().filter(|_| length.is_none_or(|length| length == hash.size));
                if whole.is_some_and(|bytes| key.is_quickly_verified(hash, salt.is_some(), bytes, signature)) {
                    return Ok(true);
                }
                match salt {
                    Some(_) => key.verify_pss(hash, length, &message.digest(hash), signature),
                    None => key.verify_pkcs1(hash, &message.digest(hash), signature),
                }
            }
            Key::Ec(key) => {
                let hash = scheme.hash()?;
                let Some(pair) = scheme.decode_pair(signature, key.curve.size()) else { return Ok(false) };
                let quick = message.whole().and_then(|bytes| key.verify_message(hash.name, bytes, &pair));
                Ok(quick.unwrap_or_else(|| key.verify_digest(&message.digest(hash), &pair)))
            }
            Key::Dsa(key) => match scheme.decode_pair(signature, key.order.len()) {
                Some(pair) => key.verify_digest(&message.digest(scheme.hash()?), &pair),
                None => Ok(false),
            },
            Key::Octet(key) => key.verify(scheme.for_eddsa(message)?, signature),
            Key::Dh(_) => Err(Error::wrong_key_type()),
        }
    }
}
