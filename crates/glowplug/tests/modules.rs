//! Graphs of modules, each run under every tier and under collector stress. They write what happens with `log`.

use glowplug::{Options, PromiseState, Runtime};

fn log_under(flag: &str, value: Option<&str>, files: &[(&str, &str)]) -> String {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, source)| std::fs::write(folder.path().join(name), source).unwrap());
    let main = folder.path().canonicalize().unwrap().join(files[0].0);
    let mut options = Options::default();
    options.apply_flag(flag, value).unwrap();
    let mut runtime = Runtime::new(options).unwrap();
    runtime.set_module_loader(glowplug::FileLoader);
    let log = runtime.with(|cx| {
        let lines = cx.eval("log", "const lines = []; var log = (...words) => lines.push(words.join(' ')); lines")?;
        let module = cx.compile_module(&main.to_string_lossy(), files[0].1)?;
        let promise = cx.run_module(module)?;
        cx.run_jobs()?;
        match cx.promise_state(promise) {
            Some(PromiseState::Fulfilled(_)) => cx.to_string(lines),
            Some(PromiseState::Rejected(reason)) => Err(reason.into()),
            _ => Err(cx.type_error("the module never finished")),
        }
    });
    log.unwrap()
}

/// The first file is the main one.
fn assert_log(files: &[(&str, &str)], expected: &[&str]) {
    for (flag, value) in [("jitless", None), ("eager-tiers", None), ("gc-stress", Some("3"))] {
        assert_eq!(log_under(flag, value, files), expected.join(","), "--{flag}");
    }
}

#[test]
fn imports_are_live_and_read_only() {
    let main = "import { count, bump } from './counter'; import * as all from './counter';
        bump(); log(count, all.count, eval('count'), Object.keys(all), Reflect.set(all, 'count', 5));
        try { count = 5; } catch (error) { log(error.name); }";
    let counter = "export let count = 0; export function bump() { count++; } export default class {}";
    assert_log(&[("main", main), ("counter", counter)], &["1 1 1 bump,count,default false", "TypeError"]);
}

#[test]
fn a_cycle_sees_functions_and_vars_before_their_module_runs() {
    let main = "import './early'; export var v = 1; export let l = 2; export function f() { return l; } log('main')";
    let early = "import { v, l, f } from './main'; log(typeof f, typeof v);
        for (const read of [() => l, f]) try { read(); } catch (error) { log(error.name); }";
    assert_log(
        &[("main", main), ("early", early)],
        &["function undefined", "ReferenceError", "ReferenceError", "main"],
    );
}

#[test]
fn star_exports_leave_out_defaults_and_conflicts() {
    let files = [
        (
            "main",
            "import * as all from './all'; log(Object.keys(all), all.self === all);
            await import('./wants').catch((error) => log(error.name, error.message));",
        ),
        ("all", "export * from './a'; export * from './b'; export * as self from './all';"),
        ("a", "export const clash = 1, onlyA = 1; export { shared } from './c'; export default 1;"),
        ("b", "export const clash = 2; export * from './c';"),
        ("c", "export const shared = 1;"),
        ("wants", "import { clash } from './all'; log('ran');"),
    ];
    let refusal = "SyntaxError The requested module './all' contains conflicting star exports for name 'clash'";
    assert_log(&files, &["onlyA,self,shared true", refusal]);
}

#[test]
fn top_level_await_holds_back_only_the_importers() {
    let files = [
        ("main", "import './waits'; import './sibling'; log('main')"),
        ("waits", "import './slow'; log('waits')"),
        ("slow", "log('start'); await 0; log('end')"),
        ("sibling", "log('sibling')"),
    ];
    assert_log(&files, &["start", "sibling", "end", "waits", "main"]);
}

#[test]
fn a_module_that_failed_runs_once_and_keeps_its_error() {
    let main = "const failure = (name) => import(name).catch((error) => error);
        const first = await failure('./parent'); log(first.message, first === await failure('./fails'));
        log((await import('./data', { with: { type: 'json' } })).default[0], (await import('./data', 1).catch((e) => e)).name)";
    let files = [
        ("main", main),
        ("parent", "import './fails'; log('parent')"),
        ("fails", "log('fails'); await 0; throw new Error('late')"),
        ("data", "[7]"),
    ];
    assert_log(&files, &["fails", "late true", "7 TypeError"]);
}

#[test]
fn a_long_chain_of_star_exports() {
    let link = |n| (format!("m{n}"), format!("export * from './m{}'; export const v{n} = {n};", n + 1));
    let chain: Vec<(String, String)> = (0..100).map(link).collect();
    let mut files = vec![("main", "import * as all from './m0'; log(Object.keys(all).length, all.v99)"), ("m100", "")];
    files.extend(chain.iter().map(|(name, source)| (name.as_str(), source.as_str())));
    assert_log(&files, &["100 99"]);
}

#[test]
fn hot_code_sees_exports_change_through_imports_and_namespaces() {
    let main = "import { fixed, varying, redeclared, evaluated, change } from './values';
        import * as values from './values'; import * as others from './others';
        const read = (all) => [fixed, varying, redeclared, evaluated, all.fixed, all.varying, all.absent].join('');
        for (let turn = 0; turn < 100; turn++) read(values);
        log(read(values)); change(); log(read(values), read(others), Object.hasOwn(values, 'fixed'));";
    let values = "export const fixed = 1; export let varying = 2; export var redeclared = 3; var redeclared = 4;
        export { evaluated } from './evaluating'; import { evaluate } from './evaluating';
        export function change() { varying = 6; evaluate(); }";
    let evaluating = "export let evaluated = 5; export const evaluate = () => eval('evaluated = 7');";
    let others = "export const varying = 8, absent = 9;";
    let files = [("main", main), ("values", values), ("evaluating", evaluating), ("others", others)];
    assert_log(&files, &["124512", "164716 164789 true"]);
}
