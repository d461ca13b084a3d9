//! Unpacking an addon or a program from the archive, with the shared libraries that it may look for beside itself.

use super::files::Packed;
use crate::cache::folder::{self, Folder};
use glowplug_resolve::archive::{Archive, Member, MemberKind, ROOT};
use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use twox_hash::XxHash3_64;

const PRIVATE_PROGRAM: u32 = 0o700;

fn is_library(member: &Member) -> bool {
    let name = member.path.rsplit('/').next().unwrap_or_default();
    matches!(member.kind, MemberKind::File | MemberKind::Program) && (name.ends_with(".so") || name.contains(".so."))
}

/// A copy that is there already is used only if it is whole.
fn put(place: &Path, contents: &[u8]) -> io::Result<()> {
    if fs::read(place).is_ok_and(|present| present == contents) {
        return Ok(());
    }
    let parent = place.parent().unwrap_or(place);
    let mut file = tempfile::Builder::new().permissions(Permissions::from_mode(PRIVATE_PROGRAM)).tempfile_in(parent)?;
    file.write_all(contents)?;
    // A program cannot be run while it is open for writing.
    Ok(file.into_temp_path().persist(place)?)
}

fn unpack(archive: Archive, wanted: Member, into: &Folder) -> io::Result<PathBuf> {
    let open = into.create()?;
    let tree = into.0.join(folder::name_of(XxHash3_64::oneshot(wanted.contents), folder::UNPACKED));
    let is_new = !tree.exists();
    let place_of = |path: &str| tree.join(path[ROOT.len()..].trim_start_matches('/'));
    let libraries: Vec<Member> = archive.members().filter(is_library).collect();
    let leads_to_library =
        |link: &Member| libraries.iter().any(|library| library.path.as_bytes().starts_with(link.contents));
    let links = archive.members().filter(|member| member.kind == MemberKind::Link && leads_to_library(member));
    for member in libraries.iter().copied().chain(links).chain([wanted]) {
        let place = place_of(member.path);
        fs::create_dir_all(place.parent().unwrap_or(&tree))?;
        if member.kind != MemberKind::Link {
            put(&place, member.contents)?;
        } else if !place.is_symlink() {
            // Another process may be making the same link.
            let _ = std::os::unix::fs::symlink(place_of(&String::from_utf8_lossy(member.contents)), place);
        }
    }
    File::open(&tree)?.set_modified(SystemTime::now())?;
    if is_new {
        open.sweep(folder::MAX_SIZE)?;
    }
    Ok(place_of(wanted.path))
}

/// A path at which the system can find the file. One outside the archive is that already.
pub(crate) fn real_file(path: String) -> io::Result<String> {
    let (Some(packed), Some(archive)) = (Packed::at(Path::new(&path)), Archive::mounted()) else { return Ok(path) };
    let wanted = packed.find(true)?;
    let in_cache = crate::cache::usual_folder().and_then(|folder| unpack(archive, wanted, &folder).ok());
    let place = in_cache.map_or_else(|| unpack(archive, wanted, &Folder::within(&std::env::temp_dir())), Ok)?;
    Ok(place.to_string_lossy().into_owned())
}
