//! Application snapshots as files.

use crate::arguments::Launch;
use crate::executable;
use glowplug::{Snapshot, SnapshotError, SnapshotSummary};
use glowplug_node::{Build, Node};
use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

/// `None` if the launch names no snapshot. The error is a line for the user.
pub fn restore(launch: &Launch) -> Option<Result<Node, String>> {
    let (name, file, start) = match (executable::snapshot_start(), launch.value_of("snapshot-blob")) {
        (Some(start), _) => (&*launch.invocation.name, executable::open(), start),
        (None, Some(path)) if !launch.builds_snapshot() => (path, File::open(path), 0),
        _ => return None,
    };
    let restored = file.map_err(SnapshotError::Io).and_then(|file| {
        #[allow(unsafe_code)]
        // SAFETY: the user has named it as the program to run, and `replace` never writes to a snapshot in place.
        let snapshot = unsafe { Snapshot::from_file(&file, start) };
        if launch.has("verify-snapshot") {
            Node::verify_snapshot(snapshot)?;
        }
        Node::from_snapshot(launch.engine, snapshot)
    });
    let output = if start == 0 { "--snapshot-blob" } else { "--executable" };
    Some(restored.map_err(|cause| {
        format!("cannot use the snapshot in {name}: {cause}\nBuild it again with: glowplug {output} FILE --build-snapshot ENTRY")
    }))
}

/// Gives the file its contents all at once, so that a failure leaves the old ones, and so does a process that has them
/// mapped.
fn replace<T>(path: &Path, mode: u32, write: impl FnOnce(&mut File) -> io::Result<T>) -> io::Result<T> {
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return write(&mut File::options().write(true).open(path)?);
    }
    let target = if old.is_some() { path.canonicalize()? } else { path.into() };
    // The snapshot may hold secrets, so it is open to no more people than the file before it.
    let mode = old.map_or(mode, |old| mode & (old.permissions().mode() | 0o700));
    let mut builder = tempfile::Builder::new();
    builder.prefix(".glowplug-").permissions(Permissions::from_mode(mode));
    let mut temporary = builder.tempfile_in(target.parent().unwrap_or(&target))?;
    let written = write(temporary.as_file_mut())?;
    temporary.as_file().sync_all()?;
    temporary.persist(&target)?;
    Ok(written)
}

fn counted(count: u32, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Either result is a line for the user.
pub fn write(node: &mut Node, build: &Build, is_executable: bool) -> Result<String, String> {
    let name = build.output.display();
    let written = replace(&build.output, if is_executable { 0o777 } else { 0o666 }, |file| {
        let start = if is_executable { executable::copy_for_snapshot()? } else { Vec::new() };
        file.write_all(&start)?;
        let summary = node.0.write_snapshot(build.contents, file)?;
        Ok(SnapshotSummary { bytes: start.len() as u64 + summary.bytes, ..summary })
    });
    let summary = written.map_err(|cause| format!("cannot write the snapshot {name}: {cause}"))?;
    Ok(format!(
        "wrote {name}: {:.1} MiB, {}, {} in bytecode, {} and {} in machine code",
        summary.bytes as f64 / f64::from(1 << 20),
        counted(build.module_count, "module"),
        counted(summary.functions_with_bytecode, "function"),
        counted(summary.functions_with_machine_code, "function"),
        counted(summary.patterns_with_machine_code, "pattern"),
    ))
}
