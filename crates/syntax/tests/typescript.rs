//! Erasing types. In a case, `«` and `»` enclose what must become spaces.

use glowplug_syntax::{Source, StackLimit, StripProblem, Stripped, strip_types};

fn strip(source: &str) -> Result<String, StripProblem> {
    let units: Vec<u16> = source.encode_utf16().collect();
    match strip_types(Source::Utf16(&units), StackLimit::default()).map_err(|error| error.problem)? {
        Stripped::Utf16(units) => Ok(String::from_utf16_lossy(&units)),
        Stripped::Latin1(_) => panic!("the width has changed"),
    }
}

const ERASED: &[&str] = &[
    "a «as number» < 2; b «satisfies any» < c; d «as string.E<F>»;",
    "let a«: number» = 1, b«!: string», { c }«: { c?: T[] }» = d",
    "function f«<const T extends U = V,>»(«this: A,» a«?: T», ...b«: T[]»)«: asserts a is T» {}",
    "«function f(a: string): void;» function f(a) {}",
    "«export default function f(): void;» export default function f() {}",
    "x = async «<T>»(a«: T» = 1)«: Promise<T>» => a",
    "x = a ? (b) : c => d",
    "x = a ? (b)«: c» => d : e",
    "x = a ? (b, c) => (d) : e => f",
    "switch (a) { case (b): c => d }",
    "f«<A<B<C>>>»(x); new A«<B>»; f«<<T>(a: T) => T>»(g); a?.«<T>»(b); tag«<T>»`a${b «as T»}`; x = f«<T>»;",
    "a < b > c; a < b || c > (d); a << b >> c; for (; a < b; c >= d); a < b >= c",
    "let a«: A<B<C>>»= 1; a«!».b«!!»[c]«!» / 2 / d; a != b",
    "x = a «as const» «satisfies T» || /[/]as T/ «as unknown»; (a «as T») = 1",
    "«type A<T> = T extends [infer U extends string, ...rest: infer V] ? `a${U}` : keyof typeof import('a').b;»",
    "«type A = { -readonly [K in keyof T as `a${K}`]+?: T[K] } | (abstract new () => A) | (A)[] | [a?: B, C?];»",
    "«type A = (<V>() => V extends T ? 1 : 2) extends <V>() => V extends U ? 1 : 2 ? true : false;»",
    "«interface A<in out T> extends B<T>, C.D { (a): b; new (a): b; get c(): T; readonly [k: string]: T, d?<T>(): void }»",
    "«declare const a: 1;» «declare enum E { A }» «declare module 'a' { export = b }» «declare global { var a }»",
    "«namespace A.B { export type C = 1; interface D {} }»",
    "«abstract» class A«<T>» extends B«<T>» «implements C, D<T>» { «abstract a(): void;» «declare b: T;» «[k: string]: T;» }",
    "class A { «private» static «readonly» a«?: T» = 1; «override» async *b«?<T>»() {} static {} «c(): void;» c() {} }",
    "class A { readonly; declare = 1; public() {} static abstract; get«<T>»() {} }",
    "«import type A from 'a';» import type from 'a'; import { «type A,» type, type as b, «type as,» «type C as D» } from 'a'",
    "«export type { A } from 'a';» «export type * as B from 'b';» export { «type A,» b }; «export interface C {}»",
    "try {} catch (error«: unknown») {} for (const a«: T» of b «as T[]») ; for (using a of b);",
    "type = 1; type\nA; declare\nlet a; abstract\nclass B {} namespace\nC; type «as T»; module.exports = async",
    "x = { a«<T>»(b«: T»)«: T» {}, get c()«: T» {}, async: 1, get }; function* g() { yield /a/; yield* b «as T» }",
    "let a«: 'é漢'» = '漢'",
];

#[test]
fn types_become_spaces() {
    for case in ERASED {
        let parts = case.split(['«', '»']).enumerate();
        let blank =
            |(index, part): (usize, &str)| if index % 2 == 0 { part.into() } else { " ".repeat(part.chars().count()) };
        assert_eq!(strip(&case.replace(['«', '»'], "")), Ok(parts.map(blank).collect()), "{case}");
    }
}

#[test]
fn what_types_kept_apart_stays_apart() {
    for (source, expected) in [
        ("a\ntype X = 1\n(b)", "a\n;         \n(b)"),
        ("a\ntype X = 1;type Y = 1;[b]", "a\n           ;          [b]"),
        ("if (a) type X = 1\nb", "if (a) ;         \nb"),
        ("a as T\n[b]", "a ;   \n[b]"),
        ("(a):\nT => 1", "(a  \n) => 1"),
        ("async <T,\n>(a) => 1", "async (  \n  a) => 1"),
        ("class A { a = 1\npublic [b] = 2 }", "class A { a = 1\n;      [b] = 2 }"),
        ("class A { get: T\nb() {} }", "class A { get;  \nb() {} }"),
    ] {
        assert_eq!(strip(source).as_deref(), Ok(expected));
    }
}

#[test]
fn what_needs_code_is_refused() {
    let sources = [
        "enum A {}",
        "export const enum A {}",
        "namespace A { export let b }",
        "declare module A {}",
        "class A { constructor(private b) {} }",
        "import a = require('a')",
        "export = 1",
        "x = <T>a",
    ];
    for source in sources {
        assert_eq!(strip(source), Err(StripProblem::Unsupported), "{source}");
    }
    for source in ["let a: = 1", "a + b as T * c", "type A = `${", "class A { a: T", "import {"] {
        assert_eq!(strip(source), Err(StripProblem::Invalid), "{source}");
    }
}

#[test]
fn every_prefix_and_suffix_gets_an_answer_of_its_own_length() {
    for case in ERASED.iter().map(|case| case.replace(['«', '»'], "")) {
        for part in case.char_indices().flat_map(|(at, _)| [&case[..at], &case[at..]]) {
            assert!(strip(part).ok().is_none_or(|result| result.chars().count() == part.chars().count()), "{part}");
        }
    }
}

/// Each level is first tried as an arrow function, so without a memory of failures this would never end.
#[test]
fn nested_ambiguities_end() {
    for (open, close) in [("(a = ", ")"), ("a ? (b) : c => (", ")"), ("a < [(b = ", ")]"), ("a < {[", "]: b}")] {
        let source = format!("{}1{}", open.repeat(40), close.repeat(40));
        assert_eq!(strip(&source), Ok(source));
    }
}
