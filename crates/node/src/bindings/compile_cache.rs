//! The compile cache's files. They are code that will run, so they are in a folder that only this user can reach.

use glowplug::CodeStore;
use rustix::fs::{self, AtFlags, Mode, OFlags};
use std::fs::{DirBuilder, File};
use std::io::{self, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

glowplug::bindings! {
    pub(super) static TABLE = {
        // Gives the folder within `base` that it uses, or nothing and the reason.
        "enable" => |cx, base: String| {
            let user = rustix::process::geteuid().as_raw();
            let path = Path::new(&base).join(format!("glowplug-{:016x}-{user}", cx.build_id()));
            let store = Folder { path: path.clone() };
            match std::fs::create_dir_all(&base).and_then(|()| store.create()) {
                Ok(()) => {
                    cx.use_compile_cache(store);
                    (Some(path.to_string_lossy().into_owned()), None)
                }
                Err(error) => (None, Some(error.to_string())),
            }
        },
        "flush" => |cx| cx.flush_compile_cache(),
    };
}

struct Folder {
    path: PathBuf,
}

impl Folder {
    fn create(&self) -> io::Result<()> {
        match DirBuilder::new().mode(0o700).create(&self.path) {
            Err(error) if error.kind() != io::ErrorKind::AlreadyExists => Err(error),
            _ => self.open().map(drop),
        }
    }

    /// It is checked at each use, since others may be able to put another in its place.
    fn open(&self) -> io::Result<OwnedFd> {
        let folder = fs::open(&self.path, OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC, Mode::empty())?;
        let status = fs::fstat(&folder)?;
        if status.st_uid != rustix::process::geteuid().as_raw() || status.st_mode & 0o077 != 0 {
            return Err(io::Error::other(format!("{} is not private to this user", self.path.display())));
        }
        Ok(folder)
    }

    fn read(&self, name: &str) -> io::Result<Vec<u8>> {
        let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
        let (mut file, mut bytes) = (File::from(fs::openat(self.open()?, name, flags, Mode::empty())?), Vec::new());
        file.read_to_end(&mut bytes).map(|_| bytes)
    }

    fn write(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        let (folder, temporary) = (self.open()?, format!("{name}.{:x}.tmp", getrandom::u64().unwrap_or_default()));
        let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
        let mut file = File::from(fs::openat(&folder, &temporary, flags, Mode::RUSR | Mode::WUSR)?);
        let written = file.write_all(bytes).and_then(|()| Ok(fs::renameat(&folder, &temporary, &folder, name)?));
        if written.is_err() {
            fs::unlinkat(&folder, &temporary, AtFlags::empty())?;
        }
        written
    }
}

/// A cache that cannot be read or written costs only time.
impl CodeStore for Folder {
    fn load(&mut self, slot: u64) -> Option<Vec<u8>> {
        self.read(&format!("{slot:016x}")).ok()
    }

    fn save(&mut self, slot: u64, bytes: &[u8]) {
        let _ = self.write(&format!("{slot:016x}"), bytes);
    }
}
