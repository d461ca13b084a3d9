//! Deflate, in its three formats: "raw", "zlib" and "gzip".

use flate2::{Compress, Compression, Decompress, FlushCompress, FlushDecompress, Status};
use glowplug::{OutsideMemory, Value};
use std::borrow::Cow;

/// The most input that one step takes, since it is copied.
const INPUT_PER_STEP: usize = 64 * 1024;
/// About what the library allocates for a stream with the largest window.
const COMPRESSOR_SIZE: usize = 384 << 10;
const DECOMPRESSOR_SIZE: usize = 48 << 10;

glowplug::bindings! {
    pub(super) static TABLE = {
        // It compresses if there is a level.
        "open" => |cx, format: String, level: Option<u32>, window_bits: u8, dictionary: Option<Value>| {
            let dictionary = dictionary.map(|bytes| cx.read_bytes(bytes, ..).map(Cow::into_owned)).transpose()?;
            let state_size = if level.is_some() { COMPRESSOR_SIZE } else { DECOMPRESSOR_SIZE };
            let _memory = cx.report_outside_memory(state_size + dictionary.as_ref().map_or(0, Vec::len));
            let coder = Coder::new(&format, level, window_bits.clamp(9, 15), dictionary);
            cx.wrap("an unfinished zlib stream", Some(Stream { coder, _memory }))?
        },
        // Frees its memory without waiting for a collection.
        "close" => |cx, stream: Value| cx.with_wrapped(stream, |_, stream: &mut Option<Stream>| Ok(stream.take().is_some()))?,
        // Gives the counts of bytes taken and written and whether the stream has ended, or else a message.
        "step" => |cx, stream: Value, input: Value, output: Value, flush: u8| cx.with_wrapped(stream, |cx, stream: &mut Option<Stream>| {
            let Stream { coder, .. } = stream.as_mut().ok_or_else(|| cx.type_error("The stream is closed"))?;
            let flush = if cx.byte_length(input)? > INPUT_PER_STEP { 0 } else { flush };
            let input = cx.read_bytes(input, ..INPUT_PER_STEP)?.into_owned();
            let outcome = coder.step(&input, &mut cx.edit_bytes(output, ..)?, flush);
            match outcome {
                Ok(progress) => cx.to_value(progress),
                Err(message) => cx.to_value(message),
            }
        })?,
        "crc32" => |cx, bytes: Value, initial: u32| {
            let mut hasher = crc32fast::Hasher::new_with_initial(initial);
            hasher.update(&cx.read_bytes(bytes, ..)?);
            hasher.finalize()
        },
    };
}

struct Stream {
    coder: Coder,
    _memory: OutsideMemory,
}

enum Coder {
    Compress(Compress),
    /// With a dictionary for when the stream asks for one.
    Decompress(Decompress, Option<Vec<u8>>),
}

impl Coder {
    /// A format that cannot have a dictionary ignores it.
    fn new(format: &str, level: Option<u32>, bits: u8, dictionary: Option<Vec<u8>>) -> Coder {
        match (level.map(|level| Compression::new(level.min(9))), format) {
            (Some(level), "gzip") => Coder::Compress(Compress::new_gzip(level, bits)),
            (None, "gzip") => Coder::Decompress(Decompress::new_gzip(bits), None),
            (Some(level), _) => {
                let mut coder = Compress::new_with_window_bits(level, format == "zlib", bits);
                _ = dictionary.map(|dictionary| coder.set_dictionary(&dictionary));
                Coder::Compress(coder)
            }
            (None, "zlib") => Coder::Decompress(Decompress::new_with_window_bits(true, bits), dictionary),
            (None, _) => {
                let mut coder = Decompress::new_with_window_bits(false, bits);
                _ = dictionary.map(|dictionary| coder.set_dictionary(&dictionary));
                Coder::Decompress(coder, None)
            }
        }
    }

    fn totals(&self) -> (u64, u64) {
        match self {
            Coder::Compress(coder) => (coder.total_in(), coder.total_out()),
            Coder::Decompress(coder, _) => (coder.total_in(), coder.total_out()),
        }
    }

    /// `flush` is zlib's number.
    fn step(&mut self, input: &[u8], output: &mut [u8], flush: u8) -> Result<(u64, u64, bool), String> {
        let before = self.totals();
        let status = match self {
            Coder::Compress(coder) => {
                let flush = match flush {
                    1 => FlushCompress::Partial,
                    2 => FlushCompress::Sync,
                    3 => FlushCompress::Full,
                    4 => FlushCompress::Finish,
                    _ => FlushCompress::None,
                };
                coder.compress(input, output, flush).map_err(|error| error.to_string())?
            }
            Coder::Decompress(coder, dictionary) => match coder.decompress(input, output, FlushDecompress::None) {
                Ok(status) => status,
                Err(error) if error.needs_dictionary().is_some() => {
                    let dictionary = dictionary.take().ok_or("Missing dictionary")?;
                    coder.set_dictionary(&dictionary).map(|_| Status::Ok).or(Err("Bad dictionary"))?
                }
                Err(error) => return Err(error.message().unwrap_or("invalid data").into()),
            },
        };
        let after = self.totals();
        Ok((after.0 - before.0, after.1 - before.1, status == Status::StreamEnd))
    }
}
