//! Deflate, in its three formats: "raw", "zlib" and "gzip".

use crate::{Coder, Failure, Progress};
use zlib_rs::{Deflate, DeflateConfig, DeflateFlush, Inflate, InflateError, InflateFlush, Status, Strategy};

const Z_NEED_DICT: i32 = 2;
const Z_DATA_ERROR: i32 = -3;
/// Added to the window's bits, it asks zlib for the gzip format.
const GZIP_BITS: u8 = 16;

enum Stream {
    Compress(Deflate),
    /// With a dictionary for when the stream asks for one.
    Decompress(Inflate, Option<Vec<u8>>),
}

/// How to compress, in zlib's numbers.
pub struct Tuning {
    pub level: i32,
    pub memory_level: i32,
    pub strategy: i32,
}

/// It compresses if there is a tuning. As in Node, gzip ignores a dictionary, since the format has none.
pub fn coder(format: &str, tuning: Option<Tuning>, window_bits: u8, dictionary: Option<Vec<u8>>) -> Box<dyn Coder> {
    // The library panics on a number outside its range.
    let bits = window_bits.clamp(9, 15) + if format == "gzip" { GZIP_BITS } else { 0 };
    let (has_header, mut dictionary) = (format != "raw", dictionary.filter(|_| format != "gzip"));
    let Some(Tuning { level, memory_level, strategy }) = tuning else {
        let mut coder = Inflate::new(has_header, bits);
        if let Some(dictionary) = dictionary.take_if(|_| !has_header) {
            _ = coder.set_dictionary(&dictionary);
        }
        return Box::new(Stream::Decompress(coder, dictionary));
    };
    let mut coder = Deflate::new_with_config(DeflateConfig {
        level: level.clamp(-1, 9),
        window_bits: if has_header { bits.into() } else { -i32::from(bits) },
        mem_level: memory_level.clamp(1, 9),
        strategy: Strategy::try_from(strategy).unwrap_or_default(),
        ..DeflateConfig::default()
    });
    if let Some(dictionary) = dictionary {
        _ = coder.set_dictionary(&dictionary);
    }
    Box::new(Stream::Compress(coder))
}

impl Coder for Stream {
    fn step(&mut self, input: &[u8], output: &mut [u8], flush: u8) -> Result<Progress, Failure> {
        self.advance(input, output, flush).map_err(|message| match message.ends_with("dictionary") {
            true => Failure { message, code: "Z_NEED_DICT".into(), number: Z_NEED_DICT },
            false => Failure { message, code: "Z_DATA_ERROR".into(), number: Z_DATA_ERROR },
        })
    }

    /// Also goes back to the default strategy, which is all that the library offers. It fails unless a flush came last.
    fn set_level(&mut self, level: i32) -> bool {
        match self {
            Stream::Compress(coder) => coder.set_level(level) == Ok(Status::Ok),
            Stream::Decompress(..) => false,
        }
    }
}

impl Stream {
    fn totals(&self) -> (u64, u64) {
        match self {
            Stream::Compress(coder) => (coder.total_in(), coder.total_out()),
            Stream::Decompress(coder, _) => (coder.total_in(), coder.total_out()),
        }
    }

    /// `flush` is zlib's number. A failure is zlib's message.
    fn advance(&mut self, input: &[u8], output: &mut [u8], flush: u8) -> Result<Progress, &'static str> {
        let before = self.totals();
        let status = match self {
            Stream::Compress(coder) => {
                let flush = match flush {
                    1 => DeflateFlush::PartialFlush,
                    2 => DeflateFlush::SyncFlush,
                    3 => DeflateFlush::FullFlush,
                    4 => DeflateFlush::Finish,
                    5 => DeflateFlush::Block,
                    _ => DeflateFlush::NoFlush,
                };
                coder.compress(input, output, flush).map_err(|error| error.as_str())?
            }
            Stream::Decompress(coder, dictionary) => match coder.decompress(input, output, InflateFlush::NoFlush) {
                Ok(status) => status,
                Err(InflateError::NeedDict { .. }) => {
                    let dictionary = dictionary.take().ok_or("Missing dictionary")?;
                    coder.set_dictionary(&dictionary).map(|_| Status::Ok).or(Err("Bad dictionary"))?
                }
                Err(_) => return Err(coder.error_message().unwrap_or("invalid data")),
            },
        };
        let after = self.totals();
        let (taken, written) = ((after.0 - before.0) as usize, (after.1 - before.1) as usize);
        Ok(Progress { taken, written, has_ended: status == Status::StreamEnd })
    }
}
