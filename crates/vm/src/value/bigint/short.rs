//! The arithmetic of BigInts of up to a few thousand bits, on the stack. For these, `num-bigint`'s allocations would take most of
//! the time.

use super::BigInt;
use crate::Vm;
use crate::memory::Kind;
use crate::memory::cell::{HEADER_SIZE, header};
use crate::value::Arithmetic;
use ruint::algorithms::{add_nx1, addmul, div};

/// How many limbs there is room for. The lesser is quicker to clear.
const ROOMS: [usize; 2] = [10, 66];

/// A magnitude, the least significant limb first, with whether the number is negative.
type Signed<'a> = (&'a [u64], bool);

impl BigInt {
    /// `None` if an operand or the result is long, or if the operation throws or is a rare one.
    #[inline]
    pub(crate) fn apply_if_short(self, vm: &mut Vm, operator: Arithmetic, other: BigInt) -> Option<BigInt> {
        if let Some((left, right)) = self.to_small(vm).zip(other.to_small(vm))
            && let Some(result) = on_words(operator, left, right)
        {
            return Some(BigInt::from_i128(vm, result));
        }
        let (left, right) = (self.limb_count(vm) as usize, other.limb_count(vm) as usize);
        let room = match operator {
            Arithmetic::Mul => left + right,
            Arithmetic::Shl => left + 1 + usize::try_from(other.to_small(vm)? / 64).ok()?,
            _ => left.max(right) + 1,
        };
        if room <= ROOMS[0] {
            return self.apply_in::<{ ROOMS[0] }>(vm, operator, other, room);
        }
        (room <= ROOMS[1]).then(|| self.apply_in::<{ ROOMS[1] }>(vm, operator, other, room))?
    }

    fn apply_in<const N: usize>(self, vm: &mut Vm, operator: Arithmetic, other: BigInt, room: usize) -> Option<BigInt> {
        let (mut result, mut spare) = ([0; N], [0; N]);
        let [left, right] = [self, other].map(|operand| (operand.limbs(vm), operand.is_negative(vm)));
        let (limbs, is_negative) = on_limbs(operator, left, right, &mut result[..room], &mut spare[..room])?;
        let count = limbs.iter().rposition(|&limb| limb != 0).map_or(0, |last| last as u32 + 1);
        let cell =
            vm.allocate(HEADER_SIZE + 8 * count, header(count, Kind::BigInt, u16::from(is_negative && count > 0)));
        vm.heap.region.slice_mut(cell + HEADER_SIZE, count).copy_from_slice(&limbs[..count as usize]);
        Some(BigInt(cell))
    }
}

/// The magnitudes take at most 64 bits.
#[inline]
fn on_words(operator: Arithmetic, left: i128, right: i128) -> Option<i128> {
    match operator {
        Arithmetic::Add => Some(left + right),
        Arithmetic::Sub => Some(left - right),
        Arithmetic::Mul => left.checked_mul(right),
        Arithmetic::Div => left.checked_div(right),
        Arithmetic::Rem => left.checked_rem(right),
        Arithmetic::BitAnd => Some(left & right),
        Arithmetic::BitOr => Some(left | right),
        Arithmetic::BitXor => Some(left ^ right),
        Arithmetic::Shl => (0..63).contains(&right).then(|| left << right),
        Arithmetic::Sar => (0..127).contains(&right).then(|| left >> right),
        Arithmetic::Pow | Arithmetic::Shr => None,
    }
}

fn limb(limbs: &[u64], index: usize) -> u64 {
    limbs.get(index).copied().unwrap_or(0)
}

/// Turns a magnitude into the two's complement of its negation, or back.
fn negate(limbs: &mut [u64]) {
    limbs.iter_mut().for_each(|limb| *limb = !*limb);
    add_nx1(limbs, 1);
}

/// Says whether the two's complement was negative, and leaves its magnitude.
fn to_magnitude(limbs: &mut [u64]) -> bool {
    let is_negative = limbs.last().is_some_and(|&top| (top as i64) < 0);
    if is_negative {
        negate(limbs);
    }
    is_negative
}

/// `out` is zeros.
fn write_complement((magnitude, is_negative): Signed, out: &mut [u64]) {
    out[..magnitude.len()].copy_from_slice(magnitude);
    if is_negative {
        negate(out);
    }
}

/// `out` and `spare` are zeros, and have room for the result with its sign.
#[inline(always)]
fn on_limbs<'a>(
    operator: Arithmetic,
    (left, is_left_negative): Signed,
    (right, is_right_negative): Signed,
    out: &'a mut [u64],
    spare: &'a mut [u64],
) -> Option<Signed<'a>> {
    let signs_differ = is_left_negative != is_right_negative;
    let distance = || (right.len() <= 1 && !is_right_negative).then(|| (limb(right, 0) / 64, limb(right, 0) % 64));
    let is_negative = match operator {
        Arithmetic::Add | Arithmetic::Sub => {
            let (adds, mut carry) = (signs_differ == (operator == Arithmetic::Sub), false);
            for (index, place) in out.iter_mut().enumerate() {
                let (left, right) = (limb(left, index), limb(right, index));
                (*place, carry) = if adds { left.carrying_add(right, carry) } else { left.borrowing_sub(right, carry) };
            }
            is_left_negative != to_magnitude(out)
        }
        Arithmetic::Mul => {
            addmul(out, left, right);
            signs_differ
        }
        Arithmetic::Div | Arithmetic::Rem if !right.is_empty() => {
            out[..left.len()].copy_from_slice(left);
            spare[..right.len()].copy_from_slice(right);
            div(out, spare);
            return Some(if operator == Arithmetic::Div { (out, signs_differ) } else { (spare, is_left_negative) });
        }
        Arithmetic::BitAnd | Arithmetic::BitOr | Arithmetic::BitXor => {
            write_complement((left, is_left_negative), out);
            write_complement((right, is_right_negative), spare);
            for (place, &other) in out.iter_mut().zip(&*spare) {
                *place = match operator {
                    Arithmetic::BitAnd => *place & other,
                    Arithmetic::BitOr => *place | other,
                    _ => *place ^ other,
                };
            }
            to_magnitude(out)
        }
        Arithmetic::Shl => {
            let (whole, bits) = distance()?;
            for (index, place) in out[whole as usize..].iter_mut().enumerate() {
                *place = limb(left, index) << bits | limb(left, index.wrapping_sub(1)).unbounded_shr(64 - bits as u32);
            }
            is_left_negative
        }
        Arithmetic::Sar if !is_left_negative => {
            let (whole, bits) = distance()?;
            let kept = left.get(whole as usize..).unwrap_or_default();
            for (index, place) in out.iter_mut().enumerate() {
                *place = limb(kept, index) >> bits | limb(kept, index + 1).unbounded_shl(64 - bits as u32);
            }
            false
        }
        _ => return None,
    };
    Some((out, is_negative))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Options;
    use num_bigint::BigInt as Reference;

    #[test]
    fn it_agrees_with_the_long_arithmetic() {
        use Arithmetic::*;
        let edges = [0, 1, 63, 64, 65, 127, 128, 129, 255, 256, 570, 640, 2000].map(|bits| Reference::from(1) << bits);
        let near = edges.iter().flat_map(|edge: &Reference| [edge - 1, edge.clone(), edge * 0x9e37_79b9u32 / 3u32]);
        let numbers = Vec::from_iter(near.chain([64.into(), 200.into()]).flat_map(|number| [-&number, number]));
        let mut answered = 0;
        Vm::new(Options::default(), &[]).unwrap().enter(|vm| {
            for (left, right) in numbers.iter().flat_map(|left| numbers.iter().map(move |right| (left, right))) {
                let [first, second] = [left, right].map(|number| BigInt::from_num(vm, number).ok().unwrap());
                for operator in [Add, Sub, Mul, Div, Rem, BitAnd, BitOr, BitXor, Shl, Sar] {
                    let Some(short) = first.apply_if_short(vm, operator, second) else { continue };
                    let long = first.apply_in_full(vm, operator, second).ok().unwrap();
                    assert!(short.equals(vm, long), "{left} {operator:?} {right}");
                    answered += 1;
                }
            }
        });
        assert!(answered > 7 * numbers.len() * numbers.len());
    }
}
