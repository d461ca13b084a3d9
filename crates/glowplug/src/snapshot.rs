//! Saving a runtime's heap, and starting other runtimes from it.

use crate::host::{self, Host};
use crate::{Binding, Options, Runtime, handle};
/// How much a snapshot keeps. See [`Runtime::write_snapshot`] for an example.
pub use glowplug_vm::ImageContents as SnapshotContents;
/// Why a snapshot is refused. See [`Snapshot::verify`] for an example.
pub use glowplug_vm::ImageError as SnapshotError;
use glowplug_vm::{ImageSource, Kind, Vm};
#[cfg(target_os = "linux")]
use rustix::fs::{MemfdFlags, SealFlags, fcntl_add_seals, memfd_create};
use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};

const SOURCE_HASH: u64 = include!(concat!(env!("OUT_DIR"), "/source_hash.rs"));

/// A snapshot inside a larger file starts at a multiple of this.
///
/// See [`Runtime::write_snapshot`] for an example.
pub const SNAPSHOT_ALIGNMENT: u64 = glowplug_vm::IMAGE_ALIGNMENT as u64;

/// Wraps `*include_bytes!(…)` in a `static`, so that the snapshot is mapped from the executable rather than copied.
///
/// ```
/// use glowplug::{AlignedSnapshot, Runtime, Snapshot, SnapshotError};
///
/// static BYTES: &AlignedSnapshot<[u8]> = &AlignedSnapshot(*b"some other file");
/// let outcome = Runtime::from_snapshot(Default::default(), &[], Snapshot::Embedded(BYTES));
/// assert!(matches!(outcome, Err(SnapshotError::NotAnImage)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[repr(C, align(65536))]
pub struct AlignedSnapshot<Bytes: ?Sized>(pub Bytes);

const _: () = assert!(align_of::<AlignedSnapshot<u8>>() == glowplug_vm::IMAGE_ALIGNMENT);

/// Where a snapshot is. It may hold machine code, and is trusted as an executable is.
///
/// See [`Runtime::write_snapshot`] for an example.
#[derive(Clone, Copy)]
pub enum Snapshot<'a> {
    /// See [`include_snapshot!`](crate::include_snapshot).
    Embedded(&'a AlignedSnapshot<[u8]>),
    /// The rest of the file from `start`. It is mapped, so it may be replaced but must not be written to.
    File {
        /// It is open for reading.
        file: &'a File,
        /// A multiple of [`SNAPSHOT_ALIGNMENT`].
        start: u64,
    },
}

/// A snapshot in memory, from [`Runtime::snapshot`]. Threads may share it. Its runtimes share the pages that they do not write to,
/// and may outlive it.
///
/// See [`Runtime::snapshot`] for an example.
#[derive(Debug)]
pub struct OwnedSnapshot(File);

impl<'a> From<&'a OwnedSnapshot> for Snapshot<'a> {
    fn from(owned: &'a OwnedSnapshot) -> Snapshot<'a> {
        Snapshot::File { file: &owned.0, start: 0 }
    }
}

/// The [`Snapshot`] that `build.rs` has written, with [`Runtime::write_snapshot`], to the file of this name in `OUT_DIR`.
///
/// It stands for the lines in the example of [`AlignedSnapshot`], with that file's bytes:
///
/// ```ignore
/// let runtime = Runtime::from_snapshot(Options::default(), &[], glowplug::include_snapshot!("app.snapshot"))?;
/// ```
#[macro_export]
macro_rules! include_snapshot {
    ($name:literal) => {{
        static BYTES: &$crate::AlignedSnapshot<[u8]> =
            &$crate::AlignedSnapshot(*include_bytes!(concat!(env!("OUT_DIR"), "/", $name)));
        $crate::Snapshot::Embedded(BYTES)
    }};
}

impl<'a> Snapshot<'a> {
    fn source(self) -> ImageSource<'a> {
        match self {
            Snapshot::Embedded(bytes) => ImageSource::Bytes(&bytes.0),
            Snapshot::File { file, start } => ImageSource::File { file, start },
        }
    }

    /// Reads all of it, to compare it with its checksum. Restoring checks only its header and its length.
    ///
    /// ```
    /// use glowplug::{Options, Runtime, Snapshot, SnapshotError};
    ///
    /// let owned = Runtime::new(Options::default())?.snapshot()?;
    /// let snapshot = Snapshot::from(&owned);
    /// assert!(snapshot.verify(Options::default(), &[]).is_ok());
    /// let other_host = Options { host_build: 2, ..Options::default() };
    /// assert!(matches!(snapshot.verify(other_host, &[]), Err(SnapshotError::OtherBuild)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn verify(self, options: Options, bindings: &[&'static [Binding]]) -> Result<(), SnapshotError> {
        Vm::verify_image(&host::natives(), build_id(options, bindings), self.source())
    }
}

/// What a snapshot holds.
///
/// See [`Runtime::write_snapshot`] for an example.
#[derive(Clone, Copy, Debug)]
pub struct SnapshotSummary {
    /// Its size.
    pub bytes: u64,
    /// How many functions need no parsing.
    pub functions_with_bytecode: u32,
    /// How many versions of functions are compiled.
    pub functions_with_machine_code: u32,
    /// How many regular expressions are compiled.
    pub patterns_with_machine_code: u32,
}

/// The heap knows bindings by number, so a snapshot suits only the same tables in the same order.
pub(crate) fn build_id(options: Options, bindings: &[&'static [Binding]]) -> u64 {
    let mut hasher = DefaultHasher::new();
    (SOURCE_HASH, options.host_build).hash(&mut hasher);
    bindings.iter().copied().flatten().for_each(|binding| binding.name_hash.hash(&mut hasher));
    hasher.finish()
}

impl Runtime {
    /// Writes all that the runtime's realm and stash reach. The runtime can go on afterwards.
    ///
    /// ```
    /// # let mut runtime = glowplug::Runtime::new(Default::default())?;
    /// use glowplug::{Runtime, SNAPSHOT_ALIGNMENT, Snapshot, SnapshotContents};
    /// use std::io::{Seek, SeekFrom};
    ///
    /// runtime.eval::<()>("library.js", "var answer = 42")?;
    /// let mut file = tempfile::tempfile()?;
    /// // What comes before it in the file is the host's.
    /// let start = file.seek(SeekFrom::Start(SNAPSHOT_ALIGNMENT))?;
    /// let summary = runtime.write_snapshot(SnapshotContents::Warm, &mut file)?;
    /// assert_eq!(start + summary.bytes, file.metadata()?.len());
    ///
    /// let mut copy = Runtime::from_snapshot(Default::default(), &[], Snapshot::File { file: &file, start })?;
    /// assert_eq!(copy.eval::<u32>("main.js", "answer")?, 42);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn write_snapshot(&mut self, contents: SnapshotContents, out: &mut impl Write) -> io::Result<SnapshotSummary> {
        let Host { build_id, tasks, .. } = Host::of(&mut self.vm);
        if tasks.as_ref().is_some_and(|tasks| !tasks.is_empty()) {
            return Err(io::Error::other("a future is still pending, and cannot be saved"));
        }
        let build = *build_id;
        if handle::any_is_held(&mut self.vm) {
            self.vm.enter(handle::collect_with_handles);
        }
        let image = self.vm.write_image(build, contents, out);
        self.end_entry();
        let image = image?;
        Ok(SnapshotSummary {
            bytes: image.bytes,
            functions_with_bytecode: image.census[Kind::Bytecode as usize],
            functions_with_machine_code: image.census[Kind::MachineCode as usize],
            patterns_with_machine_code: image.compiled_patterns,
        })
    }

    /// [`Runtime::write_snapshot`], to memory.
    ///
    /// ```
    /// use glowplug::{Options, Runtime};
    ///
    /// let mut builder = Runtime::new(Options::default())?;
    /// builder.eval::<()>("library.js", "var visits = 0")?;
    /// let snapshot = builder.snapshot()?;
    /// for _request in 0..3 {
    ///     let mut runtime = Runtime::from_snapshot(Options::default(), &[], &snapshot)?;
    ///     assert_eq!(runtime.eval::<u32>("request.js", "++visits")?, 1);
    /// }
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn snapshot(&mut self) -> io::Result<OwnedSnapshot> {
        #[cfg(target_os = "linux")]
        let mut file = File::from(memfd_create("glowplug snapshot", MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING)?);
        #[cfg(not(target_os = "linux"))]
        let mut file = tempfile::tempfile()?;
        self.write_snapshot(SnapshotContents::Warm, &mut file)?;
        // `Snapshot::File` shows the file to safe code, and a write would change the heaps that map it.
        #[cfg(target_os = "linux")]
        fcntl_add_seals(&file, SealFlags::WRITE | SealFlags::SHRINK | SealFlags::GROW)?;
        Ok(OwnedSnapshot(file))
    }

    /// A runtime that goes on from where the snapshot's was. `bindings` are those that it was made with.
    ///
    /// See [`Runtime::snapshot`] for an example.
    pub fn from_snapshot<'a>(
        options: Options,
        bindings: &[&'static [Binding]],
        snapshot: impl Into<Snapshot<'a>>,
    ) -> Result<Runtime, SnapshotError> {
        let build = build_id(options, bindings);
        let mut vm =
            Vm::from_image(options.for_vm(), &host::natives(), options.compiler()?, build, snapshot.into().source())?;
        vm.host = Some(Box::new(Host::new(bindings, build)));
        Ok(Runtime { vm })
    }
}
