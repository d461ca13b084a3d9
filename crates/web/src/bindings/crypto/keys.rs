//! Asymmetric keys, and what is done with them.
//!
//! To a script a key is plain data: `{ type, algorithm, curve, bits, bytes }`, where the bytes are PKCS #8 or
//! `SubjectPublicKeyInfo`. So it can be cloned, and kept in a snapshot. Reading those bytes and preparing the numbers can take longer
//! than a signature, so each runtime remembers the keys that it has lately used.

use super::values::{Input, Named, OrThrow, Output, field, record, run, with_bytes};
use glowplug::{Context, FromValue, IntoValue, Result, Value};
use glowplug_crypto::Error;
use glowplug_crypto::cipher::Algorithm;
use glowplug_crypto::key::{
    CURVES, Discrete, Key, Message, Padding, Protection, PssLimits, Rsa, RsaUse, SaltLength, Scheme, Syntax,
};
use std::collections::HashMap;
use std::sync::Arc;

const MAX_REMEMBERED: usize = 256;
/// More than the text of the largest key.
const MAX_REMEMBERED_LENGTH: usize = 16 * 1024;
/// OpenSSL's numbers.
const NO_PADDING: u8 = 3;
const OAEP_PADDING: u8 = 4;
const SALT_OF_HASH: i64 = -1;

glowplug::bindings! {
    pub(in crate::bindings) static TABLE = {
        "curves" => |cx| CURVES.iter().map(|curve| curve.name).collect::<Vec<_>>(),
        "fromPem" => |cx, text: Value, passphrase: Option<Input>, must_be_private: bool| match passphrase {
            Some(passphrase) => Held::new(with_bytes(cx, text, |text| Key::from_pem(text, Some(&passphrase.0), must_be_private))?.or_throw(cx)?),
            None if must_be_private => recall(cx, Source::PrivatePem, text)?,
            None => recall(cx, Source::AnyPem, text)?,
        },
        "fromDer" => |cx, syntax: Form, bytes: Input, passphrase: Option<Input>| {
            Held::new(Key::from_der(syntax.0, &bytes.0, passphrase.as_ref().map(|text| &*text.0)).or_throw(cx)?)
        },
        "fromRaw" => |cx, curve: String, bytes: Input, is_secret: bool| Held::new(Key::from_raw(&curve, &bytes.0, is_secret).or_throw(cx)?),
        "fromParts" => |cx, kind: String, parts: Vec<(String, Input)>| {
            Held::new(Key::from_parts(&kind, &parts.into_iter().map(|(name, bytes)| (name, bytes.0)).collect()).or_throw(cx)?)
        },
        "publicOf" => |cx, key: Held| Held::new(Key::from_spki(&key.0.to_spki()).or_throw(cx)?),
        "parts" => |cx, key: Held| key.0.parts().into_iter().map(|(name, bytes)| (name, Output(bytes))).collect::<Vec<_>>(),
        "pssLimits" => |cx, key: Held| match &*key.0 {
            Key::Rsa(Rsa { usage: RsaUse::Pss(Some(limits)), .. }) => Some((limits.hash.name, limits.mask_hash.name, limits.salt_length)),
            _ => None,
        },
        "export" => |cx, key: Held, syntax: Form, is_pem: bool, protection: Option<(String, Input)>| {
            let protect = |(name, passphrase): (String, Input)| Ok(Protection { cipher: Algorithm::named(&name)?, passphrase: passphrase.0 });
            let protection = protection.map(protect).transpose().or_throw(cx)?;
            if is_pem {
                key.0.to_pem(syntax.0, protection.as_ref()).or_throw(cx).and_then(|text| cx.to_value(text))?
            } else {
                key.0.to_der(syntax.0, protection.as_ref()).or_throw(cx).and_then(|bytes| cx.to_value(Output(bytes)))?
            }
        },
        // These give the private key.
        "generateOn" => |cx, is_task: bool, curve: String| run(cx, is_task, move || Key::generate_on(&curve).map(Held::new))?,
        "generateRsa" => |cx, is_task: bool, bits: usize, exponent: u32, is_pss: bool, limits: Option<(Named, Named, usize)>| {
            let limits = limits.map(|(hash, mask_hash, salt_length)| PssLimits { hash: hash.0, mask_hash: mask_hash.0, salt_length });
            let usage = if is_pss { RsaUse::Pss(limits) } else { RsaUse::Any };
            run(cx, is_task, move || Ok(Held::new(Key::Rsa(Rsa::generate(bits, exponent, usage)?))))?
        },
        "generateDsa" => |cx, is_task: bool, bits: usize, order_bits: Option<usize>| {
            run(cx, is_task, move || Ok(Held::new(Key::Dsa(Discrete::generate_dsa(bits, order_bits)?))))?
        },
        // With no prime, it makes one of that many bits.
        "generateDh" => |cx, is_task: bool, prime: Option<Input>, bits: usize, generator: u32| run(cx, is_task, move || {
            let prime = prime.map_or_else(|| glowplug_crypto::numbers::random_prime(bits, true), |prime| Ok(prime.0))?;
            Ok(Held::new(Key::Dh(Discrete::generate_dh(&prime, &generator.to_be_bytes())?)))
        })?,
        "agree" => |cx, is_task: bool, own: Held, peer: Held| run(cx, is_task, move || own.0.agree(&peer.0).map(Output))?,
        "sign" => |cx, is_task: bool, key: Held, how: Signing, data: Input| {
            run(cx, is_task, move || key.0.sign(&how.scheme, how.message(&data.0)).map(Output))?
        },
        "verify" => |cx, is_task: bool, key: Held, how: Signing, data: Input, signature: Input| {
            run(cx, is_task, move || key.0.verify(&how.scheme, how.message(&data.0), &signature.0))?
        },
        // The operation has the name of Node's function. The hash and the label are for OAEP.
        "rsa" => |cx, is_task: bool, operation: String, key: Held, data: Input, padding: u8, hash: Named, label: Option<Input>| {
            let padding = match padding {
                NO_PADDING => Padding::None,
                OAEP_PADDING => Padding::Oaep { hash: hash.0, label: label.unwrap_or_default().0 },
                _ => Padding::Pkcs1,
            };
            run(cx, is_task, move || apply_rsa(&operation, &key.0, &padding, &data.0).map(Output))?
        },
    };
}

fn apply_rsa(operation: &str, key: &Key, padding: &Padding, data: &[u8]) -> glowplug_crypto::Result<Vec<u8>> {
    let Key::Rsa(key @ Rsa { usage: RsaUse::Any, .. }) = key else { return Err(Error::wrong_key_type()) };
    match operation {
        "publicEncrypt" => key.encrypt(padding, data),
        "privateDecrypt" => key.decrypt(padding, data),
        "privateEncrypt" => key.sign_bytes(padding, data),
        _ => key.recover_bytes(padding, data),
    }
}

/// A key, as an argument or a result.
pub struct Held(pub Arc<Key>);

impl Held {
    pub fn new(key: Key) -> Held {
        Held(Arc::new(key))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Source {
    Pkcs8,
    Spki,
    PrivatePem,
    AnyPem,
}

#[derive(Default)]
struct Remembered(HashMap<(Source, Vec<u8>), Arc<Key>>);

fn remember(cx: &mut Context, origin: (Source, Vec<u8>), key: &Arc<Key>) {
    let known = &mut cx.state::<Remembered>().0;
    if known.len() >= MAX_REMEMBERED {
        known.clear();
    }
    if origin.1.len() <= MAX_REMEMBERED_LENGTH {
        known.entry(origin).or_insert_with(|| Arc::clone(key));
    }
}

fn recall<'s>(cx: &mut Context<'s>, source: Source, bytes: Value<'s>) -> Result<'s, Held> {
    let origin = (source, cx.convert::<Input>(bytes)?.0);
    if let Some(key) = cx.state::<Remembered>().0.get(&origin) {
        return Ok(Held(Arc::clone(key)));
    }
    let key = match source {
        Source::Pkcs8 => Key::from_pkcs8(&origin.1, None),
        Source::Spki => Key::from_spki(&origin.1),
        Source::PrivatePem | Source::AnyPem => Key::from_pem(&origin.1, None, source == Source::PrivatePem),
    };
    let key = Held::new(key.or_throw(cx)?);
    remember(cx, origin, &key.0);
    Ok(key)
}

impl<'s> FromValue<'s> for Held {
    fn from_value(cx: &mut Context<'s>, key: Value<'s>) -> Result<'s, Held> {
        let source = if field::<String>(cx, key, "type")? == "private" { Source::Pkcs8 } else { Source::Spki };
        let bytes = cx.get(key, "bytes")?;
        recall(cx, source, bytes)
    }
}

impl<'s> IntoValue<'s> for Held {
    fn into_value(self, cx: &mut Context<'s>) -> Result<'s> {
        let key = &self.0;
        let origin = key.to_pkcs8().map_or_else(|_| (Source::Spki, key.to_spki()), |bytes| (Source::Pkcs8, bytes));
        let value = record!(cx, {
            "type": if key.is_private() { "private" } else { "public" },
            "algorithm": key.algorithm(),
            "curve": if let Key::Ec(key) = &**key { Some(key.curve.name) } else { None },
            "bits": key.bits(),
            "bytes": cx.array_buffer(&origin.1)?,
        });
        remember(cx, origin, key);
        Ok(value)
    }
}

struct Form(Syntax);

impl<'s> FromValue<'s> for Form {
    fn from_value(cx: &mut Context<'s>, name: Value<'s>) -> Result<'s, Form> {
        Ok(Form(match cx.convert::<String>(name)?.as_str() {
            "spki" => Syntax::Spki,
            "pkcs8" => Syntax::Pkcs8,
            "pkcs1-public" => Syntax::Pkcs1Public,
            "pkcs1-private" => Syntax::Pkcs1Private,
            "sec1" => Syntax::Sec1,
            _ => return Err(cx.type_error("There is no such form of key")),
        }))
    }
}

/// From `{ hash, isPss, saltLength, isFixedWidth, isDigest }`, any of which may be missing.
struct Signing {
    scheme: Scheme,
    is_digest: bool,
}

impl Signing {
    fn message<'a>(&self, data: &'a [u8]) -> Message<'a> {
        if self.is_digest { Message::Digest(data) } else { Message::Whole(data) }
    }
}

impl<'s> FromValue<'s> for Signing {
    fn from_value(cx: &mut Context<'s>, how: Value<'s>) -> Result<'s, Signing> {
        let to_salt = |length: i64| match usize::try_from(length) {
            Ok(length) => SaltLength::Bytes(length),
            Err(_) if length == SALT_OF_HASH => SaltLength::OfHash,
            Err(_) => SaltLength::Free,
        };
        let scheme = Scheme {
            hash: field::<Option<Named>>(cx, how, "hash")?.map(|hash| hash.0),
            is_pss: field(cx, how, "isPss")?,
            salt_length: field::<Option<i64>>(cx, how, "saltLength")?.map(to_salt),
            is_fixed_width: field::<Option<bool>>(cx, how, "isFixedWidth")? == Some(true),
        };
        Ok(Signing { scheme, is_digest: field::<Option<bool>>(cx, how, "isDigest")? == Some(true) })
    }
}
