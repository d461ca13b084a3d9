//! Netscape's "signed public key and challenge", with which a client asks for a certificate.

use super::Signed;
use crate::Result;
use crate::asn1;
use crate::key::Key;

pub struct Spkac<'a> {
    signed: Signed<'a>,
    pub key: Key,
    pub challenge: &'a [u8],
}

impl<'a> Spkac<'a> {
    pub fn parse(der: &'a [u8]) -> Result<Spkac<'a>> {
        let (signed, mut fields) = Signed::parse(der)?;
        let key = Key::from_spki(fields.element(asn1::SEQUENCE)?.encoded)?;
        Ok(Spkac { signed, key, challenge: fields.next_element()?.content })
    }

    pub fn is_genuine(&self) -> bool {
        self.signed.is_signed_by(&self.key)
    }
}
