//! Saving a runtime's heap, and starting other runtimes from it.

use crate::host::{self, Host};
use crate::{Binding, Options, Runtime};
pub use glowplug_vm::ImageError as SnapshotError;
use glowplug_vm::{ImageSource, Vm};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};

/// Wraps `*include_bytes!(…)` in a `static`, so that the snapshot is mapped from the executable rather than copied.
#[repr(C, align(65536))]
pub struct AlignedSnapshot<Bytes: ?Sized>(pub Bytes);

const _: () = assert!(align_of::<AlignedSnapshot<u8>>() == glowplug_vm::IMAGE_ALIGNMENT);

/// The heap knows bindings by number, so a snapshot suits only the same tables in the same order.
fn build(binding_names: impl Iterator<Item = &'static str>) -> u64 {
    let mut hasher = DefaultHasher::new();
    binding_names.chain([env!("CARGO_PKG_VERSION")]).for_each(|name| name.hash(&mut hasher));
    hasher.finish()
}

impl Runtime {
    /// Writes all that the runtime's realm and stash reach. It is meant for a build script: only an executable built
    /// from the same sources may load it, and it is trusted as that executable is.
    pub fn write_snapshot(&mut self, out: &mut impl Write) -> io::Result<()> {
        let host = Host::of(&mut self.vm);
        if !host.closures.is_empty() {
            return Err(io::Error::other("a function from `Context::function` cannot be saved; use a `Binding`"));
        }
        let build = build(host.binding_names());
        self.vm.write_image(build, out).map(drop)
    }

    /// A runtime that goes on from where the snapshot's was. `bindings` are those that it was made with.
    pub fn from_snapshot(
        options: Options,
        bindings: &[&'static [Binding]],
        snapshot: &AlignedSnapshot<[u8]>,
    ) -> Result<Runtime, SnapshotError> {
        let build = build(bindings.iter().copied().flatten().map(|binding| binding.name));
        let vm = Vm::from_image(options.for_vm(), &host::natives(), build, ImageSource::Bytes(&snapshot.0))?;
        Ok(Runtime::around(vm, options, bindings)?)
    }
}
