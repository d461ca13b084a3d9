//! The handshake's signatures, by the `crypto` crate's keys. `rustls`'s own refuse P-521 and certificates of version 1.

use glowplug_crypto::hash::Hash;
use glowplug_crypto::key::{Key, Message, SaltLength, Scheme};
use glowplug_crypto::x509::Certificate;
use rustls::client::danger::HandshakeSignatureValid;
use rustls::{CertificateError, DigitallySignedStruct, SignatureAlgorithm, SignatureScheme};
use std::fmt;
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq)]
enum Method {
    /// With the size of the curve that TLS 1.3 ties to it.
    Ecdsa(usize),
    Ed25519,
    Pss,
    /// Only in TLS 1.2.
    Pkcs1,
}

/// In order of preference.
const SCHEMES: &[(SignatureScheme, Method, Option<&str>)] = &[
    (SignatureScheme::ECDSA_NISTP256_SHA256, Method::Ecdsa(256), Some("sha256")),
    (SignatureScheme::ECDSA_NISTP384_SHA384, Method::Ecdsa(384), Some("sha384")),
    (SignatureScheme::ECDSA_NISTP521_SHA512, Method::Ecdsa(521), Some("sha512")),
    (SignatureScheme::ED25519, Method::Ed25519, None),
    (SignatureScheme::RSA_PSS_SHA256, Method::Pss, Some("sha256")),
    (SignatureScheme::RSA_PSS_SHA384, Method::Pss, Some("sha384")),
    (SignatureScheme::RSA_PSS_SHA512, Method::Pss, Some("sha512")),
    (SignatureScheme::RSA_PKCS1_SHA256, Method::Pkcs1, Some("sha256")),
    (SignatureScheme::RSA_PKCS1_SHA384, Method::Pkcs1, Some("sha384")),
    (SignatureScheme::RSA_PKCS1_SHA512, Method::Pkcs1, Some("sha512")),
];

pub(crate) fn all_schemes() -> impl Iterator<Item = SignatureScheme> {
    SCHEMES.iter().map(|row| row.0)
}

/// `None` unless the key can sign so. TLS 1.2 allows any curve with any hash.
fn scheme_for(key: &Key, scheme: SignatureScheme, ties_curve: bool) -> Option<Scheme> {
    let &(_, method, hash) = SCHEMES.iter().find(|row| row.0 == scheme)?;
    let suits = match (method, key) {
        (Method::Ecdsa(bits), Key::Ec(key)) => key.curve.name != "secp256k1" && (key.curve.bits == bits || !ties_curve),
        (Method::Ed25519, _) => key.algorithm() == "ed25519",
        (Method::Pss | Method::Pkcs1, _) => key.algorithm() == "rsa",
        _ => false,
    };
    let (hash, is_pss) = (hash.and_then(|name| Hash::named(name).ok()), Some(method == Method::Pss));
    suits.then_some(Scheme { hash, is_pss, salt_length: Some(SaltLength::OfHash), is_fixed_width: false })
}

pub(crate) fn can_sign(key: &Key) -> bool {
    all_schemes().any(|scheme| scheme_for(key, scheme, true).is_some())
}

pub(crate) fn verify(
    message: &[u8],
    certificate: &[u8],
    signed: &DigitallySignedStruct,
    is_tls13: bool,
) -> Result<HandshakeSignatureValid, rustls::Error> {
    let key = Certificate::parse(certificate)
        .and_then(|parsed| parsed.public_key())
        .map_err(|_| CertificateError::BadEncoding)?;
    let is_obsolete = is_tls13 && SCHEMES.iter().any(|row| row.0 == signed.scheme && row.1 == Method::Pkcs1);
    let scheme = scheme_for(&key, signed.scheme, is_tls13).filter(|_| !is_obsolete);
    match scheme.map(|scheme| key.verify(&scheme, Message::Whole(message), signed.signature())) {
        Some(Ok(true)) => Ok(HandshakeSignatureValid::assertion()),
        _ => Err(CertificateError::BadSignature.into()),
    }
}

pub(crate) struct SigningKey {
    pub(crate) key: Arc<Key>,
    pub(crate) allowed: Vec<SignatureScheme>,
}

struct Signer {
    key: Arc<Key>,
    name: SignatureScheme,
    scheme: Scheme,
}

impl rustls::sign::SigningKey for SigningKey {
    fn choose_scheme(&self, offered: &[SignatureScheme]) -> Option<Box<dyn rustls::sign::Signer>> {
        self.allowed.iter().filter(|name| offered.contains(name)).find_map(|&name| {
            Some(Box::new(Signer { key: Arc::clone(&self.key), name, scheme: scheme_for(&self.key, name, true)? }) as _)
        })
    }

    fn algorithm(&self) -> SignatureAlgorithm {
        match *self.key {
            Key::Rsa(_) => SignatureAlgorithm::RSA,
            Key::Octet(_) => SignatureAlgorithm::ED25519,
            _ => SignatureAlgorithm::ECDSA,
        }
    }
}

impl rustls::sign::Signer for Signer {
    fn sign(&self, message: &[u8]) -> Result<Vec<u8>, rustls::Error> {
        self.key.sign(&self.scheme, Message::Whole(message)).map_err(|error| rustls::Error::General(error.message))
    }

    fn scheme(&self) -> SignatureScheme {
        self.name
    }
}

impl fmt::Debug for SigningKey {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.key.algorithm())
    }
}

impl fmt::Debug for Signer {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.name.fmt(formatter)
    }
}
