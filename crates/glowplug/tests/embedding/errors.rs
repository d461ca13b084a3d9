use crate::stressed;
use glowplug::{Error, ErrorKind, FileLoader, Options, Runtime, Value};
use pollster::block_on;

#[test]
fn a_long_name_or_message_does_not_spend_the_runtime() {
    let long = "x".repeat(50 << 20);
    type Attempt<'a> = &'a dyn Fn(&mut Runtime) -> Result<(), Error>;
    let attempts: [Attempt; 4] = [
        &|runtime| runtime.with(|cx| Err(cx.error(&long))),
        &|runtime| runtime.with(|cx| cx.get(cx.global(), &long).map(drop)),
        &|runtime| runtime.with(|cx| cx.set(cx.global(), &long.replace("xxx", "€"), Value::NULL)),
        &|runtime| {
            runtime.set_module_loader(FileLoader);
            let name = &long[..6 << 20];
            block_on(runtime.settle(|cx| cx.import(name)))
        },
    ];
    for attempt in attempts {
        let mut runtime = Runtime::new(Options { heap_limit: 8 << 20, ..Options::default() }).unwrap();
        assert_eq!(attempt(&mut runtime).unwrap_err().kind, ErrorKind::HeapLimit);
        assert_eq!(runtime.eval::<u32>("after.js", "1").unwrap(), 1);
    }
}

#[test]
fn an_exception_that_the_host_passes_on_gets_no_other_one_s_place() {
    for (clean_up, line) in [("", 2), ("try { throw 0 } catch {}", 1)] {
        let outcome = stressed().with(|cx| {
            let guard = cx.function("guard", move |cx, call| {
                let result = cx.apply(call.arg(0), ());
                cx.eval("clean-up.js", clean_up).and(result)
            })?;
            cx.set(cx.global(), "guard", guard)?;
            cx.eval("main.js", "guard(() => {\n throw 1 })").map(drop)
        });
        let place = outcome.unwrap_err().location.unwrap();
        assert_eq!((&*place.script, place.line), ("main.js", line));
    }
}

#[test]
fn a_module_that_cannot_be_loaded_is_named() {
    let (mut runtime, folder) = (stressed(), tempfile::tempdir().unwrap());
    std::fs::write(folder.path().join("bad.json"), "{oops").unwrap();
    runtime.set_module_loader(FileLoader);
    let main = folder.path().join("main.js");
    let source = "import('./bad.json', { with: { type: 'json' } })";
    let Error { message, .. } =
        block_on(runtime.settle::<()>(|cx| cx.eval(main.to_str().unwrap(), source))).unwrap_err();
    assert!(message.starts_with("SyntaxError: /") && message.contains("/bad.json: Expected property"), "{message}");
    let error = block_on(runtime.settle::<()>(|cx| cx.import("./absent.js"))).unwrap_err();
    assert!(error.message.starts_with("Error: Cannot find module './absent.js': "), "{error}");
}

#[test]
fn a_module_that_was_stopped_has_failed() {
    let (mut runtime, folder) = (stressed(), tempfile::tempdir().unwrap());
    for (name, source) in [("deep", "(function down() { down() })()"), ("a", "import './deep'"), ("b", "import './a'")]
    {
        std::fs::write(folder.path().join(name), source).unwrap();
    }
    runtime.set_module_loader(FileLoader);
    let mut import = |name: &str| {
        block_on(runtime.settle::<()>(|cx| cx.import(folder.path().join(name).to_str().unwrap()))).unwrap_err()
    };
    assert_eq!(import("a").kind, ErrorKind::StackLimit);
    for name in ["a", "b"] {
        assert_eq!(import(name).message, "Error: The module was stopped before it had finished");
    }
}

#[test]
fn too_many_parameters_are_refused() {
    let error = stressed().with(|cx| cx.compile_function("wide", &["a"; 70_000], "").map(drop)).unwrap_err();
    assert!(error.message.starts_with("SyntaxError: Too many parameters"), "{error}");
}
