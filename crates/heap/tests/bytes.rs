//! Spans against plain slices: shared and unshared bytes, at every alignment, must behave alike.

use glowplug_heap::{ByteSpan, Heap, HeapOptions, OwnedBytes};

const LEN: usize = 96;

fn span_of(heap: &Heap, bytes: &OwnedBytes, is_shared: bool) -> ByteSpan {
    ByteSpan { address: heap.region.address_of(bytes), len: bytes.max_len().unwrap_or(bytes.len()), is_shared }
}

#[test]
fn spans_behave_as_slices_do() {
    let (mut heap, mut random) = (Heap::new(HeapOptions::default(), 8).unwrap(), fastrand::Rng::with_seed(7));
    for is_shared in [false, true] {
        let (bytes, mut model) = (OwnedBytes::zeroed(LEN, None).unwrap(), vec![0; LEN]);
        let all = span_of(&heap, &bytes, is_shared);
        for _ in 0..4000 {
            let (size, bits) = (1 << random.usize(..4), random.u64(..));
            let at = random.usize(..=LEN - size);
            heap.region.store_element(all.part(at..at + size), bits);
            model[at..at + size].copy_from_slice(&bits.to_le_bytes()[..size]);
            assert_eq!(heap.region.load_element(all.part(at..at + size)), bits & u64::MAX >> (64 - 8 * size));

            let (from, to) = (random.usize(..LEN), random.usize(..LEN));
            let count = random.usize(..=LEN - from.max(to));
            heap.region.copy_span(all.part(from..from + count), all.part(to..));
            model.copy_within(from..from + count, to);

            heap.region.edit_span::<u16>(all.part(from..from + count)).reverse();
            model[from..from + count].as_chunks_mut::<2>().0.reverse();
            assert_eq!(*heap.region.read_span::<u8>(all), model);
        }
    }
}

#[test]
fn editing_shared_bytes_writes_back_only_what_has_changed() {
    let ([mut heap, mut other], bytes) =
        ([(); 2].map(|()| Heap::new(HeapOptions::default(), 8).unwrap()), OwnedBytes::from(vec![0; 4]));
    let (all, others) = (span_of(&heap, &bytes, true), span_of(&other, &bytes, true));
    let mut edited = heap.region.edit_span::<u8>(all);
    edited[0] = 1;
    other.region.store_element(others.part(1..2), 2);
    drop(edited);
    assert_eq!(*heap.region.read_span::<u8>(all), [1, 2, 0, 0]);
}

#[test]
fn clearing_zeroes_exactly_its_range() {
    const SIZE: usize = 1 << 20;
    let (mut heap, bytes) =
        (Heap::new(HeapOptions::default(), 8).unwrap(), OwnedBytes::zeroed(SIZE, Some(SIZE)).unwrap());
    let all = span_of(&heap, &bytes, false);
    for range in [0..0, 5..9, 100..70_000, 4096..SIZE, SIZE - 1..SIZE] {
        heap.region.edit_span::<u8>(all).fill(1);
        heap.region.clear_owned(&bytes, range.clone());
        assert!(
            heap.region.read_span::<u8>(all).iter().enumerate().all(|(at, &byte)| (byte == 0) == range.contains(&at))
        );
    }
}
