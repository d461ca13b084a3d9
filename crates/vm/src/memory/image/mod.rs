//! Writing a runtime's heap to an image, and starting a runtime from one.
//!
//! All JavaScript state is cells that refer to each other by offsets, so an image is just the live cells, packed together.
//! Restoring maps the file over the start of a new region, and reads none of it: a page is loaded when it is first used, and
//! copied when it is first written. Those cells are immortal. The collector visits only the ones that have been written to.
//!
//! ```text
//! the heap, after a collection     | a . . b . c . . . d . |      with gaps, and in the order of allocation
//!                                    |     |   |       |          `survey` orders them, `copy` rewrites their offsets
//! the image                        | header | c a | d b | machine code |
//!                                             used  used
//!                                             often rarely
//! ```
//!
//! Writing has three steps:
//!
//! 1. **Collect,** with the stacks as empty and feedback as weak: an entry stays only if its shape could be made again from what
//!    is alive. Ropes are flattened, and a string that only slices use is cut down to those (`slices`).
//! 2. **Copy** the cells, grouped by how a run uses them, since each page that it touches costs a fault of about 4 µs. Buffers'
//!    bytes become cells too (`buffers`).
//! 3. **Compile** each function that has feedback, against the copy (`tiers/for_image.rs`). The code then has the image's own
//!    offsets, so nothing is relocated. A function that was optimized is optimized again.
//!
//! The header has one hash of the engine's and the host's sources, and another of what machine code depends on. A mismatch in the
//! first refuses the file, and one in the second drops its machine code.
//!
//! An *overlay* has only what a runtime has added to the image that it started from (`overlay`).

mod buffers;
mod copy;
mod overlay;
mod slices;
mod strings;
mod survey;

use super::gc::candidates::is_stale;
use crate::code::Code;
use crate::execution::Native;
use crate::execution::native::Natives;
use crate::memory::cell::{HEADER_SIZE, header};
use crate::memory::{Cell, Kind, Values};
use crate::object::{Function, Object};
use crate::pattern::Pattern;
use crate::realm::{Realm, Roots};
use crate::tiers::{Compiler, for_image};
use crate::value::JsString;
use crate::{Options, Vm, field, pattern, vm_field};
use glowplug_asm::SavedCode;
use glowplug_heap::{Image, ImageError, ImageSource, ImageWriter, Section};
use rustc_hash::FxHashSet;
use std::hash::{Hash, Hasher};
use std::io::{self, Write};
pub use strings::{Remains, StringMark};
use survey::Survey;

/// Ropes share their parts, so flattening all of them could take any amount of memory. It stops at this many units more
/// than the heap has bytes.
const FLATTENING_ALLOWANCE: usize = 16 << 20;

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub enum ImageContents {
    /// With bytecode, feedback, and machine code for what has run.
    #[default]
    Warm,
    /// With none of those, but for the bytecode that cannot be made again.
    WithoutCode,
}

/// How many cells of each kind an image has, by the kind's number.
pub(crate) type Census = [u32; Kind::ALL.len()];

#[derive(Clone, Copy, Debug)]
pub struct ImageSummary {
    pub bytes: u64,
    /// How many patterns have machine code.
    pub compiled_patterns: u32,
    pub census: Census,
}

fn hash_of(value: impl Hash) -> u64 {
    let mut hasher = rustc_hash::FxHasher::default();
    value.hash(&mut hasher);
    hasher.finish()
}

/// The heap knows natives by number, so an image suits only the same tables in the same order.
fn fingerprint(build: u64, natives: &Natives) -> u64 {
    natives.rows.iter().fold(build, |hash, native| hash_of((hash, native.name_hash)))
}

/// What machine code depends on beside the engine's sources.
fn machine() -> u64 {
    use vm_field::*;
    hash_of((
        std::env::consts::ARCH,
        [HEAP_BASE, RUNS, PC, LONGEST_STRING, STACK_LIMIT, CACHES, SERVICES, FOREIGN_ENTRIES],
    ))
}

fn saved_code(section: Section) -> SavedCode {
    match section {
        Section::File { file, position, len } => SavedCode::File { file, position, len },
        Section::Bytes(bytes) => SavedCode::Bytes(bytes),
    }
}

/// The copies of the cells of one kind.
fn copies<C: Cell>(vm: &Vm, layout: &[u32], writer: &ImageWriter, kind: Kind) -> Vec<C> {
    layout.iter().filter(|&&cell| Object(cell).kind(vm) == kind).map(|&cell| C::at(writer.forwarded(cell))).collect()
}

impl Vm {
    /// Leaves reachable only what the program can still use. It can go on afterwards.
    fn prepare_for_image(&mut self, contents: ImageContents) {
        self.detach_debugger();
        self.forget_machine_code();
        self.roots.set_kept_scripts(self, None);
        self.roots.set_recent_patterns(self, None);
        self.roots.set_older_patterns(self, None);
        self.collect_garbage(glowplug_heap::Generation::All);
        let survey = Survey::of(self);
        let (realms, patterns) = (survey.of_kind::<Realm>(Kind::Realm), survey.of_kind::<Pattern>(Kind::Pattern));
        // A dead cell of the image that this runtime started from would keep the keys of weak tables alive.
        let dead: FxHashSet<u32> =
            self.heap.written_immortals().iter().copied().filter(|&cell| !survey.has_reached(cell)).collect();
        let (codes, ropes) = (survey.of_kind::<Code>(Kind::Code), survey.ropes);
        self.heap.forget_immortals(|cell| dead.contains(&cell));
        realms.into_iter().for_each(|realm| realm.forget_last_match(self));
        patterns.into_iter().for_each(|pattern| pattern.set_sibling(self, None));
        if contents == ImageContents::WithoutCode {
            codes.into_iter().for_each(|code| code.shed(self));
        }
        self.flatten_ropes(&ropes);
    }

    fn flatten_ropes(&mut self, ropes: &[JsString]) {
        // Flattening may collect, and some of the ropes are no longer reachable. So this list must come with no collection.
        let size = u32::try_from(HEADER_SIZE as usize + 8 * ropes.len())
            .ok()
            .filter(|&size| self.heap.has_room_for(size as usize));
        let Some(list) = size.and_then(|size| self.heap.allocate(size)).map(Values) else { return };
        self.heap.region.write(list.0, header(ropes.len() as u32, Kind::Values, 0));
        (0..).zip(ropes).for_each(|(index, &rope)| self.init_value(list.address(index), rope.into()));
        let mut allowance = self.heap.size() + FLATTENING_ALLOWANCE;
        for index in 0..list.len(self) {
            let rope: JsString = list.get(self, index).assume();
            let len = if rope.as_flat(self).is_some() { 0 } else { rope.len(self) as usize };
            if len <= allowance && self.heap.has_room_for(4 * len) {
                allowance -= len;
                rope.flatten(self);
            }
        }
    }

    /// Writes all that the roots reach. No script is running. `build` must differ between builds of the engine.
    pub fn write_image(
        &mut self,
        build: u64,
        contents: ImageContents,
        out: &mut impl Write,
    ) -> io::Result<ImageSummary> {
        let written = self.with_image_collected(contents, |vm| vm.write_reachable(build, contents, out));
        self.enter(Vm::reattach_host_objects);
        written
    }

    /// Runs `work` on a heap that has only what an image would.
    fn with_image_collected<T>(&mut self, contents: ImageContents, work: impl FnOnce(&mut Vm) -> T) -> T {
        // Scripts that coverage keeps are no part of the image, but this runtime goes on needing them.
        self.coverage.kept_aside = self.roots.kept_scripts(self);
        self.enter(|vm| vm.prepare_for_image(contents));
        self.enter(Vm::collect_for_image);
        let result = work(self);
        let kept = self.coverage.kept_aside.take();
        self.roots.set_kept_scripts(self, kept);
        result
    }

    fn write_reachable(
        &mut self,
        build: u64,
        contents: ImageContents,
        out: &mut impl Write,
    ) -> io::Result<ImageSummary> {
        if let Some(name) = self.enter(Vm::save_host_objects) {
            return Err(io::Error::other(format!("{name} is still in use, and cannot be saved")));
        }
        if self.stores.is_any_shared() {
            return Err(io::Error::other("a SharedArrayBuffer is still shared, and cannot be saved"));
        }
        let survey = Survey::of(self);
        let layout = survey.layout();
        let mut writer = copy::copy(self, &survey, &layout)?;
        let buffer_bytes = buffers::settle(self, &layout, &mut writer)?;
        writer.copy.region.write(writer.forwarded(self.roots.0) + field!(Roots.image_buffer_bytes), buffer_bytes);
        let (roots, mut census) = (Roots(writer.forwarded(self.roots.0)), [0; Kind::ALL.len()]);
        layout.iter().for_each(|&cell| census[Object(cell).kind(self) as usize] += 1);

        let is_warm = contents == ImageContents::Warm && !self.options.jitless;
        let (mut function_code, mut pattern_code, mut compiled_patterns) = (Vec::new(), Vec::new(), 0);
        if is_warm {
            let codes: Vec<Code> = copies(self, &layout, &writer, Kind::Code);
            let functions: Vec<Function> = copies(self, &layout, &writer, Kind::Function);
            let patterns: Vec<Pattern> = copies(self, &layout, &writer, Kind::Pattern);
            let (mut image, mut compiled) = (Vm::around(writer.copy, self.options, self.natives.clone())?, Vec::new());
            image.roots = roots;
            if let Some(mut compiler) = self.compiler_for_image() {
                compiled = for_image::compile(&mut image, &mut *compiler, &codes, &functions);
                function_code = compiler.save();
            }
            (pattern_code, compiled_patterns) = pattern::compile_for_image(&mut image, &patterns);
            writer.copy = image.heap;
            census[Kind::MachineCode as usize] = compiled.len() as u32;
            for_image::append(&mut writer, roots, compiled)?;
        }
        let (fingerprint, code) = (fingerprint(build, &self.natives), [&function_code[..], &pattern_code]);
        let written = self.call_host(|_| writer.finish(fingerprint, roots.0, machine(), code, out));
        let bytes = written.map_err(|_| io::Error::other("the writer has panicked"))??;
        Ok(ImageSummary { bytes, compiled_patterns, census })
    }

    /// Checks all of an image, or else of its overlay, against its checksum. `from_image` checks only headers and lengths.
    pub fn verify_image(
        natives: &[&'static [Native]],
        build: u64,
        source: ImageSource,
        overlay: Option<ImageSource>,
    ) -> Result<(), ImageError> {
        let image = Image::open(source, fingerprint(build, &Natives::new(natives)))?;
        overlay
            .map(|overlay| Image::open(overlay, image.fingerprint_for_overlay()))
            .transpose()?
            .unwrap_or(image)
            .verify()
    }

    /// A runtime whose heap starts as a private mapping of the image. Without a `compiler`, bytecode runs in the place of
    /// any machine code.
    pub fn from_image(
        options: Options,
        natives: &[&'static [Native]],
        compiler: Option<Box<dyn Compiler>>,
        build: u64,
        source: ImageSource,
        overlay: Option<ImageSource>,
    ) -> Result<Box<Vm>, ImageError> {
        let natives = Natives::new(natives);
        let image = Image::open(source, fingerprint(build, &natives))?;
        let overlay = overlay.map(|overlay| Image::open(overlay, image.fingerprint_for_overlay())).transpose()?;
        // An overlay only saves time, so a program has as much room with it as without.
        let mut heap = options.heap;
        heap.limit = heap.limit.saturating_add(overlay.as_ref().map_or(0, Image::end_of_cells) as usize);
        let mut vm = Vm::around(image.map(heap, overlay.as_ref())?, options, natives)?;
        vm.roots = Roots(image.root());
        vm.atoms.frozen = vm.roots.frozen_atoms(&vm);
        if let Some(compiler) = compiler {
            vm.set_compiler(compiler);
        }
        let [functions, patterns] = image.code(machine()).map(|section| section.map(saved_code));
        let patterns = patterns.or_else(|| overlay.as_ref()?.code(machine())[1].map(saved_code));
        vm.restore_machine_code(functions);
        // For `perf`, patterns are compiled again, which names them.
        if let Some(saved) = patterns.filter(|_| !options.jitless && !options.perf_map) {
            vm.patterns.restore(saved);
        }
        Ok(vm)
    }
}
