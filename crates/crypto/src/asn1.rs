//! Walking and writing DER, an element at a time.
//!
//! The typed structures of `x509-cert` and `pkcs8` refuse much that OpenSSL reads, and do not keep the bytes that a signature
//! covers. A reader here borrows its input, and never recurses.

use crate::{Error, Result};
use der::asn1::ObjectIdentifier;
use der::{Decode, Encode, Length, Reader as _, SliceReader};

pub(crate) const BOOLEAN: u8 = 0x01;
pub(crate) const INTEGER: u8 = 0x02;
pub(crate) const BIT_STRING: u8 = 0x03;
pub(crate) const OCTET_STRING: u8 = 0x04;
pub(crate) const OBJECT_IDENTIFIER: u8 = 0x06;
pub(crate) const SEQUENCE: u8 = 0x30;
pub(crate) const SET: u8 = 0x31;
pub(crate) const NULL: &[u8] = &[0x05, 0];

/// The tag of `[number]` around other elements.
pub(crate) const fn explicit(number: u8) -> u8 {
    0xa0 | number
}

/// The tag of `[number]` in the place of a plain value's own.
pub(crate) const fn implicit(number: u8) -> u8 {
    0x80 | number
}

#[derive(Clone, Copy)]
pub(crate) struct Element<'a> {
    pub(crate) tag: u8,
    pub(crate) content: &'a [u8],
    /// With its tag and length.
    pub(crate) encoded: &'a [u8],
}

/// The elements that are left to read. As an iterator it ends after the first that is damaged.
#[derive(Clone, Copy, Default)]
pub(crate) struct Reader<'a>(pub(crate) &'a [u8]);

impl<'a> Reader<'a> {
    pub(crate) fn next_element(&mut self) -> Result<Element<'a>> {
        let all = std::mem::take(&mut self.0);
        let (&tag, rest) = all.split_first().ok_or_else(Error::damaged)?;
        let mut reader = SliceReader::new(rest)?;
        let length = Length::decode(&mut reader)?;
        let content = reader.read_slice(length)?;
        let (encoded, rest) = all.split_at(1 + usize::try_from(reader.position())?);
        self.0 = rest;
        Ok(Element { tag, content, encoded })
    }

    pub(crate) fn element(&mut self, tag: u8) -> Result<Element<'a>> {
        Some(self.next_element()?).filter(|element| element.tag == tag).ok_or_else(Error::damaged)
    }

    pub(crate) fn is_at(&self, tag: u8) -> bool {
        self.0.first() == Some(&tag)
    }

    /// Reads within the next element.
    pub(crate) fn enter(&mut self, tag: u8) -> Result<Reader<'a>> {
        Ok(Reader(self.element(tag)?.content))
    }

    pub(crate) fn optional(&mut self, tag: u8) -> Result<Option<Reader<'a>>> {
        self.is_at(tag).then(|| self.enter(tag)).transpose()
    }

    pub(crate) fn sequence(&mut self) -> Result<Reader<'a>> {
        self.enter(SEQUENCE)
    }

    pub(crate) fn octets(&mut self) -> Result<&'a [u8]> {
        Ok(self.element(OCTET_STRING)?.content)
    }

    /// A string of whole bytes.
    pub(crate) fn bits(&mut self) -> Result<&'a [u8]> {
        self.element(BIT_STRING)?.content.strip_prefix(&[0]).ok_or_else(Error::damaged)
    }

    /// Its magnitude, big-endian.
    pub(crate) fn integer(&mut self) -> Result<Vec<u8>> {
        Ok(without_leading_zeros(self.element(INTEGER)?.content).to_vec())
    }

    pub(crate) fn small_integer(&mut self) -> Result<u32> {
        Ok(u32::from_der(self.element(INTEGER)?.encoded)?)
    }

    /// In its dotted form.
    pub(crate) fn oid(&mut self) -> Result<String> {
        Ok(dotted(self.element(OBJECT_IDENTIFIER)?.content))
    }

    /// An `AlgorithmIdentifier`: the algorithm, and its parameters.
    pub(crate) fn algorithm(&mut self) -> Result<(String, Reader<'a>)> {
        let mut identifier = self.sequence()?;
        Ok((identifier.oid()?, identifier))
    }
}

impl<'a> Iterator for Reader<'a> {
    type Item = Result<Element<'a>>;

    fn next(&mut self) -> Option<Self::Item> {
        (!self.0.is_empty()).then(|| self.next_element())
    }
}

/// One that the library cannot hold, such as one made from a UUID, is shown in hexadecimal.
pub(crate) fn dotted(content: &[u8]) -> String {
    match ObjectIdentifier::from_bytes(content) {
        Ok(oid) => oid.to_string(),
        Err(_) => hex::encode_upper(content),
    }
}

pub(crate) fn without_leading_zeros(number: &[u8]) -> &[u8] {
    &number[number.iter().take_while(|&&byte| byte == 0).count()..]
}

pub(crate) fn tagged(tag: u8, parts: &[&[u8]]) -> Vec<u8> {
    let content = parts.concat();
    let length = Length::try_from(content.len()).and_then(|length| length.to_der());
    [&[tag], length.unwrap_or_default().as_slice(), &content].concat()
}

pub(crate) fn sequence(parts: &[&[u8]]) -> Vec<u8> {
    tagged(SEQUENCE, parts)
}

pub(crate) fn octets(bytes: &[u8]) -> Vec<u8> {
    tagged(OCTET_STRING, &[bytes])
}

pub(crate) fn bits(bytes: &[u8]) -> Vec<u8> {
    tagged(BIT_STRING, &[&[0], bytes])
}

pub(crate) fn integer(magnitude: &[u8]) -> Vec<u8> {
    let magnitude = without_leading_zeros(magnitude);
    let sign: &[u8] = if magnitude.first().is_none_or(|&byte| byte >= 0x80) { &[0] } else { &[] };
    tagged(INTEGER, &[sign, magnitude])
}

pub(crate) fn integers(magnitudes: &[&[u8]]) -> Vec<u8> {
    sequence(&[&magnitudes.iter().flat_map(|magnitude| integer(magnitude)).collect::<Vec<_>>()])
}

/// `dotted` is a constant of this crate.
pub(crate) fn oid(dotted: &str) -> Vec<u8> {
    tagged(OBJECT_IDENTIFIER, &[ObjectIdentifier::new_unwrap(dotted).as_bytes()])
}
