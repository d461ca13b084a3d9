//! Hashes, HMAC, PBKDF2 and random bytes. An algorithm is named by its place in what `algorithms` gives.

use super::tasks::{Bytes, Lane, Plan, spawn};
use crate::errno::or_errno;
use glowplug::{Context, Result, Value};
use hmac::SimpleHmac;
use hmac::digest::core_api::BlockSizeUser;
use hmac::digest::{Digest, FixedOutput, KeyInit};
use subtle::ConstantTimeEq;

const HASH: &str = "a crypto hash or HMAC with no digest yet";

glowplug::bindings! {
    pub(super) static TABLE = {
        "algorithms" => |cx| ALGORITHMS.iter().map(|algorithm| algorithm.name).collect::<Vec<_>>(),
        // With a key, it is an HMAC.
        "start" => |cx, index: usize, key: Option<Value>| {
            let algorithm = algorithm(cx, index)?;
            let state = (algorithm.start)(key.map(|key| cx.read_bytes(key, ..)).transpose()?.as_deref());
            cx.wrap(HASH, state)?
        },
        "update" => |cx, state: Value, data: Value| cx.with_wrapped(state, |cx, state: &mut Box<dyn State>| absorb(cx, state, data))?,
        "copy" => |cx, state: Value| cx.with_wrapped(state, |cx, state: &mut Box<dyn State>| cx.wrap(HASH, state.copy()))?,
        "digest" => |cx, state: Value| cx.with_wrapped(state, |cx, state: &mut Box<dyn State>| cx.array_buffer(&state.digest()))?,
        // Gives the key, or a task that does.
        "pbkdf2" => |cx, index: usize, password: Value, salt: Value, rounds: u32, length: usize, is_task: bool| {
            let derive = algorithm(cx, index)?.derive;
            let (password, salt) = (cx.read_bytes(password, ..)?.into_owned(), cx.read_bytes(salt, ..)?.into_owned());
            let work = move || derive(&password, &salt, rounds, length);
            if is_task { spawn(cx, Plan::on(Lane::Work), move || Bytes(work()))? } else { cx.array_buffer(&work())? }
        },
        "fillRandom" => |cx, buffer: Value| {
            let outcome = getrandom::fill(&mut cx.edit_bytes(buffer, ..)?);
            or_errno(outcome.map_err(|error| std::io::Error::from_raw_os_error(error.raw_os_error().unwrap_or(libc::EIO))))
        },
        "equalInConstantTime" => |cx, left: Value, right: Value| {
            let left = cx.read_bytes(left, ..)?.into_owned();
            bool::from(left.ct_eq(&cx.read_bytes(right, ..)?))
        },
    };
}

trait State: Send {
    fn update(&mut self, bytes: &[u8]);
    fn digest(&self) -> Vec<u8>;
    fn copy(&self) -> Box<dyn State>;
}

impl<T: FixedOutput + Clone + Send + 'static> State for T {
    fn update(&mut self, bytes: &[u8]) {
        hmac::digest::Update::update(self, bytes);
    }

    fn digest(&self) -> Vec<u8> {
        self.clone().finalize_fixed().to_vec()
    }

    fn copy(&self) -> Box<dyn State> {
        Box::new(self.clone())
    }
}

struct Algorithm {
    name: &'static str,
    start: fn(Option<&[u8]>) -> Box<dyn State>,
    derive: fn(&[u8], &[u8], u32, usize) -> Vec<u8>,
}

const fn row<D: Digest + FixedOutput + BlockSizeUser + Clone + Send + Sync + 'static>(name: &'static str) -> Algorithm {
    const ANY_KEY: &str = "HMAC takes a key of any length";
    Algorithm {
        name,
        start: |key| match key {
            Some(key) => Box::new(SimpleHmac::<D>::new_from_slice(key).expect(ANY_KEY)),
            None => Box::new(D::new()),
        },
        derive: |password, salt, rounds, length| {
            let mut key = vec![0; length];
            pbkdf2::pbkdf2::<SimpleHmac<D>>(password, salt, rounds, &mut key).expect(ANY_KEY);
            key
        },
    }
}

static ALGORITHMS: &[Algorithm] = &[
    row::<md5::Md5>("md5"),
    row::<ripemd::Ripemd160>("ripemd160"),
    row::<sha1::Sha1>("sha1"),
    row::<sha2::Sha224>("sha224"),
    row::<sha2::Sha256>("sha256"),
    row::<sha3::Sha3_224>("sha3-224"),
    row::<sha3::Sha3_256>("sha3-256"),
    row::<sha3::Sha3_384>("sha3-384"),
    row::<sha3::Sha3_512>("sha3-512"),
    row::<sha2::Sha384>("sha384"),
    row::<sha2::Sha512>("sha512"),
    row::<sha2::Sha512_224>("sha512-224"),
    row::<sha2::Sha512_256>("sha512-256"),
];

fn algorithm<'s>(cx: &mut Context<'s>, index: usize) -> Result<'s, &'static Algorithm> {
    ALGORITHMS.get(index).ok_or_else(|| cx.type_error("There is no such algorithm"))
}

/// A string counts as its UTF-8.
fn absorb<'s>(cx: &mut Context<'s>, state: &mut Box<dyn State>, data: Value<'s>) -> Result<'s, ()> {
    match data.is_string() {
        true => cx.to_string(data).map(|text| state.update(text.as_bytes())),
        false => cx.read_bytes(data, ..).map(|bytes| state.update(&bytes)),
    }
}
