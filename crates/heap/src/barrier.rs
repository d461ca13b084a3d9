//! Write barriers: noting the old cells that may refer to young ones.
//!
//! A cell's state byte is zero while it is young or already noted, so the barrier is one test. A large store is not traced
//! again whole: the barrier notes only the *card* of 512 bytes around the slot.

use crate::{Generation, Heap, STATE, STATE_OLD, STATE_PRISTINE, Written};

pub const CARD_SIZE: u32 = 512;

#[derive(Default)]
pub(crate) struct Barriers {
    remembered: Vec<u32>,
    /// No collection marks these, so each full one starts from them.
    written_immortals: Vec<u32>,
    /// A bit for each of `dirty_cards`.
    card_bits: Vec<u64>,
    dirty_cards: Vec<u32>,
}

/// The word and the bit of a slot's card.
fn card_bit(slot: u32) -> (usize, u64) {
    ((slot / CARD_SIZE / 64) as usize, 1 << (slot / CARD_SIZE % 64))
}

impl Heap {
    /// Must follow each store of a reference into `owner`, before the next allocation.
    #[inline(always)]
    pub fn barrier(&mut self, owner: u32) {
        if !self.will_trace(owner) {
            self.remember(owner);
        }
    }

    /// Whether the next collection traces the cell if it is alive, since it is young or has been written to.
    #[inline(always)]
    pub fn will_trace(&self, cell: u32) -> bool {
        self.region.read_at::<u8>(cell, STATE as i16) == 0
    }

    /// Whether the next young collection scans the slot's card.
    #[inline]
    pub fn will_scan(&self, slot: u32) -> bool {
        let (word, bit) = card_bit(slot);
        self.barriers.card_bits.get(word).is_some_and(|bits| bits & bit != 0)
    }

    #[inline(never)]
    fn remember(&mut self, owner: u32) {
        if self.region.read::<u8>(owner + STATE) == STATE_PRISTINE {
            self.barriers.written_immortals.push(owner);
        }
        self.region.write(owner + STATE, 0u8);
        self.barriers.remembered.push(owner);
    }

    /// The barrier for a slot of a large store, which is `owner` or belongs to it.
    #[inline]
    pub fn card_barrier(&mut self, owner: u32, slot: u32) {
        match self.region.read::<u8>(owner + STATE) {
            0 => {}
            STATE_PRISTINE => self.remember(owner),
            _ if self.will_scan(slot) => {}
            _ => {
                let (Barriers { card_bits, dirty_cards, .. }, (word, bit)) = (&mut self.barriers, card_bit(slot));
                if word >= card_bits.len() {
                    card_bits.resize(word + 1, 0);
                }
                card_bits[word] |= bit;
                dirty_cards.push(slot - slot % CARD_SIZE);
            }
        }
    }

    /// Stops taking as roots the immortal cells that nothing can reach any more. A full collection has just run.
    pub fn forget_immortals(&mut self, is_dead: impl Fn(u32) -> bool) {
        self.barriers.written_immortals.retain(|&cell| !is_dead(cell));
    }

    pub fn written_immortals(&self) -> &[u32] {
        &self.barriers.written_immortals
    }

    /// What a collection must start from besides its roots. The barriers are armed again.
    pub(crate) fn take_written(&mut self, generation: Generation) -> Written {
        let Barriers { remembered, written_immortals, card_bits, dirty_cards } = &mut self.barriers;
        let (cells, cards) = (std::mem::take(remembered), std::mem::take(dirty_cards));
        cells.iter().for_each(|&cell| self.region.write(cell + STATE, STATE_OLD));
        cards.iter().for_each(|&card| card_bits[card_bit(card).0] = 0);
        match generation {
            Generation::Young => Written { cells, cards },
            Generation::All => Written { cells: written_immortals.clone(), cards: Vec::new() },
        }
    }
}
