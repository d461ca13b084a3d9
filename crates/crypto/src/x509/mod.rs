//! X.509 certificates (RFC 5280) of any version, read in place.

mod names;
mod revocation;
mod signed;
mod spkac;
mod time;

pub use names::{Attribute, GeneralName, Name};
pub use revocation::RevocationList;
pub use signed::Signed;
pub use spkac::Spkac;

use crate::asn1::{self, Reader, explicit, implicit};
use crate::key::{Key, pem_blocks};
use crate::{Error, Result};
use der::Decode;
use time::read_time;
use x509_cert::ext::pkix::{BasicConstraints, KeyUsage};

pub const CERTIFICATE_LABELS: &[&str] = &["CERTIFICATE", "X509 CERTIFICATE", "TRUSTED CERTIFICATE"];

/// The identifiers of extensions, as they are encoded.
mod extension {
    pub(super) const SUBJECT_KEY_ID: &[u8] = &[85, 29, 14];
    pub(super) const KEY_USAGE: &[u8] = &[85, 29, 15];
    pub(super) const ALTERNATIVE_NAMES: &[u8] = &[85, 29, 17];
    pub(super) const BASIC_CONSTRAINTS: &[u8] = &[85, 29, 19];
    pub(super) const NAME_CONSTRAINTS: &[u8] = &[85, 29, 30];
    pub(super) const POLICIES: &[u8] = &[85, 29, 32];
    pub(super) const AUTHORITY_KEY_ID: &[u8] = &[85, 29, 35];
    pub(super) const EXTENDED_KEY_USAGE: &[u8] = &[85, 29, 37];
    pub(super) const AUTHORITY_ACCESS: &[u8] = &[43, 6, 1, 5, 5, 7, 1, 1];
    pub(super) const NETSCAPE_TYPE: &[u8] = &[96, 134, 72, 1, 134, 248, 66, 1, 1];

    const CRL_DISTRIBUTION_POINTS: &[u8] = &[85, 29, 31];
    const POLICY_MAPPINGS: &[u8] = &[85, 29, 33];
    const POLICY_CONSTRAINTS: &[u8] = &[85, 29, 36];
    const INHIBIT_ANY_POLICY: &[u8] = &[85, 29, 54];
    const OCSP_NO_CHECK: &[u8] = &[43, 6, 1, 5, 5, 7, 48, 1, 5];

    /// Those that may be critical. As in Node, any policy will do.
    pub(super) const UNDERSTOOD: &[&[u8]] = &[
        KEY_USAGE,
        ALTERNATIVE_NAMES,
        BASIC_CONSTRAINTS,
        NAME_CONSTRAINTS,
        EXTENDED_KEY_USAGE,
        CRL_DISTRIBUTION_POINTS,
        POLICIES,
        POLICY_MAPPINGS,
        POLICY_CONSTRAINTS,
        INHIBIT_ANY_POLICY,
        NETSCAPE_TYPE,
        OCSP_NO_CHECK,
    ];
}

struct Extension<'a> {
    id: &'a [u8],
    is_critical: bool,
    value: &'a [u8],
}

fn read_extensions(list: Reader<'_>) -> impl Iterator<Item = Result<Extension<'_>>> {
    list.map(|element| {
        let mut fields = Reader(element?.content);
        let id = fields.element(asn1::OBJECT_IDENTIFIER)?.content;
        let is_critical = fields.optional(asn1::BOOLEAN)?.is_some_and(|flag| flag.0 != [0]);
        Ok(Extension { id, is_critical, value: fields.octets()? })
    })
}

/// The subtrees that names must be within, and those that they must not.
#[derive(Default)]
pub struct NameConstraints<'a> {
    pub permitted: Vec<GeneralName<'a>>,
    pub excluded: Vec<GeneralName<'a>>,
}

/// Parsing one only finds its fields, so that searching all of the trusted ones is quick.
#[derive(Clone, Copy)]
pub struct Certificate<'a> {
    pub signed: Signed<'a>,
    /// In two's complement.
    pub serial_number: &'a [u8],
    pub issuer: Name<'a>,
    pub subject: Name<'a>,
    pub spki: &'a [u8],
    validity: Reader<'a>,
    extensions: Reader<'a>,
}

/// Every certificate in some PEM text, in DER.
pub fn certificates_in(text: &[u8]) -> Result<Vec<Vec<u8>>> {
    let blocks = pem_blocks(text, CERTIFICATE_LABELS)?;
    // A trusted certificate has more after it.
    blocks.iter().map(|block| Ok(Certificate::parse(block)?.der().to_vec())).collect()
}

impl<'a> Certificate<'a> {
    pub fn parse(der: &'a [u8]) -> Result<Certificate<'a>> {
        let (signed, mut fields) = Signed::parse(der)?;
        let _version = fields.optional(explicit(0))?;
        let serial_number = fields.element(asn1::INTEGER)?.content;
        let _algorithm = fields.sequence()?;
        let (issuer, validity, subject) = (Name::read(&mut fields)?, fields.sequence()?, Name::read(&mut fields)?);
        let spki = fields.element(asn1::SEQUENCE)?.encoded;
        let _unique_ids = (fields.optional(implicit(1))?, fields.optional(implicit(2))?);
        let extensions =
            fields.optional(explicit(3))?.map(|mut field| field.sequence()).transpose()?.unwrap_or_default();
        Ok(Certificate { signed, serial_number, issuer, subject, spki, validity, extensions })
    }

    pub fn der(&self) -> &'a [u8] {
        self.signed.encoded
    }

    pub fn public_key(&self) -> Result<Key> {
        Key::from_spki(self.spki)
    }

    /// Its first and last second, since 1970.
    pub fn validity(&self) -> Result<(i64, i64)> {
        let mut times = self.validity;
        let mut next = || read_time(&mut times);
        Ok((next()?, next()?))
    }

    /// One that comes twice is refused, since programs would differ on which counts.
    fn extension(&self, id: &[u8]) -> Result<Option<&'a [u8]>> {
        let mut found = None;
        for extension in read_extensions(self.extensions) {
            let extension = extension?;
            if extension.id == id && found.replace(extension.value).is_some() {
                return Err(Error::damaged());
            }
        }
        Ok(found)
    }

    /// The items of an extension that is a sequence.
    fn list<T>(&self, id: &[u8], read: impl Fn(&mut Reader<'a>) -> Result<T>) -> Result<Option<Vec<T>>> {
        let read_all = |value| Reader(value).sequence()?.map(|item| read(&mut Reader(item?.encoded))).collect();
        self.extension(id)?.map(read_all).transpose()
    }

    /// Version 1 has none.
    pub fn has_extensions(&self) -> bool {
        !self.extensions.0.is_empty()
    }

    pub fn has_unknown_critical_extension(&self) -> bool {
        let is_harmless =
            |extension: Extension| !extension.is_critical || extension::UNDERSTOOD.contains(&extension.id);
        !read_extensions(self.extensions).all(|extension| extension.is_ok_and(is_harmless))
    }

    pub fn basic_constraints(&self) -> Result<Option<BasicConstraints>> {
        let read = |value| {
            // Some tools write out a flag that is false, which DER forbids.
            let mut fields = Reader(value).sequence()?;
            let ca = fields.optional(asn1::BOOLEAN)?.is_some_and(|flag| flag.0 != [0]);
            let limit = fields.is_at(asn1::INTEGER).then(|| fields.small_integer()).transpose()?;
            Ok(BasicConstraints { ca, path_len_constraint: limit.map(|limit| limit.try_into().unwrap_or(u8::MAX)) })
        };
        self.extension(extension::BASIC_CONSTRAINTS)?.map(read).transpose()
    }

    pub fn key_usage(&self) -> Result<Option<KeyUsage>> {
        Ok(self.extension(extension::KEY_USAGE)?.map(KeyUsage::from_der).transpose()?)
    }

    pub fn may_sign_certificates(&self) -> Result<bool> {
        Ok(self.key_usage()?.is_none_or(|usage| usage.key_cert_sign()))
    }

    pub fn is_authority(&self) -> Result<bool> {
        Ok(self.basic_constraints()?.is_some_and(|constraints| constraints.ca) && self.may_sign_certificates()?)
    }

    pub fn extended_key_usage(&self) -> Result<Option<Vec<String>>> {
        self.list(extension::EXTENDED_KEY_USAGE, Reader::oid)
    }

    /// Whether Netscape's extension, which older tools write in the place of an extended usage, allows that side of TLS.
    pub fn has_netscape_type_for(&self, is_server: bool) -> Result<bool> {
        const CLIENT: u8 = 0x80;
        const SERVER: u8 = 0x40;
        let Some(value) = self.extension(extension::NETSCAPE_TYPE)? else { return Ok(true) };
        // The first byte counts the bits that are unused.
        let flags = Reader(value).element(asn1::BIT_STRING)?.content.get(1);
        Ok(flags.is_some_and(|flags| flags & if is_server { SERVER } else { CLIENT } != 0))
    }

    pub fn alternative_names(&self) -> Result<Option<Vec<GeneralName<'a>>>> {
        self.list(extension::ALTERNATIVE_NAMES, GeneralName::read)
    }

    /// Each is a method's identifier and a place.
    pub fn authority_access(&self) -> Result<Option<Vec<(String, GeneralName<'a>)>>> {
        self.list(extension::AUTHORITY_ACCESS, |item| {
            let (method, mut place) = item.algorithm()?;
            Ok((method, GeneralName::read(&mut place)?))
        })
    }

    pub fn name_constraints(&self) -> Result<NameConstraints<'a>> {
        let Some(value) = self.extension(extension::NAME_CONSTRAINTS)? else { return Ok(NameConstraints::default()) };
        let mut fields = Reader(value).sequence()?;
        let mut subtrees = |number| -> Result<Vec<_>> {
            let list = fields.optional(explicit(number))?.unwrap_or_default();
            list.map(|subtree| GeneralName::read(&mut Reader(subtree?.content))).collect()
        };
        Ok(NameConstraints { permitted: subtrees(0)?, excluded: subtrees(1)? })
    }

    /// Whether it says that `issuer` issued it. The signature is not checked.
    pub fn names_as_issuer(&self, issuer: &Certificate) -> bool {
        let key_ids = || {
            let wanted =
                Reader(self.extension(extension::AUTHORITY_KEY_ID).ok()??).sequence().ok()?.enter(implicit(0)).ok()?;
            Some((wanted.0, Reader(issuer.extension(extension::SUBJECT_KEY_ID).ok()??).octets().ok()?))
        };
        self.issuer == issuer.subject && key_ids().is_none_or(|(wanted, actual)| wanted == actual)
    }
}
