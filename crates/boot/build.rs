use std::path::Path;
use std::{env, fs};

/// The snapshot is laid out to suit these programs, the first of them best.
const REHEARSALS: [&str; 2] = ["rehearsals/line.js", "rehearsals/tool.js"];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // A change to the runtime rebuilds this program, which runs it again.
    println!("cargo::rerun-if-changed=rehearsals");
    let mut snapshot = Vec::new();
    glowplug_node::Node::write_boot_snapshot(&REHEARSALS, &mut snapshot)?;
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("boot.snapshot"), snapshot)?)
}
