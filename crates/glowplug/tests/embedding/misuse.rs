use crate::{each_tier, failure_of, stressed};
use glowplug::{Handle, ModuleLoader, Options, Runtime, Value};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// The panic must come back to the host, and the runtime must go on.
fn assert_panics<T>(runtime: &mut Runtime, work: impl FnOnce(&mut Runtime) -> T) {
    let payload = catch_unwind(AssertUnwindSafe(|| drop(work(runtime)))).unwrap_err();
    assert_eq!(payload.downcast_ref(), Some(&"on purpose"));
    let after = std::thread::scope(|scope| {
        let work = || runtime.eval::<u32>("after.js", "Array.from({ length: 1e5 }, (_, n) => ({ n })).at(-1).n");
        scope.spawn(work).join().unwrap()
    });
    assert_eq!(after.unwrap(), 99999);
}

#[test]
fn a_panic_passes_through_scripts_and_host_functions() {
    for options in each_tier() {
        let mut runtime = Runtime::new(options).unwrap();
        let setup = runtime.with(|cx| {
            let check = cx.typed_function("check", |turn: u32| assert!(turn < 50, "on purpose"))?;
            let through = cx.function("through", |cx, call| Ok(cx.apply(call.arg(0), ()).unwrap_or(Value::NULL)))?;
            cx.set(cx.global(), "check", check)?;
            cx.set(cx.global(), "through", through)
        });
        setup.unwrap();
        let source = "var turns = 0; for (;;) try { through(() => [turns].forEach(check)) } finally { turns++ }";
        assert_panics(&mut runtime, |runtime| runtime.eval::<()>("panic.js", source));
        assert_eq!(runtime.eval::<u32>("turns.js", "turns").unwrap(), 50);
    }
}

#[test]
fn a_panic_in_any_other_hook_comes_back_too() {
    /// The first of its batch to be dropped goes off. A stale word on the stack may keep any one of them.
    struct Bomb(Arc<AtomicBool>);
    impl Drop for Bomb {
        fn drop(&mut self) {
            assert!(self.0.swap(true, Ordering::Relaxed), "on purpose");
        }
    }
    struct Loader;
    impl ModuleLoader for Loader {
        fn load(&mut self, _: &str) -> std::io::Result<String> {
            panic!("on purpose")
        }
    }
    let runtime = &mut Runtime::new(Options { eager_tiers: true, ..Options::default() }).unwrap();
    assert_panics(runtime, |runtime| runtime.with::<()>(|_| panic!("on purpose")));
    let has_gone_off = Arc::default();
    // A collection may come while the bombs are still being made.
    assert_panics(runtime, |runtime| {
        runtime.with(|cx| {
            (0..50)
                .try_for_each(|_| cx.scope([], |cx, []| cx.wrap("a bomb", Bomb(Arc::clone(&has_gone_off))).map(drop)))
        })?;
        runtime.eval::<()>("garbage.js", "for (const all = []; ; ) all.push({})")
    });
    runtime.set_module_loader(Loader);
    assert_panics(runtime, |runtime| pollster::block_on(runtime.settle::<()>(|cx| cx.import("any"))));
    runtime.with(|cx| Ok(cx.on_interrupt(|_| panic!("on purpose")))).unwrap().request();
    assert_panics(runtime, |runtime| runtime.eval::<()>("loop.js", "for (;;);"));
    runtime.on_bytecode(|_, _| panic!("on purpose"));
    assert_panics(runtime, |runtime| runtime.eval::<()>("any.js", "1"));
}

#[test]
fn handles_serve_only_their_own_runtime() {
    let (mut first, mut second) = (stressed(), stressed());
    let handle: Handle = first.eval("first.js", "({ name: 'fir' + 'st'.repeat(1) })").unwrap();
    let _same_place: Handle = second.eval("second.js", "({ name: 'second' })").unwrap();
    let name_in = |runtime: &mut Runtime| {
        runtime.with(|cx| {
            cx.collect_garbage();
            let object = cx.open(&handle)?;
            cx.get(object, "name").and_then(|name| cx.to_string(name))
        })
    };
    let snapshot = first.snapshot().unwrap();
    assert_eq!(name_in(&mut first).unwrap(), "first");
    let interrupt = first.interrupt_handle();
    drop(first);
    interrupt.terminate();
    for other in [&mut second, &mut Runtime::from_snapshot(Options::default(), &[], &snapshot).unwrap()] {
        assert!(name_in(other).unwrap_err().message.starts_with("TypeError: The handle belongs to another runtime"));
    }
}

#[test]
fn what_the_host_lets_go_of_is_dropped() {
    let (mut runtime, witness) = (stressed(), Arc::new(()));
    let make = |runtime: &mut Runtime| {
        let witness = Arc::clone(&witness);
        runtime.with(|cx| {
            cx.typed_function("count", move || Arc::strong_count(&witness)).map(|function| cx.keep(function))
        })
    };
    let [kept, dropped] = [(); 2].map(|()| make(&mut runtime).unwrap());
    std::thread::spawn(move || drop(dropped)).join().unwrap();
    let error = runtime.snapshot().unwrap_err();
    assert_eq!(error.to_string(), "a function from `Context::function` is still in use, and cannot be saved");
    assert_eq!(runtime.with(|cx| cx.apply::<u32>(&kept, ())).unwrap(), 2);
    drop(runtime);
    assert_eq!(Arc::strong_count(&witness), 1);
}

#[test]
fn host_functions_may_call_back_and_use_other_runtimes() {
    let mut runtime = stressed();
    let result = runtime.with(|cx| {
        let relay = cx.function("relay", |cx, call| {
            let depth: u32 = cx.convert(call.arg(1))?;
            let other: String = stressed().eval("other.js", &format!("'<' + {depth}")).unwrap();
            let inner: String = cx.apply(call.arg(0), (depth - 1,))?;
            cx.to_value(other + &inner)
        })?;
        let start = cx.eval("relay.js", "(relay) => (function down(n) { return n ? relay(down, n) + '>' : '' })(3)")?;
        cx.apply::<String>(start, (relay,))
    });
    assert_eq!(result.unwrap(), "<3<2<1>>>");
}

#[test]
fn endless_reentry_meets_the_stack_limit() {
    let mut runtime = Runtime::new(Options::default()).unwrap();
    let again = runtime.with(|cx| {
        let again = cx.function("again", |cx, call| cx.apply(call.arg(0), (call.arg(0),)))?;
        cx.set(cx.global(), "again", again)
    });
    again.unwrap();
    assert_eq!(failure_of(&mut runtime, "again(again)"), "the stack reached its limit");
}

#[test]
fn no_number_passes_for_a_reference() {
    let kinds = stressed().with(|cx| {
        let numbers = Vec::from_iter((0xffff_fff0..=0xffff_ffff_u64).map(|tag| f64::from_bits(tag << 32 | 0x4_0008)));
        let check = cx.eval("nan.js", "(numbers) => numbers.every(Number.isNaN)")?;
        cx.apply::<bool>(check, (numbers,))
    });
    assert!(kinds.unwrap());
}

#[test]
fn a_global_object_outlives_its_replacement() {
    let mark = stressed().with(|cx| {
        cx.eval("mark.js", "var mark = 'mi' + 'ne'.repeat(1)")?;
        let hidden = vec![cx.global()];
        cx.scope([], |cx, []| cx.object().and_then(|other| cx.replace_global(other)))?;
        cx.collect_garbage();
        (0..999).try_for_each(|_| cx.object().map(drop))?;
        cx.get(std::hint::black_box(hidden)[0], "mark").and_then(|mark| cx.to_string(mark))
    });
    assert_eq!(mark.unwrap(), "mine");
}

#[test]
fn a_host_function_that_switches_stacks_gets_an_error() {
    let mut runtime = stressed();
    let defined = runtime.with(|cx| {
        let elsewhere = cx.function("elsewhere", |cx, call| stacker::grow(1 << 20, || cx.apply(call.arg(0), ())))?;
        cx.set(cx.global(), "elsewhere", elsewhere)
    });
    defined.unwrap();
    let work = "elsewhere(() => Array.from({ length: 999 }, () => ({})))";
    assert_eq!(failure_of(&mut runtime, work), "the stack reached its limit");
    assert_eq!(runtime.eval::<u32>("after.js", "[1, 2].length").unwrap(), 2);
}

#[test]
fn a_handle_in_dead_data_does_not_fail_a_snapshot() {
    let mut runtime = stressed();
    let chain = runtime.with(|cx| {
        (0..3).try_fold(cx.keep(Value::NULL), |next, _| {
            cx.function("link", move |cx, _| cx.open(&next)).map(|link| cx.keep(link))
        })
    });
    drop(chain.unwrap());
    let mut copy = Runtime::from_snapshot(Options::default(), &[], &runtime.snapshot().unwrap()).unwrap();
    assert_eq!(copy.eval::<u32>("copy.js", "1").unwrap(), 1);
}

#[test]
fn a_collection_frees_what_dropped_handles_held() {
    let (mut runtime, witness) = (stressed(), Arc::new(()));
    let mut make = |_| runtime.with(|cx| cx.wrap("a witness", Arc::clone(&witness)).map(|object| cx.keep(object)));
    let handles = Vec::from_iter((0..50).map(|index| make(index).unwrap()));
    let owners = runtime.with(|cx| {
        drop(handles);
        cx.collect_garbage();
        Ok(Arc::strong_count(&witness))
    });
    // A stale word on the stack may keep a few.
    assert!(owners.unwrap() < 10);
}

#[test]
fn equal_numbers_are_equal_values() {
    let compared = stressed().with(|cx| {
        let one = cx.eval("one.js", "var half = 0.5; half * 2")?;
        Ok([one == Value::from(1.0), Value::from(0.0) == Value::from(-0.0), one == Value::from(true)])
    });
    assert_eq!(compared.unwrap(), [true, false, false]);
}
