//! What certificates and revocation lists share: a body, and a signature of it.

use crate::asn1::{self, Reader};
use crate::hash::Hash;
use crate::key::{Key, Message, PssLimits, SaltLength, Scheme};
use crate::{Error, Result};

/// The identifier, OpenSSL's name, the kind of key, and the hash if the identifier implies one.
type Algorithm = (&'static str, &'static str, &'static str, Option<&'static str>);

const ALGORITHMS: &[Algorithm] = &[
    ("1.2.840.113549.1.1.4", "md5WithRSAEncryption", "rsa", Some("md5")),
    ("1.2.840.113549.1.1.5", "sha1WithRSAEncryption", "rsa", Some("sha1")),
    ("1.2.840.113549.1.1.10", "rsassaPss", "rsa-pss", None),
    ("1.2.840.113549.1.1.11", "sha256WithRSAEncryption", "rsa", Some("sha256")),
    ("1.2.840.113549.1.1.12", "sha384WithRSAEncryption", "rsa", Some("sha384")),
    ("1.2.840.113549.1.1.13", "sha512WithRSAEncryption", "rsa", Some("sha512")),
    ("1.2.840.113549.1.1.14", "sha224WithRSAEncryption", "rsa", Some("sha224")),
    ("1.2.840.10045.4.1", "ecdsa-with-SHA1", "ec", Some("sha1")),
    ("1.2.840.10045.4.3.1", "ecdsa-with-SHA224", "ec", Some("sha224")),
    ("1.2.840.10045.4.3.2", "ecdsa-with-SHA256", "ec", Some("sha256")),
    ("1.2.840.10045.4.3.3", "ecdsa-with-SHA384", "ec", Some("sha384")),
    ("1.2.840.10045.4.3.4", "ecdsa-with-SHA512", "ec", Some("sha512")),
    ("1.2.840.10040.4.3", "dsaWithSHA1", "dsa", Some("sha1")),
    ("2.16.840.1.101.3.4.3.2", "dsa_with_SHA256", "dsa", Some("sha256")),
    ("1.3.101.112", "ED25519", "ed25519", None),
    ("1.3.101.113", "ED448", "ed448", None),
];

#[derive(Clone, Copy)]
pub struct Signed<'a> {
    pub(super) encoded: &'a [u8],
    body: &'a [u8],
    algorithm: Reader<'a>,
    signature: &'a [u8],
}

impl<'a> Signed<'a> {
    /// Also gives the fields of the body.
    pub(super) fn parse(der: &'a [u8]) -> Result<(Signed<'a>, Reader<'a>)> {
        let whole = Reader(der).element(asn1::SEQUENCE)?;
        let mut parts = Reader(whole.content);
        let (body, algorithm) = (parts.element(asn1::SEQUENCE)?, parts.sequence()?);
        Ok((
            Signed { encoded: whole.encoded, body: body.encoded, algorithm, signature: parts.bits()? },
            Reader(body.content),
        ))
    }

    /// Its identifier, and OpenSSL's name for it if it is known.
    pub fn algorithm(&self) -> Result<(String, Option<&'static str>)> {
        let oid = { self.algorithm }.oid()?;
        let name = ALGORITHMS.iter().find(|row| row.0 == oid).map(|row| row.1);
        Ok((oid, name))
    }

    /// The kind of key that signs so, and how.
    fn scheme(&self) -> Result<(&'static str, Scheme)> {
        let mut fields = self.algorithm;
        let oid = fields.oid()?;
        let row = ALGORITHMS.iter().find(|row| row.0 == oid);
        let &(_, _, kind, hash) = row.ok_or_else(|| Error::unsupported(format!("the signature algorithm {oid}")))?;
        if kind != "rsa-pss" {
            return Ok((kind, Scheme { hash: hash.map(Hash::named).transpose()?, ..Scheme::default() }));
        }
        let PssLimits { hash, salt_length, .. } = PssLimits::read(fields.sequence()?)?;
        let salt_length = Some(SaltLength::Bytes(salt_length));
        Ok((kind, Scheme { hash: Some(hash), is_pss: Some(true), salt_length, ..Scheme::default() }))
    }

    /// Whether collisions are known for its hash.
    pub fn has_broken_hash(&self) -> bool {
        self.scheme().is_ok_and(|(_, scheme)| scheme.hash.is_some_and(|hash| matches!(hash.name, "md5" | "sha1")))
    }

    pub fn is_signed_by(&self, key: &Key) -> bool {
        self.scheme().is_ok_and(|(kind, scheme)| {
            let suits_key = kind == key.algorithm() || (kind, key.algorithm()) == ("rsa-pss", "rsa");
            suits_key && key.verify(&scheme, Message::Whole(self.body), self.signature).unwrap_or(false)
        })
    }
}
