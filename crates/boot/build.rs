use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // A change to the runtime rebuilds this program, which runs it again.
    println!("cargo::rerun-if-changed=build.rs");
    let mut snapshot = Vec::new();
    glowplug_node::Node::write_boot_snapshot(&mut snapshot)?;
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("boot.snapshot"), snapshot)?)
}
