fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // Relocating the executable's tables takes a fifth of the time that a short run does. The heap, the stacks, machine
    // code and the system's libraries are still at random addresses.
    let target = |key: &str| std::env::var(format!("CARGO_CFG_TARGET_{key}")).unwrap_or_default();
    if target("OS") == "linux" && target("ENV") == "gnu" && !target("FEATURE").contains("crt-static") {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
