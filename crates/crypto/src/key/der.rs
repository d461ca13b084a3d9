//! Keys in DER: PKCS #8 and `SubjectPublicKeyInfo` for every kind, and the older forms that each kind has of its own.

use super::rsa::Secret;
use super::{CURVES, Curve, Discrete, Ec, Key, OctetKind, PssLimits, Rsa, RsaUse, not_private};
use crate::asn1::{self, Reader, explicit};
use crate::hash::Hash;
use crate::{Error, Result, password};

const RSA: &str = "1.2.840.113549.1.1.1";
const MGF1: &str = "1.2.840.113549.1.1.8";
const RSA_PSS: &str = "1.2.840.113549.1.1.10";
const EC: &str = "1.2.840.10045.2.1";
const DSA: &str = "1.2.840.10040.4.1";
const DH: &str = "1.2.840.113549.1.3.1";
/// RFC 4055 leaves a parameter out if it is SHA-1, or this.
const DEFAULT_SALT_LENGTH: usize = 20;

#[derive(Clone, Copy, PartialEq)]
pub enum Syntax {
    Spki,
    Pkcs8,
    Pkcs1Public,
    Pkcs1Private,
    Sec1,
    /// OpenSSL's own, which is only read.
    DsaPrivate,
}

impl PssLimits {
    pub(crate) fn read(mut parameters: Reader) -> Result<PssLimits> {
        let sha1 = Hash::named("sha1")?;
        let mut limits = PssLimits { hash: sha1, mask_hash: sha1, salt_length: DEFAULT_SALT_LENGTH };
        if let Some(mut field) = parameters.optional(explicit(0))? {
            limits.hash = Hash::with_oid(&field.algorithm()?.0)?;
        }
        if let Some(mut field) = parameters.optional(explicit(1))? {
            limits.mask_hash = Hash::with_oid(&field.algorithm()?.1.algorithm()?.0)?;
        }
        if let Some(mut field) = parameters.optional(explicit(2))? {
            limits.salt_length = field.small_integer()? as usize;
        }
        Ok(limits)
    }

    fn write(&self) -> Vec<u8> {
        let identifier = |hash: &Hash| asn1::sequence(&[&asn1::oid(hash.oid), asn1::NULL]);
        let field = |number, is_usual, value: Vec<u8>| {
            if is_usual { Vec::new() } else { asn1::tagged(explicit(number), &[&value]) }
        };
        asn1::sequence(&[
            &field(0, self.hash.name == "sha1", identifier(self.hash)),
            &field(1, self.mask_hash.name == "sha1", asn1::sequence(&[&asn1::oid(MGF1), &identifier(self.mask_hash)])),
            &field(2, self.salt_length == DEFAULT_SALT_LENGTH, asn1::integer(&self.salt_length.to_be_bytes())),
        ])
    }
}

impl Rsa {
    fn from_pkcs1(bytes: &[u8], is_private: bool) -> Result<Rsa> {
        let mut fields = Reader(bytes).sequence()?;
        if is_private && fields.small_integer()? != 0 {
            return Err(Error::unsupported("RSA keys with more than two primes"));
        }
        let mut next = || fields.integer();
        let (modulus, exponent) = (next()?, next()?);
        let mut secret = || -> Result<_> {
            Ok(Secret { d: next()?, p: next()?, q: next()?, dp: next()?, dq: next()?, qi: next()? })
        };
        Rsa::new(modulus, exponent, is_private.then(&mut secret).transpose()?)
    }

    pub(super) fn to_pkcs1(&self, is_private: bool) -> Vec<u8> {
        match self.secret.as_ref().filter(|_| is_private) {
            Some(secret) => {
                asn1::integers(&[&[&[0][..], &self.modulus, &self.exponent][..], &secret.numbers()].concat())
            }
            None => asn1::integers(&[&self.modulus, &self.exponent]),
        }
    }
}

/// Some tools spell a curve out. It is known by its generator, and the key is then used on the real curve, whatever else it claims.
fn recognize_curve(mut fields: Reader) -> Result<&'static Curve> {
    let (_version, _field, _equation) = (fields.small_integer()?, fields.sequence()?, fields.sequence()?);
    let generator = fields.octets()?;
    let has_generator = |curve: &&'static Curve| match (Ec::from_point(curve, generator), Ec::from_secret(curve, &[1]))
    {
        (Ok(given), Ok(own)) => given.point == own.point,
        _ => false,
    };
    CURVES.iter().find(has_generator).ok_or_else(|| Error::unsupported("the curve that this key spells out"))
}

fn read_curve(mut parameters: Reader) -> Result<&'static Curve> {
    if let Some(fields) = parameters.optional(asn1::SEQUENCE)? {
        return recognize_curve(fields);
    }
    let oid = parameters.oid()?;
    CURVES.iter().find(|curve| curve.oid == oid).ok_or_else(|| Error::unsupported(format!("the curve {oid}")))
}

impl Ec {
    /// Within PKCS #8 the curve is already known.
    fn from_sec1(bytes: &[u8], known: Option<&'static Curve>) -> Result<Ec> {
        let mut fields = Reader(bytes).sequence()?;
        let (_version, secret) = (fields.small_integer()?, fields.octets()?);
        let named = fields.optional(explicit(0))?.map(read_curve).transpose()?;
        let curve = known.or(named).filter(|curve| named.is_none_or(|named| named.name == curve.name));
        let key = Ec::from_secret(curve.ok_or_else(Error::damaged)?, secret)?;
        if let Some(mut point) = fields.optional(explicit(1))?
            && Ec::from_point(key.curve, point.bits()?)?.point != key.point
        {
            return Err(Error::invalid_key("its public and private parts do not match"));
        }
        Ok(key)
    }

    fn to_sec1(&self, names_curve: bool) -> Result<Vec<u8>> {
        let secret = asn1::octets(self.secret.as_ref().ok_or_else(not_private)?);
        let curve = if names_curve { asn1::tagged(explicit(0), &[&asn1::oid(self.curve.oid)]) } else { Vec::new() };
        Ok(asn1::sequence(&[
            &asn1::integer(&[1]),
            &secret,
            &curve,
            &asn1::tagged(explicit(1), &[&asn1::bits(&self.point)]),
        ]))
    }
}

fn read_group(parameters: &mut Reader, has_order: bool) -> Result<Discrete> {
    let prime = parameters.integer()?;
    let order = if has_order { parameters.integer()? } else { Vec::new() };
    Ok(Discrete { prime, order, generator: parameters.integer()?, public: Vec::new(), secret: None })
}

/// `body` is what PKCS #8 or `SubjectPublicKeyInfo` holds beside the algorithm.
fn read_body((oid, mut parameters): (String, Reader), body: &[u8], is_private: bool) -> Result<Key> {
    match oid.as_str() {
        RSA => Rsa::from_pkcs1(body, is_private).map(Key::Rsa),
        RSA_PSS => {
            let mut key = Rsa::from_pkcs1(body, is_private)?;
            key.usage = RsaUse::Pss(parameters.optional(asn1::SEQUENCE)?.map(PssLimits::read).transpose()?);
            Ok(Key::Rsa(key))
        }
        EC if is_private => Ec::from_sec1(body, Some(read_curve(parameters)?)).map(Key::Ec),
        EC => Ec::from_point(read_curve(parameters)?, body).map(Key::Ec),
        DSA | DH => {
            let (group, number) = (read_group(&mut parameters.sequence()?, oid == DSA)?, Reader(body).integer()?);
            let key = if is_private { group.with_secret(number)? } else { Discrete { public: number, ..group } };
            Ok(if oid == DSA { Key::Dsa(key) } else { Key::Dh(key) })
        }
        _ => match OctetKind::ALL.into_iter().find(|kind| kind.oid() == oid) {
            Some(kind) => {
                Key::from_raw(kind.name(), if is_private { Reader(body).octets()? } else { body }, is_private)
            }
            None => Err(Error::unsupported(format!("keys of the algorithm {oid}"))),
        },
    }
}

impl Key {
    pub fn from_spki(bytes: &[u8]) -> Result<Key> {
        let mut fields = Reader(bytes).sequence()?;
        read_body(fields.algorithm()?, fields.bits()?, false)
    }

    /// It may be encrypted.
    pub fn from_pkcs8(bytes: &[u8], passphrase: Option<&[u8]>) -> Result<Key> {
        let read_plain = |bytes: &[u8]| {
            let mut fields = Reader(bytes).sequence()?;
            let _version = fields.small_integer()?;
            read_body(fields.algorithm()?, fields.octets()?, true)
        };
        let mut fields = Reader(bytes).sequence()?;
        if !fields.is_at(asn1::SEQUENCE) {
            return read_plain(bytes);
        }
        let (scheme, encrypted) = (fields.algorithm()?, fields.octets()?);
        let missing = || Error::new("ERR_MISSING_PASSPHRASE", "Passphrase required for encrypted key");
        read_plain(&password::decrypt(scheme, passphrase.ok_or_else(missing)?, encrypted)?).map_err(after_decrypting)
    }

    pub fn from_der(syntax: Syntax, bytes: &[u8], passphrase: Option<&[u8]>) -> Result<Key> {
        match syntax {
            Syntax::Spki => Key::from_spki(bytes),
            Syntax::Pkcs8 => Key::from_pkcs8(bytes, passphrase),
            // Only a private key has more than two numbers.
            Syntax::Pkcs1Public => Rsa::from_pkcs1(bytes, Reader(bytes).sequence()?.count() > 2).map(Key::Rsa),
            Syntax::Pkcs1Private => Rsa::from_pkcs1(bytes, true).map(Key::Rsa),
            Syntax::Sec1 => Ec::from_sec1(bytes, None).map(Key::Ec),
            Syntax::DsaPrivate => {
                let mut fields = Reader(bytes).sequence()?;
                let (_version, group, _public) =
                    (fields.small_integer()?, read_group(&mut fields, true)?, fields.integer()?);
                group.with_secret(fields.integer()?).map(Key::Dsa)
            }
        }
    }

    fn identifier(&self) -> Vec<u8> {
        let (oid, parameters) = match self {
            Key::Rsa(Rsa { usage: RsaUse::Any, .. }) => (RSA, asn1::NULL.into()),
            Key::Rsa(Rsa { usage: RsaUse::Pss(limits), .. }) => {
                (RSA_PSS, limits.map(|limits| limits.write()).unwrap_or_default())
            }
            Key::Ec(key) => (EC, asn1::oid(key.curve.oid)),
            Key::Octet(key) => (key.kind.oid(), Vec::new()),
            Key::Dsa(key) => (DSA, asn1::integers(&[&key.prime, &key.order, &key.generator])),
            Key::Dh(key) => (DH, asn1::integers(&[&key.prime, &key.generator])),
        };
        asn1::sequence(&[&asn1::oid(oid), &parameters])
    }

    pub fn to_spki(&self) -> Vec<u8> {
        let body = match self {
            Key::Rsa(key) => key.to_pkcs1(false),
            Key::Ec(key) => key.point.clone(),
            Key::Octet(key) => key.public.clone(),
            Key::Dsa(key) | Key::Dh(key) => asn1::integer(&key.public),
        };
        asn1::sequence(&[&self.identifier(), &asn1::bits(&body)])
    }

    pub fn to_pkcs8(&self) -> Result<Vec<u8>> {
        let body = match self {
            Key::Rsa(key) => key.secret.as_ref().map(|_| key.to_pkcs1(true)),
            Key::Ec(key) => key.to_sec1(false).ok(),
            Key::Octet(key) => key.secret.as_deref().map(asn1::octets),
            Key::Dsa(key) | Key::Dh(key) => key.secret.as_deref().map(asn1::integer),
        };
        Ok(asn1::sequence(&[&asn1::integer(&[0]), &self.identifier(), &asn1::octets(&body.ok_or_else(not_private)?)]))
    }

    pub(super) fn to_plain_der(&self, syntax: Syntax) -> Result<Vec<u8>> {
        match (syntax, self) {
            (Syntax::Spki, _) => Ok(self.to_spki()),
            (Syntax::Pkcs8, _) => self.to_pkcs8(),
            (Syntax::Pkcs1Public, Key::Rsa(key)) => Ok(key.to_pkcs1(false)),
            (Syntax::Pkcs1Private, Key::Rsa(key)) if self.is_private() => Ok(key.to_pkcs1(true)),
            (Syntax::Sec1, Key::Ec(key)) => key.to_sec1(true),
            _ => Err(Error::wrong_key_type()),
        }
    }
}

/// One wrong passphrase in 256 gives right padding, and then bytes that are no key.
pub(super) fn after_decrypting(error: Error) -> Error {
    if error.code == Error::damaged().code { Error::bad_decrypt() } else { error }
}
