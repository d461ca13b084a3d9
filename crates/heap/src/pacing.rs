//! Deciding when to collect, and which generation.
//!
//! A collection comes each time the *young budget* has been allocated. It is a full one if the old generation has outgrown
//! the *old budget*. Memory outside the region counts in both, since only a collection can find that its owners have died.

use crate::{Generation, Heap};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use tuning::heap::{
    COLLECTIONS_OF_A_LONG_RUN, HIGH_SURVIVAL, LEAST_SIZE_TO_LOOK_AT, LOW_SURVIVAL, MAX_IDLE_BYTES, MAX_YOUNG_BUDGET,
    MIN_OLD_BUDGET, MIN_YOUNG_BUDGET, OLD_GROWTH, SMALLEST_GAP_IN_A_LONG_RUN, SMALLEST_USEFUL_GAP, STRESS_FULL_PERIOD,
    TURNOVERS_BEFORE_LOOKING,
};

/// With less than this allocated since a full collection, another would free too little for a script to go on.
const JUST_COLLECTED: usize = 1 << 20;

pub(crate) struct Pacing {
    young_budget: usize,
    old_budget: usize,
    /// What counts towards the young budget besides cells and reported memory.
    extra_bytes: usize,
    allocated_since_full: usize,
    /// See [`TURNOVERS_BEFORE_LOOKING`].
    turnovers: usize,
    /// The sum of the sizes of all [`OutsideMemory`], once there is any.
    reported: Option<Arc<AtomicUsize>>,
    /// The same for those that count against the limit.
    charged: Option<Arc<AtomicUsize>>,
    reported_at_last_collection: usize,
    old_size_at_last_collection: usize,
    collections: u64,
    stress: Option<u32>,
    allocations_until_stress: u32,
}

impl Pacing {
    pub(crate) fn new(stress: Option<u32>) -> Pacing {
        Pacing {
            young_budget: MIN_YOUNG_BUDGET,
            old_budget: MIN_OLD_BUDGET,
            extra_bytes: 0,
            allocated_since_full: 0,
            turnovers: *TURNOVERS_BEFORE_LOOKING.start(),
            reported: None,
            charged: None,
            reported_at_last_collection: 0,
            old_size_at_last_collection: 0,
            collections: 0,
            stress,
            allocations_until_stress: stress.unwrap_or(0),
        }
    }

    pub(crate) fn is_stressed(&self) -> bool {
        self.stress.is_some()
    }

    pub(crate) fn has_collected(&self) -> bool {
        self.collections > 0
    }

    pub(crate) fn smallest_useful_gap(&self) -> u32 {
        if self.collections < COLLECTIONS_OF_A_LONG_RUN { SMALLEST_USEFUL_GAP } else { SMALLEST_GAP_IN_A_LONG_RUN }
    }

    /// A long run leaves any amount idle, since that brings the next full collection nearer.
    pub(crate) fn most_idle_bytes(&self) -> usize {
        if self.collections < COLLECTIONS_OF_A_LONG_RUN { MAX_IDLE_BYTES } else { usize::MAX }
    }

    pub(crate) fn count_allocation(&mut self) {
        self.allocations_until_stress = self.allocations_until_stress.saturating_sub(1);
    }

    fn is_time_to_look(&self) -> bool {
        let old_size = self.old_size_at_last_collection;
        old_size > LEAST_SIZE_TO_LOOK_AT && self.allocated_since_full / self.turnovers > old_size
    }
}

/// Stands for memory that the host holds on behalf of JavaScript objects, for as long as this lives. The more of it there is,
/// the sooner garbage is collected. It does not count against the heap's limit.
#[derive(Debug)]
pub struct OutsideMemory {
    bytes: usize,
    total: Arc<AtomicUsize>,
}

impl OutsideMemory {
    /// A larger size is taken as this, so that no sum of them overflows.
    const MAX_BYTES: usize = 1 << 40;

    /// The size that it stands for.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Has it stand for another size.
    pub fn resize(&mut self, bytes: usize) {
        let bytes = bytes.min(OutsideMemory::MAX_BYTES);
        self.total.fetch_add(bytes.wrapping_sub(std::mem::replace(&mut self.bytes, bytes)), Relaxed);
    }
}

impl Drop for OutsideMemory {
    fn drop(&mut self) {
        self.resize(0);
    }
}

impl Heap {
    pub fn report_outside_memory(&mut self, bytes: usize) -> OutsideMemory {
        let mut memory = OutsideMemory { bytes: 0, total: Arc::clone(self.pacing.reported.get_or_insert_default()) };
        memory.resize(bytes);
        memory
    }

    /// `report_outside_memory`, for memory of the engine's own, which does count against the limit.
    pub fn charge_outside_memory(&mut self, bytes: usize) -> OutsideMemory {
        let mut memory = OutsideMemory { bytes: 0, total: Arc::clone(self.pacing.charged.get_or_insert_default()) };
        self.hasten_collection(bytes);
        memory.resize(bytes);
        memory
    }

    pub(crate) fn charged_bytes(&self) -> usize {
        self.pacing.charged.as_ref().map_or(0, |total| total.load(Relaxed))
    }

    /// The sum of the sizes of all that has been reported.
    pub fn reported_bytes(&self) -> usize {
        self.pacing.reported.as_ref().map_or(0, |total| total.load(Relaxed))
    }

    /// Brings the next collection as much nearer as allocating `bytes` would.
    pub fn hasten_collection(&mut self, bytes: usize) {
        self.pacing.extra_bytes += bytes;
    }

    fn young_size(&self) -> usize {
        let newly_reported = self.reported_bytes().saturating_sub(self.pacing.reported_at_last_collection);
        self.new_bytes + self.pacing.extra_bytes + newly_reported
    }

    fn old_size(&self) -> usize {
        self.old_bytes + self.owned_bytes + self.charged_bytes() + self.reported_bytes()
    }

    /// Whether a full collection, to make room for `size` bytes, would only repeat the last.
    pub fn has_just_collected(&self, size: usize) -> bool {
        self.generation == Generation::All && self.young_size().saturating_add(size) <= JUST_COLLECTED
    }

    /// The collection to run before allocating `size` more bytes, if one is due.
    #[inline]
    pub fn collection_due(&self, size: usize) -> Option<Generation> {
        let pacing = &self.pacing;
        let is_full = if !self.has_room_for(size) && !self.has_just_collected(size) {
            true
        } else if pacing.is_stressed() && pacing.allocations_until_stress == 0 {
            pacing.collections % STRESS_FULL_PERIOD == STRESS_FULL_PERIOD - 1
        } else if self.young_size() >= pacing.young_budget {
            self.old_size() + self.idle_bytes.saturating_sub(MAX_IDLE_BYTES) > pacing.old_budget
                || pacing.is_time_to_look()
        } else {
            return None;
        };
        Some(if is_full { Generation::All } else { Generation::Young })
    }

    /// How much the heap may grow before a full collection comes.
    pub(crate) fn bytes_until_full_collection(&self) -> usize {
        self.pacing.old_budget.saturating_sub(self.old_size()) + self.pacing.young_budget
    }

    /// Sets the budgets, from what the collection has left.
    pub(crate) fn plan_next_collection(&mut self, old_bytes_before: usize) {
        let (young_size, old_size, reported) = (self.young_size(), self.old_size(), self.reported_bytes());
        let (survived, pacing) = (self.old_bytes.saturating_sub(old_bytes_before), &mut self.pacing);
        if self.generation == Generation::All {
            let has_looked_in_vain = pacing.is_time_to_look() && old_size > pacing.old_size_at_last_collection / 2;
            let (least, most) = TURNOVERS_BEFORE_LOOKING.into_inner();
            pacing.turnovers = if has_looked_in_vain { most.min(2 * pacing.turnovers) } else { least };
            (pacing.old_budget, pacing.allocated_since_full) = (MIN_OLD_BUDGET.max(OLD_GROWTH * old_size), 0);
        } else {
            pacing.allocated_since_full += young_size;
            if survived > pacing.young_budget / HIGH_SURVIVAL {
                pacing.young_budget = MAX_YOUNG_BUDGET.min(2 * pacing.young_budget);
            } else if survived < pacing.young_budget / LOW_SURVIVAL {
                pacing.young_budget = MIN_YOUNG_BUDGET.max(pacing.young_budget / 2);
            }
        }
        (pacing.reported_at_last_collection, pacing.old_size_at_last_collection) = (reported, old_size);
        pacing.extra_bytes = 0;
        pacing.collections += 1;
        pacing.allocations_until_stress = pacing.stress.unwrap_or(0);
    }
}
