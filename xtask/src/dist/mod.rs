//! `cargo xtask dist`: the archive of a release, and its checksum.

mod licences;

use crate::{output_of, release_binary, repository, run};
use anyhow::{Context, Result};
use sha2::{Digest, Sha256};
use std::fs;
use std::path::Path;
use std::process::{Command, ExitCode};

const OWN_FILES: [&str; 5] = ["README.md", "CHANGELOG.md", "SECURITY.md", "LICENSE-APACHE", "LICENSE-MIT"];
/// The notices of Rust's standard library, within a toolchain.
const RUST_NOTICES: &str = "share/doc/rust/COPYRIGHT-library.html";

fn copy(from: &Path, to: &Path) -> Result<()> {
    fs::copy(from, to).with_context(|| format!("cannot copy {}", from.display()))?;
    Ok(())
}

/// Fills the folder that the archive unpacks to. The binary comes last, so that a missing licence fails before the build.
fn gather(folder: &Path, target: &str) -> Result<()> {
    fs::create_dir(folder)?;
    for name in OWN_FILES {
        copy(&repository().join(name), &folder.join(name))?;
    }
    run(Command::new("cp").arg("-R").arg(repository().join("docs")).arg(folder))?;
    fs::write(folder.join("LICENSE-THIRD-PARTY"), licences::of_dependencies(target)?)?;
    let toolchain = output_of("rustc", &["--print", "sysroot"])?;
    copy(&Path::new(&toolchain).join(RUST_NOTICES), &folder.join("LICENSE-RUST.html"))?;
    copy(&release_binary()?, &folder.join("glowplug"))
}

pub fn main(mut arguments: lexopt::Parser) -> Result<ExitCode> {
    if let Some(argument) = arguments.next()? {
        return Err(argument.unexpected().into());
    }
    let target = output_of("rustc", &["--print", "host-tuple"])?;
    let name = format!("glowplug-{}-{target}", env!("CARGO_PKG_VERSION"));
    let staging = tempfile::tempdir()?;
    gather(&staging.path().join(&name), &target)?;

    let (output, archive_name) = (repository().join("target/dist"), format!("{name}.tar.gz"));
    let archive = output.join(&archive_name);
    fs::create_dir_all(&output)?;
    // Unpacked by root, the files would otherwise belong to whoever has the builder's user id.
    let ownership = ["--owner=0", "--group=0", "--mode=go-w"];
    run(Command::new("tar").args(ownership).arg("-czf").arg(&archive).arg(&name).current_dir(staging.path()))?;
    let checksum = hex::encode(Sha256::digest(fs::read(&archive)?));
    fs::write(output.join(format!("{archive_name}.sha256")), format!("{checksum}  {archive_name}\n"))?;
    println!("Wrote target/dist/{archive_name} and its .sha256");
    Ok(ExitCode::SUCCESS)
}
