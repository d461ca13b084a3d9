//! Each program in `golden/` has its expected disassembly beside it. Run with `BLESS=1` to rewrite those.

use glowplug_bytecode::*;
use std::fs;
use std::path::Path;

/// Compiles the lazy functions as the VM would on their first calls.
fn compile_inner(source: Source, template: &mut FunctionTemplate, around: &[&[u8]]) {
    if let Body::Lazy(saved) = &template.body {
        template.body = Body::Compiled(Box::new(compile_lazy(source, saved, around, Options::default()).unwrap()));
    }
    let Body::Compiled(function) = &mut template.body else { unreachable!() };
    let scopes = &function.scopes;
    for constant in &mut function.constants {
        if let Constant::Function(inner) = constant {
            let own = std::iter::successors(inner.scope, |&index| scopes[index as usize].parent);
            let chain: Vec<&[u8]> =
                own.map(|index| &*scopes[index as usize].bytes).chain(around.iter().copied()).collect();
            compile_inner(source, inner, &chain);
        }
    }
}

fn listing(text: &str, is_module: bool, eager: bool) -> String {
    let (source, options) = (Source::Latin1(text.as_bytes()), Options { eager, ..Options::default() });
    let mut template = match is_module {
        true => compile_module(source, options).unwrap().link,
        false => compile(source, Goal::Script, options).unwrap(),
    };
    compile_inner(source, &mut template, &[]);
    disassemble(&template)
}

#[test]
fn programs_compile_to_their_listings_both_lazily_and_eagerly() {
    let files = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/golden")).unwrap();
    let programs: Vec<_> =
        files.map(|file| file.unwrap().path()).filter(|path| path.extension().unwrap() != "txt").collect();
    assert!(!programs.is_empty());
    for path in programs {
        let (text, is_module) = (fs::read_to_string(&path).unwrap(), path.extension().unwrap() == "mjs");
        let (lazy, expected) = (listing(&text, is_module, false), path.with_extension("txt"));
        if std::env::var_os("BLESS").is_some() {
            fs::write(&expected, &lazy).unwrap();
        }
        assert_eq!(lazy, fs::read_to_string(expected).unwrap(), "{}", path.display());
        assert_eq!(lazy, listing(&text, is_module, true), "{}", path.display());
    }
}

#[test]
fn instructions_know_their_source() {
    let text = "let x = 1;\nouter.inner(x);";
    let template = compile(Source::Latin1(text.as_bytes()), Goal::Script, Options::default()).unwrap();
    let Body::Compiled(function) = template.body else { unreachable!() };
    let position_of = |wanted: Opcode| {
        let (offset, _) = instructions(&function.code).find(|&(_, opcode)| opcode == wanted).unwrap();
        source_position(&function.positions, offset as u32 + 1)
    };
    assert_eq!(position_of(Opcode::LoadGlobal), SourcePosition { position: 11, subject: None });
    assert_eq!(position_of(Opcode::Call), SourcePosition { position: 17, subject: Some((11, 22)) });
}
