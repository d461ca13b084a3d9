//! Brotli (RFC 7932).

use crate::{Coder, Failure, Progress, Settings};
use brotli::enc::StandardAlloc;
use brotli::enc::encode::{BrotliEncoderOperation, BrotliEncoderParameter, BrotliEncoderStateStruct};
use brotli::{BrotliDecompressStream, BrotliResult, BrotliState};

const SIZE_HINT: u32 = 5;
const POSTFIX_BITS: u32 = 7;
const DIRECT_DISTANCE_CODES: u32 = 8;
const DECODER_FIXED_BUFFER: u32 = 0;
const DECODER_LARGE_WINDOW: u32 = 1;

struct Encoder(BrotliEncoderStateStruct<StandardAlloc>);
struct Decoder(BrotliState<StandardAlloc, StandardAlloc, StandardAlloc>);

/// `None` if a setting is refused.
pub fn coder(settings: Settings) -> Option<Box<dyn Coder>> {
    Some(if settings.compresses { Box::new(encoder(settings)?) } else { Box::new(decoder(settings)?) })
}

fn encoder(Settings { parameters, dictionary, input_size, .. }: Settings) -> Option<Encoder> {
    use BrotliEncoderParameter::*;
    let mut state = BrotliEncoderStateStruct::new(StandardAlloc::default());
    let hint = input_size.map(|size| (SIZE_HINT, size.min(1 << 30) as i64));
    for (number, value) in hint.into_iter().chain(parameters) {
        let value = value as u32;
        let parameter = match number {
            // The library has modes of its own past the three of the standard.
            0 if value > 2 => continue,
            0 => BROTLI_PARAM_MODE,
            1 => BROTLI_PARAM_QUALITY,
            2 => BROTLI_PARAM_LGWIN,
            3 => BROTLI_PARAM_LGBLOCK,
            4 if value <= 1 => BROTLI_PARAM_DISABLE_LITERAL_CONTEXT_MODELING,
            SIZE_HINT => BROTLI_PARAM_SIZE_HINT,
            6 => BROTLI_PARAM_LARGE_WINDOW,
            POSTFIX_BITS if value <= 3 => {
                state.params.dist.distance_postfix_bits = value;
                continue;
            }
            DIRECT_DISTANCE_CODES if value <= 120 => {
                state.params.dist.num_direct_distance_codes = value;
                continue;
            }
            _ => return None,
        };
        state.set_parameter(parameter, value).then_some(())?;
    }
    if !dictionary.is_empty() {
        state.set_custom_dictionary(dictionary.len(), &dictionary);
    }
    Some(Encoder(state))
}

fn decoder(Settings { parameters, dictionary, .. }: Settings) -> Option<Decoder> {
    let memory = StandardAlloc::default();
    let mut state = BrotliState::new_strict(memory, memory, memory);
    for (number, value) in parameters {
        match number {
            DECODER_LARGE_WINDOW => state.large_window = value != 0,
            // It only says when memory is allocated.
            DECODER_FIXED_BUFFER => {}
            _ => return None,
        }
    }
    (dictionary.is_empty() || state.attach_dictionary(dictionary.into())).then_some(Decoder(state))
}

impl Coder for Encoder {
    fn step(&mut self, input: &[u8], output: &mut [u8], flush: u8) -> Result<Progress, Failure> {
        let operation = match flush {
            1 => BrotliEncoderOperation::BROTLI_OPERATION_FLUSH,
            2 => BrotliEncoderOperation::BROTLI_OPERATION_FINISH,
            3 => BrotliEncoderOperation::BROTLI_OPERATION_EMIT_METADATA,
            _ => BrotliEncoderOperation::BROTLI_OPERATION_PROCESS,
        };
        let (mut left, mut room, mut taken, mut written) = (input.len(), output.len(), 0, 0);
        match self.0.compress_stream(
            operation,
            &mut left,
            input,
            &mut taken,
            &mut room,
            output,
            &mut written,
            &mut None,
            &mut |_, _, _, _| (),
        ) {
            true => Ok(Progress { taken, written, has_ended: self.0.is_finished() }),
            false => {
                Err(Failure { message: "Compression failed", code: "ERR_BROTLI_COMPRESSION_FAILED".into(), number: -1 })
            }
        }
    }
}

impl Coder for Decoder {
    fn step(&mut self, input: &[u8], output: &mut [u8], _: u8) -> Result<Progress, Failure> {
        let (mut left, mut room, mut taken, mut written) = (input.len(), output.len(), 0, 0);
        match BrotliDecompressStream(&mut left, &mut taken, input, &mut room, &mut written, output, &mut 0, &mut self.0)
        {
            BrotliResult::ResultFailure => {
                let code = format!("{:?}", self.0.error_code).replace("BROTLI_DECODER", "ERR_");
                Err(Failure { message: "Decompression failed", code, number: self.0.error_code as i32 })
            }
            result => Ok(Progress { taken, written, has_ended: matches!(result, BrotliResult::ResultSuccess) }),
        }
    }
}
