//! TLS sessions, for `lib/internal/tls`. Each call handles as many records as there are.

use crate::descriptor::Descriptor;
use glowplug::{Context, FromValue, OutsideMemory, Result, Value};
use glowplug_tls::chain::{self, Policy, Refusal};
use glowplug_tls::{ClientOptions, Identity, SavedSession, ServerOptions, Session, Settings, TicketKeys, trust};
use glowplug_web::layer::crypto::keys::Held;
use glowplug_web::layer::crypto::values::{
    Input, OrThrow, Output, Settled, field, outputs, record, unwrap_all, with_bytes,
};
use std::collections::VecDeque;
use std::io::{self, IoSlice, Write};
use std::sync::Arc;
use std::time::SystemTime;

/// How much is encrypted before it is written. More would fall out of the cache, and wait in memory if the socket is full.
const BYTES_PER_WRITE: usize = 256 * 1024;
/// The most plaintext that an unfinished record from an earlier chunk can add.
const MAX_RECORD_SIZE: usize = 16 * 1024;
const SESSION_SIZE: usize = 24 * 1024;
const MAX_SAVED_SESSIONS: usize = 512;
const TOKEN_LENGTH: usize = 32;

/// The bits of a session's status. `lib/internal/tls/handle.js` has the same.
const IS_ESTABLISHED: u8 = 1;
const HAS_OUTPUT: u8 = 2;
const HAS_PEER_CLOSED: u8 = 4;
const HAS_NEWS: u8 = 8;

glowplug::bindings! {
    pub(super) static TABLE = {
        "bundledRoots" => |cx| outputs(trust::bundled()),
        "systemRoots" => |cx| outputs(trust::system()),
        // Holds certificates, so that they are not copied for each connection.
        "store" => |cx, certificates: Vec<Input>| cx.wrap("a list of TLS certificates", Arc::new(unwrap_all(certificates)))?,
        // The path from a certificate through as many of the others as belong to it.
        "completeChain" => |cx, own: Input, others: Vec<Input>| {
            let policy = Policy { trusted: others.iter().map(|der| &*der.0).collect(), now: now(), ..Policy::default() };
            outputs(chain::verify(&[&own.0], &policy).0)
        },
        "context" => |cx, settings: Value| {
            let context = glowplug_tls::Context::new(read_settings(cx, settings)?).or_throw(cx)?;
            cx.wrap("a TLS context", Arc::new(context))?
        },
        "client" => |cx, context: Wrapped<glowplug_tls::Context>, server_name: Option<String>, protocols: Vec<Input>, token: Option<Input>| {
            let saved = token.and_then(|token| cx.state::<SavedSessions>().take(&token.0));
            let session = Session::client(&context.0, ClientOptions { server_name, protocols: unwrap_all(protocols), saved }).or_throw(cx)?;
            wrap_session(cx, session)?
        },
        "server" => |cx| wrap_session(cx, Session::server())?,
        // The name and the protocols that a client asks for, once they are known and until `answer`.
        "hello" => |cx, session: Value| with_session(cx, session, |_, session| Ok(session.hello().map(|hello| (hello.server_name, outputs(hello.protocols)))))?,
        // These two give the status, any plaintext, and any error.
        "answer" => |cx, session: Value, context: Wrapped<glowplug_tls::Context>, options: Value| {
            let options = read_server_options(cx, options)?;
            with_session(cx, session, |_, session| {
                let mut plain = Vec::new();
                let outcome = session.answer(&context.0, options, &mut plain);
                Ok(progress(session, plain, outcome))
            })?
        },
        "receive" => |cx, session: Value, chunk: Value| with_session(cx, session, |cx, session| {
            let chunk = cx.read_bytes(chunk, ..)?;
            let mut plain = Vec::with_capacity(chunk.len() + MAX_RECORD_SIZE);
            let outcome = session.receive(&chunk, &mut plain);
            Ok(progress(session, plain, outcome))
        })?,
        // Encrypts from `start`, straight to the descriptor if there is one. Gives how many bytes are left to encrypt, and the output
        // that the caller must write before it comes back for them.
        "send" => |cx, session: Value, data: Value, start: usize, record_size: usize, fd: Option<Descriptor>| {
            with_session(cx, session, |cx, session| with_bytes(cx, data, |bytes| send(session, bytes.get(start..).unwrap_or_default(), record_size, fd)))?
        },
        "close" => |cx, session: Value| with_session(cx, session, |_, session| {
            session.close();
            Ok(())
        })?,
        // Gives new lines for the log of keys, and a token for each new session that can be resumed. The first takes over the token
        // that this one has used up, since programs resume from the same one many times.
        "takeNews" => |cx, session: Value, spent: Option<Input>| with_session(cx, session, |cx, session| {
            let mut spent = spent.map(|token| token.0);
            let tokens = session.take_saved_sessions().into_iter().map(|saved| cx.state::<SavedSessions>().add(saved, spent.take()));
            let tokens = tokens.collect::<glowplug_crypto::Result<Vec<_>>>();
            Ok((session.take_key_log(), outputs(tokens.or_throw(cx)?)))
        })?,
        "details" => |cx, session: Value| with_session(cx, session, |cx, session| {
            let Some(details) = session.details() else { return Ok(Value::UNDEFINED) };
            Ok(record!(cx, {
                "version": details.version,
                "cipherSuite": details.cipher_suite,
                "group": details.group,
                "protocol": details.protocol.map(Output),
                "isResumed": details.is_resumed,
                "ocspResponse": details.ocsp_response.map(Output),
            }))
        })?,
        // Gives the path from the peer's certificate, and a code and a message unless it is to be trusted.
        "verifyPeer" => |cx, session: Value, policy: Value| with_session(cx, session, |cx, session| verify_peer(cx, session, policy))?,
        "exportKeyingMaterial" => |cx, session: Value, length: u16, label: Input, context: Option<Input>| with_session(cx, session, |cx, session| {
            session.export_keying_material(length, &label.0, context.as_ref().map(|bytes| &*bytes.0)).map(Output).or_throw(cx)
        })?,
    };
}

/// What an object from `wrap` shares.
struct Wrapped<T>(Arc<T>);
type Store = Wrapped<Vec<Vec<u8>>>;

impl<'s, T: Send + Sync + 'static> FromValue<'s> for Wrapped<T> {
    fn from_value(cx: &mut Context<'s>, value: Value<'s>) -> Result<'s, Wrapped<T>> {
        cx.with_wrapped(value, |_, shared: &mut Arc<T>| Ok(Wrapped(Arc::clone(shared))))
    }
}

fn wrap_session<'s>(cx: &mut Context<'s>, session: Session) -> Result<'s> {
    let memory = cx.report_outside_memory(SESSION_SIZE);
    cx.wrap("a TLS connection", (session, memory))
}

fn with_session<'s, T>(
    cx: &mut Context<'s>,
    session: Value<'s>,
    work: impl FnOnce(&mut Context<'s>, &mut Session) -> Result<'s, T>,
) -> Result<'s, T> {
    cx.with_wrapped(session, |cx, (session, _): &mut (Session, OutsideMemory)| work(cx, session))
}

/// Scripts get a random token in the place of each, since a session cannot be written out. The oldest make way.
#[derive(Default)]
struct SavedSessions(VecDeque<(Vec<u8>, SavedSession)>);

impl SavedSessions {
    fn add(&mut self, saved: SavedSession, spent: Option<Vec<u8>>) -> glowplug_crypto::Result<Vec<u8>> {
        let spent = spent.filter(|token| self.0.iter().all(|entry| entry.0 != *token));
        let token = spent.map_or_else(|| glowplug_crypto::random_bytes(TOKEN_LENGTH), Ok)?;
        self.0.truncate(MAX_SAVED_SESSIONS - 1);
        self.0.push_front((token.clone(), saved));
        Ok(token)
    }

    fn take(&mut self, token: &[u8]) -> Option<SavedSession> {
        let index = self.0.iter().position(|entry| entry.0 == token)?;
        self.0[index].1.duplicate().or_else(|| Some(self.0.remove(index)?.1))
    }
}

fn now() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs().cast_signed()
}

fn read_settings<'s>(cx: &mut Context<'s>, settings: Value<'s>) -> Result<'s, Settings> {
    let identities: Vec<(Vec<Input>, Held)> = field(cx, settings, "identities")?;
    Ok(Settings {
        identities: identities
            .into_iter()
            .map(|(chain, key)| Identity { chain: unwrap_all(chain), key: key.0 })
            .collect(),
        versions: field(cx, settings, "versions")?,
        cipher_suites: field(cx, settings, "cipherSuites")?,
        groups: field(cx, settings, "groups")?,
        signature_schemes: field(cx, settings, "signatureSchemes")?,
        security_level: field(cx, settings, "securityLevel")?,
    })
}

fn read_server_options<'s>(cx: &mut Context<'s>, options: Value<'s>) -> Result<'s, ServerOptions> {
    let tickets: Option<(Input, Input, u32)> = field(cx, options, "tickets")?;
    Ok(ServerOptions {
        protocols: unwrap_all(field(cx, options, "protocols")?),
        requests_certificate: field(cx, options, "requestsCertificate")?,
        requires_certificate: field(cx, options, "requiresCertificate")?,
        authorities: unwrap_all(field(cx, options, "authorities")?),
        prefers_own_order: field(cx, options, "prefersOwnOrder")?,
        tickets: tickets.map(|(secret, scope, lifetime_seconds)| TicketKeys {
            secret: secret.0,
            scope: scope.0,
            lifetime_seconds,
        }),
        ocsp_response: field::<Option<Input>>(cx, options, "ocspResponse")?.map(|response| response.0),
    })
}

fn progress(
    session: &Session,
    mut plain: Vec<u8>,
    outcome: glowplug_crypto::Result<()>,
) -> (u8, Option<Output>, Settled<()>) {
    let bits = [
        (session.is_established(), IS_ESTABLISHED),
        (session.has_output(), HAS_OUTPUT),
        (session.has_peer_closed(), HAS_PEER_CLOSED),
        (session.has_news(), HAS_NEWS),
    ];
    plain.shrink_to_fit();
    let status = bits.iter().filter(|(is_set, _)| *is_set).map(|(_, bit)| bit).sum();
    (status, (!plain.is_empty()).then_some(Output(plain)), Settled(outcome))
}

struct Socket(Descriptor);

impl Write for Socket {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Ok(rustix::io::write(self.0, bytes)?)
    }

    fn write_vectored(&mut self, pieces: &[IoSlice]) -> io::Result<usize> {
        Ok(rustix::io::writev(self.0, pieces)?)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A descriptor's failure is not reported here, since the caller meets it again with the rest of the output.
fn send(session: &mut Session, mut left: &[u8], record_size: usize, fd: Option<Descriptor>) -> (usize, Option<Output>) {
    loop {
        let (piece, rest) = left.split_at(left.len().min(BYTES_PER_WRITE));
        piece.chunks(record_size.max(1)).for_each(|record| session.send(record));
        left = rest;
        if fd.is_none_or(|fd| session.write_output(&mut Socket(fd)).is_err()) || left.is_empty() {
            let mut output = Vec::new();
            _ = session.write_output(&mut output);
            return (left.len(), (!output.is_empty()).then_some(Output(output)));
        }
    }
}

type Verdict = (Vec<Output>, Option<(&'static str, &'static str)>);

fn verify_peer<'s>(cx: &mut Context<'s>, session: &Session, given: Value<'s>) -> Result<'s, Verdict> {
    let (stores, lists): (Vec<Store>, _) =
        (field(cx, given, "stores")?, unwrap_all(field(cx, given, "revocationLists")?));
    let mut trusted: Vec<&[u8]> = stores.iter().flat_map(|store| store.0.iter().map(Vec::as_slice)).collect();
    if field(cx, given, "trustsBundled")? {
        trust::bundled().for_each(|root| trusted.push(root));
    }
    let policy = Policy {
        trusted,
        revocation_lists: &lists,
        is_for_server: field(cx, given, "isForServer")?,
        allows_partial_chain: field(cx, given, "allowsPartialChain")?,
        security_level: field(cx, given, "securityLevel")?,
        now: now(),
    };
    let (path, refusal) = chain::verify(&session.peer_certificates(), &policy);
    Ok((outputs(path), refusal.map(|Refusal(code, message)| (code, message))))
}
