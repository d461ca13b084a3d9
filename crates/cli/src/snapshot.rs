//! Application snapshots as files.

use crate::arguments::Launch;
use crate::executable;
use glowplug::{AlignedSnapshot, Snapshot, SnapshotError, SnapshotSummary};
use glowplug_node::{Build, Node, Payload};
use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

/// The image that this executable holds.
pub fn in_payload(payload: Payload<'static>) -> Snapshot<'static> {
    #[allow(unsafe_code)]
    // SAFETY: it is part of the program that is running. A build has put it at a multiple of the alignment, and its length is one.
    unsafe {
        Snapshot::from_bytes(&*(std::ptr::from_ref(payload.image) as *const AlignedSnapshot<[u8]>))
    }
}

/// `None` if the launch has no application's snapshot. The error is a line for the user.
pub fn restore(launch: &Launch) -> Option<Result<Node, String>> {
    let start = |snapshot: Snapshot| {
        if launch.has("verify-snapshot") {
            Node::verify_snapshot(snapshot)?;
        }
        Node::from_snapshot(launch.engine, snapshot)
    };
    let own = executable::payload().filter(|payload| payload.archive.is_empty());
    let (name, output, restored) = match (own, launch.value_of("snapshot-blob")) {
        (Some(payload), _) => (&*launch.invocation.name, "--executable", start(in_payload(payload))),
        (None, Some(path)) if !launch.builds_snapshot() => {
            #[allow(unsafe_code)]
            // SAFETY: the user has named it as the program to run, and `replace` never writes to a snapshot in place.
            let from_file = |file| start(unsafe { Snapshot::from_file(&file, 0) });
            (path, "--snapshot-blob", File::open(path).map_err(SnapshotError::Io).and_then(from_file))
        }
        _ => return None,
    };
    Some(restored.map_err(|cause| {
        format!("cannot use the snapshot in {name}: {cause}\nBuild it again with: glowplug {output} FILE --build-snapshot ENTRY")
    }))
}

/// Gives the file its contents all at once, so that a failure leaves the old ones, and so does a process that has them
/// mapped.
pub fn replace<T>(path: &Path, mode: u32, write: impl FnOnce(&mut File) -> io::Result<T>) -> io::Result<T> {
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
    let written = if is_executable {
        let mut image = Vec::new();
        node.0.write_snapshot(build.contents, &mut image).and_then(|summary| {
            let bytes = executable::write(&build.output, Payload { image: &image, archive: &[] })?;
            Ok(SnapshotSummary { bytes, ..summary })
        })
    } else {
        replace(&build.output, 0o666, |file| node.0.write_snapshot(build.contents, file))
    };
    let summary = written.map_err(|cause| format!("cannot write the snapshot {name}: {cause}"))?;
    Ok(format!(
        "wrote {name}: {:.1} MiB, {}, {} in bytecode, {} and {} in machine code",
        summary.bytes as f64 / crate::MEBIBYTE,
        counted(build.module_count, "module"),
        counted(summary.functions_with_bytecode, "function"),
        counted(summary.functions_with_machine_code, "function"),
        counted(summary.patterns_with_machine_code, "pattern"),
    ))
}
