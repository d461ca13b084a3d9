//! Keys as text, and their protection by a passphrase.

use super::der::after_decrypting;
use super::{Key, Syntax};
use crate::cipher::{Algorithm, Direction, Mode};
use crate::x509::{CERTIFICATE_LABELS, Certificate};
use crate::{Error, Result, password, random_bytes};
use pem::{EncodeConfig, LineEnding, Pem};

const ENCRYPTED_PKCS8: &str = "ENCRYPTED PRIVATE KEY";
const PUBLIC_LABELS: &[(&str, Syntax)] = &[("PUBLIC KEY", Syntax::Spki), ("RSA PUBLIC KEY", Syntax::Pkcs1Public)];
const PRIVATE_LABELS: &[(&str, Syntax)] = &[
    ("PRIVATE KEY", Syntax::Pkcs8),
    (ENCRYPTED_PKCS8, Syntax::Pkcs8),
    ("RSA PRIVATE KEY", Syntax::Pkcs1Private),
    ("EC PRIVATE KEY", Syntax::Sec1),
    ("DSA PRIVATE KEY", Syntax::DsaPrivate),
];

pub struct Protection {
    pub cipher: &'static Algorithm,
    pub passphrase: Vec<u8>,
}

fn parse(text: &[u8]) -> Result<Vec<Pem>> {
    pem::parse_many(text)
        .map_err(|cause| Error::new("ERR_OSSL_PEM_BAD_BASE64_DECODE", format!("The PEM text is damaged: {cause}")))
}

fn encode(block: &Pem) -> String {
    pem::encode_config(block, EncodeConfig::new().set_line_ending(LineEnding::LF))
}

/// The contents of the blocks that have one of these labels. Any other text is passed over.
pub fn pem_blocks(text: &[u8], labels: &[&str]) -> Result<Vec<Vec<u8>>> {
    Ok(parse(text)?.into_iter().filter(|block| labels.contains(&block.tag())).map(Pem::into_contents).collect())
}

pub fn to_pem(label: &str, bytes: &[u8]) -> String {
    encode(&Pem::new(label, bytes))
}

fn read_block(block: &Pem, syntax: Syntax, passphrase: Option<&[u8]>) -> Result<Key> {
    let Some((cipher, iv)) = block.headers().get("DEK-Info").and_then(|info| info.split_once(',')) else {
        // People who paste a key between lines of their own often take the wrong label, and OpenSSL does not mind.
        let others = if PUBLIC_LABELS.iter().any(|row| row.1 == syntax) { PUBLIC_LABELS } else { PRIVATE_LABELS };
        return Key::from_der(syntax, block.contents(), passphrase).or_else(|error| {
            let mut guesses = others.iter().filter(|row| row.1 != syntax && error.code == Error::damaged().code);
            guesses.find_map(|row| Key::from_der(row.1, block.contents(), None).ok()).ok_or(error.clone())
        });
    };
    let passphrase =
        passphrase.ok_or_else(|| Error::new("ERR_MISSING_PASSPHRASE", "Passphrase required for encrypted key"))?;
    let iv = hex::decode(iv.trim()).map_err(|_| Error::damaged())?;
    let algorithm =
        Algorithm::named(cipher).map_err(|_| Error::unsupported(format!("keys encrypted with {cipher}")))?;
    let plain = password::pem_cipher(algorithm, Direction::Decrypt, passphrase, &iv)?.run(block.contents(), 0)?;
    Key::from_der(syntax, &plain, None).map_err(after_decrypting)
}

impl Key {
    /// Where a public key will do, it is taken from a public key, or else a certificate, or else a private key.
    pub fn from_pem(text: &[u8], passphrase: Option<&[u8]>, must_be_private: bool) -> Result<Key> {
        let blocks = parse(text)?;
        let first_of = |labels: &[(&str, Syntax)]| {
            let syntax_of = |block: &Pem| labels.iter().find(|row| row.0 == block.tag()).map(|row| row.1);
            blocks.iter().find_map(|block| Some(read_block(block, syntax_of(block)?, passphrase)))
        };
        let certified = || {
            let block = blocks.iter().find(|block| CERTIFICATE_LABELS.contains(&block.tag()))?;
            Some(Certificate::parse(block.contents()).and_then(|certificate| certificate.public_key()))
        };
        let public = if must_be_private { None } else { first_of(PUBLIC_LABELS).or_else(certified) };
        public.or_else(|| first_of(PRIVATE_LABELS)).unwrap_or_else(|| {
            let wanted = if must_be_private { "private key" } else { "key or certificate" };
            Err(Error::new(
                "ERR_OSSL_UNSUPPORTED",
                format!("DECODER routines::unsupported: the text has no {wanted} in PEM"),
            ))
        })
    }

    /// Only PKCS #8 can be protected in DER.
    pub fn to_der(&self, syntax: Syntax, protection: Option<&Protection>) -> Result<Vec<u8>> {
        let plain = self.to_plain_der(syntax)?;
        match protection {
            None => Ok(plain),
            Some(Protection { cipher, passphrase }) if syntax == Syntax::Pkcs8 => {
                password::encrypt(cipher, passphrase, &plain)
            }
            Some(_) => Err(Error::unsupported("encryption of this form of key")),
        }
    }

    pub fn to_pem(&self, syntax: Syntax, protection: Option<&Protection>) -> Result<String> {
        let label = PUBLIC_LABELS.iter().chain(PRIVATE_LABELS).find(|row| row.1 == syntax).map_or("", |row| row.0);
        let Some(Protection { cipher, passphrase }) = protection else {
            return Ok(to_pem(label, &self.to_plain_der(syntax)?));
        };
        if syntax == Syntax::Pkcs8 {
            return Ok(to_pem(ENCRYPTED_PKCS8, &self.to_der(syntax, protection)?));
        }
        if !matches!(cipher.mode, Mode::Cbc | Mode::Cfb | Mode::Ofb | Mode::Ctr) {
            return Err(Error::unsupported(format!("encryption of keys with {}", cipher.name)));
        }
        let iv = random_bytes(cipher.iv_length())?;
        let encrypted =
            password::pem_cipher(cipher, Direction::Encrypt, passphrase, &iv)?.run(&self.to_plain_der(syntax)?, 0)?;
        let mut block = Pem::new(label, encrypted);
        let info = format!("{},{}", cipher.name.to_uppercase(), hex::encode_upper(iv));
        for (name, value) in [("Proc-Type", "4,ENCRYPTED"), ("DEK-Info", &info)] {
            block.headers_mut().add(name, value).map_err(Error::failed)?;
        }
        Ok(encode(&block))
    }
}
