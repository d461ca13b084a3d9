//! The compile cache: what the front end made of a script in earlier runs, and which of its functions got hot.
//!
//! A script's name chooses its slot in the store, so that editing a file leaves nothing behind. An entry is used only if
//! its checksum holds and it is for the same source and goal.

use crate::Vm;
use crate::code::{Code, Script};
use crate::memory::Cell;
use crate::value::Units;
use borsh::{BorshDeserialize, BorshSerialize};
use glowplug_bytecode::{Body, CompileError, CompiledFunction, Constant, Counting};
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};
use twox_hash::{XxHash3_64, XxHash3_128};

/// Decoding recurses with no check of the stack, so deeper code is compiled each time.
const MAX_NESTING: u32 = 48;

/// Where a compile cache keeps its entries. A store suits one build of the engine, and is trusted as the code is.
pub trait CodeStore: Send {
    fn load(&mut self, slot: u64) -> Option<Vec<u8>>;
    /// It may fail, but another process must never load a part.
    fn save(&mut self, slot: u64, bytes: &[u8]);
}

#[derive(Default, BorshSerialize, BorshDeserialize)]
struct Entry {
    source_hash: u128,
    top_level: Vec<u8>,
    /// Those compiled on their first calls, by their ranges.
    functions: BTreeMap<(u32, u32), Vec<u8>>,
    hot: BTreeSet<(u32, u32)>,
    #[borsh(skip)]
    slot: u64,
    #[borsh(skip)]
    is_unsaved: bool,
}

impl Entry {
    fn decode(bytes: &[u8]) -> Option<Entry> {
        let (body, checksum) = bytes.split_last_chunk()?;
        (XxHash3_64::oneshot(body) == u64::from_le_bytes(*checksum)).then(|| borsh::from_slice(body).ok())?
    }

    fn encode(&self) -> Option<Vec<u8>> {
        let mut bytes = borsh::to_vec(self).ok()?;
        bytes.extend(XxHash3_64::oneshot(&bytes).to_le_bytes());
        Some(bytes)
    }
}

#[derive(Default)]
pub(crate) struct CompileCache {
    store: Option<Box<dyn CodeStore>>,
    /// By the script's id.
    entries: FxHashMap<u32, Entry>,
}

fn is_shallow(body: &Body, levels: u32) -> bool {
    match body {
        Body::Lazy(_) => true,
        Body::Compiled(function) => function.constants.iter().all(|constant| is_shallow_constant(constant, levels)),
    }
}

fn is_shallow_constant(constant: &Constant, levels: u32) -> bool {
    match constant {
        Constant::Function(template) => levels > 0 && is_shallow(&template.body, levels - 1),
        Constant::List(items) => levels > 0 && items.iter().flatten().all(|item| is_shallow_constant(item, levels - 1)),
        _ => true,
    }
}

fn hash_text(vm: &Vm, seed: u64, text: crate::value::Flat) -> u128 {
    let width = u64::from(matches!(text.units(vm), Units::Utf16(_)));
    XxHash3_128::oneshot_with_seed(seed ^ width, vm.heap.region.slice(text.data(vm), text.len(vm) << width))
}

impl CompileCache {
    fn key_of(&self, vm: &Vm, code: Code) -> Option<(u32, (u32, u32))> {
        let script = code.script(vm).filter(|_| self.store.is_some())?;
        Some((script.id(vm), (code.start(vm), code.end(vm))))
    }

    pub(crate) fn knows_as_hot(&self, vm: &Vm, code: Code) -> bool {
        let key = self.key_of(vm, code);
        key.is_some_and(|(script, range)| self.entries.get(&script).is_some_and(|entry| entry.hot.contains(&range)))
    }
}

impl Vm {
    /// Modules and function bodies that are compiled from now on go through the store.
    pub fn set_code_store(&mut self, store: Box<dyn CodeStore>) {
        self.compile_cache.store = Some(store);
    }

    /// Gives the store all that is new.
    pub fn flush_compile_cache(&mut self) {
        let CompileCache { store: Some(store), entries } = &mut self.compile_cache else { return };
        for entry in entries.values_mut().filter(|entry| entry.is_unsaved) {
            if let Some(bytes) = entry.encode() {
                store.save(entry.slot, &bytes);
            }
            entry.is_unsaved = false;
        }
    }
}

impl Script {
    fn is_compiled_plainly(self, vm: &Vm) -> bool {
        let options = self.options(vm);
        !options.eager && options.counting == Counting::Nothing
    }

    /// The result of `parse`, which makes the same of the same source and `goal`. `body_of` gives its top-level code.
    pub(crate) fn parse_through_cache<T: BorshSerialize + BorshDeserialize>(
        self,
        vm: &mut Vm,
        goal: Option<&[&str]>,
        parse: impl FnOnce(&Vm) -> Result<T, CompileError>,
        body_of: fn(&T) -> &Body,
    ) -> Result<T, CompileError> {
        let is_worth_it = self.flags(vm) == 0
            && self.source(vm).len(vm) >= tuning::tiers::MIN_CACHED_SOURCE_LENGTH
            && self.is_compiled_plainly(vm);
        if vm.compile_cache.store.is_none() || !is_worth_it {
            return parse(vm);
        }
        let (name, seed) = (self.name(vm).flatten(vm), XxHash3_64::oneshot(format!("{goal:?}").as_bytes()));
        let (slot, source_hash) = (hash_text(vm, seed, name) as u64, hash_text(vm, seed, self.source(vm)));
        let stored = vm.call_host(|vm| Entry::decode(&vm.compile_cache.store.as_mut()?.load(slot)?)).ok().flatten();
        let usable = stored.filter(|entry| entry.source_hash == source_hash);
        let (parsed, entry) = match usable.and_then(|entry| Some((borsh::from_slice(&entry.top_level).ok()?, entry))) {
            Some(found) => found,
            None => {
                let parsed = parse(vm)?;
                let encoded = is_shallow(body_of(&parsed), MAX_NESTING).then(|| borsh::to_vec(&parsed));
                let Some(Ok(top_level)) = encoded else { return Ok(parsed) };
                (parsed, Entry { source_hash, top_level, is_unsaved: true, ..Entry::default() })
            }
        };
        vm.compile_cache.entries.insert(self.id(vm), Entry { slot, ..entry });
        Ok(parsed)
    }
}

impl Code {
    fn cache_entry(self, vm: &mut Vm) -> Option<(&mut Entry, (u32, u32))> {
        let (script, range) = vm.compile_cache.key_of(vm, self)?;
        Some((vm.compile_cache.entries.get_mut(&script)?, range))
    }

    pub(super) fn generate_through_cache(self, vm: &mut Vm) -> Option<Result<CompiledFunction, CompileError>> {
        let is_plain = self.script(vm)?.is_compiled_plainly(vm);
        let Some((entry, range)) = self.cache_entry(vm).filter(|_| is_plain) else { return self.generate(vm) };
        if let Some(cached) = entry.functions.get(&range).and_then(|bytes| borsh::from_slice(bytes).ok()) {
            return Some(Ok(cached));
        }
        let generated = self.generate(vm)?;
        if let Ok(function) = &generated
            && function.constants.iter().all(|constant| is_shallow_constant(constant, MAX_NESTING))
            && let (Some((entry, _)), Ok(bytes)) = (self.cache_entry(vm), borsh::to_vec(function))
        {
            entry.functions.insert(range, bytes);
            entry.is_unsaved = true;
        }
        Some(generated)
    }

    /// It has just been given machine code.
    pub(crate) fn note_hot(self, vm: &mut Vm) {
        if let Some((entry, range)) = self.cache_entry(vm) {
            entry.is_unsaved |= entry.hot.insert(range);
        }
    }
}
