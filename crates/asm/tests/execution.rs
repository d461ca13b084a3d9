//! Runs generated code, for the operations that take more than one instruction.
#![cfg(target_arch = "x86_64")]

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
    let cases: [Case; 4] = [
        (|m, a, b| m.shl(W32, a, b), |a, b| (a as u32).wrapping_shl(b).into()),
        (|m, a, b| m.sar(W32, a, b), |a, b| ((a as i32).wrapping_shr(b) as u32).into()),
        (|m, a, b| m.shr(W64, a, b), u64::wrapping_shr),
        (|m, a, b| m.rotate_left(W32, a, b), |a, b| (a as u32).rotate_left(b).into()),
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
    assert_eq!((table.offset, space.bytes(table)), (CodeOffset(0), masm.finish()));
    masm.clear();
    masm.branch_code(W32, Cond::Below, T1, 3, table.offset);
    masm.mov(W32, T1, 0);
    masm.jump_code(table.offset);
    let guard = space.install(&mut masm).unwrap();
    for (index, expected) in [(0, 10), (1, 11), (1 << 32 | 2, 12), (3, 10)] {
        assert_eq!(run(space, [index; 8], |m| m.call_code(guard.offset))[0], expected);
    }
}
