//! Each program in `ir/` has beside it the optimizer's last graph for calls of its function `subject`. Run with `BLESS=1`
//! to rewrite those.

#![cfg(any(target_arch = "x86_64", all(target_arch = "aarch64", target_os = "linux")))]

use std::fs;
use std::path::Path;
use std::process::Command;

#[test]
fn programs_are_optimized_to_their_graphs() {
    let files = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/ir")).unwrap();
    let programs: Vec<_> =
        files.map(|file| file.unwrap().path()).filter(|path| path.extension().unwrap() == "js").collect();
    assert!(!programs.is_empty());
    for path in programs {
        let mut command = Command::new(env!("CARGO_BIN_EXE_glowplug"));
        let output = command.args(["--eager-tiers", "--print-ir"]).arg(&path).output().unwrap();
        let printed = String::from_utf8(output.stderr).unwrap();
        let graph = printed.rsplit("\n\n").find(|graph| graph.starts_with("function subject\n")).unwrap();
        if std::env::var_os("BLESS").is_some() {
            fs::write(path.with_extension("txt"), format!("{graph}\n")).unwrap();
        }
        assert_eq!(graph, fs::read_to_string(path.with_extension("txt")).unwrap().trim_end(), "{}", path.display());
    }
}
