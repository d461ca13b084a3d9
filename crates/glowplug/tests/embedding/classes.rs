use crate::failure_of;
use glowplug::{HostClass, Options, Runtime, Value};
use std::panic::{AssertUnwindSafe, catch_unwind};

struct Log(String);

impl HostClass for Log {
    const NAME: &str = "Log";

    fn save(&self) -> Option<Vec<u8>> {
        (self.0 != "secret").then(|| self.0.clone().into())
    }

    fn restore(saved: &[u8]) -> Option<Log> {
        String::from_utf8(saved.into()).ok().filter(|text| text != "lost").map(Log)
    }
}

glowplug::class! {
    static LOG: Log = {
        new => |_cx, text: String| Log(text),
        "add" => |_cx, log, text: String| log.0 += &text,
        "addFrom" => |cx, log, source: Value| log.0 += &cx.apply::<String>(source, ())?,
        "fail" => |_cx, log| assert!(log.0.is_empty(), "on purpose"),
        "copy" => |_cx, log| Log(log.0.clone()),
        "get text" => |_cx, log| log.0.clone(),
        "set text" => |_cx, log, text: String| log.0 = text,
    };
}

fn with_log() -> Runtime {
    let options = Options { gc_stress: 3.try_into().ok(), ..Options::default() };
    let mut runtime = Runtime::with_bindings(options, &[LOG]).unwrap();
    runtime.with(|cx| cx.class::<Log>(LOG).and_then(|class| cx.set(cx.global(), "Log", class))).unwrap();
    runtime
}

#[test]
fn a_class_behaves_as_one_of_a_script_does() {
    let source = "class Loud extends Log { add(text) { super.add(text.toUpperCase()) } }
        const loud = new Loud('a'), copy = loud.copy();
        loud.add('b'), copy.text += 'c';
        [loud.text, copy.text, copy.constructor.name, Object.keys(loud).length, copy instanceof Loud].join()";
    assert_eq!(with_log().eval::<String>("class.js", source).unwrap(), "aB,ac,Log,0,false");
}

#[test]
fn misuse_by_a_script_is_a_type_error() {
    let runtime = &mut with_log();
    for (source, message) in [
        ("Log('a')", "Class constructor Log cannot be invoked without 'new'"),
        ("new Log(1)", "Expected a string, got 1"),
        ("Log.prototype.add.call({}, 'a')", "The value is not a Log"),
        ("Object.create(new Log('a')).text", "The value is not a Log"),
        ("var log = new Log('a'); log.addFrom(() => log.text)", "The object is in use"),
    ] {
        assert_eq!(failure_of(runtime, source), format!("TypeError: {message}"));
    }
    assert_eq!(runtime.eval::<String>("after.js", "log.text").unwrap(), "a");
}

#[test]
fn state_survives_a_panic() {
    struct Writer;
    impl std::io::Write for Writer {
        fn write(&mut self, _: &[u8]) -> std::io::Result<usize> {
            panic!("on purpose")
        }
        fn flush(&mut self) -> std::io::Result<()> {
            Ok(())
        }
    }
    let mut runtime = with_log();
    assert!(
        catch_unwind(AssertUnwindSafe(|| runtime.eval::<()>("fail.js", "var log = new Log('lost'); log.fail()")))
            .is_err()
    );
    assert!(catch_unwind(AssertUnwindSafe(|| runtime.write_snapshot(Default::default(), &mut Writer))).is_err());
    assert_eq!(runtime.eval::<String>("after.js", "log.text").unwrap(), "lost");
}

#[test]
fn state_travels_in_snapshots() {
    let mut builder = with_log();
    builder
        .eval::<()>(
            "build.js",
            "var log = new Log('a'), idle = new Log('i'), lost = new Log('lost'); new Log('secret'); 0",
        )
        .unwrap();
    let first = builder.snapshot().unwrap();
    let add = |runtime: &mut Runtime, text: &str| {
        runtime.eval::<String>("add.js", &format!("log.add('{text}'); log.copy().text")).unwrap()
    };
    let [mut one, mut two] = [(); 2].map(|()| Runtime::from_snapshot(Options::default(), &[LOG], &first).unwrap());
    drop(first);
    assert_eq!([add(&mut builder, "0"), add(&mut one, "1"), add(&mut two, "2")], ["a0", "a1", "a2"]);
    assert_eq!(failure_of(&mut one, "lost.text"), "TypeError: The Log cannot be restored");
    assert_eq!(builder.eval::<String>("kept.js", "lost.text").unwrap(), "lost");

    let mut again = Runtime::from_snapshot(Options::default(), &[LOG], &one.snapshot().unwrap()).unwrap();
    assert_eq!(again.eval::<String>("again.js", "log.text + idle.text").unwrap(), "a1i");

    two.eval::<()>("secret.js", "idle.text = 'secret'").unwrap();
    assert_eq!(two.snapshot().unwrap_err().to_string(), "Log is still in use, and cannot be saved");
    assert_eq!(add(&mut two, "3"), "a23");
}

#[test]
fn the_table_of_another_class_is_refused() {
    struct Other;
    impl HostClass for Other {
        const NAME: &str = "Other";
    }
    let error = with_log().with(|cx| cx.class::<Other>(LOG).map(drop)).unwrap_err();
    assert_eq!(error.message, "TypeError: The table is not that of the class Other");
}
