//! One connection.
//!
//! A client starts its handshake at once. A server first reads the client's hello, and waits for [`Session::answer`], so that the
//! program can choose a certificate and a protocol at its leisure.

use crate::Context;
use crate::errors::{no_protocols, translate};
use crate::peer::Handshake;
use crate::resumption::{SavedSession, Store, TicketKeys, lock};
use glowplug_crypto::x509::Certificate;
use glowplug_crypto::{Error, Result};
use rustls::client::Resumption;
use rustls::crypto::CryptoProvider;
use rustls::pki_types::ServerName;
use rustls::server::{Accepted, AcceptedAlert, Acceptor, NoServerSessionStorage};
use rustls::sign::CertifiedKey;
use rustls::{ClientConfig, ClientConnection, Connection, HandshakeKind, ServerConfig};
use std::io::{self, BufRead, Write};
use std::net::Ipv4Addr;
use std::sync::{Arc, Mutex};

pub struct ClientOptions {
    /// With none, the hello names no server.
    pub server_name: Option<String>,
    pub protocols: Vec<Vec<u8>>,
    pub saved: Option<SavedSession>,
}

pub struct ServerOptions {
    /// If the client offers some and none is here, the handshake fails.
    pub protocols: Vec<Vec<u8>>,
    pub requests_certificate: bool,
    pub requires_certificate: bool,
    /// The certificates whose names help a client to choose its own.
    pub authorities: Vec<Vec<u8>>,
    pub prefers_own_order: bool,
    pub tickets: Option<TicketKeys>,
    pub ocsp_response: Option<Vec<u8>>,
}

pub struct Hello {
    pub server_name: Option<String>,
    pub protocols: Vec<Vec<u8>>,
}

/// Versions and algorithms have their numbers from the protocol.
pub struct Details {
    pub version: Option<u16>,
    pub cipher_suite: Option<u16>,
    pub group: Option<u16>,
    pub protocol: Option<Vec<u8>>,
    pub is_resumed: bool,
    pub ocsp_response: Option<Vec<u8>>,
}

enum Stage {
    AwaitingHello(Box<Acceptor>),
    /// With what the client has sent since.
    AwaitingAnswer(Box<Accepted>, Vec<u8>),
    Connected(Box<Connection>),
    /// With the alert that says so.
    Refused(Vec<u8>),
}

/// Secrets in the format of `SSLKEYLOGFILE`, until the caller takes them.
#[derive(Debug, Default)]
struct KeyLog(Mutex<Vec<String>>);

impl rustls::KeyLog for KeyLog {
    fn log(&self, label: &str, client_random: &[u8], secret: &[u8]) {
        lock(&self.0).push(format!("{label} {} {}\n", hex::encode(client_random), hex::encode(secret)));
    }
}

pub struct Session {
    stage: Stage,
    handshake: Arc<Handshake>,
    store: Arc<Store>,
    key_log: Arc<KeyLog>,
    has_peer_closed: bool,
}

fn refusal(mut alert: AcceptedAlert) -> Stage {
    let mut bytes = Vec::new();
    _ = alert.write_all(&mut bytes);
    Stage::Refused(bytes)
}

fn connected(connection: impl Into<Connection>) -> Stage {
    let mut connection = Box::new(connection.into());
    // The caller bounds how much it writes at once.
    connection.set_buffer_limit(None);
    Stage::Connected(connection)
}

fn io_failure(cause: io::Error) -> Error {
    Error::new("ERR_SSL_BAD_PACKET", cause)
}

impl Session {
    pub fn client(context: &Context, options: ClientOptions) -> Result<Session> {
        let is_alike = |saved: &SavedSession| {
            let chains = saved.handshake.identities.iter().map(|identity| &identity.cert);
            saved.handshake.schemes == context.schemes
                && chains.eq(context.identities.iter().map(|identity| &identity.cert))
        };
        let saved = options.saved.filter(is_alike);
        let fresh = || Handshake {
            identities: context.identities.clone(),
            schemes: context.schemes.clone(),
            ..Handshake::default()
        };
        let handshake = saved.as_ref().map_or_else(|| Arc::new(fresh()), |saved| Arc::clone(&saved.handshake));
        let (store, key_log) = (Arc::new(Store::offering(saved)), Arc::<KeyLog>::default());
        let builder = ClientConfig::builder_with_provider(Arc::clone(&context.provider));
        let builder = builder.with_protocol_versions(&context.versions).map_err(|_| no_protocols())?.dangerous();
        let mut config =
            builder.with_custom_certificate_verifier(handshake.clone()).with_client_cert_resolver(handshake.clone());
        config.alpn_protocols = options.protocols;
        config.resumption = Resumption::store(store.clone());
        config.key_log = key_log.clone();
        // An address is never sent as a name.
        let name = options.server_name.map_or(Ok(ServerName::from(Ipv4Addr::UNSPECIFIED)), ServerName::try_from);
        let name =
            name.map_err(|_| Error::new("ERR_TLS_INVALID_SERVERNAME", "The TLS server name is not a valid host name"))?;
        let connection = ClientConnection::new(Arc::new(config), name).map_err(|error| translate(error, &[]))?;
        Ok(Session { stage: connected(connection), handshake, store, key_log, has_peer_closed: false })
    }

    pub fn server() -> Session {
        let stage = Stage::AwaitingHello(Box::default());
        Session {
            stage,
            handshake: Arc::default(),
            store: Arc::default(),
            key_log: Arc::default(),
            has_peer_closed: false,
        }
    }

    /// While a server waits to be told how to answer.
    pub fn hello(&self) -> Option<Hello> {
        let Stage::AwaitingAnswer(accepted, _) = &self.stage else { return None };
        let hello = accepted.client_hello();
        let protocols = hello.alpn().into_iter().flatten().map(Vec::from).collect();
        Some(Hello { server_name: hello.server_name().map(String::from), protocols })
    }

    /// The context's algorithms, with only the group that the client likes best, since that is the one it has sent a key for.
    /// Left to itself, `rustls` takes P-384 and spends a round trip on asking for another key.
    fn provider_for_hello(&self, context: &Context) -> Arc<CryptoProvider> {
        let offered = match &self.stage {
            Stage::AwaitingAnswer(accepted, _) => accepted.client_hello().named_groups().unwrap_or_default(),
            _ => &[],
        };
        let own = &context.provider.kx_groups;
        match offered.iter().find_map(|&name| own.iter().find(|group| group.name() == name)) {
            Some(&group) => Arc::new(CryptoProvider { kx_groups: vec![group], ..(*context.provider).clone() }),
            None => Arc::clone(&context.provider),
        }
    }

    fn server_config(&self, context: &Context, options: ServerOptions) -> Result<ServerConfig> {
        let staple = |identity: &Arc<CertifiedKey>| match &options.ocsp_response {
            Some(response) => Arc::new(CertifiedKey { ocsp: Some(response.clone()), ..CertifiedKey::clone(identity) }),
            None => Arc::clone(identity),
        };
        let subjects = options.authorities.iter().filter_map(|der| Some(Certificate::parse(der).ok()?.subject.encoded));
        // The list's length must fit in 16 bits. It is only a hint.
        let mut room = usize::from(u16::MAX) / 2;
        let fitting =
            subjects.take_while(|name| room.checked_sub(name.len() + 2).inspect(|&left| room = left).is_some());
        let handshake = Arc::new(Handshake {
            identities: context.identities.iter().map(staple).collect(),
            schemes: context.schemes.clone(),
            requires_certificate: options.requires_certificate,
            authorities: fitting.map(|name| name.to_vec().into()).collect(),
            ..Handshake::default()
        });
        let builder = ServerConfig::builder_with_provider(self.provider_for_hello(context));
        let builder = builder.with_protocol_versions(&context.versions).map_err(|_| no_protocols())?;
        let builder = match options.requests_certificate {
            true => builder.with_client_cert_verifier(handshake.clone()),
            false => builder.with_no_client_auth(),
        };
        let mut config = builder.with_cert_resolver(handshake);
        config.alpn_protocols = options.protocols;
        config.ignore_client_order = options.prefers_own_order;
        config.session_storage = Arc::new(NoServerSessionStorage {});
        config.key_log = self.key_log.clone();
        if let Some(tickets) = options.tickets {
            config.ticketer = Arc::new(tickets);
        }
        Ok(config)
    }

    pub fn answer(&mut self, context: &Context, options: ServerOptions, plain: &mut Vec<u8>) -> Result<()> {
        let config = Arc::new(self.server_config(context, options)?);
        let Stage::AwaitingAnswer(accepted, rest) = std::mem::replace(&mut self.stage, Stage::Refused(Vec::new()))
        else {
            return Err(Error::new("ERR_TLS_INVALID_STATE", "The client's hello is not waiting for an answer"));
        };
        match accepted.into_connection(config) {
            Ok(connection) => self.stage = connected(connection),
            Err((error, alert)) => {
                self.stage = refusal(alert);
                return Err(translate(error, &[]));
            }
        }
        self.receive(&rest, plain)
    }

    /// Takes bytes from the peer, and adds what they decrypt to. After a failure there may be an alert to send.
    pub fn receive(&mut self, all: &[u8], plain: &mut Vec<u8>) -> Result<()> {
        let mut input = all;
        loop {
            match &mut self.stage {
                Stage::AwaitingHello(acceptor) if !input.is_empty() => {
                    acceptor.read_tls(&mut input).map_err(io_failure)?;
                    match acceptor.accept() {
                        Ok(Some(accepted)) => self.stage = Stage::AwaitingAnswer(Box::new(accepted), Vec::new()),
                        Ok(None) => {}
                        Err((error, alert)) => {
                            self.stage = refusal(alert);
                            return Err(translate(error, all));
                        }
                    }
                }
                Stage::AwaitingAnswer(_, rest) => {
                    rest.extend_from_slice(input);
                    return Ok(());
                }
                Stage::Connected(connection) => {
                    if !input.is_empty() {
                        connection.read_tls(&mut input).map_err(io_failure)?;
                    }
                    let outcome = connection.process_new_packets();
                    let mut reader = connection.reader();
                    while let Ok(chunk @ [_, ..]) = reader.fill_buf() {
                        let count = chunk.len();
                        plain.extend_from_slice(chunk);
                        reader.consume(count);
                    }
                    self.has_peer_closed = outcome.map_err(|error| translate(error, &[]))?.peer_has_closed();
                    if input.is_empty() || self.has_peer_closed {
                        return Ok(());
                    }
                }
                Stage::AwaitingHello(_) | Stage::Refused(_) => return Ok(()),
            }
        }
    }

    /// Encrypts some bytes, which join the output.
    pub fn send(&mut self, plain: &[u8]) {
        if let Stage::Connected(connection) = &mut self.stage {
            // With no limit on the buffer, this cannot fail.
            _ = connection.writer().write_all(plain);
        }
    }

    /// Adds the notice that nothing more will be sent.
    pub fn close(&mut self) {
        if let Stage::Connected(connection) = &mut self.stage {
            connection.send_close_notify();
        }
    }

    pub fn has_output(&self) -> bool {
        match &self.stage {
            Stage::Connected(connection) => connection.wants_write(),
            Stage::Refused(alert) => !alert.is_empty(),
            _ => false,
        }
    }

    /// Writes until there is no more output or the writer fails. The rest is kept.
    pub fn write_output(&mut self, writer: &mut dyn Write) -> io::Result<()> {
        while self.has_output() {
            let count = match &mut self.stage {
                Stage::Connected(connection) => connection.write_tls(writer)?,
                Stage::Refused(alert) => alert.drain(..writer.write(alert)?).count(),
                _ => 0,
            };
            if count == 0 {
                return Err(io::ErrorKind::WriteZero.into());
            }
        }
        Ok(())
    }

    fn connection(&self) -> Option<&Connection> {
        if let Stage::Connected(connection) = &self.stage { Some(connection) } else { None }
    }

    pub fn is_established(&self) -> bool {
        self.connection().is_some_and(|connection| !connection.is_handshaking())
    }

    pub fn has_peer_closed(&self) -> bool {
        self.has_peer_closed
    }

    /// Whether there is anything for [`Session::take_key_log`] or [`Session::take_saved_sessions`].
    pub fn has_news(&self) -> bool {
        self.store.has_received() || !lock(&self.key_log.0).is_empty()
    }

    pub fn take_key_log(&self) -> Vec<String> {
        std::mem::take(&mut lock(&self.key_log.0))
    }

    pub fn take_saved_sessions(&self) -> Vec<SavedSession> {
        self.store.take_received(&self.handshake)
    }

    /// As the peer sent them, its own first.
    pub fn peer_certificates(&self) -> Vec<&[u8]> {
        self.connection()
            .and_then(|connection| connection.peer_certificates())
            .into_iter()
            .flatten()
            .map(|der| &**der)
            .collect()
    }

    pub fn details(&self) -> Option<Details> {
        let connection = self.connection()?;
        let is_resumed = connection.handshake_kind() == Some(HandshakeKind::Resumed);
        Some(Details {
            version: connection.protocol_version().map(u16::from),
            cipher_suite: connection.negotiated_cipher_suite().map(|suite| suite.suite().into()),
            group: connection.negotiated_key_exchange_group().map(|group| group.name().into()),
            protocol: connection.alpn_protocol().map(Vec::from),
            is_resumed,
            ocsp_response: self
                .handshake
                .ocsp_response
                .get()
                .filter(|response| !is_resumed && !response.is_empty())
                .cloned(),
        })
    }

    /// RFC 5705.
    pub fn export_keying_material(&self, length: u16, label: &[u8], context: Option<&[u8]>) -> Result<Vec<u8>> {
        let connection = self.connection().ok_or(rustls::Error::HandshakeNotComplete);
        let material =
            connection.and_then(|connection| connection.export_keying_material(vec![0; length.into()], label, context));
        material.map_err(|error| translate(error, &[]))
    }
}
