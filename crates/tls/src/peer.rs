//! What `rustls` asks of one handshake: which certificate to show, and whether the peer's signature is right.
//!
//! Every chain is accepted here. See the head of the crate.

use crate::signing;
use rustls::client::ResolvesClientCert;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::danger::{ClientCertVerified, ClientCertVerifier};
use rustls::server::{ClientHello, ResolvesServerCert};
use rustls::sign::CertifiedKey;
use rustls::{DigitallySignedStruct, DistinguishedName, Error, SignatureScheme};
use std::sync::{Arc, OnceLock};

#[derive(Debug, Default)]
pub(crate) struct Handshake {
    pub(crate) identities: Vec<Arc<CertifiedKey>>,
    pub(crate) schemes: Vec<SignatureScheme>,
    /// These two are for a server that asks for a certificate.
    pub(crate) requires_certificate: bool,
    pub(crate) authorities: Vec<DistinguishedName>,
    /// The status that a server has stapled to its certificate.
    pub(crate) ocsp_response: OnceLock<Vec<u8>>,
}

impl Handshake {
    fn identity_for(&self, offered: &[SignatureScheme]) -> Option<Arc<CertifiedKey>> {
        self.identities.iter().find(|identity| identity.key.choose_scheme(offered).is_some()).cloned()
    }

    fn verify(&self, message: &[u8], certificate: &[u8], signed: &DigitallySignedStruct, is_tls13: bool) -> Checked {
        match self.schemes.contains(&signed.scheme) {
            true => signing::verify(message, certificate, signed, is_tls13),
            false => Err(rustls::PeerMisbehaved::SignedHandshakeWithUnadvertisedSigScheme.into()),
        }
    }
}

type Checked = Result<HandshakeSignatureValid, Error>;

/// The part of the two verifiers that is the same.
macro_rules! signature_checks {
    () => {
        fn verify_tls12_signature(
            &self,
            message: &[u8],
            own: &CertificateDer,
            signed: &DigitallySignedStruct,
        ) -> Checked {
            self.verify(message, own, signed, false)
        }

        fn verify_tls13_signature(
            &self,
            message: &[u8],
            own: &CertificateDer,
            signed: &DigitallySignedStruct,
        ) -> Checked {
            self.verify(message, own, signed, true)
        }

        fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
            self.schemes.clone()
        }
    };
}

impl ServerCertVerifier for Handshake {
    fn verify_server_cert(
        &self,
        _: &CertificateDer,
        _: &[CertificateDer],
        _: &ServerName,
        ocsp_response: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        _ = self.ocsp_response.set(ocsp_response.into());
        Ok(ServerCertVerified::assertion())
    }

    signature_checks!();
}

impl ClientCertVerifier for Handshake {
    fn client_auth_mandatory(&self) -> bool {
        self.requires_certificate
    }

    fn root_hint_subjects(&self) -> &[DistinguishedName] {
        &self.authorities
    }

    fn verify_client_cert(
        &self,
        _: &CertificateDer,
        _: &[CertificateDer],
        _: UnixTime,
    ) -> Result<ClientCertVerified, Error> {
        Ok(ClientCertVerified::assertion())
    }

    signature_checks!();
}

impl ResolvesClientCert for Handshake {
    fn resolve(&self, _: &[&[u8]], offered: &[SignatureScheme]) -> Option<Arc<CertifiedKey>> {
        self.identity_for(offered)
    }

    fn has_certs(&self) -> bool {
        !self.identities.is_empty()
    }
}

impl ResolvesServerCert for Handshake {
    fn resolve(&self, hello: ClientHello) -> Option<Arc<CertifiedKey>> {
        self.identity_for(hello.signature_schemes())
    }
}
