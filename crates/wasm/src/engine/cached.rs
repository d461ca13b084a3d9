//! Machine code that later runs can use, in files that the host provides.
//!
//! ```text
//! a module's file    | a slot for each function | record | record | ...
//! a slot             where the function's latest record starts, and its length
//! a record           a checksum, a digest of all that the code was made from, and the code
//! ```
//!
//! A record is written as soon as its function is compiled, and read on the function's first call. So nothing is left to do at
//! exit, and a run pays only for the functions that it calls. Whoever has the file's lock writes, and all others only read.
//!
//! A file's name merely finds it. The checksum catches damage and torn writes. The digest is cryptographic, since a module that could
//! pass for another would get out of its sandbox. Any failure leaves a function to be compiled as usual.

use super::Engine;
use crate::layout::{Compiled, Mode};
use crate::module::Module;
use crate::optimizer::cpu_features;
use glowplug_vm::for_builtins::Vm;
use sha2::{Digest, Sha256};
use std::cell::Cell;
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::rc::Rc;
use tuning::wasm::{LARGEST_CODE_FILE, LEAST_CACHED_CODE, MOST_CODE_FILES};
use twox_hash::XxHash3_64;

const SLOT_SIZE: usize = size_of::<u64>();
const CHECKSUM_SIZE: usize = size_of::<u64>();

/// The length of a record is in the upper half.
type Slot = [u8; SLOT_SIZE];
type Fingerprint = [u8; 32];

/// The modules of a runtime that have the same binary share one.
pub(super) struct CodeFile {
    file: File,
    slots: Vec<Cell<Slot>>,
    /// Where the next record goes, if this runtime may write.
    end: Cell<Option<u64>>,
}

impl CodeFile {
    fn open(file: File, function_count: usize) -> CodeFile {
        let mut table = vec![0; function_count * SLOT_SIZE];
        let length = file.try_lock().ok().and_then(|()| file.metadata().ok()).map(|status| status.len());
        // What a short file lacks stays zero.
        _ = file.read_exact_at(&mut table, 0);
        let slots = table.as_chunks().0.iter().copied().map(Cell::new).collect();
        CodeFile { file, slots, end: Cell::new(length.map(|length| length.max(table.len() as u64))) }
    }

    fn read(&self, index: usize) -> Option<(Fingerprint, Compiled)> {
        let slot = u64::from_le_bytes(self.slots.get(index)?.get());
        let (start, length) = (u64::from(slot as u32), slot >> u32::BITS);
        let mut record = (1..=LARGEST_CODE_FILE).contains(&length).then(|| vec![0; length as usize])?;
        self.file.read_exact_at(&mut record, start).ok()?;
        let (checksum, contents) = record.split_first_chunk::<CHECKSUM_SIZE>()?;
        (*checksum == XxHash3_64::oneshot(contents).to_le_bytes()).then(|| borsh::from_slice(contents).ok())?
    }

    fn write(&self, index: usize, contents: (Fingerprint, &Compiled)) -> Option<()> {
        // After a failure, such as a full disk, there are no more attempts.
        let (start, mut record) = (self.end.take()?, vec![0; CHECKSUM_SIZE]);
        borsh::to_writer(&mut record, &contents).ok()?;
        let checksum = XxHash3_64::oneshot(&record[CHECKSUM_SIZE..]);
        record[..CHECKSUM_SIZE].copy_from_slice(&checksum.to_le_bytes());
        let end = Some(start + record.len() as u64).filter(|&end| end <= LARGEST_CODE_FILE)?;
        let slot = (start | (record.len() as u64) << u32::BITS).to_le_bytes();
        self.slots.get(index)?.set(slot);
        self.file.write_all_at(&record, start).ok()?;
        self.file.write_all_at(&slot, (index * SLOT_SIZE) as u64).ok()?;
        self.end.set(Some(end));
        Some(())
    }
}

pub(super) struct CachedCode {
    file: Rc<CodeFile>,
    /// Of all that a function's code depends on besides its own body.
    surroundings: Fingerprint,
}

impl CachedCode {
    pub(super) fn find(vm: &Vm, engine: &Engine, module: &Module, mode: Mode) -> Option<CachedCode> {
        let open = vm.foreign.open_code_file.as_ref()?;
        let (declarations, bodies) = module.declarations_and_bodies();
        let has_usual_tiers = vm.options.optimizes && !vm.options.eager_tiers && !vm.options.deopt_stress;
        if !has_usual_tiers || bodies.len() < LEAST_CACHED_CODE {
            return None;
        }
        let settings = borsh::to_vec(&(mode, cpu_features())).ok()?;
        let surroundings = Sha256::new().chain_update(settings).chain_update(declarations).finalize().into();
        let key = XxHash3_64::oneshot(&surroundings as &Fingerprint);
        let mut files = engine.code_files.borrow_mut();
        if files.len() < MOST_CODE_FILES {
            let function_count = module.defined_function_count() as usize;
            files.entry(key).or_insert_with(|| Some(Rc::new(CodeFile::open(open(key)?, function_count))));
        }
        Some(CachedCode { file: files.get(&key)?.clone()?, surroundings })
    }

    /// The code has positions in the binary, so where the body is counts too.
    fn fingerprint(&self, module: &Module, function: u32) -> Fingerprint {
        let range = module.range_of(function);
        let digest = Sha256::new_with_prefix(self.surroundings).chain_update(function.to_le_bytes());
        let body = &module.bytes()[range.start as usize..range.end as usize];
        digest.chain_update(range.start.to_le_bytes()).chain_update(body).finalize().into()
    }

    /// Only a valid function has ever been compiled, so it needs no validating.
    pub(super) fn get(&self, module: &Module, function: u32) -> Option<Compiled> {
        let (source, compiled) = self.file.read((function - module.imported_function_count()) as usize)?;
        (source == self.fingerprint(module, function)).then_some(compiled)
    }

    pub(super) fn put(&self, module: &Module, function: u32, compiled: &Compiled) {
        if self.file.end.get().is_some() {
            let index = (function - module.imported_function_count()) as usize;
            self.file.write(index, (self.fingerprint(module, function), compiled));
        }
    }
}
