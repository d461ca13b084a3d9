fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // Relocating the executable's tables would touch some fifty pages in every run. The heap, the stacks, machine
    // code and the system's libraries are still at random addresses.
    let target = |key: &str| std::env::var(format!("CARGO_CFG_TARGET_{key}")).unwrap_or_default();
    if target("OS") == "linux" && target("ENV") == "gnu" && !target("FEATURE").contains("crt-static") {
        println!("cargo::rustc-link-arg-bins=-no-pie");
        // The static unwinder, so that there is one library fewer to load.
        println!("cargo::rustc-link-lib=gcc_eh");
    }
}
