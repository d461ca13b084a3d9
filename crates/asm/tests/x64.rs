//! Checks the x86-64 encoder against a disassembler.

use glowplug_asm::Width::*;
use glowplug_asm::x64::Masm;
use glowplug_asm::x64::registers::*;
use glowplug_asm::{CodeOffset, Cond, Label, Mem, Reg, Width};
use iced_x86::{Decoder, Formatter, IntelFormatter, MemorySizeOptions};

const REGISTERS: [(Reg, [&str; 4]); 14] = [
    (T0, ["al", "ax", "eax", "rax"]),
    (T1, ["cl", "cx", "ecx", "rcx"]),
    (T2, ["dl", "dx", "edx", "rdx"]),
    (T3, ["sil", "si", "esi", "rsi"]),
    (T4, ["dil", "di", "edi", "rdi"]),
    (T5, ["r8b", "r8w", "r8d", "r8"]),
    (T6, ["r9b", "r9w", "r9d", "r9"]),
    (S0, ["bl", "bx", "ebx", "rbx"]),
    (S1, ["r12b", "r12w", "r12d", "r12"]),
    (S2, ["r13b", "r13w", "r13d", "r13"]),
    (S3, ["r14b", "r14w", "r14d", "r14"]),
    (S4, ["r15b", "r15w", "r15d", "r15"]),
    (SP, ["spl", "sp", "esp", "rsp"]),
    (FP, ["bpl", "bp", "ebp", "rbp"]),
];
const WIDTHS: [(Width, &str); 4] = [(W8, "byte"), (W16, "word"), (W32, "dword"), (W64, "qword")];

/// Assembles with a label bound at the start, and returns the length.
#[track_caller]
fn check(expected: &str, build: impl FnOnce(&mut Masm, Label)) -> usize {
    let mut masm = Masm::new();
    let start = masm.label();
    masm.bind(start);
    build(&mut masm, start);
    let mut formatter = IntelFormatter::new();
    let options = formatter.options_mut();
    options.set_number_base(iced_x86::NumberBase::Decimal);
    options.set_memory_size_options(MemorySizeOptions::Always);
    options.set_branch_leading_zeros(false);
    options.set_show_branch_size(false);
    let code = masm.link(CodeOffset(0));
    let lines = Decoder::new(64, code, 0).into_iter().map(|instruction| {
        let mut line = String::new();
        formatter.format(&instruction, &mut line);
        line.replace(" ptr ", "").replace("*1", "")
    });
    assert_eq!(lines.collect::<Vec<_>>().join("; "), expected);
    code.len()
}

#[test]
fn every_address_form() {
    for (base, [.., b]) in REGISTERS {
        for (disp, d) in [(0, ""), (127, "+127"), (128, "+128"), (-128, "-128"), (-129, "-129")] {
            check(&format!("mov r9,qword[{b}{d}]"), |m, _| m.mov(W64, T6, Mem::at(base, disp)));
            for (index, [.., i]) in REGISTERS.into_iter().filter(|&(index, _)| index != SP) {
                for (scale, s) in [(1, ""), (2, "*2"), (4, "*4"), (8, "*8")] {
                    let mem = Mem::indexed(base, index, scale, disp);
                    check(&format!("mov byte[{b}+{i}{s}{d}],sil"), |m, _| m.store(W8, mem, T3));
                    check(&format!("movsd xmm2,qword[{b}+{i}{s}{d}]"), |m, _| m.load_f64(F2, mem));
                }
            }
        }
    }
}

#[test]
fn every_register_at_every_width() {
    let mem = Mem::at(T1, 8);
    for (w, (width, size)) in WIDTHS.into_iter().enumerate() {
        check(&format!("mov {size}[rcx+8],100"), |m, _| m.store(width, mem, 100));
        for (first, names) in REGISTERS {
            let (a, whole) = (names[w], names[w.max(2)]);
            let mov = if w < 2 { "movzx" } else { "mov" };
            check(&format!("{mov} {whole},{size}[rcx+8]"), |m, _| m.mov(width, first, mem));
            check(&format!("mov {size}[rcx+8],{a}"), |m, _| m.store(width, mem, first));
            check(&format!("or {size}[rcx+8],{a}"), |m, _| m.or_to_memory(width, mem, first));
            check(&format!("test {a},{a}; jl 0"), |m, l| m.branch(width, Cond::Lt, first, 0, l));
            check(&format!("cmp {a},200; ja 0"), |m, l| m.branch(width, Cond::Above, first, 200, l));
            check(&format!("cmp {a},{size}[rcx+8]; jg 0"), |m, l| m.branch(width, Cond::Gt, first, mem, l));
            check(&format!("test {},128; jne 0", names[0]), |m, l| m.branch_test(width, Cond::Ne, first, 128, l));
            check(&format!("imul {whole},300"), |m, _| m.mul(width, first, 300));
            check(&format!("sar {whole},3; neg {whole}; not {whole}"), |m, _| {
                m.sar(width, first, 67);
                m.neg(width, first);
                m.not(width, first);
            });
            for (second, others) in REGISTERS.into_iter().filter(|&(second, _)| second != first) {
                let (b, other_whole) = (others[w], others[w.max(2)]);
                check(&format!("{mov} {whole},{b}"), |m, _| m.mov(width, first, second));
                check(&format!("xor {whole},{other_whole}"), |m, _| m.xor(width, first, second));
                check(&format!("imul {whole},{other_whole}"), |m, _| m.mul(width, first, second));
                check(&format!("test {a},{b}; je 0"), |m, l| m.branch_test(width, Cond::Eq, first, second, l));
                check(&format!("cmp {a},{b}; setle {0}; movzx {1},{0}", names[0], names[2]), |m, _| {
                    m.set_if(width, Cond::Le, first, first, second);
                });
            }
        }
    }
}

#[test]
fn every_register_in_the_remaining_forms() {
    for (reg, [_, _, half, r]) in REGISTERS {
        check(&format!("push {r}; push rax; pop rax; pop {r}"), |m, _| {
            m.push_pair(reg, T0);
            m.pop_pair(reg, T0);
        });
        check(&format!("tzcnt {r},rax"), |m, _| m.count_trailing_zeros64(reg, T0));
        check(&format!("call {r}"), |m, _| m.call_reg(reg));
        check(&format!("jmp {r}"), |m, _| m.jump_reg(reg));
        check(&format!("call qword[{r}]"), |m, _| m.call_mem(Mem::at(reg, 0)));
        check(&format!("lea {r},[0]"), |m, l| m.lea_label(reg, l));
        check(&format!("movsxd {r},{half}"), |m, _| m.sign_extend32(reg, reg));
        check(&format!("movsx {half},word[rax]"), |m, _| m.load_signed(W16, reg, Mem::at(T0, 0)));
        check(&format!("movq xmm1,{r}"), |m, _| m.bits_to_f64(F1, reg));
        check(&format!("movq {r},xmm3"), |m, _| m.f64_to_bits(reg, FLOATS[0]));
        check(&format!("xorps xmm1,xmm1; cvtsi2sd xmm1,{half}"), |m, _| m.int32_to_f64(F1, reg));
        check(&format!("test ecx,ecx; cmove {r},rdx"), |m, _| m.move_if(W32, Cond::Eq, T1, 0, reg, T2));
    }
}

#[test]
fn encodings_are_the_shortest() {
    assert_eq!(check("xor eax,eax", |m, _| m.mov_imm64(T0, 0)), 2);
    assert_eq!(check("mov eax,4294967295", |m, _| m.mov(W32, T0, -1)), 5);
    assert_eq!(check("mov rax,18446744073709551615", |m, _| m.mov(W64, T0, -1)), 7);
    assert_eq!(check("mov r8,4294967296", |m, _| m.mov_imm64(T5, 1 << 32)), 10);
    assert_eq!(check("add ecx,127", |m, _| m.add(W32, T1, 127)), 3);
    assert_eq!(check("add eax,128", |m, _| m.add(W32, T0, 128)), 5);
    assert_eq!(check("cmp byte[rax],1; je 0", |m, l| m.branch(W8, Cond::Eq, Mem::at(T0, 0), 1, l)), 5);
    assert_eq!(check("", |m, _| m.mov(W64, T0, T0)), 0);
    for (padding, jump_len) in [(126, 2), (127, 5)] {
        let len = check(&format!("{}jmp 0", "ret; ".repeat(padding)), |m, l| {
            (0..padding).for_each(|_| m.ret());
            m.jump(l);
        });
        assert_eq!(len, padding + jump_len);
    }
}

#[test]
fn padding_is_made_of_nops() {
    for used in 1..16 {
        let mut masm = Masm::new();
        masm.data(&vec![0x90; used]);
        masm.align(16);
        assert_eq!(masm.position(), 16);
        assert!(
            Decoder::new(64, masm.link(CodeOffset(0)), 0).into_iter().all(|i| i.mnemonic() == iced_x86::Mnemonic::Nop)
        );
    }
}

#[test]
fn listed_fields_are_whole() {
    let expected = "mov eax,0; cmp ecx,1; jne 0; mov dword[r12+2],3; mov rdx,4294967300; \
                    mov r11d,2147483648; mov r10,qword[rbx+r11]; mov qword[rax],r10";
    check(expected, |m, l| {
        m.mov_listed(T0, 0);
        m.branch_listed(Cond::Ne, T1, 1, l);
        let near = m.listed_mem(S1, 2);
        m.store_listed(near, 3);
        m.mov_imm64_listed(T2, 1, 4);
        let far = m.listed_mem(S0, 1 << 31);
        m.store(W64, Mem::at(T0, 0), far);
    });
}
