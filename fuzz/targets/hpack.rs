//! Any bytes decode or are refused, and the fields that they give survive another encoder and decoder.

#![no_main]

use glowplug_compression::hpack::{Decoder, Encoder};

libfuzzer_sys::fuzz_target!(|blocks: Vec<(Option<u16>, &[u8])>| {
    let (mut first, mut encoder, mut second) = (Decoder::default(), Encoder::default(), Decoder::default());
    for (table_size, block) in blocks {
        if let Some(size) = table_size.map(u32::from) {
            first.set_max_table_size(size);
            encoder.set_table_size(size);
            second.set_max_table_size(size);
        }
        let (mut again, mut sent, mut received) = (encoder.start_block(), Vec::new(), Vec::new());
        let outcome = first.decode(block, |field| {
            encoder.encode(field, &mut again);
            sent.push((field.name.to_vec(), field.value.to_vec()));
        });
        second.decode(&again, |field| received.push((field.name.to_vec(), field.value.to_vec()))).unwrap();
        assert_eq!(sent, received);
        if outcome.is_err() {
            return;
        }
    }
});
