//! Runs half of a program, writes an image, maps it in a new runtime at another address, and runs the other half.

use glowplug_vm::module::{Module, ModuleLoader};
use glowplug_vm::{
    Completion, Generation, Goal, HeapOptions, ImageError, ImageSource, JsString, Kind, Options, Promise, PromiseState,
    Script, Value, Vm,
};
use std::fs::File;
use std::io::Write;

const FIRST_HALF: &str = include_str!("../../../tests/image/halves.js");
const BUILD: u64 = 1;

fn script(vm: &mut Vm, name: &str, source: &str) -> Script {
    let (name, source) = (JsString::new(vm, name), JsString::new(vm, source));
    Script::new(vm, source, name, 0)
}

/// Gives the runtime what an image does not hold.
fn equip(mut vm: Box<Vm>) -> Box<Vm> {
    #[cfg(feature = "jit")]
    vm.set_compiler(Box::new(glowplug_jit::Jit::new(false).unwrap()));
    vm.module_loader = Some(ModuleLoader {
        resolve: |_, specifier, _| Ok(specifier),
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
    vm.enter(glowplug_builtins::new_realm).unwrap();
    run(&mut vm, FIRST_HALF);
    vm
}

fn write(vm: &mut Vm) -> (File, Vec<Kind>) {
    let mut file = tempfile::tempfile().unwrap();
    let census = vm.write_image(BUILD, &mut file).unwrap();
    (file, Kind::ALL.iter().copied().filter(|&kind| census[kind as usize] == 0).collect())
}

fn map(file: &File, stress: Option<u32>) -> Box<Vm> {
    let options = Options { heap: HeapOptions { stress, ..HeapOptions::default() }, ..Options::default() };
    equip(Vm::from_image(options, &glowplug_builtins::natives(), BUILD, ImageSource::File(file)).unwrap())
}

#[test]
fn the_second_half_runs_alike_from_an_image() {
    let mut original = run_first_half();
    let (file, missing) = write(&mut original);
    assert_eq!(missing, [Kind::MachineCode], "each kind of cell must be made in halves.js");
    let expected = run(&mut original, "resume()");
    assert!(expected.starts_with("10,1000000000000000000000000005001,40,46\ntrue,weak,true\n"), "{expected}");

    for stress in [None, Some(3)] {
        let mut restored = map(&file, stress);
        assert_ne!(restored.heap.region.base(), original.heap.region.base());
        assert_eq!(run(&mut restored, "resume()"), expected);
    }
}

#[test]
fn a_restored_runtime_can_be_written_again() {
    let mut original = run_first_half();
    let mut restored = map(&write(&mut original).0, None);
    run(&mut restored, "Array.prototype.added = { text: 'in the second ' + 'run' }");
    restored.enter(|vm| vm.collect_garbage(Generation::All));
    let mut again = map(&write(&mut restored).0, None);
    assert_eq!(run(&mut again, "[].added.text"), "in the second run");
    assert_eq!(run(&mut again, "resume()"), run(&mut original, "resume()"));
}

#[test]
fn an_image_can_be_copied_from_memory() {
    let (mut original, mut image) = (run_first_half(), Vec::new());
    original.write_image(BUILD, &mut image).unwrap();
    let copy = Vm::from_image(Options::default(), &glowplug_builtins::natives(), BUILD, ImageSource::Bytes(&image));
    assert_eq!(run(&mut equip(copy.unwrap()), "resume()"), run(&mut original, "resume()"));
}

#[test]
fn an_image_holds_no_dead_objects() {
    let mut vm = run_first_half();
    run(&mut vm, "globalThis.kept = ['still', 'alive'].join('-')");
    run(&mut vm, "void ['top', 'secret', 'that', 'has', 'died'].join('-')");
    let mut image = Vec::new();
    vm.write_image(BUILD, &mut image).unwrap();
    let holds = |text: &str| image.windows(text.len()).any(|window| window == text.as_bytes());
    assert!(holds("still-alive") && !holds("top-secret"));
}

#[test]
fn a_foreign_or_damaged_image_is_refused() {
    let (file, _) = write(&mut run_first_half());
    let natives = glowplug_builtins::natives();
    let refusal =
        |natives, build, file| Vm::from_image(Options::default(), natives, build, ImageSource::File(file)).err();
    assert!(matches!(refusal(&natives, BUILD + 1, &file), Some(ImageError::OtherBuild)));
    assert!(matches!(refusal(&natives[1..], BUILD, &file), Some(ImageError::OtherBuild)));
    file.set_len(file.metadata().unwrap().len() - 1).unwrap();
    assert!(matches!(refusal(&natives, BUILD, &file), Some(ImageError::Truncated)));
    let mut text = tempfile::tempfile().unwrap();
    text.write_all(FIRST_HALF.as_bytes()).unwrap();
    assert!(matches!(refusal(&natives, BUILD, &text), Some(ImageError::NotAnImage)));
}
