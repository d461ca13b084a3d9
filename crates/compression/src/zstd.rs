//! Zstandard (RFC 8878). A coder ends with its frame.

use crate::{Coder, Failure, Progress, Settings};
use zstd_safe::zstd_sys::ZSTD_EndDirective;
use zstd_safe::{CCtx, CParameter, DCtx, DParameter, InBuffer, OutBuffer, Strategy};

const WINDOW_LOG_MAX: u32 = 100;

/// `None` if a setting is refused.
pub fn coder(Settings { compresses, parameters, dictionary, input_size }: Settings) -> Option<Box<dyn Coder>> {
    if !compresses {
        let mut context = DCtx::try_create()?;
        for (number, value) in parameters {
            let bits = value.try_into().ok().filter(|_| number == WINDOW_LOG_MAX)?;
            context.set_parameter(DParameter::WindowLogMax(bits)).ok()?;
        }
        context.load_dictionary(&dictionary).ok()?;
        return Some(Box::new(context));
    }
    let mut context = CCtx::try_create()?;
    for (number, value) in parameters {
        if let Some(parameter) = compression_parameter(number, value as i32)? {
            context.set_parameter(parameter).ok()?;
        }
    }
    context.load_dictionary(&dictionary).ok()?;
    context.set_pledged_src_size(input_size).ok()?;
    Some(Box::new(context))
}

/// The inner `None` is for a value that asks for the default.
fn compression_parameter(number: u32, value: i32) -> Option<Option<CParameter>> {
    use Strategy::*;
    const STRATEGIES: [Strategy; 9] = [
        ZSTD_fast,
        ZSTD_dfast,
        ZSTD_greedy,
        ZSTD_lazy,
        ZSTD_lazy2,
        ZSTD_btlazy2,
        ZSTD_btopt,
        ZSTD_btultra,
        ZSTD_btultra2,
    ];
    let size = value as u32;
    Some(Some(match number {
        100 => CParameter::CompressionLevel(value),
        101 => CParameter::WindowLog(size),
        102 => CParameter::HashLog(size),
        103 => CParameter::ChainLog(size),
        104 => CParameter::SearchLog(size),
        105 => CParameter::MinMatch(size),
        106 => CParameter::TargetLength(size),
        107 | 400..=402 if value == 0 => return Some(None),
        107 => CParameter::Strategy(*STRATEGIES.get(size as usize - 1)?),
        160 => CParameter::EnableLongDistanceMatching(value == 1),
        161 => CParameter::LdmHashLog(size),
        162 => CParameter::LdmMinMatch(size),
        163 => CParameter::LdmBucketSizeLog(size),
        164 => CParameter::LdmHashRateLog(size),
        200 => CParameter::ContentSizeFlag(value != 0),
        201 => CParameter::ChecksumFlag(value != 0),
        202 => CParameter::DictIdFlag(value != 0),
        _ => return None,
    }))
}

/// The library's code is the negated number. The caller knows its name.
fn failure(code: usize) -> Failure {
    Failure { message: zstd_safe::get_error_name(code), code: "ZSTD_error_".into(), number: code.wrapping_neg() as i32 }
}

impl Coder for CCtx<'static> {
    fn step(&mut self, input: &[u8], output: &mut [u8], flush: u8) -> Result<Progress, Failure> {
        let directive = match flush {
            1 => ZSTD_EndDirective::ZSTD_e_flush,
            2 => ZSTD_EndDirective::ZSTD_e_end,
            _ => ZSTD_EndDirective::ZSTD_e_continue,
        };
        let (mut input, mut output) = (InBuffer::around(input), OutBuffer::around(output));
        let left = self.compress_stream2(&mut output, &mut input, directive).map_err(failure)?;
        let has_ended = left == 0 && directive == ZSTD_EndDirective::ZSTD_e_end;
        Ok(Progress { taken: input.pos(), written: output.pos(), has_ended })
    }
}

impl Coder for DCtx<'static> {
    fn step(&mut self, input: &[u8], output: &mut [u8], _: u8) -> Result<Progress, Failure> {
        let (mut input, mut output) = (InBuffer::around(input), OutBuffer::around(output));
        let wanted = self.decompress_stream(&mut output, &mut input).map_err(failure)?;
        Ok(Progress { taken: input.pos(), written: output.pos(), has_ended: wanted == 0 })
    }
}
