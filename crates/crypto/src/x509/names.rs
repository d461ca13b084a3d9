//! The names in certificates.

use crate::Result;
use crate::asn1::{self, Element, Reader, explicit, implicit};

const UTF8_STRING: u8 = 0x0c;
const UNIVERSAL_STRING: u8 = 0x1c;
const BMP_STRING: u8 = 0x1e;

/// As OpenSSL abbreviates them.
const SHORT_NAMES: &[(&str, &str)] = &[
    ("2.5.4.3", "CN"),
    ("2.5.4.4", "SN"),
    ("2.5.4.5", "serialNumber"),
    ("2.5.4.6", "C"),
    ("2.5.4.7", "L"),
    ("2.5.4.8", "ST"),
    ("2.5.4.9", "street"),
    ("2.5.4.10", "O"),
    ("2.5.4.11", "OU"),
    ("2.5.4.12", "title"),
    ("2.5.4.13", "description"),
    ("2.5.4.15", "businessCategory"),
    ("2.5.4.17", "postalCode"),
    ("2.5.4.41", "name"),
    ("2.5.4.42", "GN"),
    ("2.5.4.43", "initials"),
    ("2.5.4.44", "generationQualifier"),
    ("2.5.4.46", "dnQualifier"),
    ("2.5.4.65", "pseudonym"),
    ("2.5.4.97", "organizationIdentifier"),
    ("0.9.2342.19200300.100.1.1", "UID"),
    ("0.9.2342.19200300.100.1.25", "DC"),
    ("1.2.840.113549.1.9.1", "emailAddress"),
    ("1.2.840.113549.1.9.2", "unstructuredName"),
    ("1.3.6.1.4.1.311.60.2.1.1", "jurisdictionL"),
    ("1.3.6.1.4.1.311.60.2.1.2", "jurisdictionST"),
    ("1.3.6.1.4.1.311.60.2.1.3", "jurisdictionC"),
];

fn to_text(string: Element) -> String {
    let bytes = string.content;
    match string.tag {
        UTF8_STRING => String::from_utf8_lossy(bytes).into(),
        BMP_STRING => String::from_utf16_lossy(
            &bytes.as_chunks().0.iter().map(|&unit| u16::from_be_bytes(unit)).collect::<Vec<_>>(),
        ),
        UNIVERSAL_STRING => {
            let to_char = |&unit| char::from_u32(u32::from_be_bytes(unit)).unwrap_or(char::REPLACEMENT_CHARACTER);
            bytes.as_chunks().0.iter().map(to_char).collect()
        }
        _ => bytes.iter().copied().map(char::from).collect(),
    }
}

pub struct Attribute<'a> {
    id: &'a [u8],
    value: Element<'a>,
    /// It is in one set with the attribute before it.
    pub is_joined: bool,
}

impl Attribute<'_> {
    /// Such as "CN", or else its identifier.
    pub fn name(&self) -> String {
        let oid = asn1::dotted(self.id);
        SHORT_NAMES.iter().find(|row| row.0 == oid).map_or(oid, |row| row.1.into())
    }

    pub fn text(&self) -> String {
        to_text(self.value)
    }
}

/// As in OpenSSL, the kind of string, the case of ASCII letters and the amount of white space do not count.
impl PartialEq for Attribute<'_> {
    fn eq(&self, other: &Self) -> bool {
        let has_same_words = || {
            let [own, others] = [self, other].map(|attribute| attribute.text().to_ascii_lowercase());
            own.split_ascii_whitespace().eq(others.split_ascii_whitespace())
        };
        self.id == other.id
            && self.is_joined == other.is_joined
            && (self.value.encoded == other.value.encoded || has_same_words())
    }
}

/// A distinguished name.
#[derive(Clone, Copy)]
pub struct Name<'a> {
    pub encoded: &'a [u8],
    sets: Reader<'a>,
}

impl<'a> Name<'a> {
    pub(super) fn read(fields: &mut Reader<'a>) -> Result<Name<'a>> {
        let element = fields.element(asn1::SEQUENCE)?;
        Ok(Name { encoded: element.encoded, sets: Reader(element.content) })
    }

    pub fn attributes(&self) -> impl Iterator<Item = Result<Attribute<'a>>> + use<'a> {
        let (mut sets, mut set) = (self.sets, Reader::default());
        std::iter::from_fn(move || {
            let is_joined = !set.0.is_empty();
            (is_joined || !sets.0.is_empty()).then(|| {
                if !is_joined {
                    set = sets.enter(asn1::SET)?;
                }
                let mut pair = set.sequence()?;
                Ok(Attribute {
                    id: pair.element(asn1::OBJECT_IDENTIFIER)?.content,
                    value: pair.next_element()?,
                    is_joined,
                })
            })
        })
    }

    /// The text of each attribute that has this short name.
    pub fn all(&self, name: &str) -> Result<Vec<String>> {
        let attributes = self.attributes().collect::<Result<Vec<_>>>()?;
        Ok(attributes.iter().filter(|attribute| attribute.name() == name).map(Attribute::text).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.sets.0.is_empty()
    }

    pub fn starts_with(&self, prefix: &Name) -> bool {
        let mut own = self.attributes();
        prefix
            .attributes()
            .all(|wanted| matches!((own.next(), wanted), (Some(Ok(found)), Ok(wanted)) if found == wanted))
    }
}

impl PartialEq<Name<'_>> for Name<'_> {
    fn eq(&self, other: &Name) -> bool {
        self.encoded == other.encoded || (self.starts_with(other) && other.starts_with(self))
    }
}

pub enum GeneralName<'a> {
    Dns(&'a [u8]),
    Email(&'a [u8]),
    Uri(&'a [u8]),
    /// In a constraint, a mask follows the address.
    Ip(&'a [u8]),
    Directory(Name<'a>),
    RegisteredId(String),
    /// Its type's identifier, and its value as text.
    Other(String, String),
    X400Address,
    EdiParty,
}

impl<'a> GeneralName<'a> {
    pub(super) fn read(list: &mut Reader<'a>) -> Result<GeneralName<'a>> {
        let Element { tag, content, .. } = list.next_element()?;
        let mut inner = Reader(content);
        Ok(match tag {
            _ if tag == explicit(0) => {
                GeneralName::Other(inner.oid()?, to_text(inner.enter(explicit(0))?.next_element()?))
            }
            _ if tag == implicit(1) => GeneralName::Email(content),
            _ if tag == implicit(2) => GeneralName::Dns(content),
            _ if tag == explicit(3) => GeneralName::X400Address,
            _ if tag == explicit(4) => GeneralName::Directory(Name::read(&mut inner)?),
            _ if tag == explicit(5) => GeneralName::EdiParty,
            _ if tag == implicit(6) => GeneralName::Uri(content),
            _ if tag == implicit(7) => GeneralName::Ip(content),
            _ if tag == implicit(8) => GeneralName::RegisteredId(asn1::dotted(content)),
            _ => return Err(crate::Error::damaged()),
        })
    }
}
