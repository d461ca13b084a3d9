//! Resuming sessions: what a client keeps, and the tickets in which a server hands its own part to the client.

use crate::peer::Handshake;
use glowplug_crypto::cipher::{Algorithm, Cipher, Direction};
use glowplug_crypto::hash::Hash;
use glowplug_crypto::{kdf, random_bytes};
use rustls::NamedGroup;
use rustls::client::{ClientSessionStore, Tls12ClientSessionValue, Tls13ClientSessionValue};
use rustls::pki_types::{ServerName, UnixTime};
use rustls::server::ProducesTickets;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// A server may send any number of tickets.
const MAX_WAITING: usize = 8;

#[derive(Debug)]
enum Secret {
    Tls12(Tls12ClientSessionValue),
    Tls13(Tls13ClientSessionValue),
}

/// `rustls` has no way to write one out.
pub struct SavedSession {
    secret: Secret,
    /// `rustls` resumes only with the very verifier and certificates that the session began with.
    pub(crate) handshake: Arc<Handshake>,
}

impl SavedSession {
    /// `None` for a ticket of TLS 1.3, which serves only once.
    pub fn duplicate(&self) -> Option<SavedSession> {
        let Secret::Tls12(value) = &self.secret else { return None };
        Some(SavedSession { secret: Secret::Tls12(value.clone()), handshake: Arc::clone(&self.handshake) })
    }
}

/// The store of one connection: it has at most the session that the program chose, and collects the new ones.
#[derive(Debug, Default)]
pub(crate) struct Store {
    offered: Mutex<Option<Secret>>,
    received: Mutex<Vec<Secret>>,
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Store {
    pub(crate) fn offering(saved: Option<SavedSession>) -> Store {
        Store { offered: Mutex::new(saved.map(|saved| saved.secret)), ..Store::default() }
    }

    pub(crate) fn has_received(&self) -> bool {
        !lock(&self.received).is_empty()
    }

    pub(crate) fn take_received(&self, handshake: &Arc<Handshake>) -> Vec<SavedSession> {
        lock(&self.received).drain(..).map(|secret| SavedSession { secret, handshake: Arc::clone(handshake) }).collect()
    }

    fn receive(&self, secret: Secret) {
        let mut received = lock(&self.received);
        received.truncate(MAX_WAITING - 1);
        received.push(secret);
    }
}

impl ClientSessionStore for Store {
    fn set_kx_hint(&self, _: ServerName<'static>, _: NamedGroup) {}

    fn kx_hint(&self, _: &ServerName) -> Option<NamedGroup> {
        None
    }

    fn set_tls12_session(&self, _: ServerName<'static>, value: Tls12ClientSessionValue) {
        self.receive(Secret::Tls12(value));
    }

    fn tls12_session(&self, _: &ServerName) -> Option<Tls12ClientSessionValue> {
        if let Some(Secret::Tls12(value)) = &*lock(&self.offered) { Some(value.clone()) } else { None }
    }

    fn remove_tls12_session(&self, _: &ServerName<'static>) {}

    fn insert_tls13_ticket(&self, _: ServerName<'static>, value: Tls13ClientSessionValue) {
        self.receive(Secret::Tls13(value));
    }

    fn take_tls13_ticket(&self, _: &ServerName<'static>) -> Option<Tls13ClientSessionValue> {
        let offered = lock(&self.offered).take_if(|secret| matches!(secret, Secret::Tls13(_)));
        if let Some(Secret::Tls13(value)) = offered { Some(value) } else { None }
    }
}

/// A ticket is a salt, and then its time of issue and the session under AES-GCM. Each salt gives a key of its own, so the server's
/// secret may serve for any number of tickets.
pub struct TicketKeys {
    pub secret: Vec<u8>,
    /// A ticket is good only where this is the same.
    pub scope: Vec<u8>,
    pub lifetime_seconds: u32,
}

const SALT_LENGTH: usize = 32;
const TAG_LENGTH: usize = 16;

impl TicketKeys {
    fn run(&self, direction: Direction, salt: &[u8], data: &[u8]) -> glowplug_crypto::Result<Vec<u8>> {
        let algorithm = Algorithm::named("aes-256-gcm")?;
        let length = algorithm.key_length + algorithm.iv_length();
        let derived = kdf::hkdf(Hash::named("sha256")?, &self.secret, salt, &self.scope, length)?;
        let (key, iv) = derived.split_at(algorithm.key_length);
        Cipher::new(algorithm, direction, key, iv)?.run(data, TAG_LENGTH)
    }
}

impl ProducesTickets for TicketKeys {
    fn enabled(&self) -> bool {
        true
    }

    fn lifetime(&self) -> u32 {
        self.lifetime_seconds
    }

    fn encrypt(&self, session: &[u8]) -> Option<Vec<u8>> {
        let (salt, dated) =
            (random_bytes(SALT_LENGTH).ok()?, [&UnixTime::now().as_secs().to_be_bytes(), session].concat());
        Some([salt.as_slice(), &self.run(Direction::Encrypt, &salt, &dated).ok()?].concat())
    }

    fn decrypt(&self, ticket: &[u8]) -> Option<Vec<u8>> {
        let (salt, sealed) = ticket.split_at_checked(SALT_LENGTH)?;
        let dated = self.run(Direction::Decrypt, salt, sealed).ok()?;
        let (issued, session) = dated.split_first_chunk()?;
        let age = UnixTime::now().as_secs().saturating_sub(u64::from_be_bytes(*issued));
        (age <= self.lifetime_seconds.into()).then(|| session.into())
    }
}

impl fmt::Debug for TicketKeys {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("TicketKeys")
    }
}
