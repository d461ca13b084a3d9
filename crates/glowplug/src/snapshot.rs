//! Saving a runtime's heap, and starting other runtimes from it.

use crate::host::{self, Host};
use crate::{Binding, Context, Options, Runtime, Value, handle};
/// How much a snapshot keeps. See [`Runtime::write_snapshot`] for an example.
pub use glowplug_vm::for_builtins::ImageContents as SnapshotContents;
/// Why a snapshot is refused. See [`Snapshot::verify`] for an example.
pub use glowplug_vm::for_builtins::ImageError as SnapshotError;
use glowplug_vm::for_builtins::{ImageSource, Kind, Vm};
/// See [`Runtime::find_remains`] for an example.
pub use glowplug_vm::for_builtins::{Remains, StringMark};
#[cfg(target_os = "linux")]
use rustix::fs::{MemfdFlags, SealFlags, fcntl_add_seals, memfd_create};
use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};

const SOURCE_HASH: u64 = include!(concat!(env!("OUT_DIR"), "/source_hash.rs"));

/// A snapshot inside a larger file starts at a multiple of this.
///
/// See [`Runtime::write_snapshot`] for an example.
pub const SNAPSHOT_ALIGNMENT: u64 = glowplug_vm::for_builtins::IMAGE_ALIGNMENT as u64;

/// Wraps `*include_bytes!(…)` in a `static`, so that the snapshot is mapped from the executable rather than copied.
///
/// See [`Snapshot::from_bytes`] for an example.
#[repr(C, align(65536))]
pub struct AlignedSnapshot<Bytes: ?Sized>(pub Bytes);

const _: () = assert!(align_of::<AlignedSnapshot<u8>>() == glowplug_vm::for_builtins::IMAGE_ALIGNMENT);

/// A snapshot that is trusted, as an executable is: it holds machine code, and offsets that the engine follows unchecked.
///
/// [`Runtime::snapshot`] and [`include_snapshot!`](crate::include_snapshot) give one safely.
#[derive(Clone, Copy)]
pub struct Snapshot<'a> {
    source: ImageSource<'a>,
    overlay: Option<ImageSource<'a>>,
}

/// A snapshot in memory, from [`Runtime::snapshot`]. Threads may share it. Its runtimes share the pages that they do not write to,
/// and may outlive it.
///
/// See [`Runtime::snapshot`] for an example.
#[derive(Debug)]
pub struct OwnedSnapshot(File);

impl<'a> From<&'a OwnedSnapshot> for Snapshot<'a> {
    fn from(owned: &'a OwnedSnapshot) -> Snapshot<'a> {
        Snapshot { source: ImageSource::File { file: &owned.0, start: 0 }, overlay: None }
    }
}

/// The [`Snapshot`] that `build.rs` has written, with [`Runtime::write_snapshot`], to the file of this name in `OUT_DIR`.
///
/// That file is part of the build, and is trusted as the program's own code is:
///
/// ```ignore
/// let runtime = Runtime::from_snapshot(Options::default(), &[], glowplug::include_snapshot!("app.snapshot"))?;
/// ```
#[macro_export]
macro_rules! include_snapshot {
    ($name:literal) => {{
        static BYTES: &$crate::AlignedSnapshot<[u8]> =
            &$crate::AlignedSnapshot(*include_bytes!(concat!(env!("OUT_DIR"), "/", $name)));
        // SAFETY: the bytes come from the program's own build, and cannot change.
        unsafe { $crate::Snapshot::from_bytes(BYTES) }
    }};
}

impl<'a> Snapshot<'a> {
    /// The rest of a file that is open for reading, from a multiple of [`SNAPSHOT_ALIGNMENT`].
    ///
    /// See [`Runtime::write_snapshot`] for an example.
    ///
    /// # Safety
    /// A runtime runs what the file holds. Restoring refuses a file of another kind, of another build or of the wrong length, and
    /// [`Snapshot::verify`] finds damage, but nothing finds a forgery. So the file must be from a source that may run code in
    /// this process. It is mapped: while any runtime from it lives, it may be replaced but must not be written to or truncated.
    #[allow(unsafe_code)]
    pub unsafe fn from_file(file: &'a File, start: u64) -> Snapshot<'a> {
        Snapshot { source: ImageSource::File { file, start }, overlay: None }
    }

    /// Bytes that are part of the executable are mapped from it, and any others are copied.
    ///
    /// ```
    /// use glowplug::{AlignedSnapshot, Runtime, Snapshot, SnapshotError};
    ///
    /// static BYTES: &AlignedSnapshot<[u8]> = &AlignedSnapshot(*b"some other file");
    /// // SAFETY: they are the program's own.
    /// let outcome = Runtime::from_snapshot(Default::default(), &[], unsafe { Snapshot::from_bytes(BYTES) });
    /// assert!(matches!(outcome, Err(SnapshotError::NotAnImage)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Safety
    /// The bytes must be from a source that may run code in this process, as for [`Snapshot::from_file`].
    #[allow(unsafe_code)]
    pub unsafe fn from_bytes(bytes: &'a AlignedSnapshot<[u8]>) -> Snapshot<'a> {
        Snapshot { source: ImageSource::Bytes(&bytes.0), overlay: None }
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
        Vm::verify_image(&host::natives(), build_id(options, bindings), self.source, self.overlay)
    }

    /// This snapshot, with what [`Runtime::write_overlay`] has added to it. [`Snapshot::verify`] then checks the overlay alone.
    /// A runtime's heap limit is raised by the overlay's size, as far as [`Options::MAX_HEAP_LIMIT`].
    ///
    /// See [`Context::prepare_script`] for an example.
    pub fn with_overlay(self, overlay: Snapshot<'a>) -> Snapshot<'a> {
        Snapshot { overlay: Some(overlay.source), ..self }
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
/// Differs between builds of the engine and of the host. A snapshot or a [`CodeProfile`](crate::CodeProfile) suits one build.
///
/// ```
/// # use glowplug::{Options, build_id};
/// assert_ne!(build_id(Options::default(), &[]), build_id(Options { host_build: 2, ..Options::default() }, &[]));
/// ```
pub fn build_id(options: Options, bindings: &[&'static [Binding]]) -> u64 {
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
    /// // SAFETY: it has just been written, and nothing else has the file.
    /// let snapshot = unsafe { Snapshot::from_file(&file, start) };
    /// let mut copy = Runtime::from_snapshot(Default::default(), &[], snapshot)?;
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
            self.vm.enter(|vm| handle::collect_with_handles(vm, Vm::collect_while_idle));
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
        // A write to the file, through `/proc`, would change the heaps that map it.
        #[cfg(target_os = "linux")]
        fcntl_add_seals(&file, SealFlags::WRITE | SealFlags::SHRINK | SealFlags::GROW)?;
        Ok(OwnedSnapshot(file))
    }

    /// Has the snapshots of this runtime keep side by side all that `rehearsal` has changed, so that a run like that one copies few
    /// pages. Both runtimes started from one snapshot, and this one has run nothing since. Earlier calls have priority.
    ///
    /// ```
    /// use glowplug::{Options, Runtime};
    ///
    /// let mut builder = Runtime::new(Options::default())?;
    /// builder.eval::<()>("library.js", "var visits = 0; const visit = () => ++visits")?;
    /// let loaded = builder.snapshot()?;
    /// let mut rehearsal = Runtime::from_snapshot(Options::default(), &[], &loaded)?;
    /// rehearsal.eval::<u32>("request.js", "visit()")?;
    ///
    /// let mut builder = Runtime::from_snapshot(Options::default(), &[], &loaded)?;
    /// builder.lay_out_for(&rehearsal);
    /// let mut runtime = Runtime::from_snapshot(Options::default(), &[], &builder.snapshot()?)?;
    /// assert_eq!(runtime.eval::<u32>("request.js", "visit()")?, 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn lay_out_for(&mut self, rehearsal: &Runtime) {
        self.vm.lay_out_for(&rehearsal.vm);
    }

    /// A runtime that goes on from where the snapshot's was. `bindings` are those that it was made with.
    ///
    /// See [`Runtime::snapshot`] for an example.
    pub fn from_snapshot<'a>(
        options: Options,
        bindings: &[&'static [Binding]],
        snapshot: impl Into<Snapshot<'a>>,
    ) -> Result<Runtime, SnapshotError> {
        let (build, Snapshot { source, overlay }) = (build_id(options, bindings), snapshot.into());
        let mut vm = Vm::from_image(options.for_vm(), &host::natives(), options.compiler()?, build, source, overlay)?;
        vm.host = Some(Box::new(Host::new(bindings, build)));
        crate::extensions::adapt(&mut vm);
        Ok(Runtime { vm })
    }

    /// Writes only what this runtime has added to `base`, which it started from, and gives the size of that. It is for prepared
    /// scripts and plain data: it fails if there is a new buffer, machine code or an object of the host's.
    ///
    /// See [`Context::prepare_script`] for an example.
    pub fn write_overlay<'a>(&mut self, base: impl Into<Snapshot<'a>>, out: &mut impl Write) -> io::Result<u64> {
        let build = Host::of(&mut self.vm).build_id;
        let written = self.vm.write_overlay(build, base.into().source, out);
        self.end_entry();
        written
    }

    /// How much of each marked string a snapshot would hold, even as a part of other text. A copy of the text does not count if a
    /// script has it in its name or source: [`Context::keep_scripts`] has that hold for the scripts that have finished, too.
    ///
    /// ```
    /// # use glowplug::Remains;
    /// let mut runtime = glowplug::Runtime::new(Default::default())?;
    /// let marks = runtime.with(|cx| {
    ///     let [home, user] = [cx.string("/home/ann")?, cx.string("ann@example.com")?];
    ///     let ((home, home_mark), (user, user_mark)) = (cx.marked_copy(home)?, cx.marked_copy(user)?);
    ///     let keep = cx.eval("keep.js", "(home, user) => { globalThis.kept = [`${home}/rc`, user.length]; }")?;
    ///     cx.apply::<()>(keep, (home, user))?;
    ///     Ok([home_mark, user_mark])
    /// })?;
    /// assert_eq!(runtime.find_remains(&marks), [Remains::Text, Remains::Nothing]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn find_remains(&mut self, marks: &[StringMark]) -> Vec<Remains> {
        if handle::any_is_held(&mut self.vm) {
            self.vm.enter(|vm| handle::collect_with_handles(vm, Vm::collect_while_idle));
        }
        let remains = self.vm.find_remains(marks);
        self.end_entry();
        remains
    }
}

impl<'s> Context<'s> {
    /// A string with the same text, which [`Runtime::find_remains`] can follow. One of a single character cannot be followed.
    ///
    /// See [`Runtime::find_remains`] for an example.
    pub fn marked_copy(&mut self, text: Value<'s>) -> crate::Result<'s, (Value<'s>, StringMark)> {
        let (copy, mark) = self.run(|vm| text.raw.to_string(vm).and_then(|text| vm.marked_copy(text)))?;
        Ok((self.root(copy.into()), mark))
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use crate::{Options, Runtime};
    use std::os::unix::fs::FileExt;

    #[test]
    fn a_snapshot_in_memory_cannot_be_changed() {
        let snapshot = Runtime::new(Options::default()).unwrap().snapshot().unwrap();
        let mut runtime = Runtime::from_snapshot(Options::default(), &[], &snapshot).unwrap();
        assert!(snapshot.0.set_len(0).is_err() && snapshot.0.write_at(b"x", 0).is_err());
        assert_eq!(runtime.eval::<u32>("after.js", "[1, 2].length").unwrap(), 2);
    }
}
