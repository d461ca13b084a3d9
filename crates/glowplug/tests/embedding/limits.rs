use crate::each_tier;
use glowplug::{ErrorKind, Options, Runtime};
use std::time::{Duration, Instant};

const DESCENT: &str = "(function down() { [0].map(down) })()";

/// The script must not get to its `catch` or `finally`, and the runtime must go on.
fn assert_stopped(runtime: &mut Runtime, work: &str, kind: ErrorKind) {
    let source =
        format!("var seen = 'nothing'; try {{ {work} }} catch {{ seen = 'catch' }} finally {{ seen += ' finally' }}");
    let error = runtime.with(|cx| cx.eval("limit.js", &source).and_then(|_| cx.run_jobs())).unwrap_err();
    assert_eq!(error.kind, kind, "{work}");
    runtime.set_deadline(None).unwrap();
    let seen = runtime.eval::<Option<String>>("after.js", "globalThis.seen").expect(work);
    assert_eq!(seen.as_deref().unwrap_or("nothing"), "nothing", "{work}");
}

#[test]
fn a_deadline_stops_any_endless_work() {
    let endless = [
        "for (;;);",
        "const spin = (n) => n + 1; for (let n = 0; ; ) n = spin(n) | 0;",
        "/(a+)+b/.test('a'.repeat(99))",
        r"for (let n = 1500; ; n++) new RegExp('[\\p{L}--\\p{Lu}]'.repeat(n), 'vi').test('')",
        "3n ** 600000000n",
        "let tree = [0]; for (let n = 0; n < 99; n++) tree = [tree, tree]; for (;;) JSON.stringify(tree, () => undefined)",
        "const list = Array.from({ length: 1e5 }, Math.random); for (;;) list.toSorted()",
        "const list = new Float64Array(1e6).map(Math.random); for (;;) list.toSorted()",
        "const big = 1n << 50000000n; for (;;) big ^ big",
        "const source = 'x + 1;'.repeat(1e5); for (;;) Function(source)",
        "const text = 'x'.repeat(4e6); Array(1e5).fill(text + 'a!').indexOf(text + 'b!')",
        "Array.prototype.indexOf.call({ length: 2 ** 50 }, 1)",
    ];
    for (options, work) in each_tier().into_iter().flat_map(|options| endless.map(|work| (options, work))) {
        let mut runtime = Runtime::new(options).unwrap();
        runtime.set_deadline(Some(Instant::now() + Duration::from_millis(20))).unwrap();
        assert_stopped(&mut runtime, work, ErrorKind::TimedOut);
    }
}

#[test]
fn a_deadline_holds_until_it_is_changed() {
    let mut runtime = Runtime::new(Options::default()).unwrap();
    runtime.set_deadline(Some(Instant::now())).unwrap();
    for _ in 0..3 {
        assert_eq!(runtime.eval::<u32>("late.js", "1").unwrap_err().kind, ErrorKind::TimedOut);
    }
    runtime.set_deadline(Some(Instant::now() + Duration::from_secs(3600))).unwrap();
    assert_eq!(runtime.eval::<u32>("early.js", "1").unwrap(), 1);
}

#[test]
fn the_parser_is_interrupted() {
    let mut runtime = Runtime::new(Options::default()).unwrap();
    let (handle, mut compiled) = (runtime.interrupt_handle(), true);
    let outcome = runtime.with(|cx| {
        let source = cx.string("1 + 1")?;
        handle.terminate();
        compiled = cx.compile_script_from("late.js", source).is_ok();
        Ok(())
    });
    assert_eq!((compiled, outcome.unwrap_err().kind), (false, ErrorKind::Interrupted));
}

#[test]
fn the_heap_is_limited() {
    let greedy = [
        "for (const all = []; ; ) all.push({})",
        "for (let list; ; ) list = { list }",
        "for (const all = []; ; ) all.push(new ArrayBuffer(1e5))",
        "new ArrayBuffer(1e9)",
        "for (const all = new Map(); ; ) all.set(all.size, 'x'.repeat(99) + all.size)",
        "let tree = [0]; for (let n = 0; n < 99; n++) tree = [tree, tree]; JSON.stringify(tree)",
        "1n << 900000000n",
        "const twice = (text) => text + text; let rope = 'x'; for (let n = 0; n < 28; n++) rope = twice(rope)",
        "const text = 'x'.repeat(1e5); text.replace(text, '$&'.repeat(9000))",
        "for (const all = []; ; ) { const made = Function('a', 'return a + ' + all.length); made(1), made(2), all.push(made) }",
    ];
    for (options, work) in each_tier().into_iter().flat_map(|options| greedy.map(|work| (options, work))) {
        let mut runtime = Runtime::new(Options { heap_limit: 4 << 20, ..options }).unwrap();
        assert_stopped(&mut runtime, work, ErrorKind::HeapLimit);
    }
}

#[cfg(all(feature = "jit", target_os = "linux"))]
#[test]
fn machine_code_counts_while_it_lives() {
    const SOURCE: &str = "var made = Function('a', 'a.b.c = a.b.d(a) + a.e;'.repeat(9999)); for (let n = 0; n < 3; n++) made({ b: { d: Number } })";
    let [interpreted, compiled, _] = each_tier().map(|options| {
        let usage = Runtime::new(options).unwrap().with(|cx| {
            let mut usage_after = |source: &str| {
                cx.scope([], |cx, []| cx.eval("code.js", source).map(drop))?;
                cx.collect_garbage();
                Ok::<_, glowplug::Exception>(cx.heap_usage().0)
            };
            Ok([usage_after(SOURCE)?, usage_after("made = null")?])
        });
        usage.unwrap()
    });
    assert!(compiled[0] > interpreted[0] + 500_000 && compiled[1] < interpreted[0], "{interpreted:?} {compiled:?}");
}

#[test]
fn the_stack_is_limited_even_on_a_small_thread() {
    let deep = [
        "(function down() { down() })()",
        DESCENT,
        "eval('('.repeat(1e6))",
        "JSON.stringify({ get a() { return JSON.stringify(this) } })",
    ];
    let check = move || {
        for (options, work) in each_tier().into_iter().flat_map(|options| deep.map(|work| (options, work))) {
            assert_stopped(
                &mut Runtime::new(Options { stack_size: 8 << 20, ..options }).unwrap(),
                work,
                ErrorKind::StackLimit,
            );
        }
    };
    let size = if cfg!(target_os = "linux") { 400 << 10 } else { 9 << 20 };
    std::thread::Builder::new().stack_size(size).spawn(check).unwrap().join().unwrap();
}

#[cfg(target_os = "linux")]
#[test]
fn a_thread_with_next_to_no_stack_gets_an_error() {
    let mut runtime = Runtime::new(Options::default()).unwrap();
    let check = move || {
        assert_eq!(runtime.eval::<()>("deep.js", DESCENT).unwrap_err().kind, ErrorKind::StackLimit);
    };
    std::thread::Builder::new().stack_size(64 << 10).spawn(check).unwrap().join().unwrap();
}

#[test]
fn a_huge_stack_size_is_held_to_the_thread() {
    for stack_size in [1 << 40, usize::MAX] {
        let mut runtime = Runtime::new(Options { stack_size, ..Options::default() }).unwrap();
        assert_stopped(&mut runtime, DESCENT, ErrorKind::StackLimit);
    }
}

#[test]
fn limits_can_be_made_catchable() {
    let mut runtime =
        Runtime::new(Options { catchable_limits: true, heap_limit: 8 << 20, ..Options::default() }).unwrap();
    for work in ["(function down() { down() })()", "new ArrayBuffer(1e9)"] {
        let source = format!("try {{ {work} }} catch (error) {{ error.name }}");
        assert_eq!(runtime.eval::<String>("caught.js", &source).unwrap(), "RangeError");
    }
}

#[test]
fn an_array_is_not_copied_past_the_limit() {
    let mut runtime = Runtime::new(Options { heap_limit: 8 << 20, ..Options::default() }).unwrap();
    assert_eq!(runtime.eval::<Vec<Option<f64>>>("sparse.js", "new Array(4e9)").unwrap_err().kind, ErrorKind::HeapLimit);
}

#[test]
fn shared_strings_are_not_copied_past_the_limit() {
    let mut runtime = Runtime::new(Options { heap_limit: 8 << 20, ..Options::default() }).unwrap();
    let mut copy =
        |count: u32| runtime.eval::<Vec<String>>("shared.js", &format!("Array({count}).fill('x'.repeat(1e6))"));
    assert_eq!((copy(500).unwrap_err().kind, copy(5).unwrap().len()), (ErrorKind::HeapLimit, 5));
}

#[test]
fn there_is_no_way_out_by_default() {
    let mut runtime = Runtime::new(Options::default()).unwrap();
    let found = "['process', 'require', 'console', 'fetch', 'setTimeout'].filter((name) => name in globalThis)";
    assert_eq!(runtime.eval::<Vec<String>>("globals.js", found).unwrap(), [""; 0]);
    let error = pollster::block_on(runtime.settle::<()>(|cx| cx.import("./main.rs"))).unwrap_err();
    assert!(error.message.starts_with("TypeError: This runtime has no module loader"), "{error}");
}
