//! What the parser refuses, with which message and where, and the look-alikes that it must accept.

use glowplug_syntax::{CompileError, Goal, ParseOptions, Source, Surroundings, parse};

/// Inner functions must give the same verdict whether they are skimmed or built.
fn check(text: &str, goal: Goal) -> Result<(), CompileError> {
    let units: Vec<u16> = text.encode_utf16().collect();
    let surroundings = match goal {
        Goal::Module => Surroundings::MODULE | Surroundings::STRICT,
        _ => Surroundings::empty(),
    };
    let [lazy, eager] = [false, true].map(|eager| {
        parse(Source::Utf16(&units), goal, ParseOptions { stack_limit: Default::default(), eager, surroundings })
            .map(drop)
    });
    assert_eq!(lazy, eager, "{text}");
    lazy
}

/// A `§` marks where the error starts.
fn assert_refused(goal: Goal, cases: &[(&str, &str)]) {
    for (marked, message) in cases {
        let error = check(&marked.replace('§', ""), goal).expect_err(marked);
        assert_eq!((error.message.as_str(), Some(error.start as usize)), (*message, marked.find('§')), "{marked}");
    }
}

#[test]
fn scripts_are_refused() {
    assert_refused(
        Goal::Script,
        &[
            ("let a; var §a;", "Identifier 'a' has already been declared"),
            ("function f() { { var a; } let §a; }", "Identifier 'a' has already been declared"),
            ("try {} catch ([e]) { var §e; }", "Identifier 'e' has already been declared"),
            ("const §a;", "Missing initializer in const declaration"),
            ("function f(a, §a) { 'use strict'; }", "Duplicate parameter name not allowed in this context"),
            ("function §eval() { 'use strict'; }", "Unexpected eval or arguments in strict mode"),
            ("function f() { §'\\01'; 'use strict'; }", "Octal escape sequences are not allowed in strict mode."),
            ("'use strict'; §with (a) {}", "Strict mode code may not include a with statement"),
            ("§a + 1 = 2", "Invalid left-hand side in assignment"),
            ("§a?.b = 1", "Invalid left-hand side in assignment"),
            ("({ a §= 1 })", "Invalid shorthand property initializer"),
            ("({ ...{ a §= 1 }.b } = c)", "Invalid shorthand property initializer"),
            ("[§...a, b] = c", "Rest element must be last element"),
            ("a || b §?? c", "Unexpected token '??'"),
            ("a: { continue §a; }", "Illegal continue statement: 'a' does not denote an iteration statement"),
            ("while (a) () => { §break; }", "Illegal break statement"),
            ("§return", "Illegal return statement"),
            ("() => §new.target", "new.target expression is not allowed here"),
            ("class A { constructor() { §super(); } }", "'super' keyword unexpected here"),
            ("class A { m() { this.§#x; } }", "Private field '#x' must be declared in an enclosing class"),
            ("class A { #x; §#x() {} }", "Identifier '#x' has already been declared"),
            (
                "function f() { §await g(); }",
                "await is only valid in async functions and the top level bodies of modules",
            ),
            ("function* g(a = §yield) {}", "Yield expression not allowed in formal parameter"),
            ("function f() { §/(/; }", "Invalid regular expression: /(/: Unterminated group"),
            ("/a/§gg", "Invalid regular expression flags"),
            ("§1_", "Numeric separators are not allowed at the end of numeric literals"),
            ("§'abc", "Invalid or unexpected token"),
            ("f(a, {§", "Unexpected end of input"),
            ("§import a from 'a'", "Cannot use import statement outside a module"),
        ],
    );
}

#[test]
fn modules_are_refused() {
    assert_refused(
        Goal::Module,
        &[
            ("export { §a }", "Export 'a' is not defined in module"),
            ("export let a; export { §a }", "Duplicate export of 'a'"),
            ("import a from 'a'; function §a() {}", "Identifier 'a' has already been declared"),
            ("import 'a' with { type: 'x', §type: 'y' }", "Import attributes have duplicate key 'type'"),
            ("function f() { let §await; }", "Unexpected reserved word"),
        ],
    );
}

#[test]
fn look_alikes_are_accepted() {
    for text in [
        "var a; var a; function a() {}",
        "try {} catch (e) { var e; }",
        "{ function f() {} function f() {} }",
        "let\nlet_, yield, await, async, of, using",
        "if (a) let\nb",
        "({ a = 1 } = b); ({ a = 1 }) => a",
        "({ __proto__: a, __proto__: b } = c)",
        "for (async.a of b); for (var a = 1 in b);",
        "a = b\n/c/g",
        "a ? (b) : c => d",
        "tag`\\u{`",
        "class A { static { () => { let await; }; } get; set; static; async\nm() {} }",
        "#!/usr/bin/env glowplug\n<!-- comment\n--> comment",
        "\u{feff}var \\u{61}, é, 𐐀\r\n",
    ] {
        assert_eq!(check(text, Goal::Script), Ok(()), "{text}");
    }
}
