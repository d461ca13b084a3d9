//! Giving free pages back to the system.

use crate::Heap;
use crate::block::{BLOCK_SIZE, Contents};
use crate::region::HUGE_PAGE;
use std::ops::Range;

impl Heap {
    /// Gives back all free pages but those that the next young cells will take.
    pub fn trim_all(&mut self) {
        self.drop_spares();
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
        self.keep_holes_open();
    }

    /// The system joins small pages into a huge one in the background, even if only one of them is in use. That would bring back
    /// what has been given up around each survivor.
    fn keep_holes_open(&mut self) {
        const HAS_HOLE: u8 = 1;
        const HAS_PAGE: u8 = 2;
        let mut stretches = vec![0; (self.extent() as usize).div_ceil(HUGE_PAGE)];
        for (block, start) in self.blocks.iter().zip((self.start as usize..).step_by(BLOCK_SIZE as usize)) {
            stretches[start / HUGE_PAGE] |= match (block.is_trimmed, &block.contents) {
                (false, _) => HAS_PAGE,
                (true, Contents::Free) => HAS_HOLE,
                (true, _) => HAS_PAGE | HAS_HOLE,
            };
        }
        self.is_holed.resize(stretches.len(), false);
        for (number, (contents, was_holed)) in stretches.into_iter().zip(&mut self.is_holed).enumerate() {
            let is_holed = contents == HAS_PAGE | HAS_HOLE;
            if std::mem::replace(was_holed, is_holed) != is_holed {
                self.region.allow_huge_page(number, !is_holed);
            }
        }
    }
}
