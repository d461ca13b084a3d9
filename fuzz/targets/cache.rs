//! The cache's journal holds profiles, which say what to compile ahead. Whatever has become of one, the script that is prepared from
//! it still gives the right result.

#![no_main]

use glowplug::{CodeProfile, Options, OwnedSnapshot, Runtime};
use glowplug_fuzz::limited;
use std::sync::LazyLock;

const NAME: &str = "program.js";
const SOURCE: &str = "
    function outer(n) { const inner = (m) => m + n; return inner(1); }
    class Counter { static #step = 2; static *twice() { yield Counter.#step; yield /a+/.exec('baa')[0].length; } }
    function unused() { return function () {}; }
    [...Counter.twice()].reduce((sum, n) => sum + outer(n), 0)";
const RESULT: f64 = 6.0;

static BASE: LazyLock<OwnedSnapshot> = LazyLock::new(|| Runtime::new(Options::default()).unwrap().snapshot().unwrap());

static GOOD: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let profile = fresh_runtime().with(|cx| {
        cx.record_code();
        cx.eval(NAME, SOURCE)?;
        Ok(cx.take_code_profile())
    });
    borsh::to_vec(&profile.unwrap()).unwrap()
});

fn fresh_runtime() -> Runtime {
    Runtime::from_snapshot(limited(Options::default()), &[], &*BASE).unwrap()
}

libfuzzer_sys::fuzz_target!(|input: (Vec<(u8, u8)>, &[u8])| {
    let (changes, tail) = input;
    let mut bytes = [&GOOD, tail].concat();
    changes.into_iter().for_each(|(at, byte)| bytes[usize::from(at) % GOOD.len()] = byte);
    let Ok(profile) = <CodeProfile as borsh::BorshDeserialize>::deserialize(&mut &*bytes) else { return };
    let result = fresh_runtime().with(|cx| {
        let source = cx.string(SOURCE)?;
        for script in &profile.scripts {
            // The source may not compile as the kind of script that the profile now says.
            _ = cx.prepare_script(&profile, script, source);
        }
        Ok(cx.eval(NAME, SOURCE)?.as_number())
    });
    assert_eq!(result.unwrap(), Some(RESULT));
});
