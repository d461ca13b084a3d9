//! What many sessions share: the algorithms, and this side's certificates.

use crate::chain::is_strong_enough;
use crate::signing::{self, SigningKey};
use glowplug_crypto::key::Key;
use glowplug_crypto::{Error, Result};
use rustls::crypto::{CryptoProvider, ring};
use rustls::sign::CertifiedKey;
use rustls::version::{TLS12, TLS13};
use rustls::{SignatureScheme, SupportedProtocolVersion};
use std::sync::Arc;

pub struct Identity {
    /// From this side's own certificate towards the root.
    pub chain: Vec<Vec<u8>>,
    pub key: Arc<Key>,
}

/// Versions and algorithms have their numbers from the protocol, in order of preference.
pub struct Settings {
    pub identities: Vec<Identity>,
    pub versions: Vec<u16>,
    pub cipher_suites: Vec<u16>,
    pub groups: Vec<u16>,
    pub signature_schemes: Vec<u16>,
    /// See [`Policy`](crate::chain::Policy).
    pub security_level: u8,
}

pub struct Context {
    pub(crate) provider: Arc<CryptoProvider>,
    pub(crate) versions: Vec<&'static SupportedProtocolVersion>,
    pub(crate) identities: Vec<Arc<CertifiedKey>>,
    pub(crate) schemes: Vec<SignatureScheme>,
}

/// The members of `all` that have these numbers, in the numbers' order.
fn choose<T: Copy>(numbers: &[u16], all: &[T], number_of: impl Fn(&T) -> u16) -> Vec<T> {
    numbers.iter().filter_map(|&number| all.iter().find(|item| number_of(item) == number).copied()).collect()
}

impl Context {
    pub fn new(settings: Settings) -> Result<Context> {
        let schemes =
            choose(&settings.signature_schemes, &signing::all_schemes().collect::<Vec<_>>(), |&scheme| scheme.into());
        let certify = |Identity { chain, key }| {
            if !signing::can_sign(&key) {
                return Err(Error::unsupported("TLS with a key that is not RSA, Ed25519, P-256, P-384 or P-521"));
            }
            if !is_strong_enough(&key, settings.security_level) {
                return Err(Error::new("ERR_SSL_EE_KEY_TOO_SMALL", "ee key too small"));
            }
            let key = Arc::new(SigningKey { key, allowed: schemes.clone() });
            Ok(Arc::new(CertifiedKey::new(chain.into_iter().map(Into::into).collect(), key)))
        };
        let identities = settings.identities.into_iter().map(certify).collect::<Result<_>>()?;
        let mut versions = choose(&settings.versions, &[&TLS13, &TLS12], |version| version.version.into());
        let mut cipher_suites = choose(&settings.cipher_suites, ring::ALL_CIPHER_SUITES, |suite| suite.suite().into());
        cipher_suites.retain(|suite| versions.contains(&suite.version()));
        versions.retain(|&version| cipher_suites.iter().any(|suite| suite.version() == version));
        let kx_groups = choose(&settings.groups, ring::ALL_KX_GROUPS, |group| group.name().into());
        // It is deprecated because `ring` has no post-quantum key exchange. The alternative needs work at process start.
        #[allow(deprecated)]
        let provider = Arc::new(CryptoProvider { cipher_suites, kx_groups, ..ring::default_provider() });
        Ok(Context { provider, versions, identities, schemes })
    }
}
