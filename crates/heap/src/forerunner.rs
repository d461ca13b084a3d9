//! A thread that has the system prepare memory just ahead of a growing heap.
//!
//! The system clears each page on its first use, which takes a tenth or more of a large tool's time. Another core can do that.

use crate::mapping::{Mapping, address_space_limit};
use crate::region::HUGE_PAGE;
use std::ops::Range;
use std::sync::Weak;
use std::sync::mpsc::{Sender, channel};
use tuning::heap::{LEAD_SHARE, LEAST_GROWTH_FOR_LEAD};

const STACK_SIZE: usize = 64 << 10;

#[derive(Default)]
pub(crate) struct Forerunner {
    /// Takes ranges of the mapping. The thread starts with the first of them, and ends when this is dropped.
    requests: Option<Sender<Range<usize>>>,
    /// Where the last request ended, as an offset in the region.
    requested: usize,
}

impl Forerunner {
    /// The offsets to prepare next, now that the heap's blocks take up `blocks`.
    pub(crate) fn next_stretch(&mut self, blocks: Range<usize>, region_size: usize) -> Option<Range<usize>> {
        let end = (blocks.end + blocks.len() / LEAD_SHARE).next_multiple_of(HUGE_PAGE).min(region_size);
        if blocks.len() < LEAST_GROWTH_FOR_LEAD || end <= self.requested {
            return None;
        }
        let start = std::mem::replace(&mut self.requested, end).max(blocks.end.next_multiple_of(HUGE_PAGE));
        // A thread takes address space of its own.
        Some(start..end).filter(|stretch| !stretch.is_empty() && address_space_limit().is_none())
    }

    /// If there can be no thread, the pages come when they are touched.
    pub(crate) fn prepare(&mut self, mapping: Weak<Mapping>, stretch: Range<usize>) {
        let requests = self.requests.get_or_insert_with(|| {
            let (requests, received) = channel::<Range<usize>>();
            let serve = move || {
                for start in received.into_iter().flat_map(|stretch| stretch.step_by(HUGE_PAGE)) {
                    let Some(mapping) = mapping.upgrade() else { return };
                    mapping.populate(start, HUGE_PAGE);
                }
            };
            _ = std::thread::Builder::new().name("forerunner".into()).stack_size(STACK_SIZE).spawn(serve);
            requests
        });
        _ = requests.send(stretch);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_keeps_a_little_ahead_of_a_large_heap_and_asks_for_nothing_twice() {
        const SIZE: usize = 256 << 20;
        let (mut forerunner, mut reached) = (Forerunner::default(), 0);
        for end in (0..=SIZE).step_by(HUGE_PAGE / 8) {
            let Some(stretch) = forerunner.next_stretch(0..end, SIZE) else { continue };
            assert!(end >= LEAST_GROWTH_FOR_LEAD && stretch.start >= end.max(reached));
            assert!(stretch.end <= end + end / LEAD_SHARE + HUGE_PAGE);
            reached = stretch.end;
        }
        assert_eq!(reached, SIZE);
    }
}
