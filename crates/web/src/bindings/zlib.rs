//! Streams of compression and decompression, advanced one step at a time. A host with threads may also advance them there.

use glowplug::{Context, OutsideMemory, Result, Value};
use glowplug_compression::deflate::{self, Tuning};
use glowplug_compression::{Coder, Failure, NO_FLUSH, Progress, Settings, brotli, zstd};
use std::borrow::Cow;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// The most input that one step takes. A flush waits for the step that has the last of the input.
pub const INPUT_PER_STEP: usize = 64 * 1024;
/// About what the library allocates for a stream with the largest window.
const COMPRESSOR_SIZE: usize = 384 << 10;
const DECOMPRESSOR_SIZE: usize = 48 << 10;
/// The same for Brotli and Zstandard, with their usual settings.
const LARGE_WINDOW_SIZE: usize = 4 << 20;

glowplug::bindings! {
    pub(super) static TABLE = {
        // It compresses if there is a level.
        "open" => |cx, format: String, window_bits: u8, dictionary: Option<Value>, level: Option<i32>, memory_level: i32, strategy: i32| {
            let dictionary = dictionary.map(|bytes| cx.read_bytes(bytes, ..).map(Cow::into_owned)).transpose()?;
            let state_size = if level.is_some() { COMPRESSOR_SIZE } else { DECOMPRESSOR_SIZE };
            let size = state_size + dictionary.as_ref().map_or(0, Vec::len);
            let tuning = level.map(|level| Tuning { level, memory_level, strategy });
            wrap(cx, deflate::coder(&format, tuning, window_bits, dictionary), size)?
        },
        // For "brotli" and "zstd". It gives nothing if the library refuses a setting.
        "openWithParameters" => |cx, format: String, compresses: bool, parameters: Vec<(u32, i64)>, dictionary: Option<Value>, input_size: Option<u64>| {
            let dictionary = dictionary.map(|bytes| cx.read_bytes(bytes, ..).map(Cow::into_owned)).transpose()?.unwrap_or_default();
            let size = LARGE_WINDOW_SIZE + dictionary.len();
            let settings = Settings { compresses, parameters, dictionary, input_size };
            let coder = if format == "brotli" { brotli::coder(settings) } else { zstd::coder(settings) };
            coder.map(|coder| wrap(cx, coder, size)).transpose()?
        },
        // Frees its memory without waiting for a collection.
        "close" => |cx, stream: Value| cx.with_wrapped(stream, |_, stream: &mut Option<Stream>| Ok(stream.take().is_some()))?,
        "setLevel" => |cx, stream: Value, level: i32| lock(&*coder_of(cx, stream)?).set_level(level),
        // Gives the counts of bytes taken and written and whether the stream has ended, and any failure.
        "step" => |cx, stream: Value, input: Value, output: Value, flush: u8| {
            let coder = coder_of(cx, stream)?;
            let flush = if cx.byte_length(input)? > INPUT_PER_STEP { NO_FLUSH } else { flush };
            let input = cx.read_bytes(input, ..INPUT_PER_STEP)?.into_owned();
            let outcome = lock(&coder).step(&input, &mut cx.edit_bytes(output, ..)?, flush);
            match outcome {
                Ok(Progress { taken, written, has_ended }) => cx.to_value((taken, written, has_ended))?,
                Err(failure) => cx.to_value((0, 0, false, describe(failure)))?,
            }
        },
        "crc32" => |cx, bytes: Value, initial: u32| {
            let mut hasher = crc32fast::Hasher::new_with_initial(initial);
            hasher.update(&cx.read_bytes(bytes, ..)?);
            hasher.finalize()
        },
    };
}

struct Stream {
    /// A task shares it, so that the stream can be closed meanwhile.
    coder: Arc<Mutex<Box<dyn Coder>>>,
    _memory: OutsideMemory,
}

fn wrap<'s>(cx: &mut Context<'s>, coder: Box<dyn Coder>, size: usize) -> Result<'s> {
    let _memory = cx.report_outside_memory(size);
    cx.wrap("an unfinished zlib stream", Some(Stream { coder: Arc::new(Mutex::new(coder)), _memory }))
}

pub fn describe(Failure { message, code, number }: Failure) -> (&'static str, String, i32) {
    (message, code, number)
}

pub fn coder_of<'s>(cx: &mut Context<'s>, stream: Value<'s>) -> Result<'s, Arc<Mutex<Box<dyn Coder>>>> {
    cx.with_wrapped(stream, |cx, stream: &mut Option<Stream>| {
        stream.as_ref().map(|stream| Arc::clone(&stream.coder)).ok_or_else(|| cx.type_error("The stream is closed"))
    })
}

pub fn lock(coder: &Mutex<Box<dyn Coder>>) -> MutexGuard<'_, Box<dyn Coder>> {
    coder.lock().unwrap_or_else(PoisonError::into_inner)
}
