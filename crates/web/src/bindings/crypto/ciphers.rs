//! Symmetric ciphers.

use super::values::{Input, OrThrow, Output, record, run, with_bytes};
use glowplug::{Context, Result, Value};
use glowplug_crypto::cipher::{ALGORITHMS, Algorithm, Cipher, Direction, Whole};

glowplug::bindings! {
    pub(in crate::bindings) static TABLE = {
        "algorithms" => |cx| ALGORITHMS.iter().map(|algorithm| describe(cx, algorithm)).collect::<Result<Vec<_>>>()?,
        "start" => |cx, name: String, encrypts: bool, key: Input, iv: Input| {
            let cipher = Algorithm::named(&name).and_then(|algorithm| Cipher::new(algorithm, direction(encrypts), &key.0, &iv.0)).or_throw(cx)?;
            cx.wrap("an unfinished cipher", Some(cipher))?
        },
        "setPadding" => |cx, cipher: Value, is_on: bool| with_cipher(cx, cipher, |_, cipher| {
            cipher.is_padded = is_on;
            Ok(())
        })?,
        // Gives whether it was in time.
        "associate" => |cx, cipher: Value, data: Input| with_cipher(cx, cipher, |_, cipher| Ok(cipher.associate(&data.0)))?,
        "update" => |cx, cipher: Value, data: Value| {
            Output(with_cipher(cx, cipher, |cx, cipher| with_bytes(cx, data, |bytes| cipher.update(bytes))?.or_throw(cx))?)
        },
        // Gives the rest of the output, or the tag.
        "finish" => |cx, cipher: Value, expected_tag: Option<Input>| {
            let cipher = cx.with_wrapped(cipher, |cx, cipher: &mut Option<Cipher>| cipher.take().ok_or_else(|| cx.error(FINISHED)))?;
            Output(cipher.finish(&expected_tag.unwrap_or_default().0).or_throw(cx)?)
        },
        // All of a message, whose tag follows the encrypted bytes.
        "run" => |cx, is_task: bool, name: String, encrypts: bool, key: Input, iv: Input, data: Value, associated: Option<Input>, tag_length: u8| {
            let (algorithm, associated) = (Algorithm::named(&name).or_throw(cx)?, associated.unwrap_or_default().0);
            let message = Whole { algorithm, direction: direction(encrypts), key: key.0, iv: iv.0, associated, tag_length: tag_length.into() };
            let mut bytes = Vec::with_capacity(cx.byte_length(data)? + message.tag_length);
            bytes.extend_from_slice(&cx.read_bytes(data, ..)?);
            run(cx, is_task, move || message.run(bytes).map(Output))?
        },
    };
}

const FINISHED: &str = "The cipher has finished";

fn describe<'s>(cx: &mut Context<'s>, algorithm: &Algorithm) -> Result<'s> {
    Ok(record!(cx, {
        "name": algorithm.name,
        "nid": algorithm.nid,
        "mode": format!("{:?}", algorithm.mode).to_lowercase(),
        "keyLength": algorithm.key_length,
        "blockSize": algorithm.block_size(),
        "ivLength": algorithm.iv_length(),
    }))
}

fn direction(encrypts: bool) -> Direction {
    if encrypts { Direction::Encrypt } else { Direction::Decrypt }
}

fn with_cipher<'s, T>(
    cx: &mut Context<'s>,
    cipher: Value<'s>,
    work: impl FnOnce(&mut Context<'s>, &mut Cipher) -> Result<'s, T>,
) -> Result<'s, T> {
    cx.with_wrapped(cipher, |cx, cipher: &mut Option<Cipher>| match cipher {
        Some(cipher) => work(cx, cipher),
        None => Err(cx.error(FINISHED)),
    })
}
