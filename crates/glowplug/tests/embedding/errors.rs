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

fn place_of(error: &Error) -> (&str, u32) {
    let place = error.location.as_ref().unwrap_or_else(|| panic!("no location in {error}"));
    (place.script.rsplit('/').next().unwrap(), place.line)
}

#[test]
fn an_error_from_a_module_has_its_place() {
    let (mut runtime, folder) = (stressed(), tempfile::tempdir().unwrap());
    runtime.set_module_loader(FileLoader);
    for (name, source) in [
        ("syntax.js", "\nlet let"),
        ("link.js", "\nimport { absent } from './link.js'"),
        ("throw.js", "\nnull.x"),
        ("late.js", "await 0;\nthrow new Error()"),
    ] {
        let path = folder.path().join(name);
        std::fs::write(&path, source).unwrap();
        let error = block_on(runtime.settle::<()>(|cx| cx.import(path.to_str().unwrap()))).unwrap_err();
        assert_eq!(place_of(&error), (name, 2));
    }
}

#[test]
fn a_limit_tells_where_it_stopped_the_script() {
    let mut runtime = Runtime::new(Options { heap_limit: 8 << 20, ..Options::default() }).unwrap();
    for (source, kind) in [
        ("try { throw 0 } catch {}\n(function down() { down() })()", ErrorKind::StackLimit),
        ("\n(() => { for (const all = []; ; ) all.push({}) })()", ErrorKind::HeapLimit),
    ] {
        let error = runtime.eval::<()>("main.js", source).unwrap_err();
        assert_eq!((error.kind, place_of(&error)), (kind, ("main.js", 2)));
    }
    let outcome = runtime.with(|cx| {
        let handle = cx.on_interrupt(|_| {});
        let stop = cx.typed_function("stop", move || handle.terminate())?;
        cx.set(cx.global(), "stop", stop)?;
        cx.eval("spin.js", "\nfor (;;) stop()").map(drop)
    });
    assert_eq!(place_of(&outcome.unwrap_err()), ("spin.js", 2));
}

#[test]
fn a_future_s_error_has_the_place_of_its_call() {
    let error = block_on(stressed().settle::<()>(|cx| {
        let fail = cx.function("fail", |cx, _| cx.promise(async { Err::<(), _>("no") }))?;
        cx.set(cx.global(), "fail", fail)?;
        cx.eval("main.js", "(async () => {\nawait fail() })()")
    }))
    .unwrap_err();
    assert_eq!(place_of(&error), ("main.js", 2));
}

#[test]
fn a_thrown_object_and_its_causes_are_kept() {
    let mut runtime = stressed();
    let error = runtime.eval::<()>("main.js", "throw { code: 42 }").unwrap_err();
    assert_eq!(error.message, "{ code: 42 }");
    let error = runtime.eval::<()>(
        "main.js",
        "const inner = new Error('inner', { cause: 'root' });\nthrow new Error('outer', { cause: inner })",
    );
    let error = error.unwrap_err();
    assert_eq!(place_of(error.cause().unwrap()), ("main.js", 1));
    assert!(format!("{error:#}").ends_with("\nCaused by: root") && !error.to_string().contains("root"));
    let ring = runtime.eval::<()>("main.js", "const ring = new Error(); throw (ring.cause = ring)").unwrap_err();
    assert!(std::iter::successors(Some(&ring), |error| error.cause()).count() < 20);
}

#[test]
fn the_file_loader_finds_packages() {
    let (mut runtime, folder) = (stressed(), tempfile::tempdir().unwrap());
    let package = folder.path().join("node_modules/a package");
    std::fs::create_dir_all(&package).unwrap();
    let manifest = r#"{ "exports": { ".": { "node": "./node.js", "require": "./old.js", "import": "./new.js" } } }"#;
    std::fs::write(package.join("package.json"), manifest).unwrap();
    std::fs::write(package.join("new.js"), "export default 42").unwrap();
    runtime.set_module_loader(FileLoader);
    let main = folder.path().join("src/main.js");
    let mut import = |specifier: &str| {
        let source = format!("import('{specifier}').then((module) => module.default)");
        block_on(runtime.settle::<u32>(|cx| cx.eval(main.to_str().unwrap(), &source)))
    };
    assert_eq!(import("a package").unwrap(), 42);
    assert!(import("a package/new.js").unwrap_err().message.contains("exports"));
    assert!(import("node:fs").unwrap_err().message.contains("neither a file nor a package"));
}
