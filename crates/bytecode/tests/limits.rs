//! Programs that are very long, very deep or cut short give a result or an error, and never a panic.

use glowplug_bytecode::{CompileError, Goal, Options, Source, StackLimit, compile};

/// Compiles everything with 512 KiB of stack.
fn check(text: &str) -> Result<(), CompileError> {
    let marker = 0_u8;
    let stack_limit = StackLimit { lowest: &raw const marker as usize - (512 << 10), ..StackLimit::default() };
    let options = Options { stack_limit, eager: true, ..Options::default() };
    compile(Source::Latin1(text.as_bytes()), Goal::Script, options).map(drop)
}

fn numbered(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect()
}

#[test]
fn long_flat_programs_compile() {
    const COUNT: usize = 70_000;
    let chains =
        ["+a", "-a*a", "&&a", "||a", "??a", "==a", "<a", ",a"].map(|link| format!("x=a{}", link.repeat(COUNT)));
    let others = [
        format!("if(a{});", "&&a".repeat(COUNT)),
        "if(a)b;else ".repeat(COUNT) + ";",
        "a?b:".repeat(COUNT) + "c",
        format!("f({})", "a,".repeat(COUNT)),
        format!("[{}]", "a,".repeat(COUNT)),
        format!("`{}`", "${a}b".repeat(COUNT)),
        format!("({{{}}})", numbered(COUNT, |n| format!("k{n}:1,"))),
        format!("switch(a){{{}}}", numbered(COUNT, |n| format!("case {n}:let v{n}=1;break;"))),
        format!("(function(){{{}}})", numbered(COUNT, |n| format!("var v{n}=1;let w{n}=v{n};"))),
        format!("(function(){{let[{}]=a}})", numbered(COUNT, |n| format!("v{n},"))),
    ];
    for text in chains.iter().chain(&others) {
        assert_eq!(check(text), Ok(()), "{}", &text[..40]);
    }
}

#[test]
fn deep_nesting_is_refused() {
    const DEPTH: usize = 50_000;
    let pairs = [
        ("(", ")"),
        ("[", "]"),
        ("{", "}"),
        ("!", ""),
        ("a=", ""),
        ("a=>", ""),
        ("a?", ":b"),
        ("a**", ""),
        ("new ", ""),
        ("`${", "}`"),
        ("while(a)", ""),
        ("function f(){", "}"),
        ("(class extends ", "{})"),
        ("", ".b"),
        ("", "()"),
        ("", "?.b()"),
    ];
    for (open, close) in pairs {
        let text = open.repeat(DEPTH) + "a" + &close.repeat(DEPTH);
        assert!(check(&text).is_err_and(|error| error.too_deep), "{open}a{close}");
    }
}

#[test]
fn a_function_that_needs_too_many_registers_is_refused() {
    let text = format!("({{{}...rest}}=a)", numbered(70_000, |n| format!("k{n},")));
    assert_eq!(check(&text).unwrap_err().message, "Function is too large to compile");
}

#[test]
fn every_prefix_of_a_program_compiles_or_has_its_error_inside_it() {
    let programs =
        [include_str!("golden/classes.js"), include_str!("golden/control.js"), include_str!("golden/expressions.js")];
    for program in programs {
        for end in 0..program.len() {
            if let Err(error) = check(&program[..end]) {
                assert!(error.start <= error.end && error.end as usize <= end, "{}", &program[..end]);
            }
        }
    }
}
