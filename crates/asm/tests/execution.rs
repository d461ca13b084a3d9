//! Runs generated code, to hold each CPU to the same meanings.
#![cfg(any(target_arch = "x86_64", all(target_arch = "aarch64", target_os = "linux")))]

use glowplug_asm::Width::*;
use glowplug_asm::*;

const ALL: [Reg; 8] = [T0, T1, T2, T3, T4, T5, T6, S1];
const DOUBLES: [f64; 14] = [
    0.0,
    -0.0,
    1.0,
    -1.5,
    2.5,
    2147483647.0,
    2147483648.0,
    -2147483648.0,
    -2147483649.0,
    9e18,
    1e19,
    f64::INFINITY,
    f64::NEG_INFINITY,
    f64::NAN,
];

/// Runs `body` with the registers of `ALL` set to `values`, and returns them as it left them.
fn run(space: &mut CodeSpace, mut values: [u64; 8], body: impl FnOnce(&mut Masm)) -> [u64; 8] {
    let slots = || ALL.into_iter().zip((0..).map(|index| Mem::at(S0, index * 8)));
    let mut masm = Masm::new();
    masm.enter_frame();
    masm.push_pair(S0, S1);
    masm.mov(W64, S0, ARG[0]);
    slots().for_each(|(reg, slot)| masm.mov(W64, reg, slot));
    body(&mut masm);
    slots().for_each(|(reg, slot)| masm.store(W64, slot, reg));
    masm.pop_pair(S0, S1);
    masm.leave_frame();
    masm.ret();
    let range = space.install(&mut masm).unwrap();
    // SAFETY: the code above is a C function that takes a pointer to eight words.
    let function: extern "C" fn(&mut [u64; 8]) = unsafe { std::mem::transmute(space.address(range.offset)) };
    function(&mut values);
    space.free(range);
    values
}

/// Runs `body` with two doubles in `F0` and `F1`. Returns `T0`, or `None` if it jumped to the label.
fn run_doubles(space: &mut CodeSpace, a: f64, b: f64, body: impl FnOnce(&mut Masm, Label)) -> Option<u64> {
    let after = run(space, [a.to_bits(), b.to_bits(), 0, 0, 0, 0, 0, 0], |m| {
        let taken = m.label();
        m.bits_to_f64(F0, T0);
        m.bits_to_f64(F1, T1);
        body(m, taken);
        m.mov(W32, T2, 1);
        m.bind(taken);
    });
    (after[2] == 1).then_some(after[0])
}

fn distinct_values() -> [u64; 8] {
    std::array::from_fn(|index| 0x9e37_79b9_7f4a_7c15u64.wrapping_mul(index as u64 + 1))
}

#[test]
fn shifts_take_any_registers_and_keep_the_rest() {
    let space = &mut CodeSpace::new().unwrap();
    type Case = (fn(&mut Masm, Reg, Reg), fn(u64, u32) -> u64);
    let cases: [Case; 3] = [
        (|m, a, b| m.shl(W32, a, b), |a, b| (a as u32).wrapping_shl(b).into()),
        (|m, a, b| m.sar(W32, a, b), |a, b| ((a as i32).wrapping_shr(b) as u32).into()),
        (|m, a, b| m.shr(W64, a, b), u64::wrapping_shr),
    ];
    for before in [distinct_values(), distinct_values().map(|value| value << 6)] {
        for (emit, meaning) in cases {
            for (dst, count) in (0..64).map(|n| (n / 8, n % 8)) {
                let mut expected = before;
                expected[dst] = meaning(before[dst], before[count] as u32);
                assert_eq!(run(space, before, |m| emit(m, ALL[dst], ALL[count])), expected);
            }
        }
    }
}

#[test]
fn division_takes_any_registers_and_keeps_the_rest() {
    let space = &mut CodeSpace::new().unwrap();
    let before = distinct_values();
    for [q, r, a, b] in (0..625).map(|n| [n % 5, n / 5 % 5, n / 25 % 5, n / 125]).filter(|[q, r, ..]| q != r) {
        let mut expected = before;
        expected[q] = u64::from((before[a] as i32 / before[b] as i32) as u32);
        expected[r] = u64::from((before[a] as i32 % before[b] as i32) as u32);
        assert_eq!(run(space, before, |m| m.div_rem32(ALL[q], ALL[r], ALL[a], ALL[b])), expected);
    }
}

#[test]
fn leading_zeros() {
    let space = &mut CodeSpace::new().unwrap();
    for value in [0, 1, 0x8000_0000, 0x1_0000_0000, 0xffff] {
        let after = run(space, [value; 8], |m| m.count_leading_zeros32(T0, T0));
        assert_eq!(after[0], u64::from((value as u32).leading_zeros()));
    }
}

#[test]
fn double_branches_for_every_set_of_outcomes() {
    let space = &mut CodeSpace::new().unwrap();
    let nan = f64::NAN;
    for (a, b, outcome) in
        [(1.0, 2.0, LESS), (0.0, -0.0, EQUAL), (2.0, 1.0, GREATER), (nan, 1.0, UNORDERED), (1.0, nan, UNORDERED)]
    {
        for mask in 0..16 {
            let taken = run_doubles(space, a, b, |m, l| m.branch_f64(mask, F0, F1, l)).is_none();
            assert_eq!(taken, mask & outcome != 0, "{a} {b} {mask}");
        }
    }
}

#[test]
fn conversions_to_integers() {
    let space = &mut CodeSpace::new().unwrap();
    for value in DOUBLES {
        let exact = (f64::from(value as i32).to_bits() == value.to_bits()).then_some(u64::from(value as i32 as u32));
        assert_eq!(run_doubles(space, value, 0.0, |m, l| m.f64_to_int32_exact(T0, F0, l)), exact);
        let truncated = (value.abs() < 2f64.powi(63)).then_some(value as i64 as u64);
        assert_eq!(run_doubles(space, value, 0.0, |m, l| m.truncate_f64_to_int64(T0, F0, l)), truncated);
    }
}

#[test]
fn double_arithmetic() {
    let space = &mut CodeSpace::new().unwrap();
    type Case = (fn(&mut Masm), fn(f64) -> f64);
    let cases: [Case; 9] = [
        (|m| m.add_f64(F1, F0), |x| 3.0 + x),
        (|m| m.sub_f64(F1, F0), |x| 3.0 - x),
        (|m| m.mul_f64(F1, F0), |x| 3.0 * x),
        (|m| m.div_f64(F1, F0), |x| 3.0 / x),
        (|m| m.sqrt_f64(F1, F0), f64::sqrt),
        (|m| m.floor_f64(F1, F0), f64::floor),
        (|m| m.ceil_f64(F1, F0), f64::ceil),
        (|m| m.trunc_f64(F1, F0), f64::trunc),
        (
            |m| {
                m.store_f32(Mem::at(S0, 0), F0);
                m.load_f32(F1, Mem::at(S0, 0));
            },
            |x| f64::from(x as f32),
        ),
    ];
    for (emit, meaning) in cases {
        for value in DOUBLES {
            let bits = run_doubles(space, value, 3.0, |m, _| {
                emit(m);
                m.f64_to_bits(T0, F1);
            });
            assert_eq!(format!("{:?}", f64::from_bits(bits.unwrap())), format!("{:?}", meaning(value)));
        }
    }
}

#[test]
fn jump_tables_and_calls_between_pieces() {
    let space = &mut CodeSpace::new().unwrap();
    let mut masm = Masm::new();
    let targets = [masm.label(), masm.label(), masm.label()];
    masm.jump_table(T1, &targets);
    for (result, target) in (10..).zip(targets) {
        masm.bind(target);
        masm.mov(W32, T0, result);
        masm.ret();
    }
    let table = space.install(&mut masm).unwrap();
    assert_eq!((table.offset, space.bytes(table)), (CodeOffset(0), masm.link(table.offset)));
    masm.clear();
    masm.enter_frame();
    masm.move_if(W32, Cond::AboveEq, T1, 3, T1, 0);
    masm.call_code(table.offset);
    masm.leave_frame();
    masm.ret();
    let guard = space.install(&mut masm).unwrap();
    for (index, expected) in [(0, 10), (1, 11), (1 << 32 | 2, 12), (3, 10)] {
        assert_eq!(run(space, [index; 8], |m| m.call_code(guard.offset))[0], expected);
    }
}

const WIDTHS: [(Width, u32); 4] = [(W8, 8), (W16, 16), (W32, 32), (W64, 64)];
/// Around the limits of each kind of immediate.
const CONSTANTS: [i32; 22] = [
    0,
    1,
    -1,
    127,
    128,
    -128,
    255,
    -256,
    -257,
    0xfff,
    0x1000,
    0x1001,
    -0x1001,
    0x7ff8,
    0x8000,
    0xffff,
    0xff_f000,
    0x100_0001,
    0x5555_5555,
    0x1234_5678,
    i32::MAX,
    i32::MIN,
];

fn pairs_of_constants() -> impl Iterator<Item = (i32, i32)> {
    CONSTANTS.into_iter().flat_map(|a| CONSTANTS.map(|b| (a, b)))
}

/// `T0` and the first word at `S0` hold `a`; `T1` and the second hold `b`.
fn run_pair(space: &mut CodeSpace, a: i32, b: i32, body: impl FnOnce(&mut Masm, [[Src; 3]; 2])) -> [u64; 8] {
    let sources = [[T0.into(), Mem::at(S0, 0).into(), a.into()], [T1.into(), Mem::at(S0, 8).into(), b.into()]];
    run(space, [a as u64, b as u64, 0, 0, 0, 0, 0, 0], |m| body(m, sources))
}

#[test]
fn comparisons_at_every_width_with_every_kind_of_source() {
    use Cond::*;
    let space = &mut CodeSpace::new().unwrap();
    for ((width, bits), (a, b)) in
        WIDTHS.into_iter().flat_map(|width| pairs_of_constants().map(move |pair| (width, pair)))
    {
        let [left, right] = [a, b].map(|value| value << 32u32.saturating_sub(bits));
        let conds = [Eq, Ne, Lt, Le, Gt, Ge, Below, BelowEq, Above, AboveEq];
        let after = run_pair(space, a, b, |m, [lefts, rights]| {
            for (lhs, rhs) in lefts[..2].iter().flat_map(|&lhs| rights.map(|rhs| (lhs, rhs))) {
                for (bit, cond) in conds.into_iter().enumerate() {
                    let [otherwise, disjoint] = [m.label(), m.label()];
                    m.set_if(width, cond, T4, lhs, rhs);
                    m.shl(W64, T4, 4 * bit as i32);
                    m.add(W64, T2, T4);
                    m.branch(width, cond.invert(), lhs, rhs, otherwise);
                    m.add(W64, T2, T4);
                    m.bind(otherwise);
                    m.branch_test(width, Eq, lhs, rhs, disjoint);
                    m.add(W32, T3, 1);
                    m.bind(disjoint);
                }
            }
        });
        let expected = (0..).zip(conds).map(|(bit, cond)| (12 * u64::from(cond.holds(left, right))) << (4 * bit)).sum();
        assert_eq!(after[2..4], [expected, 60 * u64::from(left & right != 0)], "{width:?} {a} {b}");
    }
}

#[test]
fn arithmetic_with_every_kind_of_source() {
    let space = &mut CodeSpace::new().unwrap();
    type Case = (fn(&mut Masm, Width, Src), fn(i64, i64) -> i64);
    let cases: [Case; 7] = [
        (|m, width, b| m.add(width, T0, b), |a, b| a + b),
        (|m, width, b| m.sub(width, T0, b), |a, b| a - b),
        (|m, width, b| m.mul(width, T0, b), |a, b| a * b),
        (|m, width, b| m.and(width, T0, b), |a, b| a & b),
        (|m, width, b| m.or(width, T0, b), |a, b| a | b),
        (|m, width, b| m.xor(width, T0, b), |a, b| a ^ b),
        (|m, width, b| m.mov(width, T0, b), |_, b| b),
    ];
    let checked: [fn(&mut Masm, Src, Label); 3] =
        [|m, b, l| m.add32_checked(T0, b, l), |m, b, l| m.sub32_checked(T0, b, l), |m, b, l| m.mul32_checked(T0, b, l)];
    for ((a, b), kind) in pairs_of_constants().zip((0..3).cycle()) {
        for (index, (emit, meaning)) in cases.into_iter().enumerate() {
            let exact = meaning(a.into(), b.into());
            for (width, expected) in [(W32, u64::from(exact as u32)), (W64, exact as u64)] {
                assert_eq!(run_pair(space, a, b, |m, [_, b]| emit(m, width, b[kind]))[0], expected, "{index} {a} {b}");
            }
            let Some(emit) = checked.get(index) else { continue };
            let after = run_pair(space, a, b, |m, [_, b]| {
                let overflow = m.label();
                emit(m, b[kind], overflow);
                m.mov(W32, T2, 1);
                m.bind(overflow);
            });
            assert_eq!(
                (after[0], after[2] == 1),
                (u64::from(exact as u32), i32::try_from(exact).is_ok()),
                "{index} {a} {b}"
            );
        }
    }
}

#[test]
fn every_form_of_address_reaches_its_place() {
    let space = &mut CodeSpace::new().unwrap();
    for ((width, bits), disp) in WIDTHS.into_iter().flat_map(|width| CONSTANTS.map(|disp| (width, disp))) {
        for scale in [0u8, 1, 2, 4, 8] {
            let after = run(space, [0, 3, 0, 0, 0, 0, 0, u64::MAX - 1], |m| {
                m.mov_imm64(T0, (56 - 3 * i64::from(scale) - i64::from(disp)) as u64);
                m.add(W64, T0, S0);
                let mem = if scale == 0 { Mem::at(T0, disp) } else { Mem::indexed(T0, T1, scale, disp) };
                m.mov(width, T2, mem);
                m.add_to_memory(width, mem, 0x1001);
                m.mov(width, T3, mem);
                m.lea(W64, T4, mem);
                m.sub(W64, T4, S0);
            });
            assert_eq!(
                after[2..5],
                [u64::MAX - 1, 0xfff, 56].map(|word| word & u64::MAX >> (64 - bits)),
                "{width:?} {disp} {scale}"
            );
        }
    }
}

#[test]
fn wide_constants_and_listed_offsets() {
    let space = &mut CodeSpace::new().unwrap();
    for (high, low) in pairs_of_constants().map(|(high, low)| (high as u32, low as u32)) {
        let whole = u64::from(high) << 32 | u64::from(low);
        let after = run(space, [7; 8], |m| {
            m.mov_imm64(T0, whole);
            m.mov_imm64_listed(T1, high, low);
            m.mov_listed(T2, low);
            m.mov(W64, T4, S0);
            m.sub(W64, T4, T2);
            let first = m.listed_mem(T4, low);
            m.mov(W64, T3, first);
            m.set_high_half(T2, high);
        });
        assert_eq!(after[..4], [whole, whole, whole, 7]);
    }
}

#[test]
fn branches_reach_across_megabytes() {
    const BLOCKS: u64 = 300_000;
    let after = run(&mut CodeSpace::new().unwrap(), [0; 8], |m| {
        let [top, end, far] = [m.label(), m.label(), m.label()];
        m.lea_label(T3, far);
        m.bind(top);
        m.add(W32, T0, 1);
        m.branch(W32, Cond::Eq, T0, 3, end);
        for block in 0..BLOCKS {
            let next = m.label();
            if block % 50_000 == 0 {
                m.jump_table(T2, &vec![next; 40_000]);
            } else {
                m.branch(W32, Cond::Eq, T0, 0, end);
            }
            m.bind(next);
            m.add(W32, T1, 1);
        }
        m.branch(W32, Cond::Ne, T0, 0, top);
        m.bind(end);
        m.jump_reg(T3);
        m.mov(W32, T0, 0);
        m.bind(far);
    });
    assert_eq!(after[..2], [3, 2 * BLOCKS]);
}

#[test]
fn wide_division_and_rotation_take_any_registers_and_keep_the_rest() {
    let space = &mut CodeSpace::new().unwrap();
    type Case = (fn(&mut Masm, Reg, Reg), fn(u64, u64) -> u64);
    let cases: [Case; 9] = [
        (|m, a, _| m.reverse_bytes(W64, a), |a, _| a.swap_bytes()),
        (|m, a, _| m.reverse_bytes(W32, a), |a, _| (a as u32).swap_bytes().into()),
        (|m, a, b| m.divide(W64, false, false, a, b), |a, b| a / b),
        (|m, a, b| m.divide(W64, true, true, a, b), |a, b| (a as i64 % b as i64) as u64),
        (|m, a, b| m.divide(W32, true, false, a, b), |a, b| ((a as i32 / b as i32) as u32).into()),
        (|m, a, b| m.divide(W32, false, true, a, b), |a, b| (a as u32 % b as u32).into()),
        (|m, a, b| m.rotate_right(W64, a, b), |a, b| a.rotate_right(b as u32)),
        (|m, a, b| m.rotate_right(W32, a, b), |a, b| (a as u32).rotate_right(b as u32).into()),
        (|m, a, b| m.count_leading_zeros64(a, b), |_, b| b.leading_zeros().into()),
    ];
    let before = distinct_values();
    for ((emit, meaning), (a, b)) in cases.into_iter().flat_map(|case| (0..64).map(move |n| (case, (n / 8, n % 8)))) {
        let mut expected = before;
        expected[a] = meaning(before[a], before[b]);
        assert_eq!(run(space, before, |m| emit(m, ALL[a], ALL[b])), expected);
    }
}

#[test]
fn singles_and_rounding_to_even() {
    let space = &mut CodeSpace::new().unwrap();
    for value in DOUBLES.into_iter().filter(|value| !value.is_nan()) {
        let after = run(space, [value.to_bits(); 8], |m| {
            m.bits_to_f64(F0, T0);
            m.nearest_f64(F1, F0);
            m.f64_to_bits(T1, F1);
            m.f64_to_single_bits(T2, F0);
            m.single_bits_to_f64(F2, T2);
            m.f64_to_bits(T3, F2);
        });
        let single = value as f32;
        assert_eq!(
            after[1..4],
            [value.round_ties_even().to_bits(), single.to_bits().into(), f64::from(single).to_bits()]
        );
    }
}

#[test]
fn saved_sets_of_registers_come_back() {
    let after = run(&mut CodeSpace::new().unwrap(), distinct_values(), |m| {
        m.bits_to_f64(F2, T0);
        m.push_kept();
        m.push_changed();
        ALL.into_iter().for_each(|reg| m.mov(W32, reg, 0));
        m.zero_f64(F2);
        m.pop_changed();
        m.pop_kept();
        m.f64_to_bits(T0, F2);
    });
    assert_eq!(after, distinct_values());
}
