//! Reading PKCS #12 archives (RFC 7292), which are files named `.pfx` or `.p12`.

use crate::asn1::{self, Reader, explicit};
use crate::hash::{Hash, Pkcs12Input};
use crate::key::Key;
use crate::{Error, Result, equal_in_constant_time, password};
use pkcs12::kdf::Pkcs12KeyType;

const DATA: &str = "1.2.840.113549.1.7.1";
const ENCRYPTED_DATA: &str = "1.2.840.113549.1.7.6";
const KEY_BAG: &str = "1.2.840.113549.1.12.10.1.1";
const SHROUDED_KEY_BAG: &str = "1.2.840.113549.1.12.10.1.2";
const CERTIFICATE_BAG: &str = "1.2.840.113549.1.12.10.1.3";
/// Each part may take seconds to decrypt. Archives have two.
const MAX_PARTS: usize = 8;

#[derive(Default)]
pub struct Archive {
    /// The first, if it has several.
    pub key: Option<Key>,
    pub certificates: Vec<Vec<u8>>,
}

pub fn read(bytes: &[u8], passphrase: &[u8]) -> Result<Archive> {
    let mut file = Reader(bytes).sequence()?;
    let _version = file.small_integer()?;
    let (_, mut content) = file.algorithm()?;
    let parts = content.enter(explicit(0))?.octets()?;
    if let Some(mac) = file.optional(asn1::SEQUENCE)? {
        check_mac(mac, passphrase, parts)?;
    }
    let mut archive = Archive::default();
    for (index, part) in Reader(parts).sequence()?.enumerate() {
        if index == MAX_PARTS {
            return Err(Error::unsupported(format!("PKCS #12 archives of more than {MAX_PARTS} parts")));
        }
        let (kind, mut rest) = Reader(part?.encoded).algorithm()?;
        let mut content = rest.enter(explicit(0))?;
        match kind.as_str() {
            DATA => archive.add_bags(content.octets()?, passphrase)?,
            ENCRYPTED_DATA => {
                let mut data = content.sequence()?;
                let (_version, (_, mut info)) = (data.small_integer()?, data.algorithm()?);
                let (scheme, encrypted) = (info.algorithm()?, info.element(asn1::implicit(0))?.content);
                archive.add_bags(&password::decrypt(scheme, passphrase, encrypted)?, passphrase)?;
            }
            _ => return Err(Error::unsupported(format!("PKCS #12 content of the type {kind}"))),
        }
    }
    Ok(archive)
}

fn check_mac(mut mac: Reader, passphrase: &[u8], content: &[u8]) -> Result<()> {
    let mut digest_info = mac.sequence()?;
    let (hash, expected) = (Hash::with_oid(&digest_info.algorithm()?.0)?, digest_info.octets()?);
    let salt = mac.octets()?;
    let rounds = password::bounded_rounds(if mac.0.is_empty() { 1 } else { mac.small_integer()? })? as i32;
    let constructions = hash.constructions()?;
    let is_right = |password: &[u8]| -> Result<bool> {
        let key = constructions.pkcs12_kdf(&Pkcs12Input { password, salt, rounds }, Pkcs12KeyType::Mac, hash.size)?;
        let mut state = constructions.hmac(&key);
        state.update(content);
        Ok(equal_in_constant_time(&state.digest(hash.size), expected))
    };
    // Tools differ on whether no passphrase has a terminator.
    if is_right(&password::to_bmp(passphrase))? || (passphrase.is_empty() && is_right(&[])?) {
        return Ok(());
    }
    Err(Error::new("ERR_OSSL_PKCS12_MAC_VERIFY_FAILURE", "mac verify failure"))
}

impl Archive {
    fn add_bags(&mut self, bags: &[u8], passphrase: &[u8]) -> Result<()> {
        for bag in Reader(bags).sequence()? {
            let (kind, mut rest) = Reader(bag?.encoded).algorithm()?;
            let mut value = rest.enter(explicit(0))?;
            match kind.as_str() {
                KEY_BAG | SHROUDED_KEY_BAG if self.key.is_none() => {
                    self.key = Some(Key::from_pkcs8(value.0, Some(passphrase))?);
                }
                CERTIFICATE_BAG => self.certificates.push(value.algorithm()?.1.enter(explicit(0))?.octets()?.to_vec()),
                _ => {}
            }
        }
        Ok(())
    }
}
