//! A record of the code that a run has compiled, from which `prepared.rs` compiles it ahead for a later run.
//!
//! It has names, lengths and positions. It has no source text, and nothing that the program has computed.

use crate::Vm;
use crate::code::{Bytecode, Code, Script};
use crate::memory::Cell;
use crate::pattern::Pattern;
use borsh::{BorshDeserialize, BorshSerialize};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// A host that never takes the profile keeps no more than this many.
const MAX_RECORDED_SCRIPTS: usize = 100_000;
/// Making a byte of bytecode takes about as long as the first pass over this many characters.
const WORK_PER_BYTECODE_BYTE: u64 = 4;

/// What a script's source was compiled as.
#[derive(Clone, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub enum ScriptKind {
    Script,
    /// With its parameters, which have commas between them.
    FunctionBody(String),
    Module,
}

/// What was compiled of one script.
#[derive(Clone, Debug, BorshSerialize, BorshDeserialize)]
pub struct ScriptProfile {
    pub name: String,
    pub kind: ScriptKind,
    /// In UTF-16 units.
    pub source_length: u32,
    /// How much compiling that took, as the length of a source that takes as long to parse.
    pub work: u64,
    /// It was compiled more than once, or in a later realm than the first.
    pub(super) is_shared: bool,
    /// A position in it was turned into a line.
    pub(super) needs_lines: bool,
    /// The starts of the functions that got bytecode on a call.
    pub(super) compiled: Vec<u32>,
    /// The starts of those that ran for a while in machine code, and of those that were optimized.
    pub(super) hot: Vec<u32>,
    pub(super) hottest: Vec<u32>,
}

/// What one or more runs have compiled, beyond what was prepared for them.
#[derive(Clone, Debug, Default, BorshSerialize, BorshDeserialize)]
pub struct CodeProfile {
    pub scripts: Vec<ScriptProfile>,
    /// A hash of each literal pattern that has run, and whether that was on a subject of UTF-16.
    pub(super) patterns: BTreeSet<(u32, bool)>,
}

impl ScriptProfile {
    fn absorb(&mut self, later: ScriptProfile) {
        // Positions mean nothing in another text.
        if later.source_length != self.source_length {
            *self = later;
            return;
        }
        self.work = self.work.max(later.work);
        self.is_shared |= later.is_shared;
        self.needs_lines |= later.needs_lines;
        for (starts, more) in
            [(&mut self.compiled, later.compiled), (&mut self.hot, later.hot), (&mut self.hottest, later.hottest)]
        {
            starts.extend(more);
            starts.sort_unstable();
            starts.dedup();
        }
    }
}

impl CodeProfile {
    /// One profile for several, which come oldest first. A script that has changed length keeps only its later part.
    pub fn merged(profiles: impl IntoIterator<Item = CodeProfile>) -> CodeProfile {
        let (mut all, mut places) = (CodeProfile::default(), FxHashMap::default());
        for CodeProfile { scripts, patterns } in profiles {
            all.patterns.extend(patterns);
            for script in scripts {
                let place = *places.entry((script.name.clone(), script.kind.clone())).or_insert(all.scripts.len());
                match all.scripts.get_mut(place) {
                    Some(earlier) => earlier.absorb(script),
                    None => all.scripts.push(script),
                }
            }
        }
        all
    }
}

/// The profile that is being recorded.
#[derive(Default)]
pub(crate) struct CodeLog {
    profile: CodeProfile,
    /// By a script's id, its place in the profile.
    places: FxHashMap<u32, usize>,
    work: u64,
}

impl Vm {
    /// From now on, what is compiled of the program's scripts goes into a profile.
    pub fn record_code(&mut self) {
        self.code_log.get_or_insert_default();
    }

    /// The sum of the `work` that [`Vm::take_code_profile`] would give.
    pub fn recorded_work(&self) -> u64 {
        self.code_log.as_ref().map_or(0, |log| log.work)
    }

    /// What has been recorded since the last call.
    pub fn take_code_profile(&mut self) -> CodeProfile {
        self.code_log.as_mut().map(std::mem::take).unwrap_or_default().profile
    }
}

impl Script {
    pub(super) fn kind_of_source(self, vm: &Vm) -> ScriptKind {
        match self.parameters(vm).as_string() {
            _ if self.has(vm, Script::MODULE) => ScriptKind::Module,
            Some(parameters) => ScriptKind::FunctionBody(parameters.to_rust(vm)),
            None => ScriptKind::Script,
        }
    }

    fn note(self, vm: &mut Vm, work: u64, change: impl FnOnce(&mut ScriptProfile)) {
        let Some(mut log) = self.has(vm, Script::PROFILED).then(|| vm.code_log.take()).flatten() else { return };
        let CodeLog { profile: CodeProfile { scripts, .. }, places, .. } = &mut log;
        if scripts.len() < MAX_RECORDED_SCRIPTS {
            let place = *places.entry(self.id(vm)).or_insert_with(|| {
                scripts.push(ScriptProfile {
                    name: self.name(vm).to_rust(vm),
                    kind: self.kind_of_source(vm),
                    source_length: self.source(vm).len(vm),
                    work: 0,
                    is_shared: false,
                    needs_lines: false,
                    compiled: Vec::new(),
                    hot: Vec::new(),
                    hottest: Vec::new(),
                });
                scripts.len() - 1
            });
            scripts[place].work += work;
            change(&mut scripts[place]);
            log.work += work;
        }
        vm.code_log = Some(log);
    }

    /// Its top level has just been compiled from source.
    pub(crate) fn note_parsed(self, vm: &mut Vm) {
        if self.may_be_prepared(vm) {
            let is_shared = self.has(vm, Script::SHARED) || Some(vm.realm()) != vm.roots.first_realm(vm);
            self.add_flags(vm, Script::PROFILED);
            self.note(vm, self.source(vm).len(vm).into(), |profile| profile.is_shared = is_shared);
        }
    }

    pub(super) fn note_lines(self, vm: &mut Vm) {
        self.note(vm, 0, |profile| profile.needs_lines = true);
    }
}

impl Code {
    /// It has just been given so many bytes of bytecode.
    pub(super) fn note_compiled(self, vm: &mut Vm, script: Script, size: usize) {
        let start = self.start(vm);
        script.note(vm, size as u64 * WORK_PER_BYTECODE_BYTE, |profile| profile.compiled.push(start));
    }

    /// It has used up a budget in machine code.
    pub(crate) fn note_hot(self, vm: &mut Vm, bytecode: Bytecode) {
        if let Some(script) = self.script(vm).filter(|_| !bytecode.has(vm, Bytecode::KNOWN_HOT)) {
            let start = self.start(vm);
            bytecode.add_flags(vm, Bytecode::KNOWN_HOT);
            script.note(vm, 0, |profile| profile.hot.push(start));
        }
    }

    /// It is about to be optimized.
    pub(crate) fn note_hottest(self, vm: &mut Vm) {
        if let Some(script) = self.script(vm).filter(|_| self.optimizations(vm) == 0) {
            let start = self.start(vm);
            script.note(vm, 0, |profile| profile.hottest.push(start));
        }
    }
}

impl Pattern {
    pub(super) fn profile_hash(self, vm: &Vm) -> u32 {
        self.source(vm).units(vm).hash() ^ u32::from(self.regexp_flags(vm).bits())
    }

    /// It is about to run on such a subject for the first time.
    pub(crate) fn note_run(self, vm: &mut Vm, is_wide: bool) {
        // A pattern that the program has put together may have its data in it.
        let hash = (vm.code_log.is_some() && self.has(vm, Pattern::LITERAL)).then(|| self.profile_hash(vm));
        if let Some((log, hash)) = vm.code_log.as_mut().zip(hash) {
            log.profile.patterns.insert((hash, is_wide));
        }
    }
}
