//! Packing the files that `lib/internal/executable` has chosen, with an image of the code that training has compiled.

use super::Payload;
use crate::cache::image;
use crate::{Failure, Launcher};
use glowplug::{CodeProfile, Options};
use glowplug_resolve::archive::{Archive, Member, MemberKind, ROOT};
use glowplug_resolve::{decode, to_file_url};
use std::fs;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

/// The executable's address space has room for more, but every byte is in memory while it is built.
const MAX_ARCHIVE_SIZE: u64 = 2 << 30;
const ANYONE_MAY_RUN: u32 = 0o111;

/// All paths are real, and lie within `root`, which becomes the archive's.
pub(crate) struct Contents {
    pub(crate) root: String,
    pub(crate) entry: String,
    pub(crate) files: Vec<String>,
    /// Each with what it leads to.
    pub(crate) links: Vec<(String, String)>,
}

impl Contents {
    fn inside(&self, path: &str) -> Option<String> {
        let rest =
            path.strip_prefix(self.root.trim_end_matches('/')).filter(|rest| rest.is_empty() || rest.starts_with('/'));
        Some([ROOT, rest?].concat())
    }

    fn pack(&self) -> Result<Vec<u8>, Failure> {
        let inside = |path: &str| self.inside(path).ok_or_else(|| format!("{path} is outside {}", self.root));
        let (mut loaded, mut size) = (Vec::new(), 0);
        for path in &self.files {
            let named = |error: io::Error| format!("cannot read {path}: {error}");
            let status = fs::metadata(path).map_err(named)?;
            size += status.len();
            if size > MAX_ARCHIVE_SIZE {
                return Err(format!("its files take more than {} GiB", MAX_ARCHIVE_SIZE >> 30).into());
            }
            let kind =
                if status.permissions().mode() & ANYONE_MAY_RUN != 0 { MemberKind::Program } else { MemberKind::File };
            loaded.push((inside(path)?, kind, fs::read(path).map_err(named)?));
        }
        for (path, target) in &self.links {
            loaded.push((inside(path)?, MemberKind::Link, inside(target)?.into_bytes()));
        }
        let members = loaded.iter().map(|(path, kind, contents)| Member { path, kind: *kind, contents, number: 0 });
        Ok(Archive::pack(members.collect(), &inside(&self.entry)?))
    }

    /// Gives the scripts the names that they have in the executable, and leaves out the others.
    fn rename(&self, profile: &mut CodeProfile) {
        profile.scripts.retain_mut(|script| {
            let Some(path) = image::path_of(script).and_then(|path| self.inside(&path)) else { return false };
            script.name = if script.name.starts_with('/') { path } else { to_file_url(&path) };
            true
        });
    }
}

/// `training` is the folder that has the journals of any training. Gives the size of the executable and of its image.
pub(crate) fn write(
    launcher: Launcher,
    output: &str,
    contents: Contents,
    training: Option<String>,
) -> Result<(u64, usize), Failure> {
    let (archive, mut image) = (contents.pack()?, Vec::new());
    if let Some((folder, base)) = training.zip(launcher.boot_snapshot) {
        let mut profile = crate::cache::trained_profile(Path::new(&folder))?;
        contents.rename(&mut profile);
        let read = |path: &str| Some((decode(Archive(&archive).read(path).ok()?.into()), None));
        let options = Options { stack_size: launcher.engine.stack_size / 2, ..Options::default() };
        image::build(options, base, profile, read, &mut image)?;
    }
    Ok(((launcher.write_executable)(Path::new(output), Payload { image: &image, archive: &archive })?, image.len()))
}
