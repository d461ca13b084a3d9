//! Runs half of a program, writes an image, maps it in a new runtime at another address, and runs the other half.

use glowplug_vm::for_builtins::{
    Compiler, Completion, Generation, Goal, HeapOptions, ImageContents, ImageError, ImageSource, JsString, Kind,
    Module, ModuleLoader, Options, Promise, PromiseState, Script, Value, Vm,
};
use std::fs::File;
use std::io::Write;

const FIRST_HALF: &str = include_str!("../../../tests/image/halves.js");
const BUILD: u64 = 1;

fn script(vm: &mut Vm, name: &str, source: &str) -> Script {
    let (name, source) = (JsString::new(vm, name), JsString::new(vm, source));
    Script::new(vm, source, name, 0)
}

fn compiler() -> Option<Box<dyn Compiler>> {
    #[cfg(feature = "jit")]
    return Some(Box::new(glowplug_jit::Jit::new(false).unwrap()));
    #[cfg(not(feature = "jit"))]
    None
}

/// Gives the runtime what an image does not hold.
fn equip(mut vm: Box<Vm>) -> Box<Vm> {
    vm.module_loader = Some(ModuleLoader {
        resolve: |_, specifier, _, _| Ok(specifier),
        on_failure: |_, _| Ok(()),
        takes_any_attribute: false,
        fetch: |vm, _, _| {
            let script = script(vm, "counter", "let count = 0; export const next = () => ++count;");
            Module::compile(vm, script)
        },
        initialize_meta: |_, _, _| Ok(()),
    });
    vm
}

/// Runs a script and its jobs, giving its result, or that of its promise, as text.
fn run(vm: &mut Vm, source: &str) -> String {
    let evaluate = |vm: &mut Vm| -> Completion<Value> {
        let global = vm.realm().global(vm).into();
        let result = script(vm, "halves.js", source).compile(vm, Goal::Script)?.call(vm, global, &[])?;
        vm.run_jobs()?;
        match Promise::from_value(vm, result).map(|promise| promise.state(vm)) {
            None => Ok(result),
            Some(PromiseState::Fulfilled(value)) => Ok(value),
            Some(PromiseState::Rejected(reason)) => Err(vm.throw(reason)),
            Some(PromiseState::Pending) => panic!("the program never finished"),
        }
    };
    vm.enter(|vm| {
        vm.in_realm(vm.roots.first_realm(vm).unwrap(), |vm| {
            let outcome = vm.attempt(evaluate).unwrap();
            let text = outcome.unwrap_or_else(|error| error).to_string(vm).unwrap().to_rust(vm);
            assert!(outcome.is_ok(), "{text}");
            text
        })
    })
}

fn run_first_half() -> Box<Vm> {
    let mut vm = equip(Vm::new(Options::default(), &glowplug_builtins::natives()).unwrap());
    compiler().into_iter().for_each(|compiler| vm.set_compiler(compiler));
    vm.enter(|vm| glowplug_builtins::new_realm(vm, |_| Ok(()))).unwrap();
    run(&mut vm, FIRST_HALF);
    vm
}

fn write(vm: &mut Vm) -> (File, Vec<Kind>) {
    let mut file = tempfile::tempfile().unwrap();
    let census = vm.write_image(BUILD, ImageContents::Warm, &mut file).unwrap().census;
    // The objects of optional features go through an image in `tests/js/webassembly-api.js` and `tests/js/intl-objects.js`.
    let is_optional =
        |kind| ["Wasm", "Lazy", "Intl", "Temporal"].iter().any(|start| format!("{kind:?}").starts_with(start));
    let is_missing = |&kind: &Kind| census[kind as usize] == 0 && !is_optional(kind);
    (file, Kind::ALL.iter().copied().filter(is_missing).collect())
}

fn bytes_of(vm: &mut Vm, contents: ImageContents) -> Vec<u8> {
    let mut image = Vec::new();
    vm.write_image(BUILD, contents, &mut image).unwrap();
    image
}

fn restore(source: ImageSource, stress: Option<u32>, compiler: Option<Box<dyn Compiler>>) -> Box<Vm> {
    let heap = HeapOptions { stress, ..HeapOptions::default() };
    let options = Options { heap, jitless: compiler.is_none(), ..Options::default() };
    equip(Vm::from_image(options, &glowplug_builtins::natives(), compiler, BUILD, source, None).unwrap())
}

fn map(file: &File) -> Box<Vm> {
    restore(ImageSource::File { file, start: 0 }, None, compiler())
}

#[test]
fn the_second_half_runs_alike_from_an_image() {
    let mut original = run_first_half();
    let (file, missing) = write(&mut original);
    let has_machine_code = cfg!(all(feature = "jit", any(target_arch = "x86_64", target_os = "linux")));
    assert_eq!(
        missing,
        Vec::from_iter((!has_machine_code).then_some(Kind::MachineCode)),
        "each kind of cell must be made in halves.js"
    );
    let expected = run(&mut original, "resume()");
    assert!(expected.starts_with("10,1000000000000000000000000005001,40,46\ntrue,weak,true\n"), "{expected}");

    for (stress, compiler) in [(None, compiler()), (Some(3), compiler()), (Some(3), None)] {
        let mut restored = restore(ImageSource::File { file: &file, start: 0 }, stress, compiler);
        assert_ne!(restored.heap.region.base(), original.heap.region.base());
        assert_eq!(run(&mut restored, "resume()"), expected);
    }
}

#[test]
fn a_restored_runtime_can_be_written_again() {
    let mut original = run_first_half();
    let mut restored = map(&write(&mut original).0);
    run(&mut restored, "Array.prototype.added = { text: 'in the second ' + 'run' }");
    restored.enter(|vm| vm.collect_garbage(Generation::All));
    let mut again = map(&write(&mut restored).0);
    assert_eq!(run(&mut again, "[].added.text"), "in the second run");
    assert_eq!(run(&mut again, "resume()"), run(&mut original, "resume()"));
}

#[test]
fn an_image_can_be_copied_from_memory_with_or_without_its_code() {
    let mut original = run_first_half();
    let images = [ImageContents::Warm, ImageContents::WithoutCode].map(|contents| bytes_of(&mut original, contents));
    assert!(images[1].len() < images[0].len() || !cfg!(feature = "jit"));
    let expected = run(&mut original, "resume()");
    for image in images {
        assert_eq!(run(&mut restore(ImageSource::Bytes(&image), Some(50), compiler()), "resume()"), expected);
    }
}

#[test]
fn an_image_holds_no_dead_objects() {
    let mut vm = run_first_half();
    let program = r#"
        const secret = (kind) => ["top", "secret", kind].join("-");
        const padding = "0123456789".repeat(200);
        const parts = (text) => [text.slice(0, 30), text.slice(20, 60), text.slice(100, 130)];
        const read = (object) => object.x;
        globalThis.kept = ["still", "alive"].join("-");
        globalThis.slices = parts([padding, secret("slice")].join(""));
        globalThis.weak = [new WeakMap([[{}, secret("weak value")]])];
        /match/.exec(secret("match"));
        new RegExp(secret("pattern")).test("");
        for (let turn = 0; turn < 50000; turn++) read(turn % 2 ? { [secret("key")]: 1, x: 1 } : Object.create({ x: secret("prototype") }));
    "#;
    run(&mut vm, program);
    let image = bytes_of(&mut vm, ImageContents::Warm);
    let text = String::from_utf8_lossy(&image);
    let leaks: Vec<String> = text.split("top-secret-").skip(1).map(|rest| rest.chars().take(9).collect()).collect();
    assert!(text.contains("still-alive") && leaks.is_empty(), "{leaks:?}");
    let slices = run(&mut restore(ImageSource::Bytes(&image), Some(1), compiler()), "slices.join()");
    assert_eq!(slices, [3, 4, 3].map(|count| "0123456789".repeat(count)).join(","));
}

#[test]
fn machine_code_in_an_image_serves_later_closures() {
    let mut vm = run_first_half();
    let program = "
        function job(step) {
            let total = 0;
            function outer() { const add = () => (total += step); for (let turn = 0; turn < 9000; turn++) add(); }
            outer();
            return [total, outer];
        }
        const [, first] = job(1);
    ";
    run(&mut vm, program);
    assert_eq!(run(&mut map(&write(&mut vm).0), "first(); [job(2)[0], job(3)[0]].join()"), "18000,27000");
}

#[test]
fn a_foreign_or_damaged_image_is_refused() {
    let (image, natives) = (bytes_of(&mut run_first_half(), ImageContents::Warm), glowplug_builtins::natives());
    let check = |natives, build, bytes: &[u8]| {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(bytes).unwrap();
        Vm::verify_image(natives, build, ImageSource::File { file: &file, start: 0 }, None)
    };
    assert!(check(&natives, BUILD, &image).is_ok());
    assert!(matches!(check(&natives, BUILD + 1, &image), Err(ImageError::OtherBuild)));
    assert!(matches!(check(&natives[1..], BUILD, &image), Err(ImageError::OtherBuild)));
    for len in [9, 100, image.len() - 1] {
        assert!(matches!(check(&natives, BUILD, &image[..len]), Err(ImageError::Truncated)));
    }
    assert!(matches!(check(&natives, BUILD, FIRST_HALF.as_bytes()), Err(ImageError::NotAnImage)));
    for at in (16..90).chain([image.len() / 2, image.len() - 1]) {
        let mut damaged = image.clone();
        damaged[at] ^= 4;
        assert!(matches!(check(&natives, BUILD, &damaged), Err(ImageError::Damaged)), "at {at}");
    }
}
