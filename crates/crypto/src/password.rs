//! The ways in which keys and archives are encrypted with a passphrase: PBES2 of RFC 8018, the older schemes of RFC 7292, and
//! OpenSSL's own for PEM files.

use crate::asn1::{self, Reader};
use crate::cipher::{Algorithm, Cipher, Direction};
use crate::hash::{Hash, Pkcs12Input};
use crate::kdf::{Scrypt, pbkdf2};
use crate::{Error, Result, random_bytes};
use pkcs12::kdf::Pkcs12KeyType;

const PBES2: &str = "1.2.840.113549.1.5.13";
const PBKDF2: &str = "1.2.840.113549.1.5.12";
const SCRYPT: &str = "1.3.6.1.4.1.11591.4.11";
const HMAC_SHA256: &str = "1.2.840.113549.2.9";
const PKCS12_SCHEMES: &str = "1.2.840.113549.1.12.1.";

const CIPHERS: &[(&str, &str)] = &[
    ("2.16.840.1.101.3.4.1.2", "aes-128-cbc"),
    ("2.16.840.1.101.3.4.1.22", "aes-192-cbc"),
    ("2.16.840.1.101.3.4.1.42", "aes-256-cbc"),
    ("1.2.840.113549.3.7", "des-ede3-cbc"),
];
const HMACS: &[(&str, &str)] = &[
    ("1.2.840.113549.2.7", "sha1"),
    ("1.2.840.113549.2.8", "sha224"),
    (HMAC_SHA256, "sha256"),
    ("1.2.840.113549.2.10", "sha384"),
    ("1.2.840.113549.2.11", "sha512"),
];

/// A file says how much work its key takes, so a damaged one could ask for hours. These allow a few seconds.
const MAX_ROUNDS: u32 = 10_000_000;
const MAX_SCRYPT_MEMORY: u64 = 32 << 20;
const MAX_SCRYPT_PARALLELISM: u32 = 64;
/// What OpenSSL writes.
const ROUNDS: u32 = 2048;
const SALT_LENGTH: usize = 16;

fn look_up(table: &[(&str, &'static str)], oid: &str) -> Result<&'static str> {
    let name = table.iter().find(|row| row.0 == oid).map(|row| row.1);
    name.ok_or_else(|| Error::unsupported(format!("encryption of keys with the algorithm {oid}")))
}

pub(crate) fn bounded_rounds(rounds: u32) -> Result<u32> {
    let refusal =
        || Error::failed(format!("The file asks for {rounds} rounds of key derivation; the limit is {MAX_ROUNDS}"));
    Some(rounds).filter(|rounds| (1..=MAX_ROUNDS).contains(rounds)).ok_or_else(refusal)
}

/// RFC 7292 hashes a passphrase as UTF-16 with a terminator.
pub(crate) fn to_bmp(passphrase: &[u8]) -> Vec<u8> {
    String::from_utf8_lossy(passphrase).encode_utf16().chain([0]).flat_map(u16::to_be_bytes).collect()
}

fn derive_pbes2_key(parameters: &mut Reader, passphrase: &[u8], length: usize) -> Result<Vec<u8>> {
    let (function, mut rest) = parameters.algorithm()?;
    let mut settings = rest.sequence()?;
    let (salt, cost) = (settings.octets()?, settings.small_integer()?);
    if function == SCRYPT {
        let (block_size, parallelism) = (settings.small_integer()?, settings.small_integer()?);
        let memory = if parallelism > MAX_SCRYPT_PARALLELISM { 0 } else { MAX_SCRYPT_MEMORY };
        return Scrypt::new(cost.into(), block_size, parallelism, memory)?.derive(passphrase, salt, length);
    }
    look_up(&[(PBKDF2, "")], &function)?;
    let _key_length = settings.optional(asn1::INTEGER)?;
    let hash = if settings.0.is_empty() { "sha1" } else { look_up(HMACS, &settings.algorithm()?.0)? };
    pbkdf2(Hash::named(hash)?, passphrase, salt, bounded_rounds(cost)?, length)
}

/// `scheme` is what `Reader::algorithm` gives.
pub(crate) fn decrypt(scheme: (String, Reader), passphrase: &[u8], data: &[u8]) -> Result<Vec<u8>> {
    let (oid, mut rest) = scheme;
    let mut parameters = rest.sequence()?;
    let cipher = if oid == PBES2 {
        let mut derivation = Reader(parameters.next_element()?.encoded);
        let (cipher, mut iv) = parameters.algorithm()?;
        let algorithm = Algorithm::named(look_up(CIPHERS, &cipher)?)?;
        let key = derive_pbes2_key(&mut derivation, passphrase, algorithm.key_length)?;
        Cipher::new(algorithm, Direction::Decrypt, &key, iv.octets()?)?
    } else {
        let algorithm = Algorithm::named(match oid.strip_prefix(PKCS12_SCHEMES) {
            Some("3") => "des-ede3-cbc",
            Some("4") => "des-ede-cbc",
            // Node refuses RC2, RC4 and single DES too.
            _ => return Err(Error::new("ERR_CRYPTO_UNSUPPORTED_OPERATION", "Unsupported PKCS12 PFX data")),
        })?;
        let (salt, rounds) = (parameters.octets()?, bounded_rounds(parameters.small_integer()?)? as i32);
        let sha1 = Hash::named("sha1")?.constructions()?;
        let input = Pkcs12Input { password: &to_bmp(passphrase), salt, rounds };
        let derive = |purpose, length| sha1.pkcs12_kdf(&input, purpose, length);
        let key = derive(Pkcs12KeyType::EncryptionKey, algorithm.key_length)?;
        Cipher::new(algorithm, Direction::Decrypt, &key, &derive(Pkcs12KeyType::Iv, algorithm.iv_length())?)?
    };
    cipher.run(data, 0)
}

/// Gives an `EncryptedPrivateKeyInfo`.
pub(crate) fn encrypt(algorithm: &Algorithm, passphrase: &[u8], data: &[u8]) -> Result<Vec<u8>> {
    let cipher_oid = CIPHERS.iter().find(|row| row.1 == algorithm.name).map(|row| asn1::oid(row.0));
    let cipher_oid =
        cipher_oid.ok_or_else(|| Error::unsupported(format!("encryption of keys with {}", algorithm.name)))?;
    let (salt, iv) = (random_bytes(SALT_LENGTH)?, random_bytes(algorithm.iv_length())?);
    let key = pbkdf2(Hash::named("sha256")?, passphrase, &salt, ROUNDS, algorithm.key_length)?;
    let hmac = asn1::sequence(&[&asn1::oid(HMAC_SHA256), asn1::NULL]);
    let settings = asn1::sequence(&[&asn1::octets(&salt), &asn1::integer(&ROUNDS.to_be_bytes()), &hmac]);
    let derivation = asn1::sequence(&[&asn1::oid(PBKDF2), &settings]);
    let parameters = asn1::sequence(&[&derivation, &asn1::sequence(&[&cipher_oid, &asn1::octets(&iv)])]);
    let encrypted = Cipher::new(algorithm, Direction::Encrypt, &key, &iv)?.run(data, 0)?;
    Ok(asn1::sequence(&[&asn1::sequence(&[&asn1::oid(PBES2), &parameters]), &asn1::octets(&encrypted)]))
}

/// The cipher of a PEM file with a `DEK-Info` header. Its key is a chain of MD5 digests, salted with the start of the IV.
pub(crate) fn pem_cipher(algorithm: &Algorithm, direction: Direction, passphrase: &[u8], iv: &[u8]) -> Result<Cipher> {
    let (md5, salt) = (Hash::named("md5")?, iv.get(..8).ok_or_else(Error::damaged)?);
    let first = md5.digest(&[passphrase, salt].concat());
    let key = [first.as_slice(), &md5.digest(&[&first, passphrase, salt].concat())].concat();
    Cipher::new(algorithm, direction, &key[..algorithm.key_length], iv)
}
