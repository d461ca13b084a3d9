//! Running patterns. Their machine code is in a space of its own, which may start with an image's.

use super::{Pattern, Span};
use crate::Vm;
use crate::execution::{Completion, Throw};
use crate::memory::{Bytes, Cell};
use crate::value::{Flat, Units};
use glowplug_asm::{CodeOffset, CodeRange, CodeSpace, Masm, PerfMap, SavedCode};
use glowplug_regexp::{Encoding, Input, Matcher, NativeCode, Outcome};

/// The flag of a pattern that has run on such a subject.
const fn has_run(encoding: Encoding) -> u16 {
    0x100 << encoding as u16
}

#[derive(Clone, Copy)]
struct Compiled {
    owner: Pattern,
    /// For each encoding.
    code: [Option<CodeRange>; 2],
}

struct Backend {
    space: CodeSpace,
    masm: Masm,
    perf_map: Option<PerfMap>,
}

/// What matching needs outside the heap.
#[derive(Default)]
pub(crate) struct Patterns {
    matcher: Matcher,
    backend: Option<Backend>,
    compiled: Vec<Compiled>,
    pub(crate) has_image_code: bool,
}

/// Gives the code for each encoding that each pattern has run on. The heap of `image` is the image's.
pub(crate) fn compile_for_image(image: &mut Vm, patterns: &[Pattern]) -> (Vec<u8>, u32) {
    let Ok(mut space) = CodeSpace::new() else { return (Vec::new(), 0) };
    let (mut masm, mut count) = (Masm::new(), 0);
    for &pattern in patterns {
        let [latin1, utf16] = [Encoding::Latin1, Encoding::Utf16].map(|encoding| {
            let program = pattern.program(image).filter(|_| pattern.has(image, has_run(encoding)))?;
            glowplug_regexp::compile_native(program.get(image), encoding, &mut masm, &mut space)
        });
        pattern.set_latin1_image_code(image, latin1.map_or(0, |range| range.offset.0 + 1));
        pattern.set_utf16_image_code(image, utf16.map_or(0, |range| range.offset.0 + 1));
        count += u32::from(latin1.or(utf16).is_some());
    }
    (space.contents().to_vec(), count)
}

impl Patterns {
    /// `saved` is what `compile_for_image` gave.
    pub(crate) fn restore(&mut self, saved: SavedCode) {
        if let Some(Ok((space, _))) = Masm::is_supported().then(|| CodeSpace::starting_with(saved, true)) {
            (self.backend, self.has_image_code) = (Some(Backend { space, masm: Masm::new(), perf_map: None }), true);
        }
    }

    #[inline(always)]
    fn code(&self, vm: &Vm, pattern: Pattern, encoding: Encoding) -> Option<CodeOffset> {
        let made = self.entry(vm, pattern).and_then(|entry| entry.code[encoding as usize]);
        made.map(|range| range.offset).or_else(|| {
            let saved = match encoding {
                Encoding::Latin1 => pattern.latin1_image_code(vm),
                Encoding::Utf16 => pattern.utf16_image_code(vm),
            };
            saved.checked_sub(1).filter(|_| self.has_image_code).map(CodeOffset)
        })
    }

    #[inline(always)]
    fn entry(&self, vm: &Vm, pattern: Pattern) -> Option<&Compiled> {
        self.compiled.get(pattern.machine_index(vm) as usize).filter(|entry| entry.owner == pattern)
    }
}

/// Runs in each collection once marking is over, to let go of the machine code of patterns that are not marked.
pub(crate) fn sweep(vm: &mut Vm) {
    for index in (0..vm.patterns.compiled.len()).rev() {
        if vm.heap.is_marked(vm.patterns.compiled[index].owner.0) {
            continue;
        }
        for range in vm.patterns.compiled.swap_remove(index).code.into_iter().flatten() {
            vm.heap.remove_owned(range.len as usize);
            if let Some(backend) = &mut vm.patterns.backend {
                backend.space.free(range);
            }
        }
        if let Some(moved) = vm.patterns.compiled.get(index) {
            moved.owner.set_machine_index(vm, index as u32);
        }
    }
}

impl Vm {
    /// A group of the match just found. The next run of any pattern replaces it.
    #[inline(always)]
    pub fn capture(&self, group: u32) -> Option<Span> {
        self.patterns.matcher.capture(group).map(|[start, end]| Span { start, end })
    }
}

impl Pattern {
    /// The first match at or after `start`; for a sticky pattern, only at `start`.
    #[inline]
    pub fn find(self, vm: &mut Vm, subject: Flat, start: u64) -> Completion<Option<Span>> {
        vm.during(crate::observation::Activity::RegExp, |vm| self.search(vm, subject, start))
    }

    #[inline(always)]
    fn search(self, vm: &mut Vm, subject: Flat, start: u64) -> Completion<Option<Span>> {
        let Some(left) = u64::from(subject.len(vm)).checked_sub(start) else { return Ok(None) };
        let encoding = if subject.is_wide(vm) { Encoding::Utf16 } else { Encoding::Latin1 };
        let code = match vm.patterns.code(vm, self, encoding) {
            Some(code) => Ok(code),
            None => self.warm_up(vm, encoding, left as u32)?,
        };
        let (region, data, len) = (&vm.heap.region, subject.data(vm), subject.len(vm));
        let program = code.map_err(|program| program.in_region(region));
        let input = match encoding {
            Encoding::Latin1 => Input::Latin1(region.slice(data, len)),
            Encoding::Utf16 => Input::Utf16(region.slice(data, len)),
        };
        let Patterns { matcher, backend, .. } = &mut vm.patterns;
        let outcome = match (program, backend) {
            (Ok(offset), Some(backend)) => {
                // SAFETY: `compile_native` made this code from the pattern's program, and only `sweep` frees it.
                let code = unsafe { NativeCode::at(&backend.space, offset) };
                matcher.execute(code, input, start as usize, region.interrupt_word())
            }
            (program, _) => {
                matcher.interpret(program.err().unwrap_or_default(), input, start as usize, region.interrupt_word())
            }
        };
        match outcome {
            Outcome::Match => Ok(vm.capture(0)),
            Outcome::NoMatch => Ok(None),
            Outcome::Overflow | Outcome::Interrupted => Err(vm.overflow()),
        }
    }

    /// For a run with no machine code at hand. Gives new machine code if the pattern is warm, or else its program.
    #[inline(never)]
    fn warm_up(self, vm: &mut Vm, encoding: Encoding, scanned: u32) -> Completion<Result<CodeOffset, Bytes>> {
        let program = self.program(vm).map_or_else(|| self.compile(vm), Ok::<_, Throw>)?;
        if vm.options.jitless {
            return Ok(Err(program));
        }
        if !self.has(vm, has_run(encoding)) {
            self.note_run(vm, matches!(encoding, Encoding::Utf16));
            self.add_flags(vm, has_run(encoding));
        }
        let heat = self.heat(vm) + tuning::patterns::HEAT_PER_RUN + scanned;
        let is_due = heat >= tuning::patterns::COMPILE_HEAT || vm.options.eager_tiers;
        self.set_heat(vm, if is_due { 0 } else { heat });
        Ok(is_due.then(|| self.compile_native(vm, program, encoding)).flatten().ok_or(program))
    }

    /// Has an image of this runtime include its machine code, as if it had run.
    pub(crate) fn prepare(self, vm: &mut Vm, is_wide: bool) -> Completion<()> {
        self.add_flags(vm, has_run(if is_wide { Encoding::Utf16 } else { Encoding::Latin1 }));
        self.program(vm).map_or_else(|| self.compile(vm), Ok).map(drop)
    }

    fn compile_native(self, vm: &mut Vm, program: Bytes, encoding: Encoding) -> Option<CodeOffset> {
        if vm.patterns.backend.is_none() && Masm::is_supported() {
            let perf_map = vm.options.perf_map.then(PerfMap::open).and_then(Result::ok);
            vm.patterns.backend = Some(Backend { space: CodeSpace::new().ok()?, masm: Masm::new(), perf_map });
        }
        let name = vm.options.perf_map.then(|| format!("RegExp /{:.60}/", Units::to_rust(self.source(vm).units(vm))));
        let Backend { space, masm, perf_map } = vm.patterns.backend.as_mut()?;
        let range = glowplug_regexp::compile_native(program.in_region(&vm.heap.region), encoding, masm, space)?;
        if let Some((perf_map, name)) = perf_map.as_mut().zip(name) {
            // A profile without a name is no reason to stop a script.
            let _ = perf_map.record(space, range, &name);
        }
        vm.heap.add_owned(range.len as usize);
        if vm.patterns.entry(vm, self).is_none() {
            self.set_machine_index(vm, vm.patterns.compiled.len() as u32);
            vm.patterns.compiled.push(Compiled { owner: self, code: [None; 2] });
        }
        let index = self.machine_index(vm) as usize;
        vm.patterns.compiled[index].code[encoding as usize] = Some(range);
        Some(range.offset)
    }
}
