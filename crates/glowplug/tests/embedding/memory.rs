use crate::stressed;
use glowplug::{Options, Runtime, Value};

#[test]
fn a_small_heap_holds_few_survivors_of_batches_of_many_sizes() {
    let rows = [
        "JSON.stringify(String(i).padStart(size, 'x'))",
        "new Array(size >> 3).fill(i)",
        "new Uint8Array(size)",
        "make(i)",
    ];
    for row in rows {
        let source = format!(
            "const kept = [];
            for (let size = 40; size <= 500; size += 16) {{
                const make = Function('i', `return {{ ${{Array.from({{ length: size >> 3 }}, (_, k) => `f${{k}}: i`)}} }}`), batch = [];
                for (let i = 0; i < 1e6 / size; i++) batch.push({row});
                for (let i = 0; i < batch.length; i += 100) kept.push(batch[i]);
            }}
            kept.length"
        );
        let mut runtime = Runtime::new(Options { heap_limit: 12 << 20, ..Options::default() }).unwrap();
        assert!(runtime.eval::<u32>("batches.js", &source).unwrap() > 1700, "{row}");
    }
}

#[test]
fn a_large_heap_that_has_died_is_found_without_being_asked() {
    let mut runtime = Runtime::new(Options::default()).unwrap();
    runtime.eval::<()>("fill.js", "var all = Array.from({ length: 1000 }, () => new ArrayBuffer(1e5))").unwrap();
    runtime.eval::<()>("drop.js", "all.fill(null)").unwrap();
    // The buffers that a young collection finds in use pile up until a full one, so the total rises and falls.
    let totals = (0..300).map(|_| {
        runtime.eval::<()>("churn.js", "for (let i = 0; i < 10; i++) new ArrayBuffer(1e6)").unwrap();
        runtime.with(|cx| Ok(cx.memory_usage().total)).unwrap()
    });
    assert!(totals.min().unwrap() < 40 << 20);
}

#[test]
fn a_finalizer_runs_once_after_its_target_has_died_and_may_run_scripts() {
    let mut runtime = stressed();
    runtime.eval::<()>("setup.js", "var kept = [], ended = []").unwrap();
    let handles = runtime.with(|cx| {
        let watch = |index: u32| {
            cx.scope([], |cx, []| {
                let target = cx.eval("make.js", if index < 5 { "kept[kept.length] = Symbol()" } else { "({})" })?;
                cx.on_collected(target, move |cx| {
                    cx.eval("end.js", &format!("Promise.resolve().then(() => ended.push({index}))")).map(drop)
                })?;
                cx.keep_weakly(target)
            })
        };
        (0..50).map(watch).collect::<Result<Vec<_>, _>>()
    });
    let handles = handles.unwrap();
    let outcome = runtime.with(|cx| {
        cx.collect_garbage();
        cx.run_jobs()?;
        let ended: Vec<usize> = cx.eval("ended.js", "ended").and_then(|ended| cx.convert(ended))?;
        for (index, handle) in handles.iter().enumerate() {
            assert_eq!(cx.upgrade(handle)?.is_none(), ended.contains(&index));
        }
        // A stale word on the stack may keep a few.
        assert!(ended.len() > 35 && ended.iter().all(|&index| index >= 5));
        cx.run_all_finalizers().and_then(|()| cx.run_jobs())
    });
    outcome.unwrap();
    assert_eq!(runtime.eval::<Vec<u32>>("all.js", "[ended.length, new Set(ended).size]").unwrap(), [50, 50]);
    assert!(stressed().with(|cx| cx.upgrade(&handles[0]).map(drop)).is_err());
}

#[test]
fn a_finalizer_that_throws_leaves_the_others_due() {
    let outcome = stressed().with(|cx| {
        assert!(cx.on_collected(Value::from(1.0), |_| Ok(())).is_err());
        cx.on_collected(cx.global(), |cx| Err(cx.type_error("on purpose")))?;
        cx.on_collected(cx.global(), |cx| cx.set(cx.global(), "hasRun", Value::from(true)))?;
        assert!(cx.run_all_finalizers().is_err());
        cx.run_jobs()?;
        cx.get(cx.global(), "hasRun").map(|has_run| has_run == Value::from(true))
    });
    assert!(outcome.unwrap());
}
