//! Advances a stream of the `web` crate's `zlib` table by many steps, in a task.

use super::tasks::{Bytes, Lane, Plan, spawn};
use glowplug::Value;
use glowplug_compression::{Coder, Failure, NO_FLUSH, Progress, deflate};
use glowplug_web::layer::zlib::{INPUT_PER_STEP, coder_of, describe, lock};

/// About how much a task takes in and gives out. So it holds little memory, and other tasks get their turn.
const BYTES_PER_TASK: usize = 1 << 20;
const GZIP_FIRST_BYTE: u8 = 0x1f;

glowplug::bindings! {
    pub(super) static TABLE = {
        // The task gives the count of bytes taken, the output, whether the stream has ended, whether more output may be
        // waiting, and any failure that came after that output.
        "step" => |cx, stream: Value, input: Value, chunk_size: usize, flush: u8, member_bits: Option<u8>| {
            let (coder, length) = (coder_of(cx, stream)?, cx.byte_length(input)?);
            let input = cx.read_bytes(input, ..BYTES_PER_TASK)?.into_owned();
            let flush = (input.len() == length).then_some(flush);
            spawn(cx, Plan::on(Lane::Work), move || {
                let batch = run_steps(&mut lock(&coder), &input, chunk_size, flush, member_bits);
                let Batch { taken, output, has_ended, is_full, failure } = batch;
                (taken, Bytes(output), has_ended, is_full, failure.map(describe))
            })?
        },
    };
}

#[derive(Default)]
struct Batch {
    taken: usize,
    output: Vec<u8>,
    has_ended: bool,
    /// The last step filled its chunk.
    is_full: bool,
    failure: Option<Failure>,
}

/// Takes the same steps as the main thread would, since compressed bytes depend on where the steps fall. There is no
/// `flush` if more input follows, and a step that would be short of input is then left to the next task.
///
/// With `member_bits`, the size of their window, it goes on to the next member of a gzip file. A file may have thousands.
fn run_steps(
    coder: &mut Box<dyn Coder>,
    input: &[u8],
    chunk_size: usize,
    flush: Option<u8>,
    member_bits: Option<u8>,
) -> Batch {
    let (mut batch, mut chunk) = (Batch::default(), vec![0; chunk_size.clamp(1, BYTES_PER_TASK)]);
    while !batch.has_ended && batch.output.len() < BYTES_PER_TASK {
        let rest = &input[batch.taken..];
        let outcome = match flush {
            _ if rest.len() > INPUT_PER_STEP => coder.step(&rest[..INPUT_PER_STEP], &mut chunk, NO_FLUSH),
            Some(flush) => coder.step(rest, &mut chunk, flush),
            None => break,
        };
        let Progress { taken, written, has_ended } = match outcome {
            Ok(progress) => progress,
            Err(failure) => return Batch { failure: Some(failure), ..batch },
        };
        batch.output.extend_from_slice(&chunk[..written]);
        batch = Batch { taken: batch.taken + taken, has_ended, is_full: written == chunk.len(), ..batch };
        let has_next_member = has_ended && input.get(batch.taken) == Some(&GZIP_FIRST_BYTE);
        if let Some(bits) = member_bits.filter(|_| has_next_member) {
            *coder = deflate::coder("gzip", None, bits, None);
            batch.has_ended = false;
        }
        if batch.taken == input.len() && !batch.is_full {
            break;
        }
    }
    batch
}
