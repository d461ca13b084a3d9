//! The value stack, and the frames on it. All tiers share this layout, so a running frame can move from one tier to another.
//!
//! The stack grows upwards and never moves. A call copies nothing: the caller writes the callee, `this` and the arguments into a
//! *window* of its own registers, and that window becomes the start of the callee's frame. Here `f` has called `g(a)`, with its
//! window at `r5`:
//!
//! ```text
//!         f's frame                                   g's frame
//!         r0    r1     r2   r3    r4     r5    r6     r7
//! | link |  f  | this | ... | ... | link |  g  | this |  a  | g's other registers ...
//!    -1                              -1     r0    r1    r2
//! ```
//!
//! The *link* in slot -1 leads back to the caller, in one of two ways:
//!
//! | The call came from | Low half of the link | High half | The caller's `pc` |
//! |---|---|---|---|
//! | A call instruction | That instruction's heap offset. Its `window` operand is the distance back | Not read | The low half |
//! | Rust, or an access to a getter or setter | Zero | Twice the distance in slots, plus one for a construction | In slot -2 |
//!
//! Registers are read and written unchecked. That is sound because a frame starts within the stack's limit or a
//! bounded number of small frames past it, and the mapping reaches further than the largest frame can from there.

use crate::Vm;
use crate::object::Function;
use crate::value::Value;
use glowplug_bytecode::{Opcode, Operands, Reg, op};
use glowplug_heap::{Mapping, address_space_limit};

const LIMIT: usize = 8 << 20;
/// A frame of 65,535 registers, and as many padded arguments.
const LARGEST_FRAME: usize = 1 << 20;
/// The least native stack that a compiled frame takes.
const SMALLEST_NATIVE_FRAME: usize = 16;
/// The most that frames which are not checked can add to the value stack, for each byte of native stack.
const BYTES_PER_NATIVE_BYTE: usize =
    2 * size_of::<Value>() * Frame::MAX_UNCHECKED_SLOTS as usize / SMALLEST_NATIVE_FRAME;
/// Under `ulimit -v`, the value stack takes at most one byte in this many of the address space.
const ADDRESS_SPACE_SHARE: usize = 8;

pub(crate) struct ValueStack {
    /// No checked frame starts at or past this address.
    pub(crate) limit: usize,
    mapping: Mapping,
}

impl ValueStack {
    /// Under `ulimit -v`, scripts get less of the native stack, so that the value stack needs less address space.
    pub(crate) fn affordable_native_stack(wanted: usize) -> usize {
        address_space_limit()
            .map_or(wanted, |allowed| wanted.min(allowed / ADDRESS_SPACE_SHARE / BYTES_PER_NATIVE_BYTE))
    }

    pub(crate) fn new(native_stack: usize) -> std::io::Result<ValueStack> {
        let mapping = Mapping::reserve(LIMIT + native_stack * BYTES_PER_NATIVE_BYTE + 2 * LARGEST_FRAME)?;
        Ok(ValueStack { limit: mapping.start() as usize + LIMIT, mapping })
    }

    /// A frame of zeros, which has no caller.
    pub(crate) fn bottom(&self) -> Frame {
        Frame(self.mapping.start().cast()).above(2)
    }

    #[inline(always)]
    pub(crate) fn has_room_at(&self, frame: Frame) -> bool {
        (frame.0 as usize) < self.limit
    }
}

/// How many arguments a call passes. The sign bit marks a construction, whose slot 1 holds `new.target` on entry.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(transparent)]
pub struct ArgumentCount(pub u32);

impl ArgumentCount {
    pub const CONSTRUCTING: u32 = 1 << 31;
    pub const MAX: u32 = 500_000;
    /// Asks a coroutine's function to go on where it was suspended. See `coroutine.rs`.
    pub const RESUMING: ArgumentCount = ArgumentCount(u32::MAX);

    #[inline(always)]
    pub const fn new(count: u32, constructing: bool) -> ArgumentCount {
        ArgumentCount(count | (constructing as u32) << 31)
    }

    #[inline(always)]
    pub fn get(self) -> u32 {
        self.0 & !ArgumentCount::CONSTRUCTING
    }

    #[inline(always)]
    pub fn is_constructing(self) -> bool {
        self.0 & ArgumentCount::CONSTRUCTING != 0
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Frame(*mut Value);

// SAFETY: it points into the value stack, which moves between threads with its `Vm`.
unsafe impl Send for Frame {}

/// The frame that made a call.
pub(crate) struct Caller {
    pub(crate) frame: Frame,
    pub(crate) pc: u32,
    pub(crate) constructs: bool,
}

impl Frame {
    /// Compiled code need not check the value stack for a frame, or for added arguments, of at most this many slots.
    pub const MAX_UNCHECKED_SLOTS: u16 = 64;

    pub(crate) fn address(self) -> usize {
        self.0.expose_provenance()
    }

    #[inline(always)]
    pub(crate) fn above(self, slots: usize) -> Frame {
        Frame(self.0.wrapping_add(slots))
    }

    #[inline(always)]
    pub(crate) fn below(self, slots: usize) -> Frame {
        Frame(self.0.wrapping_sub(slots))
    }

    #[inline(always)]
    pub(crate) fn slots_above(self, lower: Frame) -> usize {
        (self.0 as usize - lower.0 as usize) / 8
    }

    #[inline(always)]
    pub(crate) fn slot(self, index: usize) -> Value {
        // SAFETY: the slot is mapped, as the module's comment explains, and any bits are a value.
        unsafe { self.0.add(index).read() }
    }

    #[inline(always)]
    pub(crate) fn set_slot(self, index: usize, value: Value) {
        // SAFETY: the slot is mapped, and a slice of a frame is borrowed only while that frame is not running.
        unsafe { self.0.add(index).write(value) }
    }

    #[inline(always)]
    pub(crate) fn get(self, register: Reg) -> Value {
        self.slot(register.0.into())
    }

    #[inline(always)]
    pub(crate) fn set(self, register: Reg, value: impl Into<Value>) {
        self.set_slot(register.0.into(), value.into());
    }

    /// The caller does not write to these slots while it holds them.
    #[inline(always)]
    pub(crate) fn slice(&self, first: Reg, count: u32) -> &[Value] {
        // SAFETY: they are a frame's registers or arguments, so they are mapped; calls write only above the frame.
        unsafe { std::slice::from_raw_parts(self.0.add(first.0.into()), count as usize) }
    }

    #[inline(always)]
    pub(crate) fn callee(self) -> Function {
        self.get(Reg::CALLEE).assume()
    }

    #[inline(always)]
    pub(crate) fn link(self) -> Value {
        self.below(1).slot(0)
    }

    #[inline(always)]
    pub(crate) fn set_link(self, high: u32, low: u32) {
        self.below(1).set_slot(0, Value::tagged(high, low));
    }

    pub(crate) fn caller(self, vm: &Vm) -> Option<Caller> {
        let link = self.link();
        if link.payload() == 0 {
            let (frame, pc) = (self.below(link.tag() as usize / 2), self.below(2).slot(0).payload());
            return (frame != self).then_some(Caller { frame, pc, constructs: link.tag() & 1 != 0 });
        }
        let pc = Pc::at(vm, link.payload());
        let frame = self.below(pc.read::<op::Call>().window.0.into());
        Some(Caller { frame, pc: link.payload(), constructs: pc.opcode().constructs() })
    }
}

/// The address of an instruction in a live `Bytecode` cell. The generator's output is trusted to be well formed.
#[derive(Clone, Copy)]
pub(crate) struct Pc(*mut u8);

impl Pc {
    #[inline(always)]
    pub(crate) fn at(vm: &Vm, offset: u32) -> Pc {
        Pc(vm.heap.region.base().wrapping_add(offset as usize))
    }

    #[inline(always)]
    pub(crate) fn offset(self, vm: &Vm) -> u32 {
        (self.0 as usize - vm.heap.region.base() as usize) as u32
    }

    #[inline(always)]
    pub(crate) fn opcode(self) -> Opcode {
        // SAFETY: an instruction starts with a valid opcode.
        unsafe { self.0.cast::<Opcode>().read() }
    }

    /// The instruction's opcode is `T`'s, or one with the same operands.
    #[inline(always)]
    pub(crate) fn read<T: Operands>(self) -> T {
        // SAFETY: the opcode is followed by its operands, encoded from valid values in exactly `T`'s layout.
        unsafe { self.0.add(1).cast::<T>().read_unaligned() }
    }

    #[inline(always)]
    pub(crate) fn plus(self, bytes: isize) -> Pc {
        Pc(self.0.wrapping_offset(bytes))
    }
}
