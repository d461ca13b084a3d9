//! Declaring cells: typed offsets whose fields are read and written by value through the `Vm`.
//!
//! A cell starts with a 32-bit field of its own, its [`Kind`], the heap's state byte, and 16 bits of flags.

use crate::Vm;
use crate::execution::Completion;
use crate::memory::Kind;
use crate::value::Value;
use glowplug_heap::Plain;

pub const KIND: u16 = 4;
pub const FLAGS: u16 = 6;
pub const HEADER_SIZE: u32 = 8;

/// A `Copy` offset of a cell. It stays valid while it is in a local variable or a reachable cell, but not if it is
/// only in a Rust `Vec` or `Box`: use a [`crate::memory::List`] for that.
pub trait Cell: Copy {
    /// A `repr(C)` struct of the fixed fields, for [`crate::field!`].
    type Layout;
    const SIZE: u32 = (size_of::<Self::Layout>() as u32).next_multiple_of(8);

    fn at(offset: u32) -> Self;
    fn offset(self) -> u32;
    /// Calls `visit` with the position of each fixed field, and what it holds.
    fn fields(visit: impl FnMut(u32, Holds));

    #[inline(always)]
    fn kind(self, vm: &Vm) -> Kind {
        Kind::from_byte(vm.heap.region.read_at(self.offset(), KIND as i16))
    }

    #[inline(always)]
    fn flags(self, vm: &Vm) -> u16 {
        vm.heap.region.read_at(self.offset(), FLAGS as i16)
    }

    /// Whether any of `flags` is set.
    #[inline(always)]
    fn has(self, vm: &Vm, flags: u16) -> bool {
        self.flags(vm) & flags != 0
    }

    #[inline(always)]
    fn set_flags(self, vm: &mut Vm, flags: u16) {
        vm.heap.region.write_at(self.offset(), FLAGS, flags);
    }

    #[inline(always)]
    fn add_flags(self, vm: &mut Vm, flags: u16) {
        self.set_flags(vm, self.flags(vm) | flags);
    }

    #[inline(always)]
    fn remove_flags(self, vm: &mut Vm, flags: u16) {
        self.set_flags(vm, self.flags(vm) & !flags);
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Holds {
    Data,
    Reference,
    Value,
}

/// A type that a cell's field can have.
pub trait Field: Copy {
    type Raw: Plain;
    const HOLDS: Holds;
    fn from_raw(raw: Self::Raw) -> Self;
    fn to_raw(self) -> Self::Raw;
}

macro_rules! field_types {
    ($([$($generics:tt)*] $type:ty as $raw:ty, $holds:ident, $from:expr, $to:expr;)*) => {$(
        impl<$($generics)*> Field for $type {
            type Raw = $raw;
            const HOLDS: Holds = Holds::$holds;
            #[inline(always)]
            fn from_raw(raw: $raw) -> Self {
                $from(raw)
            }
            #[inline(always)]
            fn to_raw(self) -> $raw {
                $to(self)
            }
        }
    )*};
}

field_types! {
    [] u8 as u8, Data, u8::from, u8::from;
    [] u16 as u16, Data, u16::from, u16::from;
    [] u32 as u32, Data, u32::from, u32::from;
    [] i32 as i32, Data, i32::from, i32::from;
    [] u64 as u64, Data, u64::from, u64::from;
    [] bool as u8, Data, |raw| raw != 0, u8::from;
    [] Kind as u8, Data, Kind::from_byte, |kind| kind as u8;
    [] Value as u64, Value, Value::from_bits, Value::bits;
    [C: Cell] C as u32, Reference, C::at, C::offset;
    [C: Cell] Option<C> as u32, Reference, |raw| (raw != 0).then(|| C::at(raw)), |cell: Self| cell.map_or(0, C::offset);
}

/// The position of a field within its cell: `field!(Shape.prototype)`.
#[doc(hidden)]
#[macro_export]
macro_rules! field {
    ($cell:ident.$field:ident) => {
        std::mem::offset_of!(<$cell as $crate::for_compilers::Cell>::Layout, $field) as u32
    };
}

/// Declares a cell's handle, with a getter for each field and a setter that runs the write barrier.
/// The first field is 32 bits wide and sits in the header.
macro_rules! cell {
    (
        $(#[$doc:meta])*
        $name_vis:vis struct $name:ident {
            $(#[$first_doc:meta])* $first_vis:vis $first:ident: $first_type:ty,
            $($(#[$field_doc:meta])* $vis:vis $field:ident: $type:ty,)*
        }
    ) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        $name_vis struct $name(pub(crate) u32);

        const _: () = {
            use $crate::memory::cell::{Field, Holds};

            #[repr(C)]
            $name_vis struct Layout {
                pub $first: <$first_type as Field>::Raw,
                header: u32,
                $(pub $field: <$type as Field>::Raw,)*
            }

            impl $crate::memory::Cell for $name {
                type Layout = Layout;

                #[inline(always)]
                fn at(offset: u32) -> Self {
                    Self(offset)
                }

                #[inline(always)]
                fn offset(self) -> u32 {
                    self.0
                }

                #[inline(always)]
                fn fields(mut visit: impl FnMut(u32, Holds)) {
                    visit(0, <$first_type as Field>::HOLDS);
                    $(visit(std::mem::offset_of!(Layout, $field) as u32, <$type as Field>::HOLDS);)*
                }
            }

            #[allow(dead_code, reason = "some fields are read or written only by compiled code")]
            impl $name {
                $crate::memory::cell::cell!(@access $(#[$first_doc])* $first_vis $first: $first_type);
                $($crate::memory::cell::cell!(@access $(#[$field_doc])* $vis $field: $type);)*
            }
        };
    };
    (@access $(#[$doc:meta])* $vis:vis $field:ident: $type:ty) => {
        $(#[$doc])*
        #[inline(always)]
        $vis fn $field(self, vm: &$crate::Vm) -> $type {
            Field::from_raw(vm.heap.region.read_at(self.0, std::mem::offset_of!(Layout, $field) as i16))
        }

        pastey::paste! {
            #[inline(always)]
            $vis fn [<set_ $field>](self, vm: &mut $crate::Vm, value: $type) {
                vm.heap.region.write_at(self.0, std::mem::offset_of!(Layout, $field) as u16, Field::to_raw(value));
                if <$type as Field>::HOLDS != Holds::Data {
                    vm.heap.barrier(self.0);
                }
            }
        }
    };
}
pub(crate) use cell;

/// A cell's first eight bytes.
#[inline(always)]
pub const fn header(first: u32, kind: Kind, flags: u16) -> u64 {
    first as u64 | (kind as u64) << 32 | (flags as u64) << 48
}

/// From this many bytes, a store of values uses cards rather than being traced again whole.
pub(crate) const CARDED_SIZE: u32 = glowplug_heap::MAX_SMALL + 1;

impl Vm {
    /// A cell of a bounded size, of which only the header is written. The caller fills in all that the collector
    /// reads before it allocates again. Past the heap's limit this draws on the reserve and asks for termination.
    #[inline(always)]
    pub(crate) fn allocate(&mut self, size: u32, header: u64) -> u32 {
        let cell = match self.heap.bump(size) {
            Some(cell) => cell,
            None => self.allocate_slowly(size),
        };
        self.heap.region.write(cell, header);
        cell
    }

    /// Like `allocate`, for a size that a script chose.
    #[inline(always)]
    pub(crate) fn try_allocate(&mut self, size: u64, header: u64) -> Completion<u32> {
        let cell = match u32::try_from(size).ok().and_then(|size| self.heap.bump(size)) {
            Some(cell) => cell,
            None => self.try_allocate_slowly(size)?,
        };
        self.heap.region.write(cell, header);
        Ok(cell)
    }

    /// A cell whose fields are all zero, which is `None` for a reference.
    #[inline(always)]
    pub(crate) fn new_cell<C: Cell>(&mut self, kind: Kind) -> C {
        let cell = self.allocate(C::SIZE, header(0, kind, 0));
        for word in 1..C::SIZE as u16 / 8 {
            self.heap.region.write_at(cell, word * 8, 0u64);
        }
        C::at(cell)
    }

    #[inline(always)]
    pub(crate) fn read_value(&self, address: u32) -> Value {
        Value::from_bits(self.heap.region.read(address))
    }

    /// Writes with no barrier, which is right for a cell allocated since the last allocation, or for a number.
    #[inline(always)]
    pub(crate) fn init_value(&mut self, address: u32, value: Value) {
        self.heap.region.write(address, value.bits());
    }

    #[inline(always)]
    pub(crate) fn fill_values(&mut self, address: u32, count: u32, value: Value) {
        self.heap.region.slice_mut(address, count).fill(value.bits());
    }

    /// Writes a slot of `owner`, or of a store of `store_size` bytes that belongs to it.
    #[inline(always)]
    pub(crate) fn write_value(&mut self, owner: u32, store_size: u32, address: u32, value: Value) {
        self.init_value(address, value);
        if !value.is_heap() {
        } else if store_size < CARDED_SIZE {
            self.heap.barrier(owner);
        } else {
            self.heap.card_barrier(owner, address);
        }
    }
}
