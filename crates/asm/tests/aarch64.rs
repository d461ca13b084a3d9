//! Checks the AArch64 encoder against a disassembler.

use glowplug_asm::Width::*;
use glowplug_asm::aarch64::Masm;
use glowplug_asm::aarch64::registers::*;
use glowplug_asm::{CodeOffset, Cond, GREATER, LESS, Label, Mem, UNORDERED};
use yaxpeax_arch::{Decoder, U8Reader};
use yaxpeax_arm::armv8::a64::InstDecoder;

fn disassemble(word: &[u8]) -> String {
    InstDecoder::default().decode(&mut U8Reader::new(word)).unwrap().to_string()
}

/// Assembles with a label bound at the start.
#[track_caller]
fn check(expected: &str, build: impl FnOnce(&mut Masm, Label)) {
    let mut masm = Masm::new();
    let start = masm.label();
    masm.bind(start);
    build(&mut masm, start);
    assert_eq!(Vec::from_iter(masm.link(CodeOffset(0)).chunks(4).map(disassemble)).join("; "), expected);
}

#[test]
fn addresses() {
    check("ldr x0, [sp, #0x7ff8]", |m, _| m.mov(W64, T0, Mem::at(SP, 32760)));
    check("ldur w0, [x19, #-0x100]", |m, _| m.mov(W32, T0, Mem::at(S0, -256)));
    check("ldurh w0, [x19, #0x3]", |m, _| m.mov(W16, T0, Mem::at(S0, 3)));
    check("mov x14, #0xfffffffffffffeff; strb wzr, [x19, x14]", |m, _| m.store(W8, Mem::at(S0, -257), 0));
    check("ldr d1, [x23, x3, lsl #3]", |m, _| m.load_f64(F1, Mem::indexed(S4, T1, 8, 0)));
    check("ldrsh w0, [x23, x3]", |m, _| m.load_signed(W16, T0, Mem::indexed(S4, T1, 1, 0)));
    check("fcvt s7, d2; add x14, x23, x3, lsl #3; str s7, [x14, #0x4]", |m, _| {
        m.store_f32(Mem::indexed(S4, T1, 8, 4), F2)
    });
    check("ldur x16, [x29, #-0x8]; mov w14, #0x100000; add x14, x14, x3, lsl #1; str x16, [x23, x14]", |m, _| {
        m.store(W64, Mem::indexed(S4, T1, 2, 1 << 20), Mem::at(FP, -8))
    });
    check("add w0, w0, w3, lsl #2; sub w0, w0, #0x1, lsl #12; sub w0, w0, #0x1", |m, _| {
        m.lea(W32, T0, Mem::indexed(T0, T1, 4, -0x1001))
    });
    check(
        "add x17, x23, w2; mov w16, #0x2; ldrb w15, [x17, #0x5]; orr w15, w15, w16; strb w15, [x17, #0x5]",
        |m, _| {
            let cell = m.low_half_mem(S4, T2);
            m.or_to_memory(W8, cell.plus(5), 2);
        },
    );
}

#[test]
fn constants_are_the_shortest() {
    check("mov w0, #0x0", |m, _| m.mov_imm64(T0, 0));
    check("mov w0, #0xfffffffe", |m, _| m.mov(W32, T0, -2));
    check("mov x0, #0xfffffffffffffffe", |m, _| m.mov(W64, T0, -2));
    check("mov x0, #0xfff900000000; movk x0, #0xffff, lsl #48", |m, _| m.mov_imm64(T0, 0xffff_fff9 << 32));
    check("mov x0, #0xff00ff00ff00ff0", |m, _| m.mov_imm64(T0, 0x0ff0_0ff0_0ff0_0ff0));
    check("mov w14, #0x1234; and w0, w0, w14", |m, _| m.and(W32, T0, 0x1234));
    check("sub sp, sp, #0x1, lsl #12; sub sp, sp, #0x10", |m, _| m.sub(W64, SP, 0x1010));
    check("mov w14, #0x10; movk w14, #0x100, lsl #16; add sp, sp, x14", |m, _| m.add(W64, SP, 0x100_0010));
}

#[test]
fn every_logical_immediate() {
    for size in [2, 4, 8, 16, 32] {
        for (ones, rotation) in (1..size).flat_map(|ones| (0..size).map(move |rotation| (ones, rotation))) {
            let element = (1u32 << ones) - 1;
            let value = (0..32).step_by(size).fold(0, |all, at| all | element << at).rotate_left(rotation as u32);
            check(&format!("eor w0, w0, #{value:#x}"), |m, _| m.xor(W32, T0, value as i32));
        }
    }
}

#[test]
fn arithmetic() {
    check("lsl w0, w0, #0x3; lsr x0, x0, #0x20; asr w0, w0, w3", |m, _| {
        m.shl(W32, T0, 35);
        m.shr(W64, T0, 32);
        m.sar(W32, T0, T1);
    });
    check("neg w0, w0; mvn x0, x0; sxtw x0, w3; mul x0, x0, x2", |m, _| {
        m.neg(W32, T0);
        m.not(W64, T0);
        m.sign_extend32(T0, T1);
        m.mul(W64, T0, T2);
    });
    check("sdiv w16, w0, w3; msub w3, w16, w3, w0; mov w0, w16", |m, _| m.div_rem32(T0, T1, T0, T1));
    check("smull x16, w0, w3; mov w0, w16; cmp x16, w0, sxtw; b.ne $-0xc", |m, l| m.mul32_checked(T0, T1, l));
    check("clz w0, w3; rbit x0, x3; clz x0, x0", |m, _| {
        m.count_leading_zeros32(T0, T1);
        m.count_trailing_zeros64(T0, T1);
    });
}

#[test]
fn comparisons() {
    check("cbnz x0, $+0x0", |m, l| m.branch(W64, Cond::Ne, T0, 0, l));
    check("ldur x16, [x23, #-0x40]; cmp sp, x16; b.lo $-0x8", |m, l| {
        m.branch(W64, Cond::Below, SP, Mem::at(S4, -64), l)
    });
    check("sxtb w15, w0; cmn w15, #0x1; b.lt $-0x8", |m, l| m.branch(W8, Cond::Lt, T0, 255, l));
    check("ldrh w15, [x0, #0x2]; tst w15, #0x100; b.eq $-0x8", |m, l| {
        m.branch_test(W16, Cond::Eq, Mem::at(T0, 2), 0x100, l)
    });
    check("cmp w3, w2; cset w0, hi", |m, _| m.set_if(W32, Cond::Above, T0, T1, T2));
    check("cmp w0, #0xff; mov w16, #0xff; csel x0, x16, x0, gt", |m, _| m.move_if(W32, Cond::Gt, T0, 255, T0, 255));
    check("ldr w15, [x3, #0x8]; subs w15, w15, #0x4; str w15, [x3, #0x8]; b.mi $-0xc", |m, l| {
        m.count_down(Mem::at(T1, 8), 4, true, l)
    });
}

#[test]
fn a_shape_check_loads_only_the_shape() {
    check("mov w16, #0x2340; movk w16, #0x1, lsl #16; ldr w15, [x23, x0]; cmp w15, w16; b.ne $-0x10", |m, l| {
        m.branch_listed(Cond::Ne, Mem::indexed(S4, T0, 1, 0), 0x1_2340, l)
    });
}

#[test]
fn doubles() {
    check("fadd d0, d0, d1; fsub d0, d0, d1; fmul d0, d0, d1; ldr d7, [x0, #0x8]; fdiv d31, d31, d7", |m, _| {
        m.add_f64(F0, F1);
        m.sub_f64(F0, F1);
        m.mul_f64(F0, F1);
        m.div_f64(FLOATS[15], Mem::at(T0, 8));
    });
    check("fabs d0, d1; fsqrt d0, d1; frintm d0, d1; frintp d0, d1; frintz d0, d1; fmov d0, d1", |m, _| {
        for operation in
            [Masm::abs_f64, Masm::sqrt_f64, Masm::floor_f64, Masm::ceil_f64, Masm::trunc_f64, Masm::move_f64]
        {
            operation(m, F0, F1);
        }
    });
    check("fcvtzs x0, d1; fcmp d1, d1; ccmp x0, #0x1, #0x1, vc; ccmn x0, #0x1, #0x1, vc; b.vs $-0x10", |m, l| {
        m.truncate_f64_to_int64(T0, F1, l)
    });
    check("fcvtzs w0, d1; scvtf d7, w0; fmov x16, d7; fmov x15, d1; cmp x16, x15; b.ne $-0x14", |m, l| {
        m.f64_to_int32_exact(T0, F1, l)
    });
    check("fcmp d0, d1; b.lt $-0x4", |m, l| m.branch_f64(LESS | UNORDERED, F0, F1, l));
    check("fcmp d0, d1; b.mi $-0x4; b.gt $-0x8", |m, l| m.branch_f64(LESS | GREATER, F0, F1, l));
}

#[test]
fn frames_and_calls() {
    check("stp x29, x30, [sp, #-0x10]!; mov x29, sp", |m, _| m.enter_frame());
    check("mov sp, x29; ldp x29, x30, [sp], #0x10; ret", |m, _| {
        m.leave_frame();
        m.ret();
    });
    check("ldp xzr, x23, [sp], #0x10", |m, _| m.pop_pair(S4, S4));
    check("stp xzr, x30, [sp, #-0x10]!; bl $-0x4; ldp xzr, x30, [sp], #0x10", |m, l| m.call_leaf(l));
    check("ldr x16, [x22, #0x10]; blr x16", |m, _| m.call_mem(Mem::at(S3, 16)));
    check("bl $+0x400", |m, _| m.call_code(CodeOffset(0x400)));
    check("adr x16, $+0xc; add x16, x16, w3, lsl #2; br x16; b $-0xc; b $-0x10", |m, l| m.jump_table(T1, &[l, l]));
}

#[test]
fn far_labels() {
    let mut masm = Masm::new();
    let (start, end) = (masm.label(), masm.label());
    masm.bind(start);
    masm.lea_label(T0, end);
    masm.branch(W32, Cond::Eq, T0, 0, end);
    (0..1 << 18).for_each(|_| masm.ret());
    masm.branch(W32, Cond::Eq, T0, 0, start);
    masm.bind(end);
    let lines = masm.link(CodeOffset(0xff0)).chunks(4).map(disassemble).filter(|line| line != "ret");
    assert_eq!(
        Vec::from_iter(lines).join("; "),
        "adrp x0, $+0x101000; add x0, x0, #0xc; cbz w0, $+0x60004; b $+0x8; b $+0xa0010; cbnz w0, $+0x8; b $-0x100018"
    );
}
