//! WebAssembly within a host's limits, and generated modules in every tier. `WASM_SEEDS=FIRST..END` chooses other modules.

use glowplug::{Cloning, ErrorKind, Options, Runtime, Tier};
use std::time::{Duration, Instant};

fn modes() -> [Options; 4] {
    let usual = Options { catchable_limits: true, ..Options::default() };
    [
        Options { max_tier: Tier::Baseline, ..usual },
        Options { max_tier: Tier::Baseline, guard_pages: true, ..usual },
        Options { eager_tiers: true, guard_pages: true, ..usual },
        Options { deopt_stress: true, ..usual },
    ]
}

fn encode(text: &str) -> Vec<u8> {
    wast::parser::parse::<wast::Wat>(&wast::parser::ParseBuffer::new(text).unwrap()).unwrap().encode().unwrap()
}

/// Its global `module` is compiled from the binary.
fn runtime_with(options: Options, binary: &[u8]) -> Runtime {
    let mut runtime = Runtime::new(options).unwrap();
    let compiled = runtime.with(|cx| {
        let bytes = cx.array_buffer(binary)?;
        cx.set(cx.global(), "bytes", bytes)?;
        cx.eval("compile.js", "var module = new WebAssembly.Module(bytes)").map(drop)
    });
    compiled.map(|()| runtime).unwrap()
}

#[test]
fn a_deadline_stops_loops_and_tail_calls() {
    let bodies = [
        "(loop (br 0))",
        "(loop (memory.fill (i32.const 0) (i32.const 1) (i32.const 0x4000000)) (br 0))",
        "(return_call 0)",
        "(loop (block (try_table (catch_all 0) (loop (br 0)))) (br 0))",
    ];
    for (options, body) in modes().into_iter().flat_map(|options| bodies.map(|body| (options, body))) {
        let mut runtime = runtime_with(options, &encode(&format!("(memory 1024) (func {body}) (start 0)")));
        runtime.set_deadline(Some(Instant::now() + Duration::from_millis(20))).unwrap();
        assert_eq!(
            runtime.eval::<()>("spin.js", "new WebAssembly.Instance(module)").unwrap_err().kind,
            ErrorKind::TimedOut
        );
    }
}

#[test]
fn memories_count_against_the_heap() {
    let binary = encode(r#"(memory 1) (func (export "grow") (result i32) (memory.grow (i32.const 160)))"#);
    let mut runtime = runtime_with(Options { heap_limit: 64 << 20, ..Options::default() }, &binary);
    let source =
        "for (let n = 0; n < 300; n++) var { grow } = new WebAssembly.Instance(module).exports, first = grow();
        let count = 1; while (grow() >= 0) count++; [first, count]";
    let outcome: Vec<i32> = runtime.eval("grow.js", source).unwrap();
    assert!(matches!(outcome[..], [1, 2..=6]), "{outcome:?}");
}

#[test]
fn a_function_that_is_too_much_for_the_optimizer_stays_in_baseline_code() {
    let body = "(block (br_if 0 (local.get 0)) (local.set 9000 (i32.const 1)))".repeat(1000);
    let text = format!(
        r#"(func (export "run") (result i32) (local {}) (loop {body}) (local.get 9000))"#,
        "i32 ".repeat(10_000)
    );
    let mut runtime = runtime_with(Options { deopt_stress: true, ..Options::default() }, &encode(&text));
    assert_eq!(runtime.eval::<u32>("run.js", "new WebAssembly.Instance(module).exports.run()").unwrap(), 1);
}

#[test]
fn modules_count_against_the_heap() {
    let binary = encode(&format!(r#"(data "{}")"#, "x".repeat(4 << 20)));
    let mut runtime = runtime_with(Options { heap_limit: 64 << 20, ..Options::default() }, &binary);
    runtime.eval::<()>("drop.js", "for (let n = 0; n < 40; n++) new WebAssembly.Module(bytes)").unwrap();
    let kept = runtime.eval::<()>("keep.js", "Array.from({ length: 40 }, () => new WebAssembly.Module(bytes))");
    assert_eq!(kept.unwrap_err().kind, ErrorKind::HeapLimit);
}

#[test]
fn there_is_no_global_without_machine_code() {
    let mut runtime = Runtime::new(Options { jitless: true, ..Options::default() }).unwrap();
    assert_eq!(runtime.eval::<String>("absent.js", "typeof WebAssembly").unwrap(), "undefined");
}

#[test]
fn a_module_and_a_shared_memory_go_to_another_thread() {
    let binary = encode(
        r#"(import "js" "memory" (memory 1 2 shared))
        (func (export "mark") (drop (memory.grow (i32.const 1))) (i32.atomic.store (i32.const 65536) (i32.const 7)))"#,
    );
    let mut first = runtime_with(Options::default(), &binary);
    let message = first.with(|cx| {
        let both = cx.eval(
            "send.js",
            "var memory = new WebAssembly.Memory({ initial: 1, maximum: 2, shared: true }); ({ module, memory })",
        )?;
        cx.serialize(both, &Cloning::default())
    });
    let receive = move || {
        Runtime::new(Options::default()).unwrap().with(|cx| {
            let both = cx.deserialize(&message.unwrap(), &Cloning::default())?;
            cx.set(cx.global(), "js", both)?;
            cx.eval("mark.js", "new WebAssembly.Instance(js.module, { js }).exports.mark()").map(drop)
        })
    };
    std::thread::spawn(receive).join().unwrap().unwrap();
    assert_eq!(first.eval::<u32>("read.js", "new Uint8Array(memory.buffer)[65536]").unwrap(), 7);
}

fn generate(seed: u64) -> Option<Vec<u8>> {
    const FUEL: u32 = 1000;
    let words = std::iter::successors(Some(seed), |state| {
        Some(state.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(0x1405_7b7e_f767_814f))
    });
    let noise: Vec<u8> = words.skip(2).take(12_000).map(|word| (word >> 56) as u8).collect();
    // A function with a vector or an atomic has only one tier, so most modules have none.
    let config = wasm_smith::Config {
        simd_enabled: seed.is_multiple_of(8),
        relaxed_simd_enabled: false,
        threads_enabled: seed.is_multiple_of(5),
        disallow_traps: seed.is_multiple_of(2),
        canonicalize_nans: true,
        export_everything: true,
        allow_start_export: false,
        gc_enabled: false,
        memory64_enabled: false,
        wide_arithmetic_enabled: false,
        compact_imports_enabled: false,
        max_imports: 0,
        min_types: 4,
        max_types: 12,
        min_funcs: 4,
        max_funcs: 10,
        max_globals: 10,
        max_tags: 3,
        max_instructions: 600,
        min_memories: 1,
        max_memories: 2,
        max_memory32_bytes: 2 << 16,
        memory_max_size_required: true,
        max_table_elements: 50,
        table_max_size_required: true,
        max_element_segments: 2,
        max_data_segments: 2,
        ..Default::default()
    };
    let mut module = wasm_smith::Module::new(config, &mut arbitrary::Unstructured::new(&noise)).ok()?;
    module.ensure_termination(FUEL).ok().map(|_| module.to_bytes())
}

#[test]
fn generated_modules_give_the_same_results_in_every_tier() {
    let given = std::env::var("WASM_SEEDS").unwrap_or_else(|_| "0..80".into());
    let (first, end) = given.split_once("..").expect("WASM_SEEDS is FIRST..END");
    let (seeds, mut returned) = (first.parse::<u64>().unwrap()..end.parse().unwrap(), 0);
    for (seed, binary) in seeds.clone().filter_map(|seed| Some((seed, generate(seed)?))) {
        let digest = |options| {
            runtime_with(options, &binary)
                .eval::<String>("digest.js", include_str!("../../../../tests/tiers/wasm-digest.js"))
        };
        let [expected, others @ ..] = modes().map(|options| digest(options).unwrap());
        assert!(!expected.contains("CompileError"), "seed {seed}: {expected}");
        others.iter().for_each(|found| assert_eq!(found, &expected, "seed {seed}"));
        returned += expected.matches("returned").count();
    }
    assert!(returned > seeds.count(), "only {returned} calls returned");
}
