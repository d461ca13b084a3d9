//! The web's globals as an embedder has them. `cargo xtask wpt` and `tests/node` test the classes themselves.

use futures_util::stream::{self, StreamExt};
use glowplug::{Error, ErrorKind, FromValue, Options, Runtime};
use glowplug_web::{FetchBody, FetchResponse, Severity};
use pollster::block_on;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, mpsc};

fn runtime() -> Runtime {
    glowplug_web::runtime(Options::default(), &[]).unwrap()
}

/// Runs the body of an async function.
fn run<T: for<'s> FromValue<'s>>(runtime: &mut Runtime, body: &str) -> Result<T, Error> {
    block_on(runtime.settle(|cx| cx.eval("main.js", &format!("(async () => {{ {body} }})()"))))
}

fn text(runtime: &mut Runtime, body: &str) -> String {
    run(runtime, body).unwrap()
}

#[test]
fn every_global_loads_without_node() {
    let names = "for (const name of Object.getOwnPropertyNames(globalThis)) globalThis[name];
        return [typeof URLPattern, typeof Response, typeof crypto.subtle, typeof fetch, typeof process, typeof Buffer].join()";
    assert_eq!(text(&mut runtime(), names), "function,function,object,undefined,undefined,undefined");
}

#[test]
fn the_classes_work_together() {
    let program = "
        const form = new FormData();
        form.append('file', new Blob([atob('w6k=')]));
        const [[, file]] = await new Response(form).formData();
        const packed = structuredClone(file).stream().pipeThrough(new CompressionStream('gzip'));
        const unpacked = await new Response(packed.pipeThrough(new DecompressionStream('gzip'))).text();
        const digest = await crypto.subtle.digest('SHA-256', new TextEncoder().encode('abc'));
        const { privateKey, publicKey } = await crypto.subtle.generateKey({ name: 'ECDSA', namedCurve: 'P-384' }, false, ['sign', 'verify']);
        const algorithm = { name: 'ECDSA', hash: 'SHA-256' };
        const isSigned = await crypto.subtle.verify(algorithm, publicKey, await crypto.subtle.sign(algorithm, privateKey, digest), digest);
        return [btoa(unpacked), new Uint8Array(digest)[0], isSigned].join()";
    assert_eq!(text(&mut runtime(), program), "w6k=,186,true");
}

/// Validators such as zod take any exception here for an invalid URL, even that of a missing class.
#[test]
fn a_url_can_be_validated() {
    let program = "const isUrl = (text) => { try { return new URL(text).hostname !== '' } catch { return false } };
        return ['https://example.com/a?b', 'http://bücher.example', 'http://a b', 'nonsense'].map(isUrl).join()";
    assert_eq!(text(&mut runtime(), program), "true,true,false,false");
}

#[test]
fn the_console_goes_to_the_host() {
    let (mut runtime, (sender, messages)) = (runtime(), mpsc::channel());
    glowplug_web::on_console(&mut runtime, move |severity, text| sender.send((severity, text.to_owned())).unwrap())
        .unwrap();
    runtime.eval::<()>("main.js", "console.group('a'); console.error({ b: new Map([[1, 2]]) })").unwrap();
    let expected = [(Severity::Output, "a".into()), (Severity::Error, "  { b: Map(1) { 1 => 2 } }".into())];
    assert_eq!(Vec::from_iter(messages.try_iter()), expected);
}

#[test]
fn timers_run_in_order_and_a_cleared_one_is_not_waited_for() {
    let mut runtime = runtime();
    let program = "var log = [], count = 0;
        const never = setTimeout(() => log.push('never'), 1e9);
        setTimeout(() => { log.push('a'); queueMicrotask(() => log.push('job')) });
        setTimeout((word) => log.push(word), 0, 'b');
        const interval = setInterval(() => ++count === 3 && (clearInterval(interval), clearTimeout(never)), 1);";
    runtime.eval::<()>("main.js", program).unwrap();
    block_on(runtime.finish()).unwrap();
    assert_eq!(runtime.eval::<String>("read.js", "`${log} ${count}`").unwrap(), "a,job,b 3");
    let timeout = "const signal = AbortSignal.timeout(1); await new Promise((wake) => signal.onabort = wake); return signal.reason.name";
    assert_eq!(text(&mut runtime, timeout), "TimeoutError");
}

#[test]
fn a_timer_that_throws_or_is_stopped_leaves_the_others_running() {
    let mut runtime = runtime();
    let program = "var isDone = false;\nsetTimeout(() => null.x); setTimeout(function down() { down() }); setTimeout(() => isDone = true)";
    runtime.eval::<()>("main.js", program).unwrap();
    let error = block_on(runtime.finish()).unwrap_err();
    assert_eq!((error.kind, error.location.map(|place| place.line)), (ErrorKind::UnhandledRejection, Some(2)));
    assert_eq!(block_on(runtime.finish()).unwrap_err().kind, ErrorKind::StackLimit);
    block_on(runtime.finish()).unwrap();
    assert!(runtime.eval::<bool>("read.js", "isDone").unwrap());
}

#[test]
fn a_file_whose_loading_a_limit_has_stopped_is_loaded_again() {
    let mut runtime = runtime();
    runtime
        .eval::<()>("setup.js", "function at(depth, work) { return depth === 0 ? work() : [at(depth - 1, work)][0] }")
        .unwrap();
    let mut works_at = |depth: u32, work: &str| runtime.eval::<()>("deep.js", &format!("at({depth}, {work})")).is_ok();
    let mut deepest = 0;
    for step in (0..24).rev().map(|power| 1 << power) {
        deepest += if works_at(deepest + step, "() => {}") { step } else { 0 };
    }
    // Each attempt has a little more stack, and so is stopped a little further into the files.
    assert!((0..deepest).rev().step_by(3).position(|depth| works_at(depth, "() => Response")).unwrap() > 0);
    assert_eq!(text(&mut runtime, "return Response.json(new URL('a:b')).text()"), r#""a:b""#);
}

#[test]
fn scripts_cannot_break_the_library() {
    let program = "Array.prototype.push = Promise.prototype.then = Map = null; return new Headers({ A: 1 }).get('a')";
    assert_eq!(text(&mut runtime(), program), "1");
}

fn with_network(runtime: &mut Runtime, chunks_made: Arc<AtomicUsize>) {
    glowplug_web::supply_fetch(runtime, move |request| {
        let chunks_made = Arc::clone(&chunks_made);
        async move {
            let ok = |body| Ok(FetchResponse { status: 200, body, ..Default::default() });
            match request.url.split_once(".test").map_or("", |(_, path)| path) {
                "/away" => {
                    let headers = vec![("Location".into(), "https://other.test/echo".into())];
                    Ok(FetchResponse { status: 307, headers, ..Default::default() })
                }
                "/echo" => {
                    let has_secret = request.headers.iter().any(|(name, _)| name == "authorization");
                    let body = String::from_utf8(request.body.unwrap_or_default())?;
                    ok(format!("{} {body} {has_secret}", request.method).into())
                }
                "/endless" => {
                    let chunks = stream::repeat_with(|| Ok(vec![0; 1 << 16]));
                    ok(FetchBody::from_stream(chunks.inspect(move |_| _ = chunks_made.fetch_add(1, SeqCst))))
                }
                "/silent" => std::future::pending().await,
                _ => Err("not allowed".into()),
            }
        }
    })
    .unwrap();
}

#[test]
fn fetch_goes_through_the_host() {
    let (mut runtime, chunks_made) = (runtime(), Arc::default());
    with_network(&mut runtime, Arc::clone(&chunks_made));
    let post = "const init = { method: 'POST', body: 'sent', headers: { authorization: 'secret' } };
        return [await (await fetch('https://a.test/echo#b', init)).text(), await (await fetch('https://a.test/away', init)).text()].join()";
    assert_eq!(text(&mut runtime, post), "POST sent true,POST sent false");
    let refused = run::<()>(&mut runtime, "await fetch('https://a.test/')").unwrap_err();
    assert!(
        refused.message.starts_with("TypeError: fetch failed")
            && refused.cause().unwrap().message.contains("not allowed")
    );

    run::<()>(&mut runtime, "await (await fetch('https://a.test/endless')).body.getReader().read()").unwrap();
    assert_eq!(
        text(
            &mut runtime,
            "return fetch('https://a.test/silent', { signal: AbortSignal.timeout(1) }).catch((error) => error.name)"
        ),
        "TimeoutError"
    );
    // Neither the endless body nor the silent server is waited for.
    block_on(runtime.finish()).unwrap();
    assert!(chunks_made.load(SeqCst) < 8);
}

#[test]
fn a_snapshot_has_the_globals_and_takes_a_new_host() {
    let mut first = runtime();
    with_network(&mut first, Arc::default());
    run::<()>(&mut first, "globalThis.url = new URL('https://a.test/echo'); await fetch(url); await new Promise((wake) => setTimeout(wake, 2))").unwrap();
    first.eval::<()>("pool.js", "var pool = crypto.getRandomValues(new Uint8Array(32))").unwrap();
    block_on(first.finish()).unwrap();
    let snapshot = first.snapshot().unwrap();
    let restore = || glowplug_web::runtime_from_snapshot(Options::default(), &[], (&snapshot).into()).unwrap();
    let mut second = restore();
    assert!(
        format!("{:#}", run::<()>(&mut second, "await fetch(url)").unwrap_err()).contains("has not supplied `fetch`")
    );
    with_network(&mut second, Arc::default());
    assert_eq!(
        text(&mut second, "await new Promise((wake) => setTimeout(wake, 2)); return (await fetch(url)).text()"),
        "GET  false"
    );
    for random in ["return crypto.randomUUID()", "return pool.join()"] {
        assert_ne!(text(&mut restore(), random), text(&mut restore(), random));
    }
}
