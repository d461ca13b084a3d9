//! Certificate revocation lists.

use super::{Name, Signed, read_extensions, read_time};
use crate::Result;
use crate::asn1::{self, Reader, explicit};

/// It only narrows which certificates the list is about.
const ISSUING_DISTRIBUTION_POINT: &[u8] = &[85, 29, 28];

pub struct RevocationList<'a> {
    pub signed: Signed<'a>,
    pub issuer: Name<'a>,
    /// These two are in seconds since 1970.
    pub this_update: i64,
    pub next_update: Option<i64>,
    /// As a list of changes to another list has.
    pub has_unknown_critical_extension: bool,
    entries: Reader<'a>,
}

impl<'a> RevocationList<'a> {
    pub fn parse(der: &'a [u8]) -> Result<RevocationList<'a>> {
        let (signed, mut fields) = Signed::parse(der)?;
        let (_version, _algorithm) = (fields.optional(asn1::INTEGER)?, fields.sequence()?);
        let (issuer, this_update) = (Name::read(&mut fields)?, read_time(&mut fields)?);
        let has_next = !(fields.0.is_empty() || fields.is_at(asn1::SEQUENCE) || fields.is_at(explicit(0)));
        let next_update = has_next.then(|| read_time(&mut fields)).transpose()?;
        let entries = fields.optional(asn1::SEQUENCE)?.unwrap_or_default();
        let extensions =
            fields.optional(explicit(0))?.map(|mut field| field.sequence()).transpose()?.unwrap_or_default();
        let has_unknown_critical_extension = !read_extensions(extensions)
            .all(|extension| extension.is_ok_and(|found| !found.is_critical || found.id == ISSUING_DISTRIBUTION_POINT));
        Ok(RevocationList { signed, issuer, this_update, next_update, has_unknown_critical_extension, entries })
    }

    pub fn revokes(&self, serial_number: &[u8]) -> Result<bool> {
        for entry in self.entries {
            if Reader(entry?.content).element(asn1::INTEGER)?.content == serial_number {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
