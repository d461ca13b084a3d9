//! Saving a runtime's heap, and starting other runtimes from it.

use crate::host::{self, Host};
use crate::{Binding, Options, Runtime};
pub use glowplug_vm::{ImageContents as SnapshotContents, ImageError as SnapshotError};
use glowplug_vm::{ImageSource, Kind, Vm};
use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};

const SOURCE_HASH: u64 = include!(concat!(env!("OUT_DIR"), "/source_hash.rs"));

/// A snapshot inside a larger file starts at a multiple of this.
pub const SNAPSHOT_ALIGNMENT: u64 = glowplug_vm::IMAGE_ALIGNMENT as u64;

/// Wraps `*include_bytes!(…)` in a `static`, so that the snapshot is mapped from the executable rather than copied.
#[repr(C, align(65536))]
pub struct AlignedSnapshot<Bytes: ?Sized>(pub Bytes);

const _: () = assert!(align_of::<AlignedSnapshot<u8>>() == glowplug_vm::IMAGE_ALIGNMENT);

/// Where a snapshot is. It may hold machine code, and is trusted as an executable is.
#[derive(Clone, Copy)]
pub enum Snapshot<'a> {
    Embedded(&'a AlignedSnapshot<[u8]>),
    /// The rest of the file from `start`. It is mapped, so it may be replaced but must not be written to.
    File {
        file: &'a File,
        start: u64,
    },
}

impl<'a> Snapshot<'a> {
    fn source(self) -> ImageSource<'a> {
        match self {
            Snapshot::Embedded(bytes) => ImageSource::Bytes(&bytes.0),
            Snapshot::File { file, start } => ImageSource::File { file, start },
        }
    }

    /// Reads all of it, to compare it with its checksum. Restoring checks only its header and its length.
    pub fn verify(self, options: Options, bindings: &[&'static [Binding]]) -> Result<(), SnapshotError> {
        Vm::verify_image(&host::natives(), build_id(options, bindings), self.source())
    }
}

/// What a snapshot holds.
#[derive(Clone, Copy, Debug)]
pub struct SnapshotSummary {
    pub bytes: u64,
    pub functions_with_bytecode: u32,
    pub functions_with_machine_code: u32,
    pub patterns_with_machine_code: u32,
}

/// The heap knows bindings by number, so a snapshot suits only the same tables in the same order.
pub(crate) fn build_id(options: Options, bindings: &[&'static [Binding]]) -> u64 {
    let mut hasher = DefaultHasher::new();
    (SOURCE_HASH, options.host_build).hash(&mut hasher);
    bindings.iter().copied().flatten().for_each(|binding| binding.name.hash(&mut hasher));
    hasher.finish()
}

impl Runtime {
    /// Writes all that the runtime's realm and stash reach. The runtime can go on afterwards.
    pub fn write_snapshot(&mut self, contents: SnapshotContents, out: &mut impl Write) -> io::Result<SnapshotSummary> {
        let host = Host::of(&mut self.vm);
        if !host.closures.is_empty() {
            return Err(io::Error::other("a function from `Context::function` cannot be saved; use a `Binding`"));
        }
        let build = host.build_id;
        let image = self.vm.write_image(build, contents, out)?;
        Ok(SnapshotSummary {
            bytes: image.bytes,
            functions_with_bytecode: image.census[Kind::Bytecode as usize],
            functions_with_machine_code: image.census[Kind::MachineCode as usize],
            patterns_with_machine_code: image.compiled_patterns,
        })
    }

    /// A runtime that goes on from where the snapshot's was. `bindings` are those that it was made with.
    pub fn from_snapshot(
        options: Options,
        bindings: &[&'static [Binding]],
        snapshot: Snapshot,
    ) -> Result<Runtime, SnapshotError> {
        let build = build_id(options, bindings);
        let mut vm = Vm::from_image(options.for_vm(), &host::natives(), options.compiler()?, build, snapshot.source())?;
        vm.host = Some(Box::new(Host::new(bindings, build)));
        Ok(Runtime { vm })
    }
}
