//! Giving free pages back to the system.

use crate::Heap;
use crate::block::{BLOCK_SIZE, Contents};
use std::ops::Range;

impl Heap {
    /// Gives back all free pages but those that the next young cells will take.
    pub fn trim_all(&mut self) {
        self.trim(tuning::heap::MIN_YOUNG_BUDGET);
    }

    /// Gives back each page that no cell lies in, but for those among the lowest `kept_bytes` of free memory, which would
    /// soon have to be faulted in again.
    pub(crate) fn trim(&mut self, mut kept_bytes: usize) {
        // Neighbouring gaps are given back together, since a page may span them.
        let mut pending = 0..0;
        let mut give_back = |gap: Range<u32>| {
            if gap.start != pending.end {
                self.region.discard(std::mem::replace(&mut pending, gap.start..gap.start));
            }
            pending.end = gap.end;
        };
        let mut has_given_any = false;
        for (block, start) in self.blocks.iter_mut().zip((self.start as usize..).step_by(BLOCK_SIZE as usize)) {
            let start = start as u32;
            match &block.contents {
                Contents::Large { .. } | Contents::LargeTail { .. } => continue,
                _ if kept_bytes > 0 => {
                    kept_bytes = kept_bytes.saturating_sub((BLOCK_SIZE - block.live_bytes) as usize);
                    continue;
                }
                _ if block.is_trimmed => continue,
                Contents::Free => give_back(start..start + BLOCK_SIZE),
                Contents::Small(cells) => {
                    cells.gaps_from(0).for_each(|gap| give_back(start + gap.start..start + gap.end))
                }
            }
            (block.is_trimmed, has_given_any) = (true, true);
        }
        self.region.discard(pending);
        if has_given_any {
            self.mark_stack = Vec::new();
        }
    }
}
