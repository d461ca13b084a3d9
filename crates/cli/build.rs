/// Has the executable export the functions that native addons call.
fn export_node_api(os: &str) {
    println!("cargo::rerun-if-changed=exports.list");
    let option = match os {
        "macos" => "-export_dynamic".into(),
        _ => format!("--dynamic-list={}/exports.list", env!("CARGO_MANIFEST_DIR")),
    };
    // `-Wl,` would split a path at its commas.
    println!("cargo::rustc-link-arg-bins=-Xlinker");
    println!("cargo::rustc-link-arg-bins={option}");
}

/// Only LLD has these options, and which linker is the default depends on how Rust was built. So this links an empty program.
fn linker_takes(option: &str) -> bool {
    let variable = |name: &str| std::env::var(name).unwrap_or_default();
    let source = format!("{}/probe.rs", variable("OUT_DIR"));
    let mut rustc = std::process::Command::new(variable("RUSTC"));
    rustc.args([&source, "--out-dir", &variable("OUT_DIR"), "--target", &variable("TARGET")]);
    rustc.arg(format!("-Clink-arg={option}"));
    std::fs::write(&source, "fn main() {}").is_ok() && rustc.output().is_ok_and(|output| output.status.success())
}

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let target = |key: &str| std::env::var(format!("CARGO_CFG_TARGET_{key}")).unwrap_or_default();
    export_node_api(&target("OS"));
    // The tests compile their addons with it.
    println!("cargo::rustc-env=GLOWPLUG_LINKER={}", std::env::var("RUSTC_LINKER").unwrap_or("cc".into()));
    // Relocating the executable's tables would touch some fifty pages in every run. The heap, the stacks, machine
    // code and the system's libraries are still at random addresses.
    if target("OS") == "linux" && target("ENV") == "gnu" && !target("FEATURE").contains("crt-static") {
        println!("cargo::rustc-link-arg-bins=-no-pie");
        // The static unwinder, so that there is one library fewer to load.
        println!("cargo::rustc-link-lib=gcc_eh");
        // Other linkers than the default may not understand the script.
        let flags = std::env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
        let is_default_linker = std::env::var_os("RUSTC_LINKER").is_none() && !flags.contains("link");
        if is_default_linker && std::env::var("PROFILE").is_ok_and(|profile| profile == "release") {
            println!("cargo::rerun-if-changed=start.ld");
            println!("cargo::rustc-link-arg-bins=-T{}/start.ld", env!("CARGO_MANIFEST_DIR"));
            // A file that is written in order stays cached in large pieces, which a start maps sooner.
            // Nothing compares the addresses of functions, so identical ones can be one.
            // The functions that the profile has found cold are kept apart from the others.
            let options = "-Wl,--no-mmap-output-file,--icf=all,-zkeep-text-section-prefix";
            if linker_takes(options) {
                println!("cargo::rustc-link-arg-bins={options}");
            }
        }
    }
}
