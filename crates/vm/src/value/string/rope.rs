//! Concatenation, and flattening the ropes that it makes.

use super::{CHARACTERS, Flat, INDIRECT, JsString, LEFT, RIGHT, ROOMY, WIDE};
use crate::Vm;
use crate::execution::Completion;
use crate::memory::Cell;
use crate::value::Value;

impl JsString {
    #[inline(always)]
    pub(crate) fn left(self, vm: &Vm) -> JsString {
        JsString(vm.heap.region.read_at(self.0, LEFT as i16))
    }

    #[inline(always)]
    pub(super) fn right(self, vm: &Vm) -> JsString {
        JsString(vm.heap.region.read_at(self.0, RIGHT as i16))
    }

    #[inline(always)]
    pub fn as_flat(self, vm: &Vm) -> Option<Flat> {
        (self.data(vm) != 0).then_some(Flat(self))
    }

    #[inline]
    pub fn concat(self, vm: &mut Vm, other: JsString) -> Completion<JsString> {
        let (left_len, right_len) = (self.len(vm), other.len(vm));
        if left_len == 0 {
            return Ok(other);
        }
        if right_len == 0 {
            return Ok(self);
        }
        let (len, wide) = (left_len + right_len, (self.flags(vm) | other.flags(vm)) & WIDE);
        JsString::check_length(vm, len as usize)?;
        if len >= tuning::strings::MIN_INDIRECT_LENGTH {
            return Ok(JsString::indirect(vm, len, wide, 0, self.0, other.0));
        }
        // Both are flat, since no rope is this short.
        let joined = JsString::uninitialized(vm, len, wide);
        Flat(self).copy_to(vm, joined.0 + CHARACTERS, wide);
        Flat(other).copy_to(vm, joined.0 + CHARACTERS + (left_len << wide), wide);
        Ok(joined)
    }

    /// Concatenates values that are all strings.
    pub(crate) fn join(vm: &mut Vm, parts: &[Value]) -> Completion<JsString> {
        let strings = || parts.iter().map(|part| part.assume::<JsString>());
        let len: u64 = strings().map(|part| u64::from(part.len(vm))).sum();
        if !(2..=tuning::strings::LONGEST_COPIED).contains(&len) || strings().any(|part| part.as_flat(vm).is_none()) {
            return strings().try_fold(JsString::EMPTY, |joined, part| joined.concat(vm, part));
        }
        let wide = strings().fold(0, |flags, part| flags | part.flags(vm)) & WIDE;
        let joined = JsString::uninitialized(vm, len as u32, wide);
        strings().fold(joined.0 + CHARACTERS, |address, part| {
            Flat(part).copy_to(vm, address, wide);
            address + (part.len(vm) << wide)
        });
        Ok(joined)
    }

    #[inline(always)]
    pub fn flatten(self, vm: &mut Vm) -> Flat {
        if self.data(vm) == 0 {
            self.flatten_rope(vm);
        }
        Flat(self)
    }

    /// The slice that the rope starts with, if that is nearly all of it and ends where its owner's units do. That is
    /// what a script leaves when it reads a string between additions.
    fn grown_from(self, vm: &Vm) -> Option<JsString> {
        let len = Some(self.len(vm)).filter(|&len| len >= tuning::strings::MIN_ROOMY_LENGTH)?;
        let spine = std::iter::successors(Some(self), |part| (part.data(vm) == 0).then(|| part.left(vm)));
        let start = spine.take_while(|part| part.len(vm) >= len - len / 8).find(|part| part.data(vm) != 0)?;
        let wide = self.flags(vm) & WIDE;
        let owner = (start.flags(vm) & (INDIRECT | WIDE) == INDIRECT | wide).then(|| start.left(vm))?;
        let used = if owner.has(vm, ROOMY) { owner.hash_or_atom(vm) } else { owner.len(vm) };
        (start.data(vm) + (start.len(vm) << wide) == owner.data(vm) + (used << wide)).then_some(start)
    }

    /// A flat string with room for the rope, where the rope's units go in it, and any part that is already there.
    fn make_room(self, vm: &mut Vm) -> Option<(JsString, u32, Option<JsString>)> {
        let (len, wide) = (self.len(vm), self.flags(vm) & WIDE);
        let Some(start) = self.grown_from(vm) else {
            let flat = JsString::for_rope(vm, len, wide)?;
            return Some((flat, flat.data(vm), None));
        };
        let owner = start.left(vm);
        let needed = ((start.data(vm) - owner.data(vm)) >> wide) + len;
        if owner.has(vm, ROOMY) && needed <= owner.len(vm) && !vm.heap.is_immortal(owner.0) {
            owner.set_hash_or_atom(vm, needed);
            return Some((owner, start.data(vm), Some(start)));
        }
        let spare = (len / 4).min(JsString::MAX_LENGTH - len);
        let flat = JsString::for_rope(vm, len + spare, wide)?;
        flat.add_flags(vm, ROOMY);
        flat.set_hash_or_atom(vm, len);
        // An image would otherwise carry what was in this memory before.
        vm.heap.region.slice_mut::<u8>(flat.0 + CHARACTERS + (len << wide), spare << wide).fill(0);
        Some((flat, flat.data(vm), None))
    }

    /// `uninitialized`, for the one allocation that cannot throw and yet can be too large for the heap's reserve.
    #[inline]
    fn for_rope(vm: &mut Vm, len: u32, wide: u16) -> Option<JsString> {
        let size = CHARACTERS + (len << wide);
        let cell = vm.heap.bump(size).or_else(|| vm.allocate_from_reserve(size))?;
        vm.heap.region.write(cell, crate::memory::cell::header(len, crate::memory::Kind::String, wide));
        vm.heap.region.write_at(cell, 8, u64::from(cell + CHARACTERS));
        Some(JsString(cell))
    }

    /// Makes the rope a slice of a flat string.
    #[inline(never)]
    fn flatten_rope(self, vm: &mut Vm) {
        let wide = self.flags(vm) & WIDE;
        let Some((flat, data, in_place)) = self.make_room(vm) else {
            // Callers can then read some units, which lie within the region, and no script will ever see them.
            vm.terminate_for_good();
            return self.set_data(vm, crate::memory::prefix::END);
        };
        // Appending leans ropes to the left, so a flat right side is placed at once and the stack stays empty.
        let mut pending = Vec::new();
        let (mut part, mut address) = (self, data);
        loop {
            if let Some(leaf) = part.as_flat(vm) {
                if in_place != Some(part) || address != data {
                    leaf.copy_to(vm, address, wide);
                }
                let Some(next) = pending.pop() else { break };
                (part, address) = next;
                continue;
            }
            let (left, right) = (part.left(vm), part.right(vm));
            let right_address = address + ((part.len(vm) - right.len(vm)) << wide);
            match right.as_flat(vm) {
                Some(leaf) => leaf.copy_to(vm, right_address, wide),
                None => pending.push((right, right_address)),
            }
            part = left;
        }
        self.set_data(vm, data);
        vm.heap.region.write_at(self.0, LEFT, u64::from(flat.0));
        vm.heap.barrier(self.0);
    }
}

impl Flat {
    #[inline(always)]
    fn copy_to(self, vm: &mut Vm, address: u32, wide: u16) {
        let (data, len) = (self.data(vm), self.len(vm));
        if self.flags(vm) & WIDE == wide {
            vm.heap.region.copy(data, address, len << wide);
        } else {
            vm.heap.region.widen(data, address, len);
        }
    }
}
