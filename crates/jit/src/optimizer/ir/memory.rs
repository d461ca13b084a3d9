//! The parts of memory that nodes read and write.

/// A set of the parts that memory is divided into. A store to one part changes no load from another.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Memory(pub(in crate::optimizer) u64);

impl Memory {
    pub(crate) const NONE: Memory = Memory(0);
    pub(crate) const ALL: Memory = Memory(!0);
    /// What only a call can change.
    pub(crate) const WORLD: Memory = Memory(1);
    /// Which cells are young or remembered. Whatever may collect garbage writes it.
    pub(crate) const AGES: Memory = Memory(2);
    /// Where objects' elements are, and their capacity.
    pub(crate) const STORES: Memory = Memory(4);
    /// Of arrays.
    pub(crate) const LENGTHS: Memory = Memory(8);
    pub(crate) const ELEMENTS: Memory = Memory(16);
    pub(crate) const BUFFERS: Memory = Memory(32);
    /// The value stack, and counters: no node reads them back.
    pub(crate) const FRAMES: Memory = Memory(64);
    /// The shapes of all objects.
    pub(super) const SHAPES: Memory = Memory(0xffff << 8);

    /// Whether objects have this shape.
    pub(crate) fn of_shape(shape: u32) -> Memory {
        Memory(1 << (8 + (shape.wrapping_mul(0x9e37_79b1) >> 28)))
    }

    pub(super) fn of_key(key: u32) -> Memory {
        Memory(1 << (24 + (key.wrapping_mul(0x9e37_79b1) >> 16) % 24))
    }

    pub(super) fn of_variable(index: u32) -> Memory {
        Memory(1 << (48 + index % 16))
    }

    pub(crate) const fn or(self, other: Memory) -> Memory {
        Memory(self.0 | other.0)
    }

    pub(crate) fn overlaps(self, other: Memory) -> bool {
        self.0 & other.0 != 0
    }
}
