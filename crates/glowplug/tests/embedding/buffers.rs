use crate::{each_tier, stressed};
use glowplug::{Context, Options, OwnedBytes, Runtime, Value};
use std::ptr::NonNull;
use std::sync::Arc;

/// One that is a cell, one that is a large cell, and one that is mapped.
const SIZES: [usize; 3] = [24, 100_000, 1 << 20];

/// Bytes at an odd address, with a count of references that falls to one when they are released.
fn foreign_bytes(len: usize) -> (OwnedBytes, Arc<()>) {
    let (mut words, witness) = (vec![0u64; len / 8 + 2], Arc::new(()));
    let (start, held) = (NonNull::new(words.as_mut_ptr().cast::<u8>().wrapping_add(1)).unwrap(), Arc::clone(&witness));
    // SAFETY: the vector has room for `len` bytes after its first, and lives until they are released.
    (unsafe { OwnedBytes::from_raw_parts(start, len, move || drop((words, held))) }, witness)
}

fn address<'s>(cx: &mut Context<'s>, buffer: Value<'s>) -> glowplug::Result<'s, usize> {
    Ok(cx.bytes(buffer)?.as_ptr() as usize)
}

#[test]
fn the_hosts_bytes_serve_every_kind_of_view_even_if_they_are_not_aligned() {
    const WORK: &str = "(buffer) => {
        const [doubles, ints] = [new Float64Array(buffer, 0, 4), new Int32Array(buffer, 32, 4)];
        for (let turn = 0; turn < 40; turn++) doubles[turn % 4] = 4.5 - (turn % 4);
        ints.fill(7, 1).reverse();
        Atomics.add(ints, 3, 2);
        return [...doubles.sort(), ...ints, ints.indexOf(2), new DataView(buffer).getInt32(32, true)].join();
    }";
    for options in each_tier() {
        let text = Runtime::new(options).unwrap().with(|cx| {
            let (work, buffer) = (cx.eval("work.js", WORK)?, cx.external_buffer(foreign_bytes(48).0)?);
            cx.apply::<String>(work, (buffer,))
        });
        assert_eq!(text.unwrap(), "1.5,2.5,3.5,4.5,7,7,7,2,3,7");
    }
}

#[test]
fn the_hosts_bytes_are_released_when_detached_collected_refused_or_left_behind() {
    let mut runtime =
        Runtime::new(Options { heap_limit: 8 << 20, catchable_limits: true, ..Options::default() }).unwrap();
    let ((detached, first), (refused, second), (kept, third)) =
        (foreign_bytes(8), foreign_bytes(9 << 20), foreign_bytes(8));
    let outcome = runtime.with(|cx| {
        let buffer = cx.external_buffer(detached)?;
        assert_eq!(Arc::strong_count(&first), 2);
        cx.detach_buffer(buffer)?;
        assert!(cx.external_buffer(refused).is_err());
        let buffer = cx.external_buffer(kept)?;
        cx.set(cx.global(), "kept", buffer)?;
        cx.eval("move.js", "kept = kept.transfer()")?;
        // Together these are far past the limit.
        (0..100).try_for_each(|_| cx.scope([], |cx, []| cx.external_buffer(vec![1; 1 << 20]).map(drop)))
    });
    outcome.unwrap();
    assert_eq!([&first, &second, &third].map(Arc::strong_count), [1, 1, 2]);
    drop(runtime);
    assert_eq!(Arc::strong_count(&third), 1);
}

#[test]
fn bytes_pass_between_runtimes_whole_and_large_ones_with_no_copy() {
    for size in SIZES {
        let (bytes, before) = stressed()
            .with(|cx| {
                let make = format!(
                    "var b = new ArrayBuffer({size}, {{ maxByteLength: {size} + 8 }}), v = new Uint8Array(b).fill(5); b"
                );
                let buffer = cx.eval("make.js", &make)?;
                let (before, bytes) = (address(cx, buffer)?, cx.take_bytes(buffer)?);
                assert_eq!(cx.eval("after.js", "b.detached && v.length === 0")?, Value::from(true));
                assert!(cx.take_bytes(buffer).is_err());
                Ok((bytes, before))
            })
            .unwrap();
        let checked = stressed().with(|cx| {
            let buffer = cx.external_buffer(bytes)?;
            assert!(address(cx, buffer)? == before || size < 1 << 20);
            let grow =
                cx.eval("grow.js", "(b) => (b.resize(b.maxByteLength), new Uint8Array(b).subarray(-10).join(''))")?;
            cx.apply::<String>(grow, (buffer,))
        });
        assert_eq!(checked.unwrap(), "5500000000");
    }
}

#[test]
fn pinned_bytes_outlive_a_detach_collections_and_the_runtime() {
    for size in SIZES {
        let mut runtime = stressed();
        let pinned = runtime.with(|cx| {
            let view = cx.eval("make.js", &format!("new Uint8Array({size}).fill(9).subarray(4)"))?;
            let (pinned, buffer) = (cx.pin_bytes(view)?, cx.get(view, "buffer")?);
            cx.take_bytes(buffer)?.fill(1);
            Ok(pinned)
        });
        let pinned = pinned.unwrap();
        runtime
            .eval::<()>("churn.js", &format!("for (let i = 0; i < 60; i++) new Uint8Array({size}).fill(2)"))
            .unwrap();
        drop(runtime);
        // SAFETY: the runtime is gone, so nothing else uses the bytes.
        assert_eq!(unsafe { &*pinned.as_ptr() }, vec![9; size - 4]);
    }
}

#[test]
fn sharing_a_pinned_buffer_leaves_its_bytes_in_place() {
    let outcome = stressed().with(|cx| {
        let buffer = cx.eval("make.js", "new SharedArrayBuffer(8)")?;
        let pinned = cx.pin_bytes(buffer)?;
        drop(cx.share_bytes(buffer)?);
        Ok(address(cx, buffer)? == pinned.as_ptr().addr())
    });
    assert!(outcome.unwrap());
}

#[test]
fn every_kind_of_store_comes_back_from_a_snapshot() {
    const MAKE: &str = "
        var growing = new Uint8Array(new ArrayBuffer(4, { maxByteLength: 2 ** 32 })).fill(3), large = new Float64Array(1e5).fill(0.5);
        var shared = new Int32Array(new SharedArrayBuffer(8, { maxByteLength: 16 })), outcome = 'waiting';
        Atomics.waitAsync(shared, 1, 0).value.then((how) => (outcome = how));
        shared.buffer";
    let mut builder = Runtime::new(Options::default()).unwrap();
    let elsewhere = builder.with(|cx| {
        let (external, shared) = (cx.external_buffer(vec![1, 2])?, cx.eval("make.js", MAKE)?);
        cx.set(cx.global(), "external", external)?;
        cx.share_bytes(shared)
    });
    assert!(builder.snapshot().unwrap_err().to_string().contains("SharedArrayBuffer"));
    drop(elsewhere);
    let snapshot = builder.snapshot().unwrap();
    for _ in 0..2 {
        let mut runtime = Runtime::from_snapshot(Options::default(), &[], &snapshot).unwrap();
        let change = "growing.buffer.resize(6); shared.buffer.grow(12); large[9]++; Atomics.notify(shared, 1)";
        runtime.with(|cx| cx.eval("change.js", change).and_then(|_| cx.run_jobs())).unwrap();
        let show = "[growing.join(''), large[9], large.at(-1), new Uint8Array(external).join(''), shared.length, outcome].join()";
        assert_eq!(runtime.eval::<String>("show.js", show).unwrap(), "333300,1.5,0.5,12,3,ok");
        assert!(runtime.with(|cx| Ok(cx.memory_usage().buffers)).unwrap() >= 800_000);
    }
}
