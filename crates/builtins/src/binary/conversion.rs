//! Converting many numbers to a typed array's type. A source and a target cannot be borrowed at once, so the numbers
//! go through a small batch. Each step over a batch is a loop for one type, which the compiler can vectorize.

use super::typed_methods::{with_word_type, with_words};
use glowplug_vm::for_builtins::{Cell, Completion, Kind, Object, Value, View, Vm, number};

const BATCH: usize = 64;

/// Turns the bits of elements into those of doubles.
fn widen(kind: Kind, batch: &mut [u64]) {
    fn each(batch: &mut [u64], read: impl Fn(u64) -> f64) {
        batch.iter_mut().for_each(|bits| *bits = read(*bits).to_bits());
    }
    match kind {
        Kind::Int8Array => each(batch, |bits| (bits as i8).into()),
        Kind::Int16Array => each(batch, |bits| (bits as i16).into()),
        Kind::Int32Array => each(batch, |bits| (bits as i32).into()),
        Kind::Float16Array => each(batch, |bits| number::from_float16_bits(bits as u16)),
        Kind::Float32Array => each(batch, |bits| f32::from_bits(bits as u32).into()),
        Kind::Float64Array => {}
        _ => each(batch, |unsigned| (unsigned as u32).into()),
    }
}

/// <https://tc39.es/ecma262/#sec-touint32>. Casting NaN gives zero.
fn low_bits(double: f64) -> u32 {
    const MODULUS: f64 = (1u64 << 32) as f64;
    (if double.abs() < i64::MAX as f64 { double } else { double % MODULUS }) as i64 as u32
}

/// Writes doubles, given as their bits, to the target's elements from `start` on.
fn store(vm: &mut Vm, target: View, start: usize, batch: &mut [u64]) {
    fn each(batch: &mut [u64], write: impl Fn(f64) -> u32) {
        batch.iter_mut().for_each(|bits| *bits = write(f64::from_bits(*bits)).into());
    }
    match target.0.kind(vm) {
        Kind::Uint8ClampedArray => each(batch, |double| (double.round_ties_even() as u8).into()),
        Kind::Float16Array => each(batch, |double| number::to_float16_bits(double).into()),
        Kind::Float32Array => each(batch, |double| (double as f32).to_bits()),
        Kind::Float64Array => {}
        _ => each(batch, low_bits),
    }
    with_words!(vm, target, start..start + batch.len(), |words: Word| {
        words.iter_mut().zip(&*batch).for_each(|(word, &bits)| *word = bits as Word);
    });
}

/// Copies `length` elements between views of numbers that share no bytes.
pub(super) fn convert_view(vm: &mut Vm, target: View, start: usize, source: View, length: usize) -> Completion<()> {
    let mut batch = [0; BATCH];
    for done in (0..length).step_by(BATCH) {
        vm.poll()?;
        let batch = &mut batch[..BATCH.min(length - done)];
        with_word_type!(vm, source, Word => {
            let span = source.span(vm).elements::<Word>(done..done + batch.len());
            let words = vm.heap.region.read_span::<Word>(span);
            batch.iter_mut().zip(words.iter().copied()).for_each(|(bits, word)| *bits = Into::into(word));
        });
        widen(source.0.kind(vm), batch);
        store(vm, target, start + done, batch);
    }
    Ok(())
}

/// Copies the dense elements up to the first that is not a number, since that runs no script. Gives how many they are.
pub(super) fn convert_dense(vm: &mut Vm, target: View, start: u64, source: Object, length: u64) -> u64 {
    let kind = target.0.kind(vm);
    if kind.holds_bigints() {
        return 0;
    }
    let wraps_integers = super::typed_array::is_integer(kind) && kind != Kind::Uint8ClampedArray;
    let count = length.min(target.len(vm).saturating_sub(start)).min(source.capacity(vm).into()) as usize;
    let (mut batch, mut done) = ([0; BATCH], 0);
    while done < count {
        let values = source.dense_bits(vm)[done..count.min(done + BATCH)].iter().map(|&bits| Value::from_bits(bits));
        let (wanted, place) = (values.len(), start as usize + done);
        let integers = values.clone().map_while(Value::as_int);
        if wraps_integers && batch.iter_mut().zip(integers).map(|(bits, it)| *bits = it as u64).count() == wanted {
            with_words!(vm, target, place..place + wanted, |words: Word| {
                words.iter_mut().zip(&batch).for_each(|(word, &bits)| *word = bits as Word);
            });
        } else {
            let doubles = values.map_while(Value::as_number);
            let taken = batch.iter_mut().zip(doubles).map(|(bits, double)| *bits = double.to_bits()).count();
            store(vm, target, place, &mut batch[..taken]);
            if taken < wanted {
                return (done + taken) as u64;
            }
        }
        done += wanted;
    }
    done as u64
}
