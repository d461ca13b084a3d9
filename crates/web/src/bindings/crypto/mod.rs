//! The bindings of the `crypto` crate. Here are hashes, derived keys, large numbers and random bytes.
//!
//! A failure is thrown, with Node's code. A function whose first argument is `is_task` can leave its work to the host: see
//! `values::run`.

pub(super) mod ciphers;
pub mod keys;
pub mod values;

use base64_simd::{STANDARD, URL_SAFE_NO_PAD};
use glowplug::{Context, Result, Value};
use glowplug_crypto::hash::{HASHES, Hash, State};
use glowplug_crypto::kdf::{self, Argon2, Scrypt};
use glowplug_crypto::numbers;
use values::{Input, Named, OrThrow, Output, field, run, with_bytes};

const HASH: &str = "a crypto hash or HMAC with no digest yet";

glowplug::bindings! {
    pub(super) static TABLE = {
        "hashes" => |cx| HASHES.iter().map(|hash| (hash.name, hash.size, hash.is_extendable())).collect::<Vec<_>>(),
        // With a key, it is an HMAC.
        "start" => |cx, hash: Named, key: Option<Value>| {
            let state = start(cx, hash.0, key)?;
            cx.wrap(HASH, state)?
        },
        "update" => |cx, state: Value, data: Value| {
            cx.with_wrapped(state, |cx, state: &mut Box<dyn State>| with_bytes(cx, data, |bytes| state.update(bytes)))?
        },
        "copy" => |cx, state: Value| cx.with_wrapped(state, |cx, state: &mut Box<dyn State>| cx.wrap(HASH, state.copy()))?,
        // The length matters only to an extendable hash. The encoding is "hex", "base64" or "base64url", or else it gives bytes.
        "digest" => |cx, state: Value, length: u32, encoding: Option<String>| {
            cx.with_wrapped(state, |cx, state: &mut Box<dyn State>| encode(cx, state.digest(length as usize), encoding))?
        },
        // The three steps in one, with no object for the state.
        "digestOf" => |cx, hash: Named, key: Option<Value>, data: Value, length: u32, encoding: Option<String>| {
            let mut state = start(cx, hash.0, key)?;
            with_bytes(cx, data, |bytes| state.update(bytes))?;
            encode(cx, state.digest(length as usize), encoding)?
        },
        "digestSlowly" => |cx, is_task: bool, hash: Named, key: Option<Value>, data: Input, length: u32| {
            let mut state = start(cx, hash.0, key)?;
            run(cx, is_task, move || {
                state.update(&data.0);
                Ok(Output(state.digest(length as usize)))
            })?
        },
        "pbkdf2" => |cx, is_task: bool, hash: Named, password: Input, salt: Input, rounds: u32, length: u32| {
            run(cx, is_task, move || kdf::pbkdf2(hash.0, &password.0, &salt.0, rounds, length as usize).map(Output))?
        },
        "hkdf" => |cx, is_task: bool, hash: Named, secret: Input, salt: Input, info: Input, length: u16| {
            run(cx, is_task, move || kdf::hkdf(hash.0, &secret.0, &salt.0, &info.0, length.into()).map(Output))?
        },
        "scrypt" => |cx, is_task: bool, password: Input, salt: Input, length: u32, n: u64, r: u32, p: u32, max_memory: u64| {
            let scrypt = Scrypt::new(n, r, p, max_memory).or_throw(cx)?;
            run(cx, is_task, move || scrypt.derive(&password.0, &salt.0, length as usize).map(Output))?
        },
        "argon2" => |cx, is_task: bool, variant: String, inputs: Value| {
            let argon2 = read_argon2(cx, variant, inputs)?;
            run(cx, is_task, move || argon2.derive().map(Output))?
        },
        "isPrime" => |cx, is_task: bool, number: Input, is_safe: bool| {
            numbers::require_bounded(numbers::bit_length(&number.0)).or_throw(cx)?;
            run(cx, is_task, move || numbers::is_prime(&number.0, is_safe))?
        },
        // With a step, the prime leaves that remainder when divided by it.
        "randomPrime" => |cx, is_task: bool, bits: usize, is_safe: bool, step: Option<(Input, Input)>| {
            numbers::require_bounded(bits).or_throw(cx)?;
            run(cx, is_task, move || Ok(Output(match step {
                Some((step, remainder)) => numbers::random_prime_in_class(bits, is_safe, &step.0, &remainder.0)?,
                None => numbers::random_prime(bits, is_safe)?,
            })))?
        },
        "power" => |cx, base: Input, exponent: Input, modulus: Input| Output(numbers::power(&base.0, &exponent.0, &modulus.0).or_throw(cx)?),
        "randomExponent" => |cx, prime: Input| Output(numbers::random_exponent(&prime.0).or_throw(cx)?),
        "agreeModulo" => |cx, prime: Input, secret: Input, peer: Input| Output(numbers::agree(&prime.0, &secret.0, &peer.0).or_throw(cx)?),
        "fillRandom" => |cx, buffer: Value| {
            let outcome = glowplug_crypto::fill_random(&mut cx.edit_bytes(buffer, ..)?);
            outcome.or_throw(cx)?
        },
        // Of those 16 bytes, or of some from the pool.
        "randomUuid" => |cx, bytes: Option<Input>| {
            let given = bytes.and_then(|bytes| bytes.0.try_into().ok());
            let bytes = given.map_or_else(|| cx.state::<RandomPool>().draw(), Ok).or_throw(cx)?;
            cx.string(uuid::Builder::from_random_bytes(bytes).as_uuid().hyphenated().encode_lower(&mut uuid::Uuid::encode_buffer()))?
        },
        "randomBelow" => |cx, limit: u64| cx.state::<RandomPool>().below(limit).or_throw(cx)?,
        "equalInConstantTime" => |cx, left: Input, right: Value| glowplug_crypto::equal_in_constant_time(&left.0, &cx.read_bytes(right, ..)?),
        // Between bytes and base64url, for JSON Web Keys. Text that is not valid gives nothing.
        "toBase64Url" => |cx, bytes: Input| URL_SAFE_NO_PAD.encode_to_string(bytes.0),
        "fromBase64Url" => |cx, text: String| {
            let text = text.trim_end_matches('=').replace('-', "+").replace('_', "/");
            base64_simd::forgiving_decode_to_vec(text.as_bytes()).ok().map(Output)
        },
    };
}

/// Random bytes that are drawn ahead, for identifiers and numbers but never for keys. A snapshot holds no state of the host's.
#[derive(Default)]
struct RandomPool(Vec<u8>);

impl RandomPool {
    const SIZE: usize = 2048;

    /// By Lemire's method: the high half of a product, unless the low half shows that it would favour some results.
    fn below(&mut self, limit: u64) -> glowplug_crypto::Result<u64> {
        loop {
            let product = u128::from(u64::from_ne_bytes(self.draw()?)) * u128::from(limit);
            if product as u64 >= limit || product as u64 >= limit.wrapping_neg() % limit {
                return Ok((product >> 64) as u64);
            }
        }
    }

    fn draw<const COUNT: usize>(&mut self) -> glowplug_crypto::Result<[u8; COUNT]> {
        loop {
            if let Some(&drawn) = self.0.last_chunk() {
                self.0.truncate(self.0.len() - COUNT);
                return Ok(drawn);
            }
            self.0 = glowplug_crypto::random_bytes(Self::SIZE)?;
        }
    }
}

fn start<'s>(cx: &mut Context<'s>, hash: &Hash, key: Option<Value<'s>>) -> Result<'s, Box<dyn State>> {
    match key {
        Some(key) => with_bytes(cx, key, |key| hash.start_hmac(key))?.or_throw(cx),
        None => Ok(hash.start()),
    }
}

fn encode<'s>(cx: &mut Context<'s>, digest: Vec<u8>, encoding: Option<String>) -> Result<'s> {
    match encoding.as_deref() {
        Some("hex") => cx.string(&const_hex::encode(digest)),
        Some("base64") => cx.string(&STANDARD.encode_to_string(digest)),
        Some("base64url") => cx.string(&URL_SAFE_NO_PAD.encode_to_string(digest)),
        _ => cx.to_value(Output(digest)),
    }
}

fn read_argon2<'s>(cx: &mut Context<'s>, variant: String, inputs: Value<'s>) -> Result<'s, Argon2> {
    let mut bytes = |name| field::<Option<Input>>(cx, inputs, name).map(|input| input.unwrap_or_default().0);
    Ok(Argon2 {
        variant,
        message: bytes("message")?,
        nonce: bytes("nonce")?,
        secret: bytes("secret")?,
        associated_data: bytes("associatedData")?,
        parallelism: field(cx, inputs, "parallelism")?,
        kibibytes: field(cx, inputs, "memory")?,
        passes: field(cx, inputs, "passes")?,
        length: field::<u32>(cx, inputs, "tagLength")? as usize,
    })
}
