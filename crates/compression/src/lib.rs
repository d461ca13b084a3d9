//! Compression and decompression in steps, on whichever thread has the coder. Settings and flushes have the numbers that each
//! format's C library gives them.

#![forbid(unsafe_code)]

pub mod brotli;
pub mod deflate;
pub mod hpack;
pub mod zstd;

/// Every format's number for not flushing.
pub const NO_FLUSH: u8 = 0;

pub struct Progress {
    pub taken: usize,
    pub written: usize,
    pub has_ended: bool,
}

/// As Node reports it.
pub struct Failure {
    pub message: &'static str,
    pub code: String,
    pub number: i32,
}

pub trait Coder: Send {
    /// Unless it fills the output, it takes all of the input or ends.
    fn step(&mut self, input: &[u8], output: &mut [u8], flush: u8) -> Result<Progress, Failure>;

    /// Only deflate can change its level on the way.
    fn set_level(&mut self, _level: i32) -> bool {
        false
    }
}

/// For Brotli and Zstandard.
pub struct Settings {
    pub compresses: bool,
    pub parameters: Vec<(u32, i64)>,
    /// It may be empty.
    pub dictionary: Vec<u8>,
    /// Of all that will be compressed.
    pub input_size: Option<u64>,
}
